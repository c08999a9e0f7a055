compact_cannot_isolate: 逐层隔离比对和所有实验：精简的录制数据只保存张量的统计量。使用完整的录制数据也可以。
tensor: 张量
no_common_tensor: 没有比对任何张量：{baseline}和{target}没有未被忽略的共同张量。请确认它们属于同一个模型，或给出 --mapping。
compared: 共{total}，已比对其中{compared}个
stored_values_compared: 只比对了保存的数值，没有运行模型来确认更正它们就能消除差距。
shapes_differ_for: "{tensors}的形状不同。"
use_one_configuration: 请用相同的配置构建两个模型
target_lacks: 目标缺少{tensors}。
convert_them: 请一并转换它们（accuracy.convert 可写出完整的检查点）
only_target_has: 只有目标有{tensors}。
find_their_source: 请找出创建它们的代码
has_shape: "{side:label}的{path}形状为{shape}。"
no_matching_tensor: 另一侧没有名称和形状都相同的张量，也没有数值相同的张量。
pair_or_ignore: "{advice}，或用 --mapping 配对，或用 --ignore 忽略它们。"
stored_transposed: 以下张量以转置形式保存，比对前已转置回来：{tensors}。
other_dtypes: 以下张量的数据类型不同，例如目标为{target}而标杆为{baseline}：{tensors}。
harmless_extras: 以下张量只在一侧存在，但都是计数器或已比对张量的副本，因此没有影响：{names}。
under_compiler: 在{compiler:label}下，{output}{distance}。
compiled_run_is_random: 目标带有随机性，每次运行的输出都不同，因此没有判定它在{compiler:label}下的运行。
compared_eagerly: 各层是在动态图模式下比对的。{text}
output_named: 输出{output}
compiled_output_missing: 缺失，或形状与动态图的结果不同
compiled_value: 的值为{actual:.6g}，而动态图的结果为{expected:.6g}
compiled_error: 与动态图结果的相对误差为{error}（上限{limit}）
running_compiled: 正在编译运行{path}
models_output: 模型的{output}{distance}。
compiled_alone: 它内部有{calls}次模块调用，其中{tried}次被单独编译，都没有出现该误差。
keep_out_of_graph: 请把这部分移出编译图，或改写在图中行为不同的写法：Python 状态、原地修改、混合类型。
accept_compiled: '若要接受该误差，请添加 accept={{"{name}": {allowed}}}。'
compiled_by: 经{compiler:label}编译后，{type}{distance}。
eager_mode: 动态图模式
the_target: 目标
fix_is_not_enough: 改为“{change}”后，该层单独运行是正确的，但运行整个模型时{module}的{end:label}有误。
look_beyond_fix: 仅做该修改还不能修复问题。请把该层及其调用方的代码与标杆对照。
gap_has_grown: 误差已超过 `accept` 允许的{allowed}。
try_longer_inputs: "{summary}在这组输入上误差未超过上限；请尝试更长的输入。"
same_rounding_agrees: 只在标杆舍入的位置舍入时，目标的结果与标杆一致。
dump_limits: dump 数据不含构造参数、舍入误差的测量值和模型本身的条目，因此上限是估算的，最后一层之后的代码也未比对。
only_statistics: 只 dump 了极值、均值和范数，无法发现细微的错误和数值顺序的变化；若要发现这些问题，请以 task 'tensor' 进行 dump。
recorded_from_target: 它是在测试还没有标杆时由目标录制的
recorded_in_dtype: 录制时 dtype={dtype!r}，而测试使用{asked!r}
with_random: 录制时使用了 weights='random'
without_random: 录制时没有使用 weights='random'
form_changed: 录制数据的形式原为{old}，现为{new}。
inputs_changed: 输入已改变：{reason}。
framework_changed: 框架原为{old}，现为{new}。
the_device: 设备
weights_dtype: 权重的数据类型
setting_changed: "{modules}中的{name}原为{old}，现为{new}。"
class_changed: "{modules}的类原为{old}，现为{new}。"
weights_moved: 权重{weights}已改变，相对误差最大为{error}。
weights_are_gone: 权重{weights}已不存在。
weights_are_new: 权重{weights}是新增的。
source_edited: "{files}中的源码已被修改。"
other_ranks: 模型使用了 all_reduce 等集合通信，因此其后的误差可能来自其他 rank。
saturation: "{side:label}在昇腾的饱和模式下运行：溢出得到最大值而不是 Inf，NaN 则得到 0。"
logic_is_right: 以 float32 重新运行时两侧一致：逻辑是正确的。
logic_is_right_except: 以 float32 重新运行时，除{modules}外两侧一致：逻辑是正确的。
logic_judged_coarsely: 逻辑只判定到{dtype}的精度，没有在 float32 下判定。{error}
gap_stays_in_float32: 在 float32 下差距仍在，因此不是{dtype}造成的。所示误差是在 float32 下测得的。
rerun_baseline_in_float32: 以 float32 重新运行标杆，以区分逻辑问题与精度问题。
needs_float32_baseline: 这需要可运行的标杆，或以 float32 录制的标杆。
rerunning_in_float32: 正在以 float32 重新运行
comparing_dtypes: 正在比对跟踪到的数据类型
run_baseline_in: 以{dtype}运行标杆，以比对两侧各有哪些步骤降到该精度。
needs_baseline_in: 这需要可运行的标杆，或以{dtype}录制的标杆。
same_dtype_for_ranks: 若模型需要与其他 rank 通信，请让两侧使用相同的数据类型。
downcasts_not_compared: 降到{dtype}的步骤没有与标杆比对。
output: 输出
moved_boundaries: "{modules}处的张量不同，但外层代码一致：迁移代码在这些层之间的分工不同，或该差异在这组输入和权重下没有影响。"
padding_left_out: 已根据{mask}找出填充位置，且未对其判定。若计入这些位置，输出的相对误差为{error}。
ran_freely: 无法给各层换上标杆的输入，因此第一个问题之后的层继承了它的误差，未予判定。第二个问题可能要等第一个修复后才会显现。
baseline_in_training: 标杆处于训练模式。若并非有意，请把它切换到推理模式。
modes_differ: 两侧的模式不同（训练与推理）
setting_differs: "{type}为{name}={found!r}，而标杆为{wanted!r}"
dormant_difference: 在{modules}中，{difference}。在这组输入上，其影响不超过舍入误差。
ran_on_baselines_weights: 目标使用的是标杆的权重（weights={weights!r}），因此该结果不能说明你的检查点或转换脚本是否正确。
torchscript: "{side:label}以 TorchScript 运行{modules}，因此只能看到输出。若要逐层比对，请比对 trace 或 script 之前的模型。"
its_tensor: 它的张量
stayed_off_device: "{tensors}没有移到{device}上：普通属性不会随模块一起移动。请把它注册为缓冲区。"
left_device: 目标被指定在{device}上运行，但有一部分在别处运行。
still_leaves_device: 把这一行改为“{change}”后，模型仍有一部分在其他设备上运行。
stays_on_device: 把这一行改为“{change}”后，整个模型都在指定的设备上运行。
moved_off_device: 目标被指定在{device}上运行，却有张量被移到{other}上计算（{steps}）。
keep_on_device: 请让该张量留在{device}上；若是有意如此，请用 `ignore` 忽略该模块。
tensor_kept_on: 让张量留在{device}上
ran_there: 有{operations}在其他设备上运行。
no_sample_model: 没有适用于{framework}的示例模型。
step_round_trip: 张量传到设备再传回后逐位一致
step_repeatable: 在设备上两次运行的结果相同
step_right_model: 正确的模型与{host}比对时通过
step_device_as_baseline: 以该设备为标杆时，正确的模型通过
step_epsilon: 能发现错误的 epsilon，并验证其修复
step_float16: 正确的 float16 模型通过
step_overflow: 能发现 float16 溢出，并验证其修复
tensor_elsewhere: 应在{asked}上的{dtype}张量位于{found}。
tensor_changed: 一个{dtype}张量传回后发生了变化。
against_own_recording: 标杆与自己的录制数据比对
compact_has_no_weights: weights={weights!r}要把标杆的权重交给目标，而精简的录制数据不含权重。请不带 --accuracy-compact 录制该测试，或自行加载目标的权重。
measuring_floors: 正在测量标杆的舍入误差
tracing_operations: 正在跟踪标杆的运算
values_moved: 数值最早在{path}的{end:label}处不同（相对误差{error}）；模型的输出变化了{final}。
call_count_changed: 模型原有{old}次调用，现有{new}次。
output_off: "{name}的相对误差为{error}（上限{limit}）。"
slice_off: "{name}的切片{index}的相对误差为{error}（上限{limit}）。"
over_limit: "{modules}的误差超过上限。"
slot: "{end:label}{name}"
over_in_isolation: 即使使用标杆的输入，{modules}的误差也超过上限。
first_not_finite: 第一个只在一侧出现的 NaN 或 Inf 产生于{path}，位置为{index}。
other_devices: 标杆在{baseline}上运行，目标在{target}上运行。
baseline_unrepeatable: 标杆的结果不可复现：两次运行在{modules}相差{spread}，因此该部分未予判定。请把它切换到推理模式，或把随机值作为输入传入。
baseline_all_nan: 标杆的输出全是 NaN，因此无法用它比对目标。请检查标杆的输入和权重。
baseline_all_zeros: 标杆的输出全为零，会掩盖此前的任何问题。请使用 weights='random' 或训练过的权重。
cache_may_follow: 这个输出是缓存，可能由存在其他根因的层写入。请先修复那些根因，再重新运行测试。
