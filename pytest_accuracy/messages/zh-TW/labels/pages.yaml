# Finding and sharing
Link: 連結
Show all: 顯示全部
Ranked by how well each is proven, then by its number of tests, then by its error. One test's causes keep their order.: 依證實程度排序，其次是影響的測試數，再來是誤差大小。同一項測試的根因維持原有順序。
Point at or tap the chart, or use the arrow keys, to read its values.: 將游標移到圖表上、點按圖表，或使用方向鍵讀取數值。

# What a figure measures
Measure: 衡量方式
Relative error: 相對誤差
Samples that are worse than in the baseline: 比基準差的樣本數
Score lost, summed over the samples: 各樣本損失分數的總和
Tokens from the first wrong one on: 自第一個錯誤 token 起的 token 數
Failing cases: 失敗的案例數
Transfers to another device: 搬移到其他裝置的次數
Share that differs: 不一致的比例
Whether the two sides agree: 兩端是否一致

# Panels
The target's label: 目標端的標籤
not judged: 未判定
allowed by the test: 測試已容許
The tokens are equal. The tokenizers decode them differently.: 兩端的 token 相同，只是分詞器解碼出的文字不同。
defined differently: 定義不同
Rescored: 重新計分
Rescored is what the baseline's definition gives for the target's predictions. The difference and its test use that value.: 「重新計分」是以基準的定義為目標的預測計分的結果，差異與檢定皆採用此值。
The largest of {n} others: 其餘 {n} 個中的最大值
