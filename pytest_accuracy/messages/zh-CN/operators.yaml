gradients_incomplete: 梯度没有全部比对。{missing}
inputs_crash: 已知该算子在普通输入上会使进程崩溃（列在 `crashes:` 之下），因此没有运行。
baseline_refuses: 标杆不接受这些输入。{error}
baseline_unrepeatable: 标杆每次运行的结果都不同。
baseline_has_no_gradient: 标杆没有梯度。{error}
a_result: 一个结果
outputs: "{number}个输出"
gradients: "{number}个梯度"
shape: 形状{shape}
keys: 键为{keys}的字典
in_dtype: "{name}（{dtype}）"
gap_vanished: 已知差异{name}已消失。
signed_zeros: "{name}：部分零值的正负号不同。"
run_repro: 若要用单个算子复现，请运行输出目录中的{repro}。
to_allow: 若要接受该差异：{line}
cause_number: 根因{rank}：{steps}
keep_as_known_gap: 若要把它保留为已知差异，请从输出目录复制 operators/known-gaps.yaml，并用 --accuracy-operators 指定该副本。
compared: 已比对{cases}
skipped: 已跳过{cells}
gradients_missing: "{cells}缺少梯度"
known_gaps: 通过，但存在已知差异：{names}。
in_place_on_one_side: "{name}只在一侧覆盖了它的输入{input}。"
not_compared: "{name}返回了一个{type}，未予比对。"
nan_on_both_sides: "{name}在两侧都给出 NaN，因此这些元素未予比对。"
after_the_call: 调用之后的{name}
for_inputs: 输入为{description}（{dtype}）时
raises: "{inputs}，目标抛出{error}"
backward_raises: "{inputs}，目标的反向传播抛出{error}"
gradient_of: "{name}的梯度"
output_named: 输出{name}
the_result: 结果
varies: "{inputs}，{part}在一次运行中为{first}，下一次却为{second}：目标读取了未初始化的内存，或生成了随机数。"
float64_gives: ；float64 的结果为{truth}
value_differs: "{inputs}，{part}为{target}，标杆为{baseline}{truth}。"
shape_differs: "{inputs}，{part}为{target}，标杆为{baseline}。"
shown_alone: 单独运行该算子即可复现差异，输入为{description}。
no_script: 它的源码或输入无法写成脚本，因此没有生成脚本。
seen_on: 出现在{dtypes}的{families}类输入上
error_and_limit: ：误差{error}，上限{limit}
error_with_fix: ，修复后为{error}
nearer_the_truth: "{side:label}更接近 float64 的结果。"
evidence: "{label}：在{cases}中，差异大小为{size}"
and_more: 另有{count}项
closed_earlier: 前面的步骤已消除差距。
gap_stays: 以下方法都已尝试，差距仍在。{remedies}
nothing_to_try: 没有适用于该算子的此类已知修改。
cast_result: 请把{target}的结果转换为{baseline}。
make_contiguous: 请让输入在内存中连续。
compute_in: 请以{dtype}计算，再把结果转换回原类型。
follow_with: 请在其后加上 `{form}`。
pass_arguments: 请传入{new}。
pass_in_place_of: 请把{old}改为{new}。
one_mode: 请让两侧的层处于相同模式：标杆处于{baseline:label}模式，目标处于{target:label}模式。
use_mint_layer: 请改用 `mint.nn.{kind}`，并传入标杆的参数。
too_large: 输入{name}的形状将为{shape}，超过上限{most:,}个元素。请使用更小的尺寸，或 without=['long']。
unknown_size: 输入{name}设置了 high={high!r}，但没有任何形状含有该尺寸。
one_float_type: 只有使用单一浮点类型且精度低于 float64 的调用，才能与 float64 比对。
title: "{target}上的{subject}对比{baseline}"
no_call_compared: 模型的算子调用都无法比对。{headline}
usage: accuracy.operator 接受由两个函数组成的 Pair 或单个函数，其后是函数的参数：accuracy.operator(Pair(torch.tanh, ops.tanh), x)。
one_dtype: 算子只在一种数据类型下比对。请给出一种，而不是 Pair。
crashing_inputs_skipped: 已知{name}在{family}类输入上会终止进程；这些输入都没有运行。
sided_inputs_left_out: 以 Pair 给出的输入，其梯度不予比对。
in_operator: 在{runtime}上运行{name}时
nothing_compared: 没有进行任何比对。{headline}
needs_live_baseline: 算子只能与可运行的标杆比对，不能与录制数据比对。请在装有标杆框架的环境中运行。
name_other_runtime: 单个函数会与它在另一个运行框架上的结果比对。请指定该运行框架，例如 --accuracy-target=torch_npu，或给出 Pair(标杆的函数, 目标的函数)。
other_framework: "{side:label}是{used}的函数，但指定的是{asked}。"
one_device_a_process: MindSpore 在一个进程中只能使用一种设备（{devices}），因此该函数只会与自身比对。请给出以 torch 函数为标杆的 Pair。
no_input: 没有给算子任何输入。请传入数组、张量或 Spec。
spec_in_pair: 两侧使用相同的生成输入，因此不要把 Spec 放在 Pair 中。
crashing_inputs: 在{family}类输入上进程会崩溃，因此不运行这些输入。
no_mindspore_form: 条目{name}没有 MindSpore 的写法。
