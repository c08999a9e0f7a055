Error by layer: 各層誤差
Calls compared: 已比對的呼叫
Calls at fault: 有問題的呼叫
Output error, causes fixed: 修正根因後的輸出誤差
Experiments / budget: 實驗次數／上限
Own error: 自身誤差
Limit of own error: 自身誤差上限
Own error at a fault: 問題層的自身誤差
Inherited: 累積誤差
Inherited error: 累積誤差
? >-
  Own error is what a layer adds when it is given the baseline's inputs. Inherited error includes
  all that came before it. Both are relative L2 distances.
: 自身誤差是該層在取得基準輸入時產生的誤差；累積誤差包含先前各層的影響。兩者皆為相對 L2 距離。
Calls, in the order that they end: 呼叫（依結束順序）
Model output: 模型輸出
bit-exact: 位元完全一致
within the limit: 未超過上限
over the limit: 超過上限
Paired by: 配對依據
Paired by {way}: 依{way}配對
Only in the baseline: 僅基準有
Only in the target: 僅目標有
Cosine: 餘弦相似度
worst at: 最大誤差位於
Where the error sits in {name}: "{name} 的誤差分布"
Tensor: 張量
Shape: 形狀
axis {axis}, length {n}: 第 {axis} 軸，長度 {n}
Largest absolute error: 最大絕對誤差
Elements by absolute error: 各誤差範圍的元素數
Elements: 元素數
equal: 相等
Worst elements: 誤差最大的元素
Index: 索引
" and ": 與
name: 名稱
value: 數值
data flow: 資料流
most contents: 多數子層
contents: 子層
fused: 合併的權重
structure: 結構
order: 順序
mapping: 指定的對應
root: 根模組
ok: 正常
fault: 有問題
accepted: 已接受
ignored: 已忽略
boundary: 切分不同
untrusted: 不可信
unpaired: 未配對
Quantised layers: 量化層
The cost is the error at the model's output when only this layer is quantised. It is measured when the output is over its limit. The expected error is what the layer's step sizes predict.: 代價是隻量化該層時模型輸出的誤差，僅在輸出超過上限時量測。預期誤差是按該層的量化步長預計的誤差。
Format: 格式
Cost at the output: 對輸出的代價
Expected error: 預期誤差
Advice: 建議
keep in float: 保持浮點
