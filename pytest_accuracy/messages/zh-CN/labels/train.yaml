Stage of the step: 步骤中的阶段
Step: 步数
Where: 位置
Loss: 损失
Gradient norm at the optimizer: 优化器收到的梯度范数
"{stage}: error as a multiple of its limit": "{stage}：误差为上限的倍数"
Training, step by step: 逐步检查训练
Batch and forward pass: 批次与正向计算
Dropout rates: Dropout 概率
Trained parameters: 受训练的参数
Gradients: 梯度
Updates: 更新量
Running statistics: 滑动统计量
Optimizer state: 优化器状态
Free run: 各自训练
holds: 通过
diverges: 分歧
