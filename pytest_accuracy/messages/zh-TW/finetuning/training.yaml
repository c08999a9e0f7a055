nan_loss: 訓練損失有 {count} 筆為 NaN 或 Inf，最早出現在{when}。
nan_masked: 損失在{when}驟降為 0，共 {count} 筆；Trainer 會把 NaN 損失記成 0。
nan_evaluation: 驗證損失有 {count} 筆為 NaN 或 Inf，最早出現在{when}。
nan_reported: 訓練程式在{when}回報損失為 NaN 或 Inf。
nan_gradient: 自{when}起有 {count} 筆梯度不是有限值，且未恢復。
rare_overflow: "{of} 筆紀錄中有 {count} 筆梯度溢位，之後即恢復，這在損失縮放下屬正常現象。"
diverged: 訓練損失從 {start:.4g} 升到 {end:.4g}。
spikes: 訓練損失出現 {count} 次尖峰，最高為{when}的 {peak:.4g}，而中位數為 {median:.4g}。
norms: 梯度範數最高達 {peak:.3g}，而中位數為 {median:.3g}。
swings: 訓練後期的損失在 {mean:.3g} 上下震盪 ±{swing:.3g}，起始值為 {start:.3g}。
jumps: 驗證損失在{places}急升後回落。
loss_rose: 訓練損失在{when}降到最低的 {lowest:.4g}，之後回升到 {end:.4g}。
evaluation_rose: 驗證損失在{when}降到最低的 {lowest:.4g}，之後回升到 {end:.4g}。
kept_falling: 同一期間，訓練損失從 {then:.3g} 變為 {end:.3g}。
metric_improved: 但驗證損失上升的同時，{metric} 從 {then:.4g} 進步到 {end:.4g}：模型變得過度自信，而非更不準確，因此應依 {metric} 挑選檢查點。
metric_fell: "{metric} 則從 {then:.4g} 變為 {end:.4g}。"
gap: 訓練損失從 {start:.3g} 降到 {train:.3g}，驗證損失卻停在 {held_out:.3g}。
score_gap: "{metric} 在訓練集為 {train:.3g}，在評估集只有 {held_out:.3g}。"
flat: 在 {count} 筆紀錄中，訓練損失只從 {start:.4g} 變為 {end:.4g}。
chance: 在 {classes} 個類別中隨機猜測的損失即為 {chance:.4g}。
high: 模型連訓練資料都尚未學好：損失只下降 {share:.1%}，從 {start:.4g} 到 {end:.4g}。
still_falling: 損失尚未收斂：前半段下降 {first:.3g}，後半段仍下降 {second:.3g}。
evaluation_ends: 最後的驗證損失為 {end:.4g}。
at_chance: 最後的驗證損失為 {end:.4g}，始終沒有優於隨機猜測。
