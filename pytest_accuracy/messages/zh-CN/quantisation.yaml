cannot_write: "{format}格式的权重无法原地修改。"
cannot_cast: "{side:label}已量化，因此无法转换为{dtype}。请不要设置 `dtype`。"
only_outputs_judged: 在 Tolerance(output={budget}) 下，只判定模型返回和写入的内容。
all_in_float: 所有量化层保持浮点
then_set_budget: 目标还经过了量化，因此修复之后输出仍会不同。请用 `tolerance=Tolerance(output=...)` 给出误差预算；下一次运行会给出建议值。
static_is_not_compared: 目标对各层之间的张量做了量化。它的权重和输出已判定，各层的其他步骤则未判定。
rest_is_not_compared: "{modules}无法以浮点运行，因此未量化的层没有判定。输出和可比对的权重已判定。"
needs_live_baseline: 若有可运行的标杆，还能判定该量化目标的浮点层，并为各量化层的影响排序。
fails_in_float: 即使让量化层保持浮点，目标仍然有误，因此这不是量化噪声。若只判定输出，请传入 layers=False。
weight_is_off: 量化权重{path}不是标杆权重舍入后的结果：{words}。
zero_point_is_off: 它的零点偏差了{shift}
scale_is_off: 它的 scale 是其整数值所需的{factor}倍
far_from_baseline: 它相差{steps}个量化步长，而舍入最多只能解释 0.5 个
in_rows: "{total}行中有{number}行有偏差，最先出现在第{first}行。"
quantise_again: 请重新量化标杆的{path}，使其整数值、scale 和零点相互一致。若权重是有意改变的（例如量化感知训练），请传入 layers=False。
quantised_again: 重新量化标杆的权重
steps_fall: 改为“{change}”后，权重的误差从{before}个量化步长变为{now}个（上限{limit}）。
weight_error_falls: 改为“{change}”后，权重的相对误差从{before}变为{now}（上限{limit}）。
layer_error: "{path}的输出的相对误差为{error}，而按量化步长预计为{expected}。"
too_noisy: 量化层{path}的输出的相对误差为{error}，而按量化步长预计只有{expected}。
weights_are_right: 它的权重正是标杆权重舍入后的结果，因此误差产生于该层运行时。
check_kernel: 请让该层保持浮点，或检查它如何缩放输入和结果。在不支持 VNNI 的 CPU 上，8 位乘积之和可能溢出，reduce_range=True 可以避免。
in_format: "{layers}为{format}"
is_quantised: 目标已量化，其中{formats}。
no_budget: 它的输出的相对误差为{error}，而默认上限只允许浮点舍入误差。
no_set_found: 它的输出的相对误差为{error}，且没有找到哪一组层保持浮点后能满足{budget}的误差预算。
set_budget: 若要接受该误差，请在 marker 中添加 `tolerance=Tolerance(output={budget})`，并从 pytest_accuracy 导入 Tolerance。若预算更低，报告会指出应保持浮点的层。
error_is_large: 该误差较大，请先用 `evaluate` 确认模型的指标没有下降。
look_at_ranges: 输出含有 NaN、Inf，或形状不同。请不要量化掩码和 softmax，或用类似的输入校准。
costs: 只量化{path}时，输出的相对误差为{error}。
layers_in_float: "{layers}保持浮点"
over_budget: 量化使输出的相对误差达到{error}，超过预算{budget}。让{layers}中的{kept}层保持浮点即可满足预算：{modules}。
keep_in_float: 请不要量化这些层：{names}。
exclude_nodes: 请以 nodes_to_exclude={names}重新量化浮点图。
or_raise_budget: 也可以用 `tolerance=Tolerance(output={budget})` 接受该误差。
scale_is_zero: 其 scale 为 0
float_weight_is_off: 权重{path}并未量化，却与标杆相差{error}。
quantise_the_baseline: 请量化加载了标杆权重的模型。若权重是有意改变的（例如量化感知训练），请传入 layers=False。
weights_differ: 权重{weights}与标杆不同。
weights_unjudged: 量化权重{weights}没有比对，因为它们经过打包、没有对应项，或录制数据是精简格式。其中的错误只会体现在输出上。
unread: 目标运行了{operator}，可见已经量化，但这种形式的权重无法读取。这里的误差为{error}。
budget_for_unread: 请用 `tolerance=Tolerance(output=...)` 给出误差预算，这样只判定输出。若要逐层判定，请用 torch.ao、torchao 的 quantize_ 或 ONNX Runtime 量化，且不要把模型转为 TorchScript。
cannot_train: "{side:label}含有量化权重，而量化权重没有梯度。请检查浮点模型的训练，对这个模型则使用 `compare` 或 `evaluate`。"
