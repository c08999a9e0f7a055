needs_live_baseline: explore 需要可執行的基準，因為錄製檔只包含錄製時的輸入。請在能建構基準的環境中執行，或改為錄製 compare 呼叫。
one_model: explore 需要兩個可執行的模型，但只有一個。請提供另一端，或加上 --accuracy-target=RUNTIME 執行。沒有基準的模型請使用 accuracy.invariants。
several_ranks: explore 不能在多個 rank 上執行，因為一個 rank 失敗會讓其他 rank 一直等待。請對每組輸入分別使用 compare。
all_refused: 基準不接受由範例衍生的任何輸入，因此只比對了範例本身。請用 Spec 描述輸入，或使用 compare。
example_fails: 在範例本身上就出錯
wrong_with: 出錯的輸入：{inputs}
crashes_with: 使目標崩潰的輸入：{inputs}
agree: "{inputs}一致"
size_range: "{name}從{least}到{most}"
unreached: "{number}個分支未執行到"
out_of_reach: 沒有輸入大到超過{numbers}。若要嘗試，請給出更大的範例。
fix_crash: 請讓目標能在這組輸入上執行。若它本就不支援，請用 Spec 固定該尺寸。
baseline_runs: 基準在同一組輸入上可以執行。
trying: 正在嘗試{inputs}
by_chance: 誤差略超上限，換用相同形狀的其他隨機值後則在上限之內。
baseline_not_finite: 基準回傳了 NaN 或 Inf。
only_after: 作為第一次呼叫時目標正確，先以「{earlier}」呼叫過一次後則出錯。
right_unpadded: 沒有填充時目標正確。
right_at_scale: 輸入值乘以{right:g}時目標正確，乘以{wrong:g}時出錯。
right_up_to: "{name}不超過{right}時目標正確，從{wrong}起出錯。"
right_around: "{name}為{right}和{beyond}時目標正確，為{wrong}時出錯。"
right_at: "{name}為{right}時目標正確，為{wrong}時出錯。"
set_variable: "# 請把{variable}設為範例中的{name}，型別為 NumPy 陣列。"
to_reproduce: 若要保留為測試（numpy 已匯入為 np）：
