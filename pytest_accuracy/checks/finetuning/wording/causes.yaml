setting:
  - "{setting} is {value:g}; {low:.2g} to {high:.3g} is usual."
  - "{setting} 為 {value:g}，常見範圍是 {low:.2g} 到 {high:.3g}。"
unknown_setting: ["The run's files do not give {setting}.", "檔案中沒有記載 {setting}。"]
wasted:
  - "The last {share:.0%} of training came after the lowest evaluation loss."
  - "驗證損失到達最低點之後，又進行了 {share:.0%} 的訓練。"
few: ["“{label}” has only {rows} training rows.", "「{label}」只有 {rows} 筆訓練資料。"]
not_rare:
  - "“{label}” has {rows} training rows, so imbalance does not explain it."
  - "「{label}」有 {rows} 筆訓練資料，因此並非類別不平衡所致。"
rows_unseen: ["The training rows were not there to be checked.", "沒有訓練資料可供核對。"]
model: ["The base model is {name}.", "基礎模型為 {name}。"]
unknown_model: ["The run's files do not name the base model.", "檔案中沒有記載基礎模型。"]
rows: ["There are {rows} training rows.", "訓練資料共 {rows} 筆。"]
many_classes: ["The task has {count} classes.", "任務共有 {count} 個類別。"]
since_parent:
  - "Since {parent}, {setting} went from {old:g} to {new:g}, and {metric} from {then:.4g} to {now:.4g}."
  - "相較於 {parent}，{setting} 從 {old:g} 改為 {new:g}，{metric} 從 {then:.4g} 變為 {now:.4g}。"
