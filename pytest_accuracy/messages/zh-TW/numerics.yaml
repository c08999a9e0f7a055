rounded_through: 等於基準的值捨入到{name}
function_missing: 缺少基準所做的{name:label}
apply_function: 對它套用{name:label}
scaled_by_row: 等於基準的值按列乘以不同的係數
scaled: 被縮放了：是基準的{factor}倍
subtract_number: 減去{size:.6g}
add_number: 加上{size:.6g}
multiply_by: 把它乘以{scale:.6g}
shifted: 有偏移：等於基準的值加上{shift:+.4g}
scaled_and_shifted: 有縮放和偏移：等於基準的{slope:.4g}倍再{offset:+.4g}
subtract_and_divide: 減去{offset:.6g}再除以{slope:.6g}
not_clipped: 沒有像基準那樣裁剪（clamp）到{bounds}
clip: 把它裁剪到{bounds}
shifted_later: 等於基準的值沿第{axis}軸後移{step}位
shifted_earlier: 等於基準的值沿第{axis}軸前移{step}位
flipped: 等於基準的值沿第{axis}軸翻轉
flipped_like_bgr: 等於基準的值沿第{axis}軸翻轉，如同 BGR 與 RGB
do_not_flip: 不要翻轉第{axis}軸
rolled: 等於基準的值沿第{axis}軸循環位移（roll）{shift}位
roll: 把它循環位移{back}位
flipped_twice: 等於基準的值沿軸{pair}翻轉
flip_axes: 翻轉軸{pair}
rolled_twice: 等於基準的值沿軸{pair}循環位移（roll）{shift}位
axes_swapped: 等於基準的值轉置（第{first}軸與第{second}軸對調）
transposed: 等於基準的值轉置（軸順序{axes}）
transpose: 把它轉置為軸順序{axes}
permuted_along: 是基準的值的重排：沿第{axis}軸的順序不同
permuted: 是基準的值的重排：順序或排列方式不同，像是漏了一次轉置
term_missing: 少了一項：基準加上了{name}（殘差、跳躍連接或偏置）
term_extra: 等於基準的值多加了一次{name}
factor_missing: 少了一個係數：基準乘以了{name}
channels_scaled: 在第{axis}軸的每個通道上乘了不同的係數
channels_shifted: 在第{axis}軸的每個通道上有不同的偏移
channels_scaled_and_shifted: 在第{axis}軸的每個通道上有不同的縮放和偏移
rows: 列
columns: 欄
halves_interleaved: 是基準的值的重排：共{groups}組，每組{size}{rows}，組內的前後兩半被交錯排列
pairs_separated: 是基準的值的重排：共{groups}組，每組{size}{rows}，組內偶數位在前、奇數位在後
regroup: 把它的各{rows} reshape 為{shape}，再對調其中最後兩個軸
blocks_permuted: 是基準的值的重排：按{rows}分成的{blocks}塊的順序為{order}
reorder_blocks: 把它按{rows}分成{blocks}塊，再按{order}的順序拼接
parts_by_group: 是基準的值的重排：{parts}個部分的各{rows}分{groups}組交替排列
groups_by_part: 是基準的值的重排：它的{parts}個部分各自連續，而基準的各{rows}分{groups}組交替排列
regroup_parts: 把它的各{rows} reshape 為{shape}，再對調其中最前面兩個軸
cannot_spill: 無法把擷取的張量寫入{folder}：{reason}。請釋放空間、設定 TMPDIR、調高 accuracy_memory_mb，或使用更小的輸入。
