stated: "{setting} 为 {value:g}"
extrapolated: 根据日志中的衰减推算，{setting} 约设为 {value:g}
at_least: 日志只记录到衰减后的值，{setting} 至少设为 {value:g}
highest: 日志中最高的 {setting} 为 {value:g}
unusual: "{setting}，常见范围是 {low:.2g} 到 {high:.3g}。"
not_unusual: "{setting}，单凭这一点不足以构成原因。"
unknown_setting: 文件中没有记录 {setting}。
wasted: 验证损失到达最低点之后，又进行了 {share:.0%} 的训练。
few: “{label}”只有 {rows} 条训练数据。
not_rare: “{label}”有 {rows} 条训练数据，因此并非类别不平衡所致。
rows_unseen: 没有训练数据可供核对。
model: 基础模型为 {name}。
unknown_model: 文件中没有记录基础模型。
rows: 训练数据共 {rows} 条。
many_classes: 任务共有 {count} 个类别。
since_parent: 相比 {parent}，{setting} 从 {old:g} 改为 {new:g}，{metric} 从 {then:.4g} 变为 {now:.4g}。
