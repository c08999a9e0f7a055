below:
  - "{metric} is {score:.4g}, which misses the goal of {goal:.4g} by {gap:.3g}."
  - "{metric} 為 {score:.4g}，與目標 {goal:.4g} 相差 {gap:.3g}。"
within_noise:
  - "With {rows} test rows the score is only known to about ±{error:.2g}."
  - "測試資料只有 {rows} 筆，分數的誤差約為 ±{error:.2g}。"
weak:
  - "“{label}” has an F1 of {f1:.3g}, against a median of {median:.3g} for the other classes."
  - "「{label}」的 F1 為 {f1:.3g}，其他類別的中位數為 {median:.3g}。"
also_weak: ["Also weak: {labels}.", "其他表現不佳的類別：{labels}。"]
confused: ["{share:.0%} of “{label}” is predicted as “{other}”.", "「{label}」有 {share:.0%} 被判為「{other}」。"]
spread:
  - "Runs with the same settings score {scores} in {metric}, a standard deviation of {spread:.2g}."
  - "相同設定的多次訓練，{metric} 分別為 {scores}，標準差 {spread:.2g}。"
stated_spread:
  - "The results give {metric} a standard deviation of {spread:.2g} between runs."
  - "評估結果顯示，多次訓練間 {metric} 的標準差為 {spread:.2g}。"
stated_consistency:
  - "The results say that {share:.0%} of repeated inputs got another answer."
  - "評估結果顯示，重複的輸入有 {share:.0%} 得到不同的答案。"
inconsistent:
  - "{count} of {of} inputs that were asked more than once got different answers."
  - "重複詢問的 {of} 筆輸入中，有 {count} 筆得到不同的答案。"
such_as: ["“{text}” got: {answers}.", "例如「{text}」得到：{answers}。"]
