output: 输出
training: 训练
eval: 推理
left: 左侧
right: 右侧
number: 编号
name and value: 名称与数值
name and weights: 名称与权重
recording: 录制数据
dump: dump 数据
step: 步数
epoch: 轮数
entry: 记录序号
module: 模块
first loss: 首步损失
gradients: 梯度
short run: 短期训练
evaluation: 评估
parameters: 参与训练的参数
buffers: 滑动统计量
state: 优化器状态
run: 各自训练
gelu (tanh form): gelu（tanh 近似）
L2 normalisation: L2 归一化
graph mode: 图模式
