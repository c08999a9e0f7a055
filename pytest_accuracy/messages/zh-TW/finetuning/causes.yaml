setting: "{setting} 為 {value:g}，常見範圍是 {low:.2g} 到 {high:.3g}。"
unknown_setting: 檔案中沒有記載 {setting}。
wasted: 驗證損失到達最低點之後，又進行了 {share:.0%} 的訓練。
few: 「{label}」只有 {rows} 筆訓練資料。
not_rare: 「{label}」有 {rows} 筆訓練資料，因此並非類別不平衡所致。
rows_unseen: 沒有訓練資料可供核對。
model: 基礎模型為 {name}。
unknown_model: 檔案中沒有記載基礎模型。
rows: 訓練資料共 {rows} 筆。
many_classes: 任務共有 {count} 個類別。
since_parent: 相較於 {parent}，{setting} 從 {old:g} 改為 {new:g}，{metric} 從 {then:.4g} 變為 {now:.4g}。
