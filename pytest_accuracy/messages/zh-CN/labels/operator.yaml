agrees: 一致
known gap: 已知差异
skipped: 已跳过
Operator: 算子
Operators: 算子
All operators: 所有算子
Operators by dtype: 各算子与数据类型
Largest error: 最大误差
Baseline from float64: 标杆与 float64 的距离
Target from float64: 目标与 float64 的距离
Nearer the truth: 较接近真值者
Remark: 备注
Gap: 差异
Size: 大小
Known size: 已知大小
Closed by: 消除方式
Known gaps that have vanished: 已消失的已知差异
