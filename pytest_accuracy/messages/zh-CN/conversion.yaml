bad_path: convert 的第一个参数是新的 .safetensors 或 .ckpt 文件的路径，其后是模型的输入。实际得到的是{path}。
other_suffix: 目标的框架只能加载{suffixes}文件。请让{path}使用该扩展名。
weights_built_in: 目标是函数、导出的图或量化模型，不加载检查点。请为生成它的原模型转换权重。
exists: "{path}已存在，而 convert 不会覆盖文件。请删除它，或给出其他路径。"
only_recorded: 已录制标杆；由于没有运行目标，未写入{path}。
not_written: 未写入{path}。
wrote: 已把{tensors}写入{path}。加载该文件后，目标通过：{how}
no_weights: 目标没有可放入标杆权重的位置，因此没有可写的检查点。
no_source: '标杆中没有与目标的{weights}对应的权重，检查点在这些位置只会保存目标的初始值。请用 mapping={{"baseline path": "target path"}} 配对，或用 ignore=["{one}"] 保留目标自己的值。'
not_restored: 框架的加载函数不会恢复目标的{weights}，因此检查点无法包含它们。请把它们注册到模型中，例如放入 ModuleList 或 CellList，而不是普通列表。
not_run: 检查点包含{weights}，但这组输入没有运行到这些层，因此它们的转换未经证实。请给出能运行到它们的输入。
own_buffers: 标杆中没有与目标的{weights}对应的内容，因此检查点在这些位置保存的是目标自己的值。
left_behind: 目标中没有位置可放标杆的{weights}，因此检查点不含它们。
folded: 已融合 BatchNorm
fused: 已合并
split: "{parts}部分中的第{part}部分"
transposed: 已转置
reshaped: 已改变形状
cast: 已转换为{dtype}
cannot_write: 无法写入检查点{path}：{reason}。请释放空间，或选择其他目录。
while_loading: 在框架加载新检查点时
same_name: 目标的{first}和{second}都名为{name}，而 MindSpore 按名称加载参数。请为它们指定不同的名称。
or_convert: 也可以让 `accuracy.convert(path, *inputs)` 为你写出目标的检查点。
converted: 已转换：{path}。请用 `{loading}` 加载。
use_copy: 请让目标加载更正后的检查点{path}。
fix_written: 已写入更正后的检查点
verifying: 正在用{tests}验证{path}
copy_corrects: 该副本含有目标的权重，其中以下权重已更正：{weights}。
load_copy: 请把它移到存放检查点的位置，并在目标的工厂函数中最后加载它，例如 `{loading}`。
fix_converter: 生成旧权重的代码仍有该问题。{hint}
copy_deleted: 更正后的副本没有通过验证，因此已删除。
