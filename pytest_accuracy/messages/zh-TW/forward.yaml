compact_cannot_isolate: 逐層隔離比對和所有實驗：精簡的錄製檔只儲存張量的統計量。使用完整的錄製檔也可以。
tensor: 張量
no_common_tensor: 沒有比對任何張量：{baseline}和{target}沒有未被忽略的共同張量。請確認它們屬於同一個模型，或給出 --mapping。
compared: 共{total}，已比對其中{compared}個
stored_values_compared: 只比對了儲存的數值，沒有執行模型來確認更正它們就能消除差距。
shapes_differ_for: "{tensors}的形狀不同。"
use_one_configuration: 請用相同的設定建構兩個模型
target_lacks: 目標缺少{tensors}。
convert_them: 請一併轉換它們（accuracy.convert 可寫出完整的檢查點）
only_target_has: 只有目標有{tensors}。
find_their_source: 請找出建立它們的程式碼
has_shape: "{side:label}的{path}形狀為{shape}。"
no_matching_tensor: 另一端沒有名稱和形狀都相同的張量，也沒有數值相同的張量。
pair_or_ignore: "{advice}，或用 --mapping 配對，或用 --ignore 忽略它們。"
stored_transposed: 以下張量以轉置形式儲存，比對前已轉置回來：{tensors}。
other_dtypes: 以下張量的資料型別不同，例如目標為{target}而基準為{baseline}：{tensors}。
harmless_extras: 以下張量只在一端存在，但都是計數器或已比對張量的副本，因此沒有影響：{names}。
under_compiler: 在{compiler:label}下，{output}{distance}。
compiled_run_is_random: 目標帶有隨機性，每次執行的輸出都不同，因此沒有判定它在{compiler:label}下的執行。
compared_eagerly: 各層是在動態圖模式下比對的。{text}
output_named: 輸出{output}
compiled_output_missing: 缺失，或形狀與動態圖的結果不同
compiled_value: 的值為{actual:.6g}，而動態圖的結果為{expected:.6g}
compiled_error: 與動態圖結果的相對誤差為{error}（上限{limit}）
running_compiled: 正在編譯執行{path}
models_output: 模型的{output}{distance}。
compiled_alone: 它內部有{calls}次模組呼叫，其中{tried}次被單獨編譯，都沒有出現該誤差。
keep_out_of_graph: 請把這部分移出編譯圖，或改寫在圖中行為不同的寫法：Python 狀態、就地修改、混合型別。
accept_compiled: '若要接受該誤差，請加入 accept={{"{name}": {allowed}}}。'
compiled_by: 經{compiler:label}編譯後，{type}{distance}。
eager_mode: 動態圖模式
the_target: 目標
fix_is_not_enough: 改為「{change}」後，該層單獨執行是正確的，但執行整個模型時{module}的{end:label}有誤。
look_beyond_fix: 僅做該修改還不能修正問題。請把該層及其呼叫端的程式碼與基準對照。
gap_has_grown: 誤差已超過 `accept` 允許的{allowed}。
try_longer_inputs: "{summary}在這組輸入上誤差未超過上限；請嘗試更長的輸入。"
same_rounding_agrees: 只在基準捨入的位置捨入時，目標的結果與基準一致。
dump_limits: dump 資料不含建構參數、捨入誤差的量測值和模型本身的項目，因此上限是估算的，最後一層之後的程式碼也未比對。
only_statistics: 只 dump 了極值、平均值和範數，無法發現細微的錯誤和數值順序的變化；若要發現這些問題，請以 task 'tensor' 進行 dump。
recorded_from_target: 它是在測試還沒有基準時由目標錄製的
recorded_in_dtype: 錄製時 dtype={dtype!r}，而測試使用{asked!r}
with_random: 錄製時使用了 weights='random'
without_random: 錄製時沒有使用 weights='random'
form_changed: 錄製檔的形式原為{old}，現為{new}。
inputs_changed: 輸入已改變：{reason}。
framework_changed: 框架原為{old}，現為{new}。
the_device: 裝置
weights_dtype: 權重的資料型別
setting_changed: "{modules}中的{name}原為{old}，現為{new}。"
class_changed: "{modules}的類別原為{old}，現為{new}。"
weights_moved: 權重{weights}已改變，相對誤差最大為{error}。
weights_are_gone: 權重{weights}已不存在。
weights_are_new: 權重{weights}是新增的。
source_edited: "{files}中的原始碼已被修改。"
other_ranks: 模型使用了 all_reduce 等集合通訊，因此其後的誤差可能來自其他 rank。
saturation: "{side:label}在昇騰的飽和模式下執行：溢位得到最大值而不是 Inf，NaN 則得到 0。"
logic_is_right: 以 float32 重新執行時兩端一致：邏輯是正確的。
logic_is_right_except: 以 float32 重新執行時，除{modules}外兩端一致：邏輯是正確的。
logic_judged_coarsely: 邏輯只判定到{dtype}的精度，沒有在 float32 下判定。{error}
gap_stays_in_float32: 在 float32 下差距仍在，因此不是{dtype}造成的。所示誤差是在 float32 下測得的。
rerun_baseline_in_float32: 以 float32 重新執行基準，以區分邏輯問題與精度問題。
needs_float32_baseline: 這需要可執行的基準，或以 float32 錄製的基準。
rerunning_in_float32: 正在以 float32 重新執行
comparing_dtypes: 正在比對追蹤到的資料型別
run_baseline_in: 以{dtype}執行基準，以比對兩端各有哪些步驟降到該精度。
needs_baseline_in: 這需要可執行的基準，或以{dtype}錄製的基準。
same_dtype_for_ranks: 若模型需要與其他 rank 通訊，請讓兩端使用相同的資料型別。
downcasts_not_compared: 降到{dtype}的步驟沒有與基準比對。
output: 輸出
moved_boundaries: "{modules}處的張量不同，但外層程式碼一致：移植的程式碼在這些層之間的分工不同，或該差異在這組輸入和權重下沒有影響。"
padding_left_out: 已根據{mask}找出填充位置，且未對其判定。若計入這些位置，輸出的相對誤差為{error}。
ran_freely: 無法給各層換上基準的輸入，因此第一個問題之後的層繼承了它的誤差，未予判定。第二個問題可能要等第一個修正後才會顯現。
baseline_in_training: 基準處於訓練模式。若並非有意，請把它切換到推論模式。
modes_differ: 兩端的模式不同（訓練與推論）
setting_differs: "{type}為{name}={found!r}，而基準為{wanted!r}"
dormant_difference: 在{modules}中，{difference}。在這組輸入上，其影響不超過捨入誤差。
ran_on_baselines_weights: 目標使用的是基準的權重（weights={weights!r}），因此該結果不能說明你的檢查點或轉換腳本是否正確。
torchscript: "{side:label}以 TorchScript 執行{modules}，因此只能看到輸出。若要逐層比對，請比對 trace 或 script 之前的模型。"
its_tensor: 它的張量
stayed_off_device: "{tensors}沒有移到{device}上：普通屬性不會隨模組一起移動。請把它註冊為緩衝區。"
left_device: 目標被指定在{device}上執行，但有一部分在別處執行。
still_leaves_device: 把這一行改為「{change}」後，模型仍有一部分在其他裝置上執行。
stays_on_device: 把這一行改為「{change}」後，整個模型都在指定的裝置上執行。
moved_off_device: 目標被指定在{device}上執行，卻有張量被移到{other}上計算（{steps}）。
keep_on_device: 請讓該張量留在{device}上；若是有意如此，請用 `ignore` 忽略該模組。
tensor_kept_on: 讓張量留在{device}上
ran_there: 有{operations}在其他裝置上執行。
no_sample_model: 沒有適用於{framework}的範例模型。
step_round_trip: 張量傳到裝置再傳回後逐位元一致
step_repeatable: 在裝置上兩次執行的結果相同
step_right_model: 正確的模型與{host}比對時通過
step_device_as_baseline: 以該裝置為基準時，正確的模型通過
step_epsilon: 能發現錯誤的 epsilon，並驗證其修正
step_float16: 正確的 float16 模型通過
step_overflow: 能發現 float16 溢位，並驗證其修正
tensor_elsewhere: 應在{asked}上的{dtype}張量位於{found}。
tensor_changed: 一個{dtype}張量傳回後發生了變化。
against_own_recording: 基準與自己的錄製檔比對
compact_has_no_weights: weights={weights!r}要把基準的權重交給目標，而精簡的錄製檔不含權重。請不帶 --accuracy-compact 錄製該測試，或自行載入目標的權重。
measuring_floors: 正在量測基準的捨入誤差
tracing_operations: 正在追蹤基準的運算
values_moved: 數值最早在{path}的{end:label}處不同（相對誤差{error}）；模型的輸出變化了{final}。
call_count_changed: 模型原有{old}次呼叫，現有{new}次。
output_off: "{name}的相對誤差為{error}（上限{limit}）。"
slice_off: "{name}的切片{index}的相對誤差為{error}（上限{limit}）。"
over_limit: "{modules}的誤差超過上限。"
slot: "{end:label}{name}"
over_in_isolation: 即使使用基準的輸入，{modules}的誤差也超過上限。
first_not_finite: 第一個只在一端出現的 NaN 或 Inf 產生於{path}，位置為{index}。
other_devices: 基準在{baseline}上執行，目標在{target}上執行。
baseline_unrepeatable: 基準的結果不可重現：兩次執行在{modules}相差{spread}，因此該部分未予判定。請把它切換到推論模式，或把隨機值作為輸入傳入。
baseline_all_nan: 基準的輸出全是 NaN，因此無法用它比對目標。請檢查基準的輸入和權重。
baseline_all_zeros: 基準的輸出全為零，會掩蓋此前的任何問題。請使用 weights='random' 或訓練過的權重。
cache_may_follow: 這個輸出是快取，可能由存在其他根因的層寫入。請先修正那些根因，再重新執行測試。
