no_array: 示例中没有数组，因此无法衍生出其他输入。请传入数组、张量或 Spec。
unrelated_pair: "{name}的 Pair 中的两个值无法一起变化。它们必须含有相同的数值，只是数据类型或轴的顺序不同，或互为取反的掩码。请在封装目标的模块内部转换该输入，或使用 compare。"
vague_spec: "{name}的 Spec 必须给出每个轴，且 high 必须是数值，例如 Spec('batch length 16') 或 Spec('batch length', high=99, dtype='int64')。"
table: "{path}的表长"
length: 长度
decoder_length: 解码器长度
height: 高度
width: 宽度
side: 高度和宽度
axis: "{name}.shape[{axis}]"
left: 左侧填充
right: 右侧填充
times: 数值乘以{factor:g}
negative: 全为负值
zeros: 全为零
other: 其他数值
example: 示例
twice: 第二次使用“{inputs}”
after: 先以“{earlier}”调用，再使用“{inputs}”
