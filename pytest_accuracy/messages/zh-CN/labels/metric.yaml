Metrics: 指标
Metric: 指标
Goal: 目标值
Difference: 差异
95% interval: 95% 区间
Difference, with its 95% interval: 差异与其 95% 区间
Margin: 容许降幅
Corrected p: 校正后 p 值
Statistical test: 检验
Samples: 样本数
Smallest visible drop: 可检测的最小降幅
Samples needed: 所需样本数
none: 无
held: 持平
improved: 进步
regressed: 退步
missed its goal: 未达目标
too few samples: 样本不足
direction unknown: 方向不明
exact McNemar: McNemar 精确检验
seeded bootstrap: 固定种子的自助法
unpaired z-test: 非配对 z 检验
Worse: 变差
Better: 变好
Class or slice: 类别或切片
Share of the drop: 占降幅比例
"{name}: {worse} worse, {better} better": "{name}：{worse} 条变差，{better} 条变好"
