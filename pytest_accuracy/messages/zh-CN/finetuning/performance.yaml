below: "{metric} 为 {score:.4g}，与目标值 {goal:.4g} 相差 {gap:.3g}。"
within_noise: 测试数据只有 {rows} 条，分数的误差约为 ±{error:.2g}。
weak: “{label}”的 F1 为 {f1:.3g}，其他类别的中位数为 {median:.3g}。
also_weak: 其他表现不佳的类别：{labels}。
confused: “{label}”有 {share:.0%} 被判为“{other}”。
spread: 相同设置的多次训练，{metric} 分别为 {scores}，标准差 {spread:.2g}。
stated_spread: 评估结果显示，多次训练间 {metric} 的标准差为 {spread:.2g}。
stated_consistency: 评估结果显示，重复的输入有 {share:.0%} 得到不同的答案。
inconsistent: 重复询问的 {of} 条输入中，有 {count} 条得到不同的答案。
such_as: 例如“{text}”得到：{answers}。
