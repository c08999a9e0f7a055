step_or_loss: 请给出 step=（函数 (model, optimizer, batch)，返回损失）或 loss=（函数 (model, batch)），二选一。
bad_steps: steps={steps!r}必须是不小于 1 的整数。
batch_counts_differ: 标杆有{baseline}个批次，目标有{target}个。请检查两侧如何处理最后一个批次，或给出 steps=。
optimizer_signature: （由模型构建优化器）
not_a_function: "{side:label}的{name}= 是一个{type}。它必须是函数{form}，因为一次检查会多次运行它。"
gradient_at: "{path}{end:label}处的梯度"
in_backward: 反向传播中，{subject}{how}。
forward_is_right: "{context}{type}的正向计算是正确的。"
look_for_detach: 请在该处查找脱离了自动微分图的值（例如经过 NumPy 或 no_grad），或用 accuracy.operator 测试其中各算子的梯度。
is_stopped: 被截断了（为零或不存在）
has_first_nan: 最先出现 NaN 或 Inf
is_not_zero: 不为零，而标杆为零
is_multiple: 是标杆的{factor:.3g}倍
is_off_by: 的相对误差为{error}
autograd_in_place_of: 以自动微分代替{name}
wrong_backward: 自定义的反向函数{name}不是其正向计算的梯度。{context}
correct_backward: 请更正{name}，或删除它，交由框架自动微分。
batch_value_differs: 不同：{name}为{old}，而标杆为{new}
batch_order_differs: 是标杆第{number}步的输入，说明顺序不同
batch_is: 的值{relation}
batch_differs: 在第{number}步，目标批次中的输入 `{name}`{how}。
same_batches: 请给两侧相同的批次：顺序、预处理和标签都相同。
moves_further: 的变化量是标杆的{factor:.3g}倍，像是 momentum 不同
updated_only_in: 只在{side:label}中更新
moves_otherwise: 的变化与标杆不同（相对误差{error}）
statistic_differs: 在第{number}步，滑动统计量{path}{how}。
check_mode: 请检查{modules}的模式，以及两侧在一步中各运行模型多少次。
update_buffer: 请在标杆更新{path}的位置同样更新它。在 MindSpore 中请使用 ops.assign：add_ 和 mul_ 等方法可能返回新张量，而原张量保持不变。
argument_differs: "{function}的参数为{name}={old}{default}；标杆为{name}={new}。"
pass_setting: 请向{function}传入{arguments}。
dropouts_at_rate: "{dropouts}（概率{rate:g}）"
no_dropout: 0 个 dropout
dropouts_differ: 训练时目标使用了{target}；标杆使用了{baseline}。
modes_differ: 一侧处于训练模式，另一侧处于推理模式。
same_dropouts: 请让目标使用与标杆相同的 dropout，并检查哪些层处于推理模式。
dropout_elsewhere: dropout 的概率一致，但有一个 dropout 作用在了别的张量上：让每个 dropout 都把输入减半时，输出的相对误差为{error}。
move_dropout: 请把每个 dropout 放在与标杆相同的位置：留意残差相加和归一化层。
target_in_eval_mode: 目标处于推理模式，而不是训练模式。{context}
set_training_mode: 请在目标的 step 函数中调用 model.{call}。
training_mode: 训练模式
extra_stop_gradient: "`{code}` 截断了一个在标杆中正常传播的梯度"
missing_stop_gradient: 标杆在 `{code}` 处截断（detach）了梯度
root_at_zero: "`{code}` 会取到 0，而开方在该处的梯度为无穷大"
too_early: "`{first}` 在 `{second}` 之前执行，但它应在其后。"
swap_lines: 请把 `{second}` 放到 `{first}` 之前。
lines_swapped: 对调这两行
call_zero_grad: 请在每次 optimizer.step() 之后调用 optimizer.zero_grad()。
this_clipping: 标杆的梯度裁剪
clip_global_norm: 请在优化器更新之前，把梯度裁剪到全局范数{size:g}。
clip_by_value: 请在优化器更新之前，按数值{size:g}裁剪梯度。
clip_each_norm: 请在优化器更新之前，把每个梯度分别裁剪到范数{size:g}。
its_gradients: 梯度
gradients_name: 梯度
handling_differs: 目标{target}；标杆{baseline}。
handle_as_baseline: 在反向传播与优化器之间，请与标杆保持一致：标杆{handling}。
handled_as_baseline: 按标杆的方式处理梯度
clear_gradients: 请在每次更新之后清零梯度或其累加值。
accumulation: "{passes}个微批次的梯度累加"
loss_scale: 损失缩放
not_unscaled: 目标的优化器得到的梯度没有经过反缩放或平均。
gradients_scaled: 反向传播得到的梯度是标杆的{scale:.4g}倍，像是由{why}造成的。
look_for_scale: 请查找是什么缩放了目标的损失，以及本应还原它的那一行。
accumulation_lost: 梯度累加失效：只有最后一次反向传播的梯度传给了目标的优化器，而标杆的优化器得到的是上次更新以来所有梯度之和。
clear_after_update: 请只在更新之后清零梯度，不要在每个微批次之前清零。
has_argument: "{function}的参数为{name}={value}。"
gradients_misordered: 梯度传给优化器的顺序与其参数的顺序不同：{path}是用{owner}的梯度更新的。
differentiate_in_order: 请对 optimizer.parameters 求导，使梯度的顺序与优化器一致。
gradients_reordered: 把每个梯度交给它自己的参数
none: 无
class_weight_differs: "{function}的类别{name}为{old}，而标杆为{new}。"
pass_baselines: 请向{function}传入标杆的{name}。
labels_not_shifted: 没有移位：标杆用下一个 token 为每个位置计算损失
labels_differ: 目标传给{function}的标签{how}。
build_labels: 请按标杆的方式构造损失函数的标签。
labels_are: "{relation}"
labels_differ_in: 有{share:.0%}的位置不同
labels_masked: 有{count}个位置不同：只有{side:label}屏蔽了这些位置，使损失忽略它们
not_shifted: 与标杆错开{shift}个位置：没有移到下一个 token
shifted_too_far: 与标杆错开{shift}个位置：移位过多
first_label_differs: 有{share:.0%}的位置不同：第一处为{target}，而标杆为{baseline}
baselines_labels: 标杆的标签
only_gradient_wrong: 损失是正确的，但它的梯度不对。
loss_differs: 损失为{target:.6g}，而标杆为{baseline:.6g}。
loss_functions: 目标调用的是{target}；标杆调用的是{baseline}。
compare_losses: 下一步，请在两侧都把损失函数封装为模块，并用相同的 logits 对它们运行 `compare`。
with_smoothing: "{name}（label_smoothing={smoothing}）"
no_builtin_loss: 非内置的损失函数
the_gradients: 梯度
batches_cut_differently: 两侧把批次切分成了不同的微批次。
output_differentiated: 目标求导的对象是损失与模型输出之和，而不是损失本身，像是没有传入 has_aux=True。
pass_has_aux: 函数除损失外还返回其他值时，请传入 has_aux=True。
loss_alone: 只对损失求导
term_weight_differs: 损失中用到输出 `{output}` 的那一项，其权重是标杆的{factor:.4g}倍。
term_times: 把该项乘以{factor:.4g}
other_token_count: 求平均时除以的 token 数不同，像是把填充也计算在内
summed_loss: "{side:label}的归约方式是对{times}项求和，或使用了损失缩放"
see_accumulation: ；请查看它的梯度累加
loss_scaled: 目标的损失被缩放了{factor:.4g}倍：{why}。
loss_times: 把损失乘以{factor:.4g}
unequal_micro_batches: 梯度累加对 token 数不等（{counts}）的各微批次的平均损失再取平均；标杆则对每个 token 赋予相同的权重。
weight_by_tokens: 请对每个微批次的损失求和，再除以整个批次的 token 数。
weighted_by_tokens: 按 token 数为各微批次加权
padding_counted: 目标的损失计入了{extra}个填充位置，而标杆通过屏蔽标签忽略了它们。
mask_labels: 请屏蔽这些标签，或传入标杆的 ignore_index。
padding_left_out: 不计入这些位置
less_smoothing: 目标损失的标签平滑比标杆少{amount:.3g}。
more_smoothing: 目标损失的标签平滑比标杆多{amount:.3g}。
smoothing_changed: 把标签平滑调整{amount:.3g}
other_draws: 反向传播在重计算正向时使用了不同的随机数。
new_masks: 反向传播中，目标为{dropouts}重新生成了掩码，因此得到的梯度与它的正向计算不对应。
masks_left_out: 目标的反向传播没有应用正向计算中的 dropout：让每个 dropout 都把输入减半时，某个梯度范数的相对误差为{error}。
keep_masks: 请为反向传播保留每个 dropout 掩码，或像 preserve_rng_state=True 那样在重计算之前恢复随机数生成器。自带生成器的 dropout 必须放在重计算的部分之外。
weight_decay: 权重衰减
coupled_decay: 把权重衰减加到梯度上（L2）
decoupled_decay: 使用解耦的权重衰减
other_rule: 的更新规则不同
optimizer_name: 优化器
use_group: 请把这些参数放入{name}={new}的参数组。
for_parameters: （针对{weights}）
optimizer_argument_differs: "{optimizer}的参数为{name}={old}{remarks}；标杆的{rule}为{name}={new}。"
skips_gamma_beta: 该优化器不对名称中含有 gamma 或 beta 的参数做权重衰减。
other_optimizer: 目标的优化器{name}{quirk}，与标杆的{rule}{also}不同。
use_optimizer: 请改用{framework}.{name}{also}，其余设置保持不变。
write_call: 请改为 `{call}`。
unused_parameters: 正向计算中未用到：{weights}。标杆的优化器会跳过没有梯度的参数；目标的优化器得到全零梯度，仍会应用权重衰减和动量。
leave_unused_out: 请不要把未用到的参数交给目标的优化器。
unused_left_out: 去掉未用到的参数
learning_rate_differs: "{name}的学习率（lr）为{old}{subset}；标杆为{new}。"
set_rate_of_some: 请把这些参数的学习率设为{new}。
rate_in_step: 第{number}步的 lr
learning_rates: "{side:label}的学习率：{rates}。"
schedules_diverge: 学习率调度从第{step}步起不一致：目标的 lr 为{old}{subset}，标杆为{new}。
use_baselines_schedule: 请让目标使用标杆的学习率调度，并以相同的频率推进。
baselines_rate: 标杆的学习率
rate_is_constant: 目标的学习率从未改变。
rate_ahead: 目标的调度超前了一步。
rate_behind: 目标的调度落后了一步。
them: 梯度
leaves_gradients: 既不裁剪也不缩放{gradients}
scales_gradients: 把{gradients}乘以{factor:.4g}
clips_global_norm: 把{gradients}裁剪到全局范数{size:g}
clips_by_value: 按数值{size:g}裁剪{gradients}
clips_each_norm: 逐个张量把{gradients}裁剪到范数{size:g}
rounds_gradients: 把{gradients}舍入到{dtype}
accumulates_gradients: 没有调用 zero_grad，把{gradients}累加到了之前各次更新的梯度上
keeps_last_gradients: 只保留最后一次反向传播的{gradients}
changes_otherwise: 以其他某种方式改变了{gradients}
parameters_added: 加入{parameters}
parameters_left_out: 去掉{parameters}
trains_frozen: 目标的优化器更新了{names}，而标杆将其冻结。
freeze: 请不要把这些参数交给目标的优化器。
plain_tensor: 以下内容在目标中是普通张量，因此从未被训练：{names}。标杆会训练它们。
make_parameter: 请把该张量改为 Parameter。
frozen: 以下参数被冻结（requires_grad=False），因此优化器不会更新：{names}。标杆会训练它们。
unfreeze: 请在构建优化器之前为这些参数设置 requires_grad。
not_in_optimizer: 以下参数不在目标的优化器中，因此不会更新：{names}。标杆会训练它们。
add_them: 请把这些参数也交给优化器。
their_update: 这些参数的更新量
update_counts_differ: 在第{number}步，目标的优化器更新了{target}权重，标杆更新了{baseline}。可能是梯度累加不同，或有一步因溢出而被跳过。
update_in_same_steps: 请在与标杆相同的批次之后调用优化器。
update_steps: 目标在第{target}步更新，标杆在第{baseline}步更新。
check_optimizer: 下一步，请确认优化器只构建了一次，并用一个小张量和固定的梯度分别运行两个优化器。
update_differs: 在梯度相同的情况下，第{number}步的更新量{how}。
not_updated: 为零：目标的权重没有被更新
more_decay: 的权重衰减比标杆多
less_decay: 的权重衰减比标杆少
state_differs: 的相对误差为{error}，且优化器的状态（动量）不同
uncorrected: 是标杆的{factor:.3g}倍，像是没有做偏差修正
none_arrives: 被截断了：没有梯度传到
weight_gradient_differs: 反向传播中，{weights}的梯度{how}。
look_for_other_use: 请在模型或损失中查找这些参数是否还在别处被使用。
padding_row_trained: 目标的{type}中，填充所用的第{row}行得到了梯度{remark}；标杆设置了 padding_idx={row}，该行没有梯度。
despite_padding_idx: （尽管设置了 padding_idx）
zero_padding_row: 请把{path}的梯度的第{row}行置零。
no_gradient_for_row: 第{row}行不接收梯度
l2_penalty: 只有{side:label}的梯度中含有权重的{factor:.3g}倍：它的损失中有 L2 惩罚项或权重衰减。
look_for_penalty: 请在两侧的损失中查找含有这些权重的项。
weights_added: 在梯度上加上权重的{factor:.3g}倍
untied: "{paths}在标杆中是同一个共享权重，在目标中却是各自独立的副本，因此每个副本只得到自己那部分梯度。"
tie_weights: 请共享权重：让两个层使用同一个参数对象。
gradients_add_up: 它们的梯度之和等于标杆的梯度。
free_run_agrees: 完成所有修复后，两侧各自独立训练{steps}，结果一致。
the_outputs: 输出
dropout: dropout
the_loss: 损失
the_trained_parameters: 参与训练的参数
the_update: 更新量
the_running_statistics: 滑动统计量
the_optimizers_state: 优化器状态
unexplained: 原因不明：{text}
look_for_state: 下一步，请查找 step 函数在已保存的权重和优化器之外保留的状态。
error_in_step: 在第{step}步，{subject}的相对误差为{error}（上限{limit}）。
not_layerwise: step 函数没有整体调用模型，因此正向计算只根据输出判定。若要逐层比对，请添加一个 compare 测试。
no_weight_paired: 目标的权重都无法与标杆配对。请加载相同的权重，或给出 weights='copy' 或 `mapping`。
other_weights: 目标的初始权重与标杆不同：{weights}。
weight_error: "{path}的相对误差为{error}。"
load_same_weights: 请加载相同的权重，或给出 weights='copy'。
both_redraw: 目标的反向传播重新生成了 dropout 掩码，标杆也是如此。若这是重计算所致，则两侧的梯度都是错的。
redraw_unknown: 目标的反向传播重新生成了 dropout 掩码，而录制数据没有记录标杆是否也如此。请重新录制。
nan_on_both_sides: "{weights}的梯度在两侧都含有 NaN，因此没有全部比对。"
training_step: 正在训练第{number}步
needs_live_target: 请用可运行的目标运行 accuracy.train，以找出问题出在训练步的哪个阶段。
both_ran_freely: 两次训练各自独立进行，因此梯度和更新量只根据其后的损失判定。最后一次更新未予判定。
step_counts_differ: "{baseline}有{more}步，而{target}只有{fewer}步。"
losses_compared: 已比对{steps}的损失
step_loss_differs: 第{number}步的损失为{target:.7g}，而标杆为{baseline:.7g}。
statistic_off: 第 1 步之后，滑动统计量{path}的相对误差为{error}。
setting_changed: 从第{step}步起，{owner}的{name}由{old!r}变为{new!r}。
recorded_batch_count: 它有{batches}个批次，而目标有{given}个
lost_precision: 模型现在以{now}计算，而录制时为{recorded}。
restore_precision: 请以{recorded}训练。若有意使用{now}，请重新录制，或给测试设置 dtype=Pair(None, {now!r})。
batch_number: 第{number}个批次
recording_step: 正在录制第{number}步
measuring_floors: 正在测量第{number}步的舍入误差
losses_first_differ: 损失最早在第{step}步不同：原为{old:.7g}，现为{new:.7g}。
the_forward_pass: 正向计算
the_trained_set: 参与训练的参数集合
the_gradient: 梯度
the_running_statistic: 滑动统计量
the_free_loss: 两侧各自独立训练时的损失
nothing_trained: 标杆的任何一步都没有改变已配对且未被忽略的参数，因此没有比对任何训练。step 函数必须执行反向传播和优化器；若它使用梯度累加，或学习率从 0 开始预热，请给出更多批次。
compared: "{steps}，共{total}，已比对其中{compared}个"
dropout_off: 两侧的 dropout 都已关闭，改为比对其概率。
same_updates: 两个优化器得到的梯度不同，做出的更新却相同。因此从反向传播到新权重之间的所有环节是作为整体判定的。
unpaired_weights: 标杆训练的以下权重在目标中没有对应项：{modules}。
unpaired_buffers: 标杆更新的以下缓冲区在目标中没有对应项：{modules}。
baseline_loss_not_finite: 标杆自身的损失在第{step}步不是有限值。
judged_coarsely: 有一侧以{precision}计算，因此无法检测梯度中较小的误差。
is_off_with_limit: 的相对误差为{error}（上限{limit}）
has_new_nan: 含有标杆所没有的 NaN 或 Inf
differs: 不同
stage_differs: 在第{step}步，{stage}{where}{how}。
baseline_unusable: 标杆自身的损失在第{step}步不是有限值，因此无法用它比对目标。请降低它的学习率，或减少步数。
several_updates: 标杆的一步把某个参数更新了{updates}次。请让每次更新各用一个批次。
free_step: 正在独立训练第{number}步
