line: 「{checks}」未檢查：{lack}。
goal: 未設定目標（success_criteria.threshold 或 --goal）
score: 評估結果中沒有主要指標的數值
class_scores: 沒有各類別的分數
repeats: 沒有使用其他隨機種子的重複訓練
repeated_inputs: 沒有重複預測的輸入
outputs: 沒有預測結果，也沒有訓練資料
class_counts: 沒有各類別的資料筆數
counts: 訓練資料筆數不明
data: 沒有此版本的 data/train.jsonl
labels: 訓練資料沒有類別標籤
more_rows: 需要至少 40 筆相異資料，且類別數介於 2 到 100
held_out: 沒有驗證集或測試集的檔案
log: 找不到訓練日誌
losses: 日誌中為正值的訓練損失少於 3 筆
evaluations: 日誌中沒有驗證損失
beginning: 日誌從訓練中途才開始
quiet_losses: 損失的雜訊太大，無法判斷是否下降
