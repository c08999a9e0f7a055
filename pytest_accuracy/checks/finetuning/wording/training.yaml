nan_loss:
  - "The training loss is NaN or Inf at {count} of the logged points, first at {when}."
  - "訓練損失有 {count} 筆為 NaN 或 Inf，最早出現在{when}。"
nan_masked:
  - "The loss drops to exactly 0 at {when}, {count} times in all. That is how the Trainer logs a NaN loss."
  - "損失在{when}驟降為 0，共 {count} 筆；Trainer 會把 NaN 損失記成 0。"
nan_evaluation:
  - "The evaluation loss is NaN or Inf at {count} of the evaluations, first at {when}."
  - "驗證損失有 {count} 筆為 NaN 或 Inf，最早出現在{when}。"
nan_reported: ["The trainer reports a NaN or Inf loss at {when}.", "訓練程式在{when}回報損失為 NaN 或 Inf。"]
nan_gradient:
  - "The gradient is not finite at {count} logged points from {when} on, and does not recover."
  - "自{when}起有 {count} 筆梯度不是有限值，且未恢復。"
rare_overflow:
  - "The gradient overflowed at {count} of {of} logged points and recovered, as it does under loss scaling."
  - "{of} 筆紀錄中有 {count} 筆梯度溢位，之後即恢復，這在損失縮放下屬正常現象。"
diverged: ["The training loss rose from {start:.4g} to {end:.4g}.", "訓練損失從 {start:.4g} 升到 {end:.4g}。"]
spikes:
  - "Spikes in the training loss: {count}. The highest is {peak:.4g} at {when}, against a median of {median:.4g}."
  - "訓練損失出現 {count} 次尖峰，最高為{when}的 {peak:.4g}，而中位數為 {median:.4g}。"
norms:
  - "The gradient norm peaks at {peak:.3g}, against a median of {median:.3g}."
  - "梯度範數最高達 {peak:.3g}，而中位數為 {median:.3g}。"
swings:
  - "Late in the run the loss swings by ±{swing:.3g} around {mean:.3g}; it started at {start:.3g}."
  - "訓練後期的損失在 {mean:.3g} 上下震盪 ±{swing:.3g}，起始值為 {start:.3g}。"
jumps: ["The evaluation loss jumps up and back at {places}.", "驗證損失在{places}急升後回落。"]
loss_rose:
  - "The training loss was lowest, {lowest:.4g}, at {when}, and then rose to {end:.4g}."
  - "訓練損失在{when}降到最低的 {lowest:.4g}，之後回升到 {end:.4g}。"
evaluation_rose:
  - "The evaluation loss was lowest, {lowest:.4g}, at {when}, and then rose to {end:.4g}."
  - "驗證損失在{when}降到最低的 {lowest:.4g}，之後回升到 {end:.4g}。"
kept_falling:
  - "Meanwhile the training loss went from {then:.3g} to {end:.3g}."
  - "同一期間，訓練損失從 {then:.3g} 變為 {end:.3g}。"
metric_improved:
  - "Yet {metric} improved from {then:.4g} to {end:.4g} while the evaluation loss rose: the model grew overconfident, not less accurate, so choose the checkpoint by {metric}."
  - "但驗證損失上升的同時，{metric} 從 {then:.4g} 進步到 {end:.4g}：模型變得過度自信，而非更不準確，因此應依 {metric} 挑選檢查點。"
metric_fell:
  - "Over the same steps {metric} went from {then:.4g} to {end:.4g}."
  - "{metric} 則從 {then:.4g} 變為 {end:.4g}。"
gap:
  - "The training loss fell from {start:.3g} to {train:.3g}, but the evaluation loss stays at {held_out:.3g}."
  - "訓練損失從 {start:.3g} 降到 {train:.3g}，驗證損失卻停在 {held_out:.3g}。"
score_gap:
  - "{metric} is {train:.3g} on the training rows and {held_out:.3g} on held-out rows."
  - "{metric} 在訓練集為 {train:.3g}，在評估集只有 {held_out:.3g}。"
flat:
  - "The training loss went from {start:.4g} to {end:.4g} over {count} logged points."
  - "在 {count} 筆紀錄中，訓練損失只從 {start:.4g} 變為 {end:.4g}。"
chance:
  - "Guessing among {classes} classes gives a loss of {chance:.4g}."
  - "在 {classes} 個類別中隨機猜測的損失即為 {chance:.4g}。"
high:
  - "The model does not fit its own training rows: the loss went from {start:.4g} to {end:.4g}, a drop of {share:.1%}."
  - "模型連訓練資料都尚未學好：損失只下降 {share:.1%}，從 {start:.4g} 到 {end:.4g}。"
still_falling:
  - "It has not levelled off: it fell by {first:.3g} in the first half of training and {second:.3g} in the second."
  - "損失尚未收斂：前半段下降 {first:.3g}，後半段仍下降 {second:.3g}。"
evaluation_ends: ["The evaluation loss ends at {end:.4g}.", "最後的驗證損失為 {end:.4g}。"]
