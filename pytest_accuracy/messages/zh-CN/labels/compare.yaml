Error by layer: 各层误差
Calls compared: 已比对的调用
Calls at fault: 有问题的调用
Output error, causes fixed: 修复根因后的输出误差
Experiments / budget: 实验次数／上限
Own error: 自身误差
Limit of own error: 自身误差上限
Own error at a fault: 问题层的自身误差
Inherited: 累积误差
Inherited error: 累积误差
Own error is what a layer adds when it is given the baseline's inputs. Inherited error includes all that came before it. Both are relative L2 distances.: 自身误差是该层在得到标杆输入时产生的误差；累积误差包含先前各层的影响。两者都是相对 L2 距离。
Calls, in the order that they end: 调用（按结束顺序）
Model output: 模型输出
bit-exact: 逐位一致
within the limit: 未超过上限
over the limit: 超过上限
Paired by: 配对依据
Paired by {way}: 按{way}配对
Only in the baseline: 仅标杆有
Only in the target: 仅目标有
Cosine: 余弦相似度
worst at: 最大误差位于
Where the error sits in {name}: "{name} 的误差分布"
Tensor: 张量
Shape: 形状
axis {axis}, length {n}: 第 {axis} 轴，长度 {n}
Largest absolute error: 最大绝对误差
Elements by absolute error: 各误差范围的元素数
Elements: 元素数
equal: 相等
Worst elements: 误差最大的元素
Index: 索引
" and ": 与
name: 名称
value: 数值
data flow: 数据流
most contents: 多数子层
contents: 子层
fused: 合并的权重
structure: 结构
order: 顺序
mapping: 指定的对应
root: 根模块
ok: 正常
fault: 有问题
accepted: 已接受
ignored: 已忽略
boundary: 切分不同
untrusted: 不可信
unpaired: 未配对
Quantised layers: 量化层
The cost is the error at the model's output when only this layer is quantised. It is measured when the output is over its limit. The expected error is what the layer's step sizes predict.: 代价是只量化该层时模型输出的误差，仅在输出超过上限时测量。预期误差是按该层的量化步长预计的误差。
Format: 格式
Cost at the output: 对输出的代价
Expected error: 预期误差
Advice: 建议
keep in float: 保持浮点
