no_array: 模型返回了{output}，其中没有任何数组。请让它返回张量。
no_autograd: "{framework}的适配器无法求梯度，而该检查需要梯度。请使用 compare。"
in_module: ，位置为{module}
crashed: "{side:label}{doing}崩溃{place}。{reason}"
not_installed: 未安装{name}。请安装它，或安装本插件的可选依赖 `{name}`。
raised: "{subject}抛出了{type}: {error}"
no_generate: "{side:label}没有可接受{unknown!r}的 generate 方法。请通过 decode= 传入它的解码循环。"
sides_decoding: "{side:label}的解码"
bad_logits: 只输入 token id 时，{side:label}返回的形状为{shape}。generate 需要形状为 (batch, position, vocabulary) 的 logits。
bad_ids: "{what}给出了{value}。请给出一个 token id 序列。"
input_of: "{path}的输入"
output_of: "{path}的输出"
switch_is_fixed: "{name}无法在运行中的进程里更改。"
determinism_is_fixed: "{framework}无法在运行中的进程里切换为确定性计算。"
built_otherwise: "{type}重新构建后得到的层不同。"
build_writes_files: "{name}可能会写文件，因此不再重新运行。"
when_built: 在构建{type}时
other_size: 使用这些参数时，{path}的大小不同。
under_compiler: 在动态图模式下可以运行，却在{compiler:label}下
lazy_weight: "{path}属于延迟初始化的层，还没有形状。请在工厂函数中先运行一次模型。"
meta_weight: "{path}位于 meta 设备上，没有数值。请在工厂函数中把模型加载到真实设备，或调用 model.to_empty(device=...) 并复制权重。"
cannot_edit: 无法在内存中修改{name}。
closure_changed: 该修改改变了{name}的闭包所引用的变量。
on_these_inputs: 在这组输入上
numpy_code: NumPy 代码
mindspore_device: MindSpore 无法使用设备{device}：{reason}请在有该设备的环境中运行，或指定 mindspore:{present}。
mindspore_numpy: MindSpore {mindspore}虽然允许安装 NumPy {numpy}，运行时却会出错。请运行：pip install 'numpy<2'
mindspore_kernel: MindSpore {version}在{device}上没有该算子的实现（{text}）。若要在此检查模型的其余部分，请加上 --accuracy-missing-kernels=borrow 运行。也可以改用 `ops` 或 `nn` 的写法、其他数据类型，或昇腾设备。
no_stand_in: MindSpore {version}在{device}上没有该算子的实现（{text}），也没有可借用的替代实现。请在编译代码之外使用 `mint` 的写法，或改用其他数据类型或昇腾设备。
stand_in_refuses: "{name}的实现由 torch 替代，而 torch 不接受传给它的参数：{reason}"
borrowing_needs_torch: --accuracy-missing-kernels=borrow 的替代实现来自 torch，但未安装 torch。请运行：pip install torch
cannot_build: 无法构建 `{form}`：{first_line}
no_result: 它没有返回张量或数值。
dtype_refused: "{framework}在此不接受该数据类型：{first_line}"
weights_do_not_pair: 两侧的层的权重无法配对。标杆有{baseline}；目标有{target}。请对齐它们的参数，或用 accuracy.compare 查找根因。
weights_differ: 两侧的层的{path}不同，因此输出不能说明算子是否一致。请用 accuracy.using(weights='copy') 或 weights='random' 让两侧使用相同的权重。
unknown_runtime: 没有名为{framework!r}的运行框架。请使用以下之一：{known}。
cannot_import: "{framework}已安装但无法导入：{error}{cause}。请修复安装，直到 `python -c 'import {framework}'` 能够运行。"
new_collective: 模型在此调用了{method}，而第一次运行时没有。
torch_npu_missing: 无法导入 torch_npu：{error}。请安装它，并 source CANN 的 set_env.sh。
no_device: 设备{device}不存在：torch {version}能看到的是{present}。请指定其中之一，或在有{device}的环境中运行。
spread_model: 模型分布在{devices}上，因此无法移到{device}再移回。请不要指定运行框架的设备，让它在原处运行。
old_torch: torch {version}无法安全地加载{path}。请使用 torch {safe}或更新的版本，或把权重保存为 safetensors。
bad_torch_file: "{path}不完整，或含有权重之外的内容（例如整个模型），因此不予反序列化（{type}）。请保存 model.state_dict()，最好使用 safetensors。"
too_many_values: "{path}含有超过{most:,}个值。请只保存权重。"
meta_tensors: "{path}含有没有数值的 meta 张量。请先加载权重再保存。"
torch_kernel: torch {version}在此设备上没有该算子的实现：{text}。请改用其他数据类型、算子或设备。
not_called_by_name: "{type}不是通过该名称调用的，因此无法修改它的调用。"
bad_batches: batches 是一个{type}。请提供列表、生成器或数据加载器，每步一个批次，例如 [batch] * 5。
no_batch: 没有任何批次。已经读取过的生成器现在是空的。
too_many_batches: 批次超过{most_steps}个。请指明要使用多少个：steps=20。
in_repeated_pass: 在重复计算时
model_never_called: "{side:label}的 step 函数从未调用传给它的模型或其中任何一层。请使用它的第一个参数：step(model, optimizer, batch)。"
while_optimizer_built: 在构建优化器时
in_step: 在第{number}步
loss_not_in_dict: "{side:label}的 step 函数返回了键为{result!r:.100}的字典。请把损失命名为 'loss'，或只返回损失。"
no_loss: "{side:label}的 step 函数返回了{type}。它必须返回损失。"
