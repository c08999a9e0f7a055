gradients_incomplete: 梯度沒有全部比對。{missing}
inputs_crash: 已知該運算子在普通輸入上會使行程崩潰（列在 `crashes:` 之下），因此沒有執行。
baseline_refuses: 基準不接受這些輸入。{error}
baseline_unrepeatable: 基準每次執行的結果都不同。
baseline_has_no_gradient: 基準沒有梯度。{error}
a_result: 一個結果
outputs: "{number}個輸出"
gradients: "{number}個梯度"
shape: 形狀{shape}
keys: 鍵為{keys}的字典
in_dtype: "{name}（{dtype}）"
gap_vanished: 已知差異{name}已消失。
signed_zeros: "{name}：部分零值的正負號不同。"
run_repro: 若要用單一運算子重現，請執行輸出資料夾中的{repro}。
to_allow: 若要接受該差異：{line}
cause_number: 根因{rank}：{steps}
keep_as_known_gap: 若要把它保留為已知差異，請從輸出資料夾複製 operators/known-gaps.yaml，並用 --accuracy-operators 指定該副本。
compared: 已比對{cases}
skipped: 已略過{cells}
gradients_missing: "{cells}缺少梯度"
known_gaps: 通過，但存在已知差異：{names}。
in_place_on_one_side: "{name}只在一端覆寫了它的輸入{input}。"
not_compared: "{name}回傳了一個{type}，未予比對。"
nan_on_both_sides: "{name}在兩端都給出 NaN，因此這些元素未予比對。"
after_the_call: 呼叫之後的{name}
for_inputs: 輸入為{description}（{dtype}）時
raises: "{inputs}，目標拋出{error}"
backward_raises: "{inputs}，目標的反向傳播拋出{error}"
gradient_of: "{name}的梯度"
output_named: 輸出{name}
the_result: 結果
varies: "{inputs}，{part}在一次執行中為{first}，下一次卻為{second}：目標讀取了未初始化的記憶體，或產生了亂數。"
float64_gives: ；float64 的結果為{truth}
value_differs: "{inputs}，{part}為{target}，基準為{baseline}{truth}。"
shape_differs: "{inputs}，{part}為{target}，基準為{baseline}。"
shown_alone: 單獨執行該運算子即可重現差異，輸入為{description}。
no_script: 它的原始碼或輸入無法寫成腳本，因此沒有生成腳本。
seen_on: 出現在{dtypes}的{families}類輸入上
error_and_limit: ：誤差{error}，上限{limit}
error_with_fix: ，修正後為{error}
nearer_the_truth: "{side:label}更接近 float64 的結果。"
evidence: "{label}：在{cases}中，差異大小為{size}"
and_more: 另有{count}項
closed_earlier: 前面的步驟已消除差距。
gap_stays: 以下方法都已嘗試，差距仍在。{remedies}
nothing_to_try: 沒有適用於該運算子的此類已知修改。
cast_result: 請把{target}的結果轉換為{baseline}。
make_contiguous: 請讓輸入在記憶體中連續。
compute_in: 請以{dtype}計算，再把結果轉換回原型別。
follow_with: 請在其後加上 `{form}`。
pass_arguments: 請傳入{new}。
pass_in_place_of: 請把{old}改為{new}。
one_mode: 請讓兩端的層處於相同模式：基準處於{baseline:label}模式，目標處於{target:label}模式。
use_mint_layer: 請改用 `mint.nn.{kind}`，並傳入基準的參數。
too_large: 輸入{name}的形狀將為{shape}，超過上限{most:,}個元素。請使用更小的尺寸，或 without=['long']。
unknown_size: 輸入{name}設定了 high={high!r}，但沒有任何形狀含有該尺寸。
one_float_type: 只有使用單一浮點型別且精度低於 float64 的呼叫，才能與 float64 比對。
title: "{target}上的{subject}對比{baseline}"
no_call_compared: 模型的運算子呼叫都無法比對。{headline}
usage: accuracy.operator 接受由兩個函式組成的 Pair 或單一函式，其後是函式的參數：accuracy.operator(Pair(torch.tanh, ops.tanh), x)。
one_dtype: 運算子只在一種資料型別下比對。請給出一種，而不是 Pair。
crashing_inputs_skipped: 已知{name}在{family}類輸入上會終止行程；這些輸入都沒有執行。
sided_inputs_left_out: 以 Pair 給出的輸入，其梯度不予比對。
in_operator: 在{runtime}上執行{name}時
nothing_compared: 沒有進行任何比對。{headline}
needs_live_baseline: 運算子只能與可執行的基準比對，不能與錄製檔比對。請在裝有基準框架的環境中執行。
name_other_runtime: 單一函式會與它在另一個執行框架上的結果比對。請指定該執行框架，例如 --accuracy-target=torch_npu，或給出 Pair(基準的函式, 目標的函式)。
other_framework: "{side:label}是{used}的函式，但指定的是{asked}。"
one_device_a_process: MindSpore 在一個行程中只能使用一種裝置（{devices}），因此該函式只會與自身比對。請給出以 torch 函式為基準的 Pair。
no_input: 沒有給運算子任何輸入。請傳入陣列、張量或 Spec。
spec_in_pair: 兩端使用相同的生成輸入，因此不要把 Spec 放在 Pair 中。
crashing_inputs: 在{family}類輸入上行程會崩潰，因此不執行這些輸入。
no_mindspore_form: 項目{name}沒有 MindSpore 的寫法。
