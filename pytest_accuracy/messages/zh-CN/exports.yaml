not_a_model: "{side:label}是一个{type}，无法运行。工厂函数必须返回{frameworks}的模型、导出的程序、ONNX 文件的路径、ONNX Runtime 会话或函数。"
onnx_not_installed: "{side:label}是 ONNX 模型，但未安装{name}。请安装本插件的可选依赖 `onnx`，或运行 `pip install onnx onnxruntime`。"
no_such_file: "{side:label}的 ONNX 文件{path}不存在。相对路径从当前目录算起，因此请根据 `__file__` 构造路径。"
cannot_load: ONNX Runtime 无法加载{side:label}：{reason}请确认该文件是完整的 ONNX 模型，且外部数据就在它旁边。若有自定义算子，请返回已配置好的会话。
other_inputs: "{side:label}的图接受的输入为{inputs}，得到的却是{given}。请按位置或名称为每个输入传入一个数组，或按实际传入的输入导出模型。"
by_position: 一个按位置传入的数组
no_array: 0 个数组
fixed_shape: 输入{name}的形状为{shape}，但该图是按{fixed}导出的。请以动态轴导出，或保持该形状。
cannot_cast: ONNX 图无法转换为{dtype}。请以该数据类型导出，且不要设置 `dtype`。
cannot_load_weights: weights={setting!r}无法向函数、ONNX 图或量化模型加载权重。请用标杆的权重构建目标，并保持 weights='check'。
only_outputs: "{side:label}是可调用对象{name}，因此只比对了它的输出。"
onnx_without_layers: "{side:label}的{name}的图没有记录它导出自哪些模块，或无法逐个节点运行。因此只比对了它的输出。"
only_outputs_compared: 只比对了输出
compared_by_node: 各层是逐个运行图中的节点来比对的。输出则来自未经改动的图在{runtime}中的运行。
folded_weights: "{side:label}的权重{weights}没有对应项，可能是导出工具把它们折叠为常量或丢弃了。它们只经由各层的结果间接比对。"
cannot_look_inside: 只能看到{name}的输出，因此无法测试任何一层。
return_model_itself: 若要找出是哪一层，请让{side:label}的工厂函数返回模型本身，或由 torch.export 或 torch.onnx.export 导出的图。若目标本就是有损的，请用 `tolerance=Tolerance(output=...)` 给出误差预算。
turn_off_optimisations: 各节点逐个运行时是正确的。请以较低的 graph_optimization_level 或其他 provider 创建会话，找出改变了结果的那项图优化。
baselines_module: 标杆的{path}
stored_as: 它是节点{node}的 initializer {initializer}。
export_same_weights: 请加载标杆的权重后重新导出模型。
export_or_convert: 请从标杆重新导出模型。若权重是自行写入的：{hint}
setting_differs: "{operator}节点{nodes}为{name} = {old}，而{baseline}需要{new}。"
setting_label: "{nodes}中{name} = {value}"
set_or_export: 请把这些{operator}节点的{name}设为{value}，或重新导出标杆。
operator_differs: 节点{node}执行{operator}，而{baseline}需要{other}。
operator_label: "{node}使用{other}"
replace_or_export: 请把这些节点的{operator}替换为{other}，或重新导出标杆。
in_nodes: 它位于{nodes}。
nodes_differ: 从节点{node}起，图中的值与{baseline}不同，相对误差为{error}。
step_is_missing: "{baseline}的某个步骤在图中此处没有对应的节点，相对误差为{error}。"
no_edit_helps: 修改单个节点的属性、常量或算子，都没有消除差距。
side_runs: "{side:label}在此执行：{names}。"
export_again: 请在推理模式下重新导出标杆。若差距仍在，请在该模块中查找依赖于张量数值或大小的 Python 代码，因为导出只保留当时执行到的路径。
factory_takes_arguments: "调用{side:label}的工厂函数时不传参数，但出现了错误：{error}。请为该参数设置默认值。若该函数本身就是模型，请写成 `{side}=lambda: {name}`。"
weights_have_no_match: 标杆的权重{weights}在图中没有对应项，因此错误可能就在其中。
baseline_is_folded: 标杆的图已把批归一化折叠进其他层，因此只比对了输出。若要逐层比对，请把该图作为目标。
values_are_misplaced: 这里每个节点的值{baseline}也都有，因此是少了一个步骤，或某个值送错了位置。相对误差为{error}。
