imbalance:
  - "“{label}” has {count} training rows ({share:.1%}) and “{largest}” has {most}, {ratio:.3g} times as many."
  - "「{label}」只有 {count} 筆訓練資料（{share:.1%}），「{largest}」有 {most} 筆，相差 {ratio:.3g} 倍。"
imbalance_harmless: ["The rare classes do not score worse for it.", "少數類別的分數並未因此變差。"]
few_per_class:
  - "There are {rows} training rows for {classes} classes, {each:.0f} for each on average."
  - "{classes} 個類別只有 {rows} 筆訓練資料，平均每類 {each:.0f} 筆。"
few: ["There are only {rows} training rows.", "訓練資料只有 {rows} 筆。"]
leaked:
  - "{count} of {of} rows ({share:.1%}) in {file} are also in {train}, so the score flatters the model (lines {lines})."
  - "{file} 的 {of} 筆中有 {count} 筆（{share:.1%}）也出現在 {train}，分數因此偏高（行號：{lines}）。"
text_shift:
  - "Words alone tell {file} from {train}, with an AUC of {auc:.2f} where 0.50 means alike."
  - "僅憑用詞就能區分 {file} 與 {train}，AUC 為 {auc:.2f}（0.50 表示兩者相同）。"
label_shift:
  - "“{label}” is {before:.0%} of {train} but {after:.0%} of {file}."
  - "「{label}」在 {train} 佔 {before:.0%}，在 {file} 卻佔 {after:.0%}。"
contradicted:
  - "{count} of {of} rows in {file} repeat an earlier input under another label."
  - "{file} 的 {of} 筆中，有 {count} 筆與先前的輸入相同但標籤不同。"
disputed_more:
  - "Where a word-count model is sure, it disputes {disputed:.0%} of training labels but {usual:.0%} of held-out labels, so about {share:.0%} of training labels look wrong."
  - "在詞頻模型有把握的資料中，訓練標籤有 {disputed:.0%} 與其判斷不符，評估集只有 {usual:.0%}，估計約 {share:.0%} 的訓練標籤有誤。"
mistaken:
  - "A word-count model takes {taken:.0%} of the training rows labelled “{label}” for “{other}”, but {usual:.0%} of the held-out ones, so about {count} of them look mislabelled."
  - "標為「{label}」的訓練資料中，有 {taken:.0%} 被詞頻模型判為「{other}」，評估集只有 {usual:.0%}，估計約 {count} 筆標錯。"
disputed_floor:
  - "A word-count model disputes {share:.0%} of the labels that it is surest of, and {middle:.0%} of the middling ones. Wrong labels do that, and so do inputs that leave their label open; merely hard rows would thin out."
  - "詞頻模型最有把握的資料中，有 {share:.0%} 的標籤與其判斷不符，把握中等的為 {middle:.0%}；比例未隨把握程度明顯下降，表示標籤有誤，或輸入不足以決定標籤。"
suspects: ["Suspect lines of {file}: {lines}.", "{file} 中可疑的行號：{lines}。"]
sampled:
  - "The model saw a random {count} of the {of} rows, so there are more than it lists."
  - "詞頻模型只看了 {of} 筆中隨機抽出的 {count} 筆，因此可疑資料不止於此。"
