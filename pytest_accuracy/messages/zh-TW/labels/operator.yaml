agrees: 一致
known gap: 已知差異
skipped: 已略過
Operator: 運算子
Operators: 運算子
All operators: 所有運算子
Operators by dtype: 各運算子與資料型別
Largest error: 最大誤差
Baseline from float64: 基準與 float64 的距離
Target from float64: 目標與 float64 的距離
Nearer the truth: 較接近真值者
Remark: 備註
Gap: 差異
Size: 大小
Known size: 已知大小
Closed by: 消除方式
Known gaps that have vanished: 已消失的已知差異
