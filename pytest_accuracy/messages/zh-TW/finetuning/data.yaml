imbalance: 「{label}」只有 {count} 筆訓練資料（{share:.1%}），「{largest}」有 {most} 筆，相差 {ratio:.3g} 倍。
imbalance_harmless: 少數類別的分數並未因此變差。
few_per_class: "{classes} 個類別只有 {rows} 筆訓練資料，平均每類 {each:.0f} 筆。"
few: 訓練資料只有 {rows} 筆。
leaked: "{file} 的 {of} 筆中有 {count} 筆（{share:.1%}）也出現在 {train}，分數因此偏高（行號：{lines}）。"
text_shift: 僅憑用詞就能區分 {file} 與 {train}，AUC 為 {auc:.2f}（0.50 表示兩者相同）。
label_shift: 「{label}」在 {train} 佔 {before:.0%}，在 {file} 卻佔 {after:.0%}。
contradicted: "{file} 的 {of} 筆中，有 {count} 筆與先前的輸入相同但標籤不同。"
disputed_more: 在詞頻模型有把握的資料中，訓練標籤有 {disputed:.0%} 與其判斷不符，評估集只有 {usual:.0%}，估計約 {share:.0%} 的訓練標籤有誤。
mistaken: 標為「{label}」的訓練資料中，有 {taken:.0%} 被詞頻模型判為「{other}」，評估集只有 {usual:.0%}，估計約 {count} 筆標錯。
disputed_floor: 詞頻模型最有把握的資料中，有 {share:.0%} 的標籤與其判斷不符，把握中等的為
  {middle:.0%}；比例未隨把握程度明顯下降，表示標籤有誤，或輸入不足以決定標籤。
suspects: "{file} 中可疑的行號：{lines}。"
sampled: 詞頻模型只看了 {of} 筆中隨機抽出的 {count} 筆，因此可疑資料不止於此。
