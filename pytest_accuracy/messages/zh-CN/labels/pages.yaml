Link: 链接
Show all: 显示全部
Ranked by how well each is proven, then by its number of tests, then by its error. One test's causes keep their order.: 按证实程度排序，其次是影响的测试数，再次是误差大小。同一项测试的根因保持原有顺序。
Point at or tap the chart, or use the arrow keys, to read its values.: 将光标移到图表上、点击图表，或使用方向键读取数值。
Measure: 度量方式
Relative error: 相对误差
Samples that are worse than in the baseline: 比标杆差的样本数
Score lost, summed over the samples: 各样本所失分数之和
Tokens from the first wrong one on: 从第一个错误 token 起的 token 数
Failing cases: 失败的用例数
Transfers to another device: 搬运到其他设备的次数
Share that differs: 不一致的比例
Whether the two sides agree: 两侧是否一致
The target's label: 目标的标签
not judged: 未判定
allowed by the test: 测试已允许
The tokens are equal. The tokenizers decode them differently.: 两侧的 token 相同，只是分词器解码出的文本不同。
defined differently: 定义不同
Rescored: 重新评分
Rescored is what the baseline's definition gives for the target's predictions. The difference and its test use that value.: “重新评分”是按标杆的定义为目标的预测评分的结果，差异与检验都使用该值。
The largest of {n} others: 其余 {n} 个中的最大值
