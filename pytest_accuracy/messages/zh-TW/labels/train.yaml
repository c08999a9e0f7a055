Stage of the step: 步驟中的階段
Step: 步數
Where: 位置
Loss: 損失
Gradient norm at the optimizer: 優化器收到的梯度範數
"{stage}: error as a multiple of its limit": "{stage}：誤差為上限的倍數"
Training, step by step: 逐步檢查訓練
Batch and forward pass: 批次與前向計算
Dropout rates: Dropout 比率
Trained parameters: 受訓練的參數
Gradients: 梯度
Updates: 更新量
Running statistics: 移動統計量
Optimizer state: 優化器狀態
Free run: 各自訓練
holds: 通過
diverges: 分歧
