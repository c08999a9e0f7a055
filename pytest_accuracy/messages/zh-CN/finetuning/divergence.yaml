first_step: 首步差距：两条曲线从{when}起就不同。
drifting: 渐进差距：两条曲线起初一致，到{when}已逐渐分开。
sudden: 突发差距：两条曲线原本一致，在{when}突然分开。
evaluation: 训练损失一致，但 {name} 从{when}起不同。
values: 在{when}，标杆的 {name} 为 {baseline:.5g}，目标为 {target:.5g}。
late_first: "{when}之前没有共同的记录；请逐步记录，以确认第 1 步是否就已不同。"
lengths: 标杆结束于{baseline}，目标结束于{target}；只比较共同的步数。
intervals: 两次训练的记录间隔不同；若每条记录是区间平均，这本身就会造成差距。
other_batches: 两边的损失彼此相差约 {share:.1%} 且方向不定，像是用了不同的批次，因此看不出较小的差距；请让两次训练使用相同的批次。
unmatched: 没有共同的步数，因此未比较：{names}。
next_evaluation: 请检查验证流程：数据、模型模式、解码与指标的代码；accuracy.evaluate 可找出原因。
next_first_step: 请检查第一次更新之前的环节：权重、第一批数据、正向计算与损失；accuracy.compare 可找出是哪一层。
next_drifting: 请检查会逐步累积的环节：优化器参数、学习率调度、梯度与精度；accuracy.train 可找出是哪个参数。
next_sudden: 请检查该步发生的事：该批数据、一轮的结束、断点续训、学习率变动或数值溢出。
match_setting: 将目标的设置改成与标杆相同。
starts: 标杆开始于{baseline}，目标开始于{target}；只比较共同的步数。
stops: 目标比标杆更早停止记录：{names}。
unjudged: 两份日志中不同但未纳入判定：{names}。
