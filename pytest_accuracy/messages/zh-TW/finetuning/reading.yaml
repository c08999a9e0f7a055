axis: "將 {file} 讀為日誌，{axis}。"
by: 以 {name} 為橫軸
in_order: 依各行的順序排列
loss: 訓練損失：{name}（{count:,} 筆）。
eval_loss: 驗證損失：{name}（{count:,} 筆）。
others: 另外讀取：{names}。
skipped: 略過：{names}。
without_step: 有 {count:,} 筆損失沒有步數，因此未採用。
