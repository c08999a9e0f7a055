Diagnosis report: 诊断报告
Summary of the run: 现状摘要
Task: 任务
Version: 版本
Primary metric: 主要指标
"{score} (goal: {goal})": "{score}（目标: {goal}）"
not set: 未设置
unknown: 不明
Symptoms found: 症状识别
No symptom was found.: 未发现任何症状。
"{title}: {evidence}": "{title}：{evidence}"
Primary cause: 主要原因
Secondary cause: 次要原因
Also possible: 其他可能
Nothing else in the files stands out.: 文件中没有其他明显的原因。
No cause is suspected.: 没有可疑的原因。
These are suspected from the files. Retraining is the test.: 以上原因由文件推断，须重新训练才能验证。
What to change: 改善建议
There is no advice.: 没有建议。
"Priority {rank}: {title}": "优先级 {rank}: {title}"
Expected gain: 预期效果
How: 实施方式
Difficulty: 难度
low: 低
medium: 中
high: 高
Not checked: 未执行的检查
Learning curves: 学习曲线
Loss: 损失
Training loss: 训练损失
Evaluation loss: 验证损失
Validation score: 验证分数
Step: 步数
Epoch: 轮数
Log entry: 记录序号
Turning point: 转折点
Next version: 新版本
It was written. Retraining is the verification.: 已写入；须重新训练才能验证。
It was not written.: 尚未写入。
Classes: 各类别表现
Score and size of each class: 各类别的分数与数据量
Training rows: 训练数据量
Confusion matrix: 混淆矩阵
True label: 实际标签
Predicted label: 预测标签
Suspect rows: 可疑数据
Line: 行号
Given label: 原标签
Likelier label: 较可能的标签
Text: 文本
Lineage: 版本谱系
Changed from its parent: 相比上一版的变更

# The kinds of symptom
below_target: 未达目标
weak_class: 特定类别表现不佳
run_variance: 多次训练的结果差异大
inconsistent_predictions: 预测不一致
format_errors: 格式错误
loss_flat: 损失不下降
loss_rebound: 损失回升
overfitting: 过拟合
underfitting: 欠拟合
unstable_training: 训练不稳定
class_imbalance: 类别不平衡
too_little_data: 数据量不足
noisy_labels: 标签噪声
distribution_shift: 数据分布偏移
leakage: 数据泄漏
