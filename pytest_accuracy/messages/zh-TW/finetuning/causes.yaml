stated: "{setting} 為 {value:g}"
extrapolated: 依日誌中的衰減推算，{setting} 約設為 {value:g}
at_least: 日誌只記錄到衰減後的值，{setting} 至少設為 {value:g}
highest: 日誌中最高的 {setting} 為 {value:g}
unusual: "{setting}，常見範圍是 {low:.2g} 到 {high:.3g}。"
not_unusual: "{setting}，單憑這一點不足以構成原因。"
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
