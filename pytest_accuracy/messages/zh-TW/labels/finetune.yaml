Diagnosis report: 診斷報告
Summary of the run: 現況摘要
Task: 任務
Version: 版本
Primary metric: 主要指標
"{score} (goal: {goal})": "{score}（目標: {goal}）"
not set: 未設定
unknown: 不明
Symptoms found: 症狀識別
No symptom was found.: 未發現任何症狀。
"{title}: {evidence}": "{title}：{evidence}"
Primary cause: 主要原因
Secondary cause: 次要原因
Also possible: 其他可能
Nothing else in the files stands out.: 檔案中沒有其他明顯的原因。
No cause is suspected.: 沒有可疑的原因。
These are suspected from the files. Retraining is the test.: 以上原因由檔案推斷，須重新訓練才能驗證。
What to change: 改善建議
There is no advice.: 沒有建議。
"Priority {rank}: {title}": "優先級 {rank}: {title}"
Expected gain: 預期效果
How: 實施方式
Difficulty: 難度
low: 低
medium: 中
high: 高
Not checked: 未執行的檢查
Learning curves: 學習曲線
Loss: 損失
Training loss: 訓練損失
Evaluation loss: 驗證損失
Validation score: 驗證分數
Step: 步數
Epoch: 輪數
Log entry: 紀錄序號
Turning point: 轉折點
Next version: 新版本
It was written. Retraining is the verification.: 已寫入；須重新訓練才能驗證。
It was not written.: 尚未寫入。
Classes: 各類別表現
Score and size of each class: 各類別的分數與資料量
Training rows: 訓練筆數
Confusion matrix: 混淆矩陣
True label: 實際標籤
Predicted label: 預測標籤
Suspect rows: 可疑資料
Line: 行號
Given label: 原標籤
Likelier label: 較可能的標籤
Text: 文字
Lineage: 版本沿革
Changed from its parent: 相較於上一版的變更

# The kinds of symptom
below_target: 未達目標
weak_class: 特定類別表現不佳
run_variance: 多次訓練的結果差異大
inconsistent_predictions: 預測不一致
format_errors: 格式錯誤
loss_flat: 損失不下降
loss_rebound: 損失回升
overfitting: 過擬合
underfitting: 欠擬合
unstable_training: 訓練不穩定
class_imbalance: 類別不平衡
too_little_data: 資料量不足
noisy_labels: 標籤雜訊
distribution_shift: 資料分布偏移
leakage: 資料洩漏
