below: "{metric} 為 {score:.4g}，與目標值 {goal:.4g} 相差 {gap:.3g}。"
within_noise: 測試資料只有 {rows} 筆，分數的誤差約為 ±{error:.2g}。
weak: 「{label}」的 F1 為 {f1:.3g}，其他類別的中位數為 {median:.3g}。
also_weak: 其他表現不佳的類別：{labels}。
confused: 「{label}」有 {share:.0%} 被判為「{other}」。
spread: 相同設定的多次訓練，{metric} 分別為 {scores}，標準差 {spread:.2g}。
stated_spread: 評估結果顯示，多次訓練間 {metric} 的標準差為 {spread:.2g}。
stated_consistency: 評估結果顯示，重複的輸入有 {share:.0%} 得到不同的答案。
inconsistent: 重複詢問的 {of} 筆輸入中，有 {count} 筆得到不同的答案。
such_as: 例如「{text}」得到：{answers}。
