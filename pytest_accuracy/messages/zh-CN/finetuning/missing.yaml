line: “{checks}”未检查：{lack}。
goal: 未设置目标（success_criteria.threshold 或 --goal）
score: 评估结果中没有主要指标的数值
class_scores: 没有各类别的分数
repeats: 没有使用其他随机种子的重复训练
repeated_inputs: 没有重复预测的输入
outputs: 没有预测结果，也没有训练数据
class_counts: 没有各类别的数据条数
counts: 训练数据条数不明
data: 没有此版本的 data/train.jsonl
labels: 训练数据没有类别标签
more_rows: 需要至少 40 条不同的数据，且类别数介于 2 到 100
held_out: 没有验证集或测试集的文件
log: 找不到训练日志
losses: 日志中为正值的训练损失少于 3 条
evaluations: 日志中没有验证损失
beginning: 日志从训练中途才开始
quiet_losses: 损失的噪声太大，无法判断是否下降
