nan_loss: 训练损失有 {count} 条为 NaN 或 Inf，最早出现在{when}。
nan_masked: 损失在{when}骤降为 0，共 {count} 条；Trainer 会把 NaN 损失记成 0。
nan_evaluation: 验证损失有 {count} 条为 NaN 或 Inf，最早出现在{when}。
nan_reported: 训练程序在{when}报告损失为 NaN 或 Inf。
nan_gradient: 自{when}起有 {count} 条梯度不是有限值，且未恢复。
rare_overflow: "{of} 条记录中有 {count} 条梯度溢出，之后即恢复，这在损失缩放下属正常现象。"
diverged: 训练损失从 {start:.4g} 升到 {end:.4g}。
spikes: 训练损失出现 {count} 次尖峰，最高为{when}的 {peak:.4g}，而中位数为 {median:.4g}。
norms: 梯度范数最高达 {peak:.3g}，而中位数为 {median:.3g}。
swings: 训练后期的损失在 {mean:.3g} 上下震荡 ±{swing:.3g}，起始值为 {start:.3g}。
jumps: 验证损失在{places}急升后回落。
loss_rose: 训练损失在{when}降到最低的 {lowest:.4g}，之后回升到 {end:.4g}。
evaluation_rose: 验证损失在{when}降到最低的 {lowest:.4g}，之后回升到 {end:.4g}。
kept_falling: 同一期间，训练损失从 {then:.3g} 变为 {end:.3g}。
metric_improved: 但验证损失上升的同时，{metric} 从 {then:.4g} 进步到 {end:.4g}：模型变得过度自信，而非更不准确，因此应按 {metric} 挑选检查点。
metric_fell: "{metric} 则从 {then:.4g} 变为 {end:.4g}。"
gap: 训练损失从 {start:.3g} 降到 {train:.3g}，验证损失却停在 {held_out:.3g}。
score_gap: "{metric} 在训练集为 {train:.3g}，在评估集只有 {held_out:.3g}。"
flat: 在 {count} 条记录中，训练损失只从 {start:.4g} 变为 {end:.4g}。
chance: 在 {classes} 个类别中随机猜测的损失即为 {chance:.4g}。
high: 模型连训练数据都尚未学好：损失只下降 {share:.1%}，从 {start:.4g} 到 {end:.4g}。
still_falling: 损失尚未收敛：前半段下降 {first:.3g}，后半段仍下降 {second:.3g}。
evaluation_ends: 最后的验证损失为 {end:.4g}。
at_chance: 最后的验证损失为 {end:.4g}，始终没有优于随机猜测。
