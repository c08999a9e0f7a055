lacks_dtype: 设备{device}不支持{dtype}计算。请在该设备上改用其他数据类型。
gelu_is_tanh: torch_npu 的 gelu 会忽略参数 `approximate`，总是按 tanh 近似计算。它的文档给出了两种得到精确形式的方法，但此处未尝试：调用 torch_npu.npu_gelu，或者（自其 26.0 版起）在导入 torch 之前设置 TORCH_NPU_USE_COMPATIBLE_IMPL=1。
on_the_host: 在主机上计算{operation}
host_error: 在相同输入下，{device}上的{name}与主机 float64 结果的相对误差为{error}。
device_kernel: 在输入和参数相同的情况下，{framework}的{operation}在{device}上的结果与主机不同：与主机 float64 结果的误差达{error}。{side:label}的代码没有错。
attention_in_steps: 逐步计算注意力
fused_attention_differs: 在输入和参数相同的情况下，{device}上 scaled_dot_product_attention 的融合算子与逐步计算的结果不同。目标的代码没有错。
spell_out_attention: 请用 matmul 和 softmax 计算注意力；在 transformers 中可传入 attn_implementation="eager"。
card_has_no_float32: 无论开关如何设置，{side:label}所用的加速卡都以 float16 计算 float32 的{operation}（{name}为{value}）。{side:label}的代码没有错。
use_newer_card: 请使用 Atlas A2（昇腾 910B1）或更新的加速卡，它们会保留全部有效数字。
record_without: 请重新录制{side:label}，并在它运行之前设置{statement}。
or_accept: '若要接受该差距，也可以在 marker 中添加 accept={{"{name}": {allowed}}}。'
make_deterministic: 请在测试之前调用 torch.use_deterministic_algorithms(True, warn_only=True)。
bit_equal: torch_npu 与 MindSpore 逐位一致。若要保持如此，请给出 tolerance="exact"。
not_bit_equal: torch_npu 与 MindSpore 在{modules}有舍入级别的差异。{advice}
bias_is_apart: nn.{type}用另一个算子加上偏置，而 torch_npu 不是。改用 mint.nn.{kind}后，两者应能逐位一致。
use_mint_layer: 以 mint.nn.{kind}代替 nn.{type}后，两者应能逐位一致。
no_mint_layer: mint.nn 中没有与 nn.{type}对应的层。若要逐位一致，请用 mint.nn.functional 中与标杆所调用的 torch 函数对应的函数来计算。
already_mint: 迁移代码在该处已经使用 MindSpore 自己的层，说明两者调用的算子实现不同。
use_mint_functions: 若要逐位一致，请按相同的顺序，调用与标杆的 torch 函数同名的 mint 函数。
experiments_skipped: 跳过了部分实验，因为它们会改变该 rank 发送给{names}的内容，而只有其他 rank 才能给出相应的结果。
needs_accept: 正确的模型在此需要 accept={entries}。{reasons}
step_left_out: 已跳过该项验收。{reason}
no_inf: 加速卡运行在饱和模式下，溢出不会得到 Inf。
switch_is_on: 目标开启了{switch}（{name}为{value}）。
set_switches: 请在目标运行之前设置{statements}。
offloaded_cannot_train: "{side:label}有权重被 accelerate 卸载（offload），这样的模型无法训练。请在不卸载的情况下加载它，或使用 compare。"
answer_unknown: 这次运行发送给{name}的数据与第一次不同，因此结果未知。
private_name_missing: MindSpore {version}没有 pytest-accuracy 在此需要的{name}。请升级 pytest-accuracy，或使用它支持的 MindSpore 版本。
no_host_formula: MindSpore 的{name}无法在主机上计算。
old_version: 不支持{framework} {version}。pytest-accuracy 需要{framework} {oldest}或更新的版本。
unknown_version: 当前版本的 pytest-accuracy 不支持{framework} {version}（{error}）。请升级 pytest-accuracy，或使用较早版本的{framework}。
offloaded_elsewhere: 模型的权重已被卸载（offload），各层在{homes}上运行，因此无法移到{device}。请在它的 device_map 中指定{device}，或不要指定运行框架的设备。
