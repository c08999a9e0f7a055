set: 將 {setting} 設為 {new}。
change: 將 {setting} 從 {old} 改為 {new}。
lower_learning_rate: 降低學習率
lower_learning_rate_how: 將學習率除以 3。
lower_learning_rate_watch: 損失應會穩定下降；若仍未改善，再將學習率除以 3。
raise_learning_rate: 提高學習率
raise_learning_rate_how: 將學習率乘以 10。
raise_learning_rate_watch: 損失應在第一輪內下降；若沒有，請確認權重可訓練，且標籤沒有全被遮蔽。
fewer_epochs: 減少訓練輪數
same_rates: 較短的訓練會更早衰減學習率，因此約需 {new:g} 輪才相當於本次最佳的第 {best:.3g} 輪。
use_checkpoint: 若保留了{when}的檢查點，可直接使用，不必重新訓練。
early_stopping: 提前停止
early_stopping_how: 設定 load_best_model_at_end=True 與 metric_for_best_model={metric}，連續 {patience}
  次驗證未進步即提前停止。
more_epochs: 增加訓練輪數
more_epochs_how: 將訓練輪數加倍。
lower_rank: 降低 LoRA 秩
raise_rank: 提高 LoRA 秩
keep_scale: 同時將 lora_alpha 設為 {alpha}，以維持更新幅度不變。
dropout: 提高丟棄率
weight_decay: 加強權重衰減
larger_batch: 加大批次
larger_batch_how: 將批次加倍，使每次更新至少有 16 筆。
accumulate: 若記憶體不足，可改將 gradient_accumulation_steps 乘以 {factor}。
oversample: 對少數類別過取樣
oversample_how: 只在訓練集中重複少數類別的資料：{repeats}。
class_weights: 在損失中加入類別權重
class_weights_how: 在損失函數中使用以下類別權重：{weights}。
threshold: 調整判定門檻
threshold_how: 判定類別前，先將「{label}」的機率乘上最多 {factor:.3g} 倍，並以驗證集調整倍數。
more_of_class: 補充弱勢類別的資料
more_of_class_how: 以蒐集或合成的方式，將「{label}」的訓練資料從 {have} 筆增加到 {wanted} 筆，並抽樣檢查。
its_neighbours: 相近的類別
clarify_labels: 釐清標籤定義
clarify_labels_how: 檢視 50 筆判錯的「{label}」，訂出與{other}的區分規則，再依規則重新標註。
merge_classes: 簡化任務
merge_classes_how: 若連人也無法區分「{label}」與{other}，就將它們合併。
synthetic_data: 加入合成資料
synthetic_data_how: 以較大的模型產生樣本，將訓練集從 {have} 筆擴充到 {wanted} 筆，並抽樣檢查。
augment: 資料增強
augment_how: 切分資料後，為每筆訓練資料加入一筆改寫或回譯。
few_shot: 改用少樣本提示
few_shot_how: 在提示中為每種答案放入 3 個範例，交給指令模型作答，並以同一份測試集評分。
transfer: 從相近任務遷移
transfer_how: 先以相近領域的較大資料集訓練，再以這份資料微調。
drop_suspects: 排除可疑資料
drop_suspects_how: 訓練時排除 {file} 中 {count} 筆可疑資料。
drop_suspects_watch: 其中有些只是較難，標籤並沒有錯；隨機的標籤錯誤對預訓練模型影響不大，分數甚至可能下降。
relabel: 修正標籤
relabel_how: 依序檢視 {file} 中 {count} 筆可疑資料，並修正錯誤的標籤。
deduplicate: 移除洩漏的資料
deduplicate_how: 先去除重複再切分，使 {files} 不含任何訓練輸入；分數可能降低，但較為真實。
task_format: 任務規定的輸出格式
one_format: 統一資料格式
one_format_how: 將所有訓練資料統一為{form}。
review_new_data: 檢查資料的變更
review_new_data_how: 先以 {parent} 的資料重新訓練，再每次加入一半的新資料，找出造成退步的部分。
earlier_model: 換回先前的基礎模型
match_splits: 讓訓練資料貼近測試資料
match_splits_how: 若測試集代表實際情境，請從相同來源補充訓練資料；否則合併所有資料，依標籤分層後重新切分。
constrain_output: 約束輸出格式
constrain_output_how: 評估時使用與訓練相同的提示，讓 max_new_tokens 足以容納完整答案，並依格式定義約束解碼。
wider_dtype: 改用範圍較大的數值型別
wider_dtype_how: 若目前使用 float16，請改用 bfloat16 或 float32，並設定 max_grad_norm=1.0。
several_seeds: 以多個隨機種子評估
several_seeds_how: 將 warmup_ratio 設為 0.1，以 3 個隨機種子訓練，並用平均分數比較版本。
greedy: 改用貪婪解碼
greedy_how: 推論時設定 do_sample=False（溫度為 0），並讓模型處於評估模式。
larger_model: 改用較大的基礎模型
larger_model_how: 改用同系列大一級的模型，資料與設定保持不變。
simpler_task: 簡化任務
simpler_task_how: 只看輸入，自行標註 50 筆測試資料；若無法判斷，就補上所需脈絡、合併類別或拆分任務。
