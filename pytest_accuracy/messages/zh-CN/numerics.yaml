rounded_through: 等于标杆的值舍入到{name}
function_missing: 缺少标杆所做的{name:label}
apply_function: 对它应用{name:label}
scaled_by_row: 等于标杆的值按行乘以不同的系数
scaled: 被缩放了：是标杆的{factor}倍
subtract_number: 减去{size:.6g}
add_number: 加上{size:.6g}
multiply_by: 把它乘以{scale:.6g}
shifted: 有偏移：等于标杆的值加上{shift:+.4g}
scaled_and_shifted: 有缩放和偏移：等于标杆的{slope:.4g}倍再{offset:+.4g}
subtract_and_divide: 减去{offset:.6g}再除以{slope:.6g}
not_clipped: 没有像标杆那样裁剪（clamp）到{bounds}
clip: 把它裁剪到{bounds}
shifted_later: 等于标杆的值沿第{axis}轴后移{step}位
shifted_earlier: 等于标杆的值沿第{axis}轴前移{step}位
flipped: 等于标杆的值沿第{axis}轴翻转
flipped_like_bgr: 等于标杆的值沿第{axis}轴翻转，如同 BGR 与 RGB
do_not_flip: 不要翻转第{axis}轴
rolled: 等于标杆的值沿第{axis}轴循环移动（roll）{shift}位
roll: 把它循环移动{back}位
flipped_twice: 等于标杆的值沿轴{pair}翻转
flip_axes: 翻转轴{pair}
rolled_twice: 等于标杆的值沿轴{pair}循环移动（roll）{shift}位
axes_swapped: 等于标杆的值转置（第{first}轴与第{second}轴对调）
transposed: 等于标杆的值转置（轴顺序{axes}）
transpose: 把它转置为轴顺序{axes}
permuted_along: 是标杆的值的重排：沿第{axis}轴的顺序不同
permuted: 是标杆的值的重排：顺序或排布不同，像是漏了一次转置
term_missing: 少了一项：标杆加上了{name}（残差、跳跃连接或偏置）
term_extra: 等于标杆的值多加了一次{name}
factor_missing: 少了一个系数：标杆乘以了{name}
channels_scaled: 在第{axis}轴的每个通道上乘了不同的系数
channels_shifted: 在第{axis}轴的每个通道上有不同的偏移
channels_scaled_and_shifted: 在第{axis}轴的每个通道上有不同的缩放和偏移
rows: 行
columns: 列
halves_interleaved: 是标杆的值的重排：共{groups}组，每组{size}{rows}，组内的前后两半被交错排列
pairs_separated: 是标杆的值的重排：共{groups}组，每组{size}{rows}，组内偶数位在前、奇数位在后
regroup: 把它的各{rows} reshape 为{shape}，再对调其中最后两个轴
blocks_permuted: 是标杆的值的重排：按{rows}分成的{blocks}块的顺序为{order}
reorder_blocks: 把它按{rows}分成{blocks}块，再按{order}的顺序拼接
parts_by_group: 是标杆的值的重排：{parts}个部分的各{rows}分{groups}组交替排列
groups_by_part: 是标杆的值的重排：它的{parts}个部分各自连续，而标杆的各{rows}分{groups}组交替排列
regroup_parts: 把它的各{rows} reshape 为{shape}，再对调其中最前面两个轴
cannot_spill: 无法把捕获的张量写入{folder}：{reason}。请释放空间、设置 TMPDIR、调高 accuracy_memory_mb，或使用更小的输入。
