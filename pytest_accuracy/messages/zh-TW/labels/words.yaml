output: 輸出
training: 訓練
eval: 推論
left: 左側
right: 右側
number: 編號
name and value: 名稱與數值
name and weights: 名稱與權重
recording: 錄製檔
dump: dump 資料
step: 步數
epoch: 輪數
entry: 紀錄序號
module: 模組
first loss: 首步損失
gradients: 梯度
short run: 短期訓練
evaluation: 評估
parameters: 參與訓練的參數
buffers: 移動統計量
state: 優化器狀態
run: 各自訓練
gelu (tanh form): gelu（tanh 近似）
L2 normalisation: L2 正規化
graph mode: 圖模式
