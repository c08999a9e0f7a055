no_baseline: 没有标杆：模型只与自身比对，因此即使通过所有规则也仍可能有误。
several_ranks: invariants 不能在多个 rank 上运行，因为一个 rank 失败会让其他 rank 一直等待。请在单个进程中检查模型。
checking: 正在检查规则{rule}
nothing_to_compare: 没有任何输出带有样本轴或位置轴，因此没有可比对的内容。
not_checked: 规则{rule}未检查。{reason}
held: 没有标杆，{rules}成立：{names}
broken: 违反了规则{names}
differs: "{words}：{name}的相对误差为{error}（上限{limit}）。"
not_finite: 所有输出都含有 NaN 或 Inf，因此无法判定任何规则。请检查输入和权重。
random: 模型在同一组输入上两次运行的输出相差{spread}，因此无法判定任何规则。请对它调用{call}，或用 ignore 忽略带随机性的输出。
no_batch: 模型不接受其他批次大小。若批次不在第一个轴，请指明它的位置，例如 Spec('length batch 16')。
no_mask: 没有任何输入是填充掩码或序列长度。请传入一个；若它不叫 attention_mask，请用 padding= 指明。
no_left_padding: 左侧填充需要掩码，且模型须能接受其他长度。
no_positions: 没有任何输入的第二个轴是位置序列。
no_cache: 模型没有返回可再次传入的缓存，例如 past_key_values。
cache_needs_causal: 对整个序列计算时，某个位置依赖于其后的位置，因此使用缓存的步骤不可能与之相等。若模型本应是因果的，请在 rules 中加入 "causal"。
first_sample: 第一个样本单独运行，对比放在大小为{size}的批次中
last_sample: 最后一个样本单独运行，对比放在大小为{size}的批次中
two_samples: 两个样本单独运行，对比放在大小为 4 的批次中
padded: 长度为{real}的样本单独运行，对比在{side:label}填充到{total}
padded_in_batch: 长度为{real}的样本单独运行，对比在批次中于{side:label}填充到{total}
other_padding: 同一个样本使用两种不同的填充内容
after_call: 示例作为第一次调用，对比先以“{earlier}”调用过一次
first_positions: 改变后续内容时，{total}个位置中的前{kept}个
cached_step: 位置{position}使用缓存计算，对比随整个序列计算
in_training: "{type}处于训练模式，在该模式下它违反规则{rule}。"
set_mode: 请对模型调用{call}，或用 rules= 去掉该规则。
its_result: "{type}的结果"
input_of: "{path}的输入"
first_to_differ: "{words}：第一个不同的值是{what}。"
inputs_agree: 该模块在两次运行中的输入一致，而它算出的结果相对误差为{error}。
state_written: 前一次调用修改了{names}。
fix_batch: 请确保这段代码不会混合同一批次中的不同样本。请查找本应是转置的 reshape，或用错了轴的运算。若批次不在第一个轴，请用 Spec 指明。
fix_padding: 请在这段代码中屏蔽填充位置。若模型本就不保证忽略填充，请用 rules= 去掉该规则。
fix_left_padding: 请在这段代码中屏蔽填充位置，并从第一个非填充的 token 开始计算位置。
fix_earlier_call: 输入改变时请重新计算该值。若模型本就应保留状态，请用 rules= 去掉该规则。
fix_cache: 请让使用缓存的步骤得到与整个序列计算时相同的位置、掩码以及之前的 key 和 value。
fix_causal: 请在这段代码中屏蔽之后的位置。
