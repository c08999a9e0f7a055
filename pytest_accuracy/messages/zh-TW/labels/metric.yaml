Metrics: 指標
Metric: 指標
Goal: 目標值
Difference: 差異
95% interval: 95% 區間
Difference, with its 95% interval: 差異與其 95% 區間
Margin: 容許降幅
Corrected p: 校正後 p 值
Statistical test: 檢定
Samples: 樣本數
Smallest visible drop: 可偵測的最小降幅
Samples needed: 所需樣本數
none: 無
held: 持平
improved: 進步
regressed: 退步
missed its goal: 未達目標
too few samples: 樣本不足
direction unknown: 方向不明
exact McNemar: McNemar 精確檢定
seeded bootstrap: 固定種子的自助法
unpaired z-test: 非配對 z 檢定
Worse: 變差
Better: 變好
Class or slice: 類別或切片
Share of the drop: 佔降幅比例
"{name}: {worse} worse, {better} better": "{name}：{worse} 筆變差，{better} 筆變好"
