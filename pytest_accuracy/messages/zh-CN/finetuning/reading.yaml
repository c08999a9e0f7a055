axis: 将 {file} 读为日志，{axis}。
by: 以 {name} 为横轴
in_order: 按各行的顺序排列
loss: 训练损失：{name}（{count:,} 条）。
eval_loss: 验证损失：{name}（{count:,} 条）。
others: 另外读取：{names}。
skipped: 跳过：{names}。
without_step: 有 {count:,} 条损失没有步数，因此未采用。
