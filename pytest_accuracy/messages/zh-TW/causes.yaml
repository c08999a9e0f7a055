tanh_form: （tanh 近似）
same_as_torch: ，相當於 torch 的{name}={value}
default_never_set: （預設值，移植的程式碼中未設定）
argument_of: "{operation}的{name}"
has_value: 為{name}={value}
acts_as: 的行為相當於{arguments}
argument_differs: "{target_type}的參數為{arguments}{remark}；基準的{baseline_type}{wanted}。"
pass_argument: 請向{type}傳入{arguments}。
other_layer: 基準在此處使用{baseline}，目標卻使用{target}。
use_layer: 請改用{name}({arguments})。
layer_name: 層
bias_missing: "{type}沒有偏置（{arguments}）；基準的{names}有偏置。"
bias_extra: "{type}有偏置（{arguments}）；基準的{names}沒有偏置。"
add_bias: 請向{type}傳入{arguments}，並把基準的偏置載入進去。
computes_with: 使用{number:.6g}計算
attribute_differs: "{type}的屬性為{name}={value}；基準{words}"
scale_factor: "{summary}：兩者相差{factor:.4g}倍的縮放係數"
set_value: 請把{name}設為{value}。
built_should_be: "`{before}` 應為 `{after}`"
write_in_constructor: 請把 `{before}` 改為 `{after}`。
code_for: 以 `{after}` 代替 `{before}`
argument_never_used: 它的建構函式從未使用參數{names}。
use_argument: "{hint}請先確認此處是否本應用到{names}。"
tables_computed_wrongly: "{type}在建構時算錯了{names}：{words}。"
converted_wrongly: 檢查點中{weights}的轉換有誤：{words}。
weight_is: "{path}的值{words}。"
call_argument_differs: 呼叫{type}時傳入{name}={target}；基準傳入{name}={baseline}。
call_default_differs: 呼叫{type}時使用預設值{name}={target}；基準傳入{name}={baseline}。
pass_in_call: 請在呼叫時傳入{name}={value}。
mixed_precision: "{type}以{low}執行（混合精度）；基準以{high}執行。"
leave_mixed_precision: 請讓該層保持{dtype}：把它移出 `to_float` 或 `autocast` 的範圍。
keeps_few_digits: 只保留{digits:.0f}位有效數字
overflows_there: "{name}因數值高達{largest:.3g}而溢位為 inf"
needless_cast: 一個{high}的值被轉換為{low}，{effect}；基準保持{high}。
remove_cast: 請去掉到{dtype}的型別轉換，或把它移到這一步之後。
dtype_kept: 讓該值保持{dtype}
formula_overflows: 該公式（{steps}）在 float64 下正確，在{dtype}下卻溢位為 inf 或 NaN；基準的寫法不會。
inexact_formula: 該公式（{steps}）在 float64 下正確，在{dtype}下卻損失精度；基準的寫法不會。
use_stable_formula: 請採用基準的寫法，例如先減去平均值或最大值。
in_float64: 以 float64 計算{operation}
accept_kernel: 若要接受該誤差，請在 marker 中加入 accept={{{entries}}}。
avoid_kernel: 請以更高精度計算{operation}，或用其他運算子組合實作。
kernel_error: 單獨執行時，{name}與自身 float64 結果的相對誤差為{error}。
coarse_kernel: "{framework}的{dtype} {operation}運算核心的誤差大於捨入誤差：與 float64 的誤差達{error}，而一次捨入只有{rounding}。移植的程式碼本身沒有錯。"
use_mint: 請改用 mindspore.{function}。
no_mint_function: 該運算子在 `mint` 中沒有對應介面。
mint_did_not_run: "{function}無法在此裝置上執行。請在支援該運算子的裝置上嘗試。"
error_with: 改用{function}後，相對誤差為{error}。
write_for: 請把 `{before}` 改為 `{after}`。
expression_name: 運算式
should_be: "{context}`{before}` 應為 `{after}`"
a_scale_factor: 縮放係數
a_term: 加法項
wrong_order: "{callee}的執行順序不對"
extra_step: 多了一個{extra}
term_not_added: 漏加了一項（殘差或跳躍連接）
factor_missing: 缺少縮放係數
swapped: 運算元寫反了
sign_flipped: 正負號反了
wrong_operand: 用錯了運算元
wrong_sibling: 用錯了層或權重
changed_in_place: 該張量是共用的，再次使用之前已被就地修改
on_line: 第{line}行：{hint}
tensor_not_passed: 沒有傳入基準所用的一個張量
reshape_for_transpose: reshape 不改變元素順序，因此不能用來轉置軸
wrong_loop: 迴圈的順序或走訪的對象與基準不同
reduces_whole_batch: 它在整個批次上歸約，而基準在每個樣本內歸約
result_dropped: 該呼叫回傳新張量，但結果被丟棄了
in_call_of: 呼叫{callee}時，
function_argument: 呼叫{callee}時傳入{name}={old}；基準按{name}={new}計算
function_default: 呼叫{callee}時使用預設值{name}={old}；基準按{name}={new}計算
pass_value: 請向{callee}傳入{name}={new}。
attends_too_much: 目標的注意力涵蓋了{positions}，而基準將其遮蔽。
attends_too_little: 目標遮蔽了{positions}，而基準的注意力涵蓋了這些位置。
keys_where: "`{name}` 為{value}處的 key"
the_next_key: 下一個位置
later_keys: 之後的位置
keys_exactly_back: 往前第{number}個位置的 key
keys_far_back: 往前{number}個位置及更遠的 key
keys_far_away: 相距{number}個位置及更遠的 key
some_keys: "{number}個位置（第一個是 query {query}的 key {key}）"
condition_true: 強制該條件為真
condition_false: 強制該條件為假
baselines_values: 在這一行代入基準的值
output_of: "{layer}的輸出"
fed_to: "{layer}的輸入"
the_input: 輸入 `{name}`
the_weight: 權重{name}
weights_in_another_form: 載入基準的權重並不能消除差距，說明兩端的層使用權重的方式不同。請檢查該層的檢查點是如何轉換的。
tensor_diverges: "{type}的{end:label}與基準不一致，相對誤差為{error}。"
baseline_is_finite: "{sentence}；基準在該處沒有。"
first_not_finite: "{name}產生了第一個{value}，其運算元為{operands}"
value_range: "{min:.3g}到{max:.3g}之間的值"
outputs_swapped: 輸出{names}的順序顛倒了：各自等於基準的另一個輸出。
return_in_order: 請按基準的順序回傳。
outputs_exchanged: 交換這兩個輸出
layer_order: 各層的執行順序不同：基準把{first}的結果傳給{then}，目標的呼叫順序正好相反。
call_before: 請先呼叫{first}，再呼叫{then}。
each_is_right: 給定基準的輸入時，這些層各自都是正確的。
values_diverge: 目標最早在 `{code}` 處或之前與基準不一致（相對誤差{error}）。
shapes_differ: 目標的張量形狀為{target}，基準為{baseline}。
branch_skipped: "`{condition}` 在此為假，因此目標略過了一個必需的步驟。"
branch_taken: "`{condition}` 在此為真，因此目標進入了不該進入的分支。"
fix_condition: 請修改該條件或它所判斷的值，使其在這組輸入下得到相反的結果。
compute_as_baseline: 請修改這一行，使其與基準的計算一致{at}。未找到能自動完成的修改。
compare_line: 請把這一行與基準中同一步的程式碼{at}對照，查看運算元、常數、軸或運算順序是否不同。
table_unmatched: "`{name}` 是建構模型時算出的，基準中沒有數值與之相同的張量。"
only_wrong_tensor_replaced: 出錯張量之前的值都無法替換為基準的值，因此沒有實驗能證實問題出在這一行。
its_value_is: 目標的值{words}。
other_steps: 基準執行{baseline}，目標卻執行{target}。
steps_missing: 缺少一個步驟：只有基準執行{names}。
steps_extra: 多了一個步驟：只有目標執行{names}。
steps_reordered: 步驟相同，但執行順序不同。
other_operands: 步驟相同，但運算元或參數不同。
input_unused: 基準的值依賴於 `{name}`，目標的值卻不依賴它。
wrong_only_where: 只有 `{name}` 為{value}的位置出錯。
wrong_only_at: 只有 `[{index}]` 處出錯。
config_differs: "{type}的設定為{target}；基準的設定為{baseline}。"
input_shape: 形狀為{target}，而基準的形狀為{baseline}
from_baseline: 與基準不同（相對誤差{error}）
ids_differ: 有{share:.0%}的 id 與基準不同
shape_of: "{name}的形狀"
input_element: ：在{index}處為{target}，基準為{baseline}
so_ids_differ: "{words}，因此 id 不同"
input_differs: 目標的輸入 `{name}`{words}。
same_preprocessing: 請讓兩端使用相同的前處理和分詞器。
baselines_input: 基準的 `{name}`
by_error: 相對誤差為{error}
by_shape_or_nan: 形狀不同，或出現 NaN 或 Inf
try_float64: 下一步，請用 dtype='float64' 比對。若差距仍在，則是邏輯不同；若差距消失，則是精度所致。也可以把程式碼拆成更小的模組，以縮小範圍。
segment_cannot_run: 產生它的那段程式碼無法單獨執行。
small_errors_add_up: 可能是許多小誤差累積所致，也可能來自在基準中沒有對應部分的程式碼。
compare_code_before: 請對照兩端在該層之前執行的程式碼，或對可執行的模型執行 accuracy.compare。
compare_module: 請對照兩端{type}的參數和程式碼，或對可執行的模型執行 accuracy.compare。
same_inputs: 請給兩端相同的輸入。
runs_are_stored: 這些執行結果來自檔案，因此無法對其做實驗。
unexplained: 原因不明：{type}的{end:label}不一致，{size}（上限{limit}）。{obstacle}
it_is: 目標的值{words}。
float32_from: 從這個{operation}起使用 float32
float32_from_cast: 從這次型別轉換起使用 float32
cast_rounds: 被一次型別轉換捨入
operation_rounds: 被{operation}捨入
compute_in_float32: 請從這一步起以 float32 計算，只對最終結果做型別轉換。
the_cast_to: 型別轉換
operation_in: "{operation}"
step_overflows: "{step}在{dtype}下溢位：結果高達{largest:.3g}，而{dtype}的最大值為{limit:g}。基準的值保持有限。"
avoid_overflow: 請讓這一步及其後續計算保持 float32，或改用 bfloat16，或先把數值縮小。
coarse_angles: "{operation}的角度以{dtype}計算（{step}），對高達{largest:.3g}的角度而言精度不足；基準保持 float32。"
early_downcast: "{type}中過早降為{dtype}：基準讓該值保持 float32，而此處它{step}。"
coarse_buffer: 緩衝區{names}以{dtype}儲存（轉換整個模型的型別時就會如此），其捨入誤差在使用中被放大；基準以{high}儲存。
compute_buffer_after_cast: 請在轉換模型型別之後再以{high}計算{names}，或不要轉換它的型別。
buffer_in: 以{high}儲存{names}
dtype_of: "{names}的資料型別"
precision_fault: "{type}在 float32 下正確，在{dtype}下的相對誤差為{error}（上限{limit}）：問題在於精度，而不是邏輯。"
run_in_float32: 請以 float32 執行該模組，再把各步驟逐個改回低精度，找出需要 float32 的那一步。
set_target_mode: 請在比對之前對目標呼叫 model.{call}。
set_baseline_mode: 若基準是誤留在訓練模式，請把它切換到推論模式；否則請對目標呼叫{call}。
mode_differs: 目標的{type}處於{target:label}模式；基準處於{baseline:label}模式。
mode_name: "{mode:label}模式"
called_with_none: 呼叫{type}時傳入{name}=None；基準傳入的是形狀為{shape}的{baseline}。
called_without: 呼叫{type}時沒有傳入{name}；基準傳入的是形狀為{shape}的{baseline}。
pass_tensor: 請像基準一樣，在這次呼叫中傳入{name}。
baselines_tensor_as: 把基準的{baseline}作為{name}傳入
a_tensor: 形狀為{shape}的張量
only_baseline_has: 只有基準有{what}；目標中沒有對應的部分。
only_target_has: 只有目標有{what}；基準中沒有對應的部分。
weight_of_shape: 形狀為{shape}的權重{names}
layer_of_type: 層{name}（{type}）
set_to_neutral: 把{side:label}的{names}設為{neutral}
layer_bypassed: 略過{side:label}的{name}
remove_extra: 請刪除{name}。若基準中它只是名稱不同，請用 `mapping` 把兩者配對。
also_missing: "{names}也是如此。"
add_missing: 請為{type}加入{name}，載入基準的值，並像基準一樣使用它。
draws_random_numbers: ：{name}像訓練時那樣產生了亂數
target_varies: 在相同輸入下，目標兩次執行的結果不同（相對誤差{spread}），基準則相同{source}。
switch_off_randomness: 請在訓練之外關閉隨機性，或去掉在多次呼叫之間保留的狀態。
two_runs_apart: 目標在相同輸入下兩次執行的相對誤差為{spread}。
closes_gap: "{change}可消除差距。"
argument_is_enough: 不需要，修改參數即可消除差距。
rewrite_if_needed: 僅當該差距有影響時：以更高精度計算，或用更小的運算子組合實作。
mint_will_do: 不需要，改用 `mint` 介面即可消除差距。
no_argument_helps: 嘗試過的參數值都不能消除差距。
rerun_baseline_without: 關閉{switch}後重新執行基準。
nondeterministic: 目標在{device}上的運算核心是非確定性的，每次執行結果不同；開啟確定性計算後與基準一致。
deterministic_kernels: 確定性計算
set_switch: 請在{side:label}執行之前設定{source}。
switch_is_on: "{side:label}開啟了{switch}（{name}為{value}），因此其 float32 {operation}會丟掉每個運算元約一半的有效數字。"
switch_off: 關閉{side:label}的{switch}
weights_are: "{module}：{names}{words}。"
weight_not_transposed: 沒有轉置：基準以轉置後的方向使用{path}
transpose_weight: 請在轉換檢查點時轉置該權重。
compute_buffer: 請按基準的方式計算{names}。
weight_error: "{path}與基準的{sources}的相對誤差為{error}（按{method:label}配對）。"
weight_is_near: 與基準的{path}不同（相對誤差約{error}）
same_checkpoint: 請確認兩端載入的是同一個檢查點。
rows_permuted: 合併或拆分有誤：{parts}的各列順序被打亂
join_in_order: 請按程式碼拆分它們的順序拼接各部分。
when_converting: 轉換該權重時，請{undo}。
so_converted: 按修正建議轉換{names}
load_as_it_is: 請原樣載入基準的{path}。
part_number: 第{part}部分
weight_misplaced: 被對調或放錯位置：在{own}的位置載入了基準的{other}
correct_name_mapping: 請更正檢查點轉換腳本中的名稱對應。
weight_element: "{index}處為{target:.4g}，基準為{baseline:.4g}"
buffer_differs: 在建構模型時的計算方式不同：{words}
all_equal: 全為{value:g}
unrelated_values: 數值與基準無關
weight_not_loaded: 沒有載入：仍是初始值（{state}），而不是基準的{path}
load_weight: 請把{path}載入到目標中，並查看載入時報告的缺失參數。
weight_differs: 與基準不同（相對誤差{error}），{element}
weight_untied: 沒有共用：基準讓它與{path}共用權重，目標則沒有
tie_weight: 請讓{path}與{other}共用權重。
weight_tied: 與{path}共用權重，而基準中是兩個獨立的權重
untie_weight: 請讓{path}擁有獨立的權重，並載入它。
part_of: "{path}的第{part}部分"
transposed: 轉置{name}
rows_interleaved: 把{name}的各列分{groups}組交錯排列
rows_in_order: 把{name}的各列按{parts}的順序排列
part_in: "{baseline}放入{target}"
another_order: 改變順序（{places}）
layout_differs: 只有在{how}之後，目標才與基準一致。可能是它有意這樣存放權重，也可能是程式碼把權重對調或轉置了。
accept_layout: 若移植的程式碼有意這樣存放權重，請宣告 mapping={entries}
