tanh_form: （tanh 近似）
same_as_torch: ，相当于 torch 的{name}={value}
default_never_set: （默认值，迁移代码中未设置）
argument_of: "{operation}的{name}"
has_value: 为{name}={value}
acts_as: 的行为相当于{arguments}
argument_differs: "{target_type}的参数为{arguments}{remark}；标杆的{baseline_type}{wanted}。"
pass_argument: 请向{type}传入{arguments}。
other_layer: 标杆在此处使用{baseline}，目标却使用{target}。
use_layer: 请改用{name}({arguments})。
layer_name: 层
bias_missing: "{type}没有偏置（{arguments}）；标杆的{names}有偏置。"
bias_extra: "{type}有偏置（{arguments}）；标杆的{names}没有偏置。"
add_bias: 请向{type}传入{arguments}，并把标杆的偏置加载进去。
computes_with: 使用{number:.6g}计算
attribute_differs: "{type}的属性为{name}={value}；标杆{words}"
scale_factor: "{summary}：两者相差{factor:.4g}倍的缩放系数"
set_value: 请把{name}设为{value}。
built_should_be: "`{before}` 应为 `{after}`"
write_in_constructor: 请把 `{before}` 改为 `{after}`。
code_for: 以 `{after}` 代替 `{before}`
argument_never_used: 它的构造函数从未使用参数{names}。
use_argument: "{hint}请先确认此处是否本应用到{names}。"
tables_computed_wrongly: "{type}在构建时算错了{names}：{words}。"
converted_wrongly: 检查点中{weights}的转换有误：{words}。
weight_is: "{path}的值{words}。"
call_argument_differs: 调用{type}时传入{name}={target}；标杆传入{name}={baseline}。
call_default_differs: 调用{type}时使用默认值{name}={target}；标杆传入{name}={baseline}。
pass_in_call: 请在调用时传入{name}={value}。
mixed_precision: "{type}以{low}运行（混合精度）；标杆以{high}运行。"
leave_mixed_precision: 请让该层保持{dtype}：把它移出 `to_float` 或 `autocast` 的范围。
keeps_few_digits: 只保留{digits:.0f}位有效数字
overflows_there: "{name}因数值高达{largest:.3g}而溢出为 inf"
needless_cast: 一个{high}的值被转换为{low}，{effect}；标杆保持{high}。
remove_cast: 请去掉到{dtype}的类型转换，或把它移到这一步之后。
dtype_kept: 让该值保持{dtype}
formula_overflows: 该公式（{steps}）在 float64 下正确，在{dtype}下却溢出为 inf 或 NaN；标杆的写法不会。
inexact_formula: 该公式（{steps}）在 float64 下正确，在{dtype}下却损失精度；标杆的写法不会。
use_stable_formula: 请采用标杆的写法，例如先减去均值或最大值。
in_float64: 以 float64 计算{operation}
accept_kernel: 若要接受该误差，请在 marker 中添加 accept={{{entries}}}。
avoid_kernel: 请以更高精度计算{operation}，或用其他算子组合实现。
kernel_error: 单独运行时，{name}与自身 float64 结果的相对误差为{error}。
coarse_kernel: "{framework}的{dtype} {operation}算子实现的误差大于舍入误差：与 float64 的误差达{error}，而一次舍入只有{rounding}。迁移代码本身没有错。"
use_mint: 请改用 mindspore.{function}。
no_mint_function: 该算子在 `mint` 中没有对应接口。
mint_did_not_run: "{function}无法在此设备上运行。请在支持该算子的设备上尝试。"
error_with: 改用{function}后，相对误差为{error}。
write_for: 请把 `{before}` 改为 `{after}`。
expression_name: 表达式
should_be: "{context}`{before}` 应为 `{after}`"
a_scale_factor: 缩放系数
a_term: 加法项
wrong_order: "{callee}的执行顺序不对"
extra_step: 多了一个{extra}
term_not_added: 漏加了一项（残差或跳跃连接）
factor_missing: 缺少缩放系数
swapped: 操作数写反了
sign_flipped: 正负号反了
wrong_operand: 用错了操作数
wrong_sibling: 用错了层或权重
changed_in_place: 该张量是共享的，再次使用之前已被原地修改
on_line: 第{line}行：{hint}
tensor_not_passed: 没有传入标杆所用的一个张量
reshape_for_transpose: reshape 不改变元素顺序，因此不能用来转置轴
wrong_loop: 循环的顺序或遍历的对象与标杆不同
reduces_whole_batch: 它在整个批次上归约，而标杆在每个样本内归约
result_dropped: 该调用返回新张量，但结果被丢弃了
in_call_of: 调用{callee}时，
function_argument: 调用{callee}时传入{name}={old}；标杆按{name}={new}计算
function_default: 调用{callee}时使用默认值{name}={old}；标杆按{name}={new}计算
pass_value: 请向{callee}传入{name}={new}。
attends_too_much: 目标的注意力覆盖了{positions}，而标杆将其屏蔽。
attends_too_little: 目标屏蔽了{positions}，而标杆的注意力覆盖了这些位置。
keys_where: "`{name}` 为{value}处的 key"
the_next_key: 下一个位置
later_keys: 之后的位置
keys_exactly_back: 往前第{number}个位置的 key
keys_far_back: 往前{number}个位置及更远的 key
keys_far_away: 相距{number}个位置及更远的 key
some_keys: "{number}个位置（第一个是 query {query}的 key {key}）"
condition_true: 强制该条件为真
condition_false: 强制该条件为假
baselines_values: 在这一行代入标杆的值
output_of: "{layer}的输出"
fed_to: "{layer}的输入"
the_input: 输入 `{name}`
the_weight: 权重{name}
weights_in_another_form: 加载标杆的权重并不能消除差距，说明两侧的层使用权重的方式不同。请检查该层的检查点是如何转换的。
tensor_diverges: "{type}的{end:label}与标杆不一致，相对误差为{error}。"
baseline_is_finite: "{sentence}；标杆在该处没有。"
first_not_finite: "{name}产生了第一个{value}，其操作数为{operands}"
value_range: "{min:.3g}到{max:.3g}之间的值"
outputs_swapped: 输出{names}的顺序颠倒了：各自等于标杆的另一个输出。
return_in_order: 请按标杆的顺序返回。
outputs_exchanged: 交换这两个输出
layer_order: 各层的执行顺序不同：标杆把{first}的结果传给{then}，目标的调用顺序正好相反。
call_before: 请先调用{first}，再调用{then}。
each_is_right: 给定标杆的输入时，这些层各自都是正确的。
values_diverge: 目标最早在 `{code}` 处或之前与标杆不一致（相对误差{error}）。
shapes_differ: 目标的张量形状为{target}，标杆为{baseline}。
branch_skipped: "`{condition}` 在此为假，因此目标跳过了一个必需的步骤。"
branch_taken: "`{condition}` 在此为真，因此目标进入了不该进入的分支。"
fix_condition: 请修改该条件或它所判断的值，使其在这组输入下得到相反的结果。
compute_as_baseline: 请修改这一行，使其与标杆的计算一致{at}。未找到能自动完成的修改。
compare_line: 请把这一行与标杆中同一步的代码{at}对照，查看操作数、常数、轴或运算顺序是否不同。
table_unmatched: "`{name}` 是构建模型时算出的，标杆中没有数值与之相同的张量。"
only_wrong_tensor_replaced: 出错张量之前的值都无法替换为标杆的值，因此没有实验能证实问题出在这一行。
its_value_is: 目标的值{words}。
other_steps: 标杆执行{baseline}，目标却执行{target}。
steps_missing: 缺少一个步骤：只有标杆执行{names}。
steps_extra: 多了一个步骤：只有目标执行{names}。
steps_reordered: 步骤相同，但执行顺序不同。
other_operands: 步骤相同，但操作数或参数不同。
input_unused: 标杆的值依赖于 `{name}`，目标的值却不依赖它。
wrong_only_where: 只有 `{name}` 为{value}的位置出错。
wrong_only_at: 只有 `[{index}]` 处出错。
config_differs: "{type}的配置为{target}；标杆的配置为{baseline}。"
input_shape: 形状为{target}，而标杆的形状为{baseline}
from_baseline: 与标杆不同（相对误差{error}）
ids_differ: 有{share:.0%}的 id 与标杆不同
shape_of: "{name}的形状"
input_element: ：在{index}处为{target}，标杆为{baseline}
so_ids_differ: "{words}，因此 id 不同"
input_differs: 目标的输入 `{name}`{words}。
same_preprocessing: 请让两侧使用相同的预处理和分词器。
baselines_input: 标杆的 `{name}`
by_error: 相对误差为{error}
by_shape_or_nan: 形状不同，或出现 NaN 或 Inf
try_float64: 下一步，请用 dtype='float64' 比对。若差距仍在，则是逻辑不同；若差距消失，则是精度所致。也可以把代码拆成更小的模块，以缩小范围。
segment_cannot_run: 产生它的那段代码无法单独运行。
small_errors_add_up: 可能是许多小误差累积所致，也可能来自在标杆中没有对应部分的代码。
compare_code_before: 请对照两侧在该层之前执行的代码，或对可运行的模型执行 accuracy.compare。
compare_module: 请对照两侧{type}的参数和代码，或对可运行的模型执行 accuracy.compare。
same_inputs: 请给两侧相同的输入。
runs_are_stored: 这些运行结果来自文件，因此无法对其做实验。
unexplained: 原因不明：{type}的{end:label}不一致，{size}（上限{limit}）。{obstacle}
it_is: 目标的值{words}。
float32_from: 从这个{operation}起使用 float32
float32_from_cast: 从这次类型转换起使用 float32
cast_rounds: 被一次类型转换舍入
operation_rounds: 被{operation}舍入
compute_in_float32: 请从这一步起以 float32 计算，只对最终结果做类型转换。
the_cast_to: 类型转换
operation_in: "{operation}"
step_overflows: "{step}在{dtype}下溢出：结果高达{largest:.3g}，而{dtype}的最大值为{limit:g}。标杆的值保持有限。"
avoid_overflow: 请让这一步及其后续计算保持 float32，或改用 bfloat16，或先把数值缩小。
coarse_angles: "{operation}的角度以{dtype}计算（{step}），对高达{largest:.3g}的角度而言精度不足；标杆保持 float32。"
early_downcast: "{type}中过早降为{dtype}：标杆让该值保持 float32，而此处它{step}。"
coarse_buffer: 缓冲区{names}以{dtype}保存（转换整个模型的类型时就会如此），其舍入误差在使用中被放大；标杆以{high}保存。
compute_buffer_after_cast: 请在转换模型类型之后再以{high}计算{names}，或不要转换它的类型。
buffer_in: 以{high}保存{names}
dtype_of: "{names}的数据类型"
precision_fault: "{type}在 float32 下正确，在{dtype}下的相对误差为{error}（上限{limit}）：问题在于精度，而不是逻辑。"
run_in_float32: 请以 float32 运行该模块，再把各步骤逐个改回低精度，找出需要 float32 的那一步。
set_target_mode: 请在比对之前对目标调用 model.{call}。
set_baseline_mode: 若标杆是误留在训练模式，请把它切换到推理模式；否则请对目标调用{call}。
mode_differs: 目标的{type}处于{target:label}模式；标杆处于{baseline:label}模式。
mode_name: "{mode:label}模式"
called_with_none: 调用{type}时传入{name}=None；标杆传入的是形状为{shape}的{baseline}。
called_without: 调用{type}时没有传入{name}；标杆传入的是形状为{shape}的{baseline}。
pass_tensor: 请像标杆一样，在这次调用中传入{name}。
baselines_tensor_as: 把标杆的{baseline}作为{name}传入
a_tensor: 形状为{shape}的张量
only_baseline_has: 只有标杆有{what}；目标中没有对应的部分。
only_target_has: 只有目标有{what}；标杆中没有对应的部分。
weight_of_shape: 形状为{shape}的权重{names}
layer_of_type: 层{name}（{type}）
set_to_neutral: 把{side:label}的{names}设为{neutral}
layer_bypassed: 跳过{side:label}的{name}
remove_extra: 请删除{name}。若标杆中它只是名称不同，请用 `mapping` 把两者配对。
also_missing: "{names}也是如此。"
add_missing: 请为{type}添加{name}，加载标杆的值，并像标杆一样使用它。
draws_random_numbers: ：{name}像训练时那样生成了随机数
target_varies: 在相同输入下，目标两次运行的结果不同（相对误差{spread}），标杆则相同{source}。
switch_off_randomness: 请在训练之外关闭随机性，或去掉在多次调用之间保留的状态。
two_runs_apart: 目标在相同输入下两次运行的相对误差为{spread}。
closes_gap: "{change}可消除差距。"
argument_is_enough: 不需要，修改参数即可消除差距。
rewrite_if_needed: 仅当该差距有影响时：以更高精度计算，或用更小的算子组合实现。
mint_will_do: 不需要，改用 `mint` 接口即可消除差距。
no_argument_helps: 尝试过的参数值都不能消除差距。
rerun_baseline_without: 关闭{switch}后重新运行标杆。
nondeterministic: 目标在{device}上的算子实现是非确定性的，每次运行结果不同；开启确定性计算后与标杆一致。
deterministic_kernels: 确定性计算
set_switch: 请在{side:label}运行之前设置{source}。
switch_is_on: "{side:label}开启了{switch}（{name}为{value}），因此其 float32 {operation}会丢掉每个操作数约一半的有效数字。"
switch_off: 关闭{side:label}的{switch}
weights_are: "{module}：{names}{words}。"
weight_not_transposed: 没有转置：标杆以转置后的方向使用{path}
transpose_weight: 请在转换检查点时转置该权重。
compute_buffer: 请按标杆的方式计算{names}。
weight_error: "{path}与标杆的{sources}的相对误差为{error}（按{method:label}配对）。"
weight_is_near: 与标杆的{path}不同（相对误差约{error}）
same_checkpoint: 请确认两侧加载的是同一个检查点。
rows_permuted: 合并或拆分有误：{parts}的各行顺序被打乱
join_in_order: 请按代码拆分它们的顺序拼接各部分。
when_converting: 转换该权重时，请{undo}。
so_converted: 按修复建议转换{names}
load_as_it_is: 请原样加载标杆的{path}。
part_number: 第{part}部分
weight_misplaced: 被对调或放错位置：在{own}的位置加载了标杆的{other}
correct_name_mapping: 请更正检查点转换脚本中的名称映射。
weight_element: "{index}处为{target:.4g}，标杆为{baseline:.4g}"
buffer_differs: 在构建模型时的计算方式不同：{words}
all_equal: 全为{value:g}
unrelated_values: 数值与标杆无关
weight_not_loaded: 没有加载：仍是初始值（{state}），而不是标杆的{path}
load_weight: 请把{path}加载到目标中，并查看加载时报告的缺失参数。
weight_differs: 与标杆不同（相对误差{error}），{element}
weight_untied: 没有共享：标杆让它与{path}共享权重，目标则没有
tie_weight: 请让{path}与{other}共享权重。
weight_tied: 与{path}共享权重，而标杆中是两个独立的权重
untie_weight: 请让{path}拥有独立的权重，并加载它。
part_of: "{path}的第{part}部分"
transposed: 转置{name}
rows_interleaved: 把{name}的各行分{groups}组交错排列
rows_in_order: 把{name}的各行按{parts}的顺序排列
part_in: "{baseline}放入{target}"
another_order: 改变顺序（{places}）
layout_differs: 只有在{how}之后，目标才与标杆一致。可能是它有意这样存放权重，也可能是代码把权重对调或转置了。
accept_layout: 若迁移代码有意这样存放权重，请声明 mapping={entries}
