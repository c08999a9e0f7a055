no_advice: 沒有可套用的建議。
do_by_hand: 請手動完成：{step}
not_a_configuration: 第一項建議不是設定變更，因此無法自動套用。{by_hand}
not_a_task_folder: 只有含 task.yaml 的任務資料夾才能加入新版本。{by_hand}
already_proposed: 版本{name}已經是這個設定。請訓練該版本。
proposed_for: 針對疑似原因{cause}提出，尚未訓練。
version_appeared: 診斷之後出現了{home}。請重新診斷。
cannot_write: 無法寫入{home}：{reason}。沒有做任何更改。
bad_goal: goal={goal!r}必須是有限的數值，例如 0.8。
unknown_metric: "{path}中沒有{metric}的值。請指定其中已有的指標：{known}。"
none: 無
needs_rtol: 日誌的捨入誤差未知，因此 Tolerance(floors=...) 不適用。請以 rtol 和 atol 給出容差。
no_common_point: "{baseline}和{target}沒有在相同{unit:label}上記錄的損失。請以相同的方式和間隔記錄兩次訓練。"
curves_agree: 兩條曲線在全部{step_count}個共同點上一致
baseline_not_finite: "{path}中基準的{name}為 NaN 或 Inf，因此無法用它比對目標。請先診斷那次訓練。"
train_first: 請先訓練並評估。
name_a_metric: 請評估該指標，或指定已有的指標：{names}。
a_known_metric: 任何已知指標
goal_unchecked: "{path}中沒有{metric}的值，因此無法檢查目標值{goal:g}。{advice}"
nothing_to_diagnose: "{path}中沒有可診斷的內容：各項檢查都沒有找到所需的資料。請加入至少含 3 個損失值的訓練日誌、資料，或分數與目標值。"
learning_not_shown: "{path}不足以表明模型學到了東西：訓練損失少於 3 個，評估結果也沒有提升。請更頻繁地記錄訓練損失，或給出 --goal。"
no_symptom: 沒有症狀
goal_not_checked: 目標值{goal:.4g}未檢查
checks_run: "{total}項檢查中執行了{ran}項"
no_loss: 在{path}中沒有找到訓練損失。日誌中需要有以損失命名的行、鍵或欄，例如 "step 10 loss 0.5"。若它另有名稱，請用 --column NAME=loss 指明（在測試中用 columns=）。
too_many_files: "{folder}中的檔案超過{most_files:,}個。請給出單次訓練的資料夾。"
several_runs: "{path}包含多次訓練（{runs}）。請只匯出一次，或用 --column '{column}=loss' 這樣的方式選擇（在測試中用 columns=）。"
one_step: "{path}中的{losses}個損失值都落在第{step:g}步，無法構成曲線。請隨每個損失值記錄步數，或用 --column NAME=step 指明步數所在的欄（在測試中用 columns=）。"
too_few_common: 兩份日誌分別有{baseline}個和{target}個點，共同的只有{common}個，不足以判為通過。請更頻繁地記錄兩次訓練，且在相同的步數記錄。
ends_too_early: 基準結束於{baseline}，目標結束於{target}，較長的那次訓練大部分都無法檢查。若只判定開頭部分，請加上 --until {until:.10g}。
several_passes: "{path}的步數重新開始了，且此前的{losses}個損失值與基準不同。請每個檔案只儲存一次訓練，或隨每個損失值記錄輪數或全域步數。"
bad_event_file: "{path}已損壞，或不是 TensorBoard 事件檔案。請重新複製。"
not_a_count: "{place}：{number:g}不是有效的計數。請更正。"
not_a_mapping: "{path}必須由鍵值對組成，例如 `version: v1`。"
no_such_run: "{path}不存在。請給出一次訓練的資料夾或其訓練日誌。"
no_versions: "{path}不是任務資料夾，沒有版本。請不要指定版本。"
no_such_version: "{folder}沒有版本{name!r}，只有：{names}。請用 --version 選擇其一。"
bad_row: '{path}第{line}行不是物件。請把每筆資料寫成 {{"text": ..., "label": ...}}，每行一條。'
no_rows: "{path}中沒有資料。請重新匯出。"
matrix_not_square: "{place}不是方陣。每個標籤都應有一列和一欄。"
ambiguous_goal: 目標值{goal:g}是百分比，而{metric}的值{score:.4g}可能是百分比，也可能是小數。請按分數的單位給出不大於 1 的目標值。
