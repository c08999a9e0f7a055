step_or_loss: 請給出 step=（函式 (model, optimizer, batch)，回傳損失）或 loss=（函式 (model, batch)），二選一。
bad_steps: steps={steps!r}必須是不小於 1 的整數。
batch_counts_differ: 基準有{baseline}個批次，目標有{target}個。請檢查兩端如何處理最後一個批次，或給出 steps=。
optimizer_signature: （由模型建構優化器）
not_a_function: "{side:label}的{name}= 是一個{type}。它必須是函式{form}，因為一次檢查會多次執行它。"
gradient_at: "{path}{end:label}處的梯度"
in_backward: 反向傳播中，{subject}{how}。
forward_is_right: "{context}{type}的前向計算是正確的。"
look_for_detach: 請在該處尋找脫離了自動微分圖的值（例如經過 NumPy 或 no_grad），或用 accuracy.operator 測試其中各運算子的梯度。
is_stopped: 被截斷了（為零或不存在）
has_first_nan: 最先出現 NaN 或 Inf
is_not_zero: 不為零，而基準為零
is_multiple: 是基準的{factor:.3g}倍
is_off_by: 的相對誤差為{error}
autograd_in_place_of: 以自動微分代替{name}
wrong_backward: 自訂的反向函式{name}不是其前向計算的梯度。{context}
correct_backward: 請更正{name}，或刪除它，交由框架自動微分。
batch_value_differs: 不同：{name}為{old}，而基準為{new}
batch_order_differs: 是基準第{number}步的輸入，說明順序不同
batch_is: 的值{relation}
batch_differs: 在第{number}步，目標批次中的輸入 `{name}`{how}。
same_batches: 請給兩端相同的批次：順序、前處理和標籤都相同。
moves_further: 的變化量是基準的{factor:.3g}倍，像是 momentum 不同
updated_only_in: 只在{side:label}中更新
moves_otherwise: 的變化與基準不同（相對誤差{error}）
statistic_differs: 在第{number}步，移動統計量{path}{how}。
check_mode: 請檢查{modules}的模式，以及兩端在一步中各執行模型多少次。
update_buffer: 請在基準更新{path}的位置同樣更新它。在 MindSpore 中請使用 ops.assign：add_ 和 mul_ 等方法可能回傳新張量，而原張量保持不變。
argument_differs: "{function}的參數為{name}={old}{default}；基準為{name}={new}。"
pass_setting: 請向{function}傳入{arguments}。
dropouts_at_rate: "{dropouts}（機率{rate:g}）"
no_dropout: 0 個 dropout
dropouts_differ: 訓練時目標使用了{target}；基準使用了{baseline}。
modes_differ: 一端處於訓練模式，另一端處於推論模式。
same_dropouts: 請讓目標使用與基準相同的 dropout，並檢查哪些層處於推論模式。
dropout_elsewhere: dropout 的機率一致，但有一個 dropout 作用在了別的張量上：讓每個 dropout 都把輸入減半時，輸出的相對誤差為{error}。
move_dropout: 請把每個 dropout 放在與基準相同的位置：留意殘差相加和正規化層。
target_in_eval_mode: 目標處於推論模式，而不是訓練模式。{context}
set_training_mode: 請在目標的 step 函式中呼叫 model.{call}。
training_mode: 訓練模式
extra_stop_gradient: "`{code}` 截斷了一個在基準中正常傳播的梯度"
missing_stop_gradient: 基準在 `{code}` 處截斷（detach）了梯度
root_at_zero: "`{code}` 會取到 0，而開方在該處的梯度為無窮大"
too_early: "`{first}` 在 `{second}` 之前執行，但它應在其後。"
swap_lines: 請把 `{second}` 放到 `{first}` 之前。
lines_swapped: 對調這兩行
call_zero_grad: 請在每次 optimizer.step() 之後呼叫 optimizer.zero_grad()。
this_clipping: 基準的梯度裁剪
clip_global_norm: 請在優化器更新之前，把梯度裁剪到全域範數{size:g}。
clip_by_value: 請在優化器更新之前，按數值{size:g}裁剪梯度。
clip_each_norm: 請在優化器更新之前，把每個梯度分別裁剪到範數{size:g}。
its_gradients: 梯度
gradients_name: 梯度
handling_differs: 目標{target}；基準{baseline}。
handle_as_baseline: 在反向傳播與優化器之間，請與基準保持一致：基準{handling}。
handled_as_baseline: 按基準的方式處理梯度
clear_gradients: 請在每次更新之後歸零梯度或其累加值。
accumulation: "{passes}個微批次的梯度累積"
loss_scale: 損失縮放
not_unscaled: 目標的優化器得到的梯度沒有經過反縮放或平均。
gradients_scaled: 反向傳播得到的梯度是基準的{scale:.4g}倍，像是由{why}造成的。
look_for_scale: 請尋找是什麼縮放了目標的損失，以及本應還原它的那一行。
accumulation_lost: 梯度累積失效：只有最後一次反向傳播的梯度傳給了目標的優化器，而基準的優化器得到的是上次更新以來所有梯度之和。
clear_after_update: 請只在更新之後歸零梯度，不要在每個微批次之前歸零。
has_argument: "{function}的參數為{name}={value}。"
gradients_misordered: 梯度傳給優化器的順序與其參數的順序不同：{path}是用{owner}的梯度更新的。
differentiate_in_order: 請對 optimizer.parameters 微分，使梯度的順序與優化器一致。
gradients_reordered: 把每個梯度交給它自己的參數
none: 無
class_weight_differs: "{function}的類別{name}為{old}，而基準為{new}。"
pass_baselines: 請向{function}傳入基準的{name}。
labels_not_shifted: 沒有移位：基準用下一個 token 為每個位置計算損失
labels_differ: 目標傳給{function}的標籤{how}。
build_labels: 請按基準的方式建構損失函數的標籤。
labels_are: "{relation}"
labels_differ_in: 有{share:.0%}的位置不同
labels_masked: 有{count}個位置不同：只有{side:label}遮蔽了這些位置，使損失忽略它們
not_shifted: 與基準錯開{shift}個位置：沒有移到下一個 token
shifted_too_far: 與基準錯開{shift}個位置：移位過多
first_label_differs: 有{share:.0%}的位置不同：第一處為{target}，而基準為{baseline}
baselines_labels: 基準的標籤
only_gradient_wrong: 損失是正確的，但它的梯度不對。
loss_differs: 損失為{target:.6g}，而基準為{baseline:.6g}。
loss_functions: 目標呼叫的是{target}；基準呼叫的是{baseline}。
compare_losses: 下一步，請在兩端都把損失函數封裝為模組，並用相同的 logits 對它們執行 `compare`。
with_smoothing: "{name}（label_smoothing={smoothing}）"
no_builtin_loss: 非內建的損失函數
the_gradients: 梯度
batches_cut_differently: 兩端把批次切分成了不同的微批次。
output_differentiated: 目標微分的對象是損失與模型輸出之和，而不是損失本身，像是沒有傳入 has_aux=True。
pass_has_aux: 函式除損失外還回傳其他值時，請傳入 has_aux=True。
loss_alone: 只對損失微分
term_weight_differs: 損失中用到輸出 `{output}` 的那一項，其權重是基準的{factor:.4g}倍。
term_times: 把該項乘以{factor:.4g}
other_token_count: 求平均時除以的 token 數不同，像是把填充也計算在內
summed_loss: "{side:label}的歸約方式是對{times}項加總，或使用了損失縮放"
see_accumulation: ；請查看它的梯度累積
loss_scaled: 目標的損失被縮放了{factor:.4g}倍：{why}。
loss_times: 把損失乘以{factor:.4g}
unequal_micro_batches: 梯度累積對 token 數不等（{counts}）的各微批次的平均損失再取平均；基準則對每個 token 賦予相同的權重。
weight_by_tokens: 請對每個微批次的損失加總，再除以整個批次的 token 數。
weighted_by_tokens: 按 token 數為各微批次加權
padding_counted: 目標的損失計入了{extra}個填充位置，而基準透過遮蔽標籤忽略了它們。
mask_labels: 請遮蔽這些標籤，或傳入基準的 ignore_index。
padding_left_out: 不計入這些位置
less_smoothing: 目標損失的標籤平滑比基準少{amount:.3g}。
more_smoothing: 目標損失的標籤平滑比基準多{amount:.3g}。
smoothing_changed: 把標籤平滑調整{amount:.3g}
other_draws: 反向傳播在重計算前向時使用了不同的亂數。
new_masks: 反向傳播中，目標為{dropouts}重新產生了遮罩，因此得到的梯度與它的前向計算不對應。
masks_left_out: 目標的反向傳播沒有套用前向計算中的 dropout：讓每個 dropout 都把輸入減半時，某個梯度範數的相對誤差為{error}。
keep_masks: 請為反向傳播保留每個 dropout 遮罩，或像 preserve_rng_state=True 那樣在重計算之前恢復亂數產生器。自帶產生器的 dropout 必須放在重計算的部分之外。
weight_decay: 權重衰減
coupled_decay: 把權重衰減加到梯度上（L2）
decoupled_decay: 使用解耦的權重衰減
other_rule: 的更新規則不同
optimizer_name: 優化器
use_group: 請把這些參數放入{name}={new}的參數組。
for_parameters: （針對{weights}）
optimizer_argument_differs: "{optimizer}的參數為{name}={old}{remarks}；基準的{rule}為{name}={new}。"
skips_gamma_beta: 該優化器不對名稱中含有 gamma 或 beta 的參數做權重衰減。
other_optimizer: 目標的優化器{name}{quirk}，與基準的{rule}{also}不同。
use_optimizer: 請改用{framework}.{name}{also}，其餘設定保持不變。
write_call: 請改為 `{call}`。
unused_parameters: 前向計算中未用到：{weights}。基準的優化器會略過沒有梯度的參數；目標的優化器得到全零梯度，仍會套用權重衰減和動量。
leave_unused_out: 請不要把未用到的參數交給目標的優化器。
unused_left_out: 去掉未用到的參數
learning_rate_differs: "{name}的學習率（lr）為{old}{subset}；基準為{new}。"
set_rate_of_some: 請把這些參數的學習率設為{new}。
rate_in_step: 第{number}步的 lr
learning_rates: "{side:label}的學習率：{rates}。"
schedules_diverge: 學習率排程從第{step}步起不一致：目標的 lr 為{old}{subset}，基準為{new}。
use_baselines_schedule: 請讓目標使用基準的學習率排程，並以相同的頻率推進。
baselines_rate: 基準的學習率
rate_is_constant: 目標的學習率從未改變。
rate_ahead: 目標的排程超前了一步。
rate_behind: 目標的排程落後了一步。
them: 梯度
leaves_gradients: 既不裁剪也不縮放{gradients}
scales_gradients: 把{gradients}乘以{factor:.4g}
clips_global_norm: 把{gradients}裁剪到全域範數{size:g}
clips_by_value: 按數值{size:g}裁剪{gradients}
clips_each_norm: 逐個張量把{gradients}裁剪到範數{size:g}
rounds_gradients: 把{gradients}捨入到{dtype}
accumulates_gradients: 沒有呼叫 zero_grad，把{gradients}累加到了之前各次更新的梯度上
keeps_last_gradients: 只保留最後一次反向傳播的{gradients}
changes_otherwise: 以其他某種方式改變了{gradients}
parameters_added: 加入{parameters}
parameters_left_out: 去掉{parameters}
trains_frozen: 目標的優化器更新了{names}，而基準將其凍結。
freeze: 請不要把這些參數交給目標的優化器。
plain_tensor: 以下內容在目標中是普通張量，因此從未被訓練：{names}。基準會訓練它們。
make_parameter: 請把該張量改為 Parameter。
frozen: 以下參數被凍結（requires_grad=False），因此優化器不會更新：{names}。基準會訓練它們。
unfreeze: 請在建構優化器之前為這些參數設定 requires_grad。
not_in_optimizer: 以下參數不在目標的優化器中，因此不會更新：{names}。基準會訓練它們。
add_them: 請把這些參數也交給優化器。
their_update: 這些參數的更新量
update_counts_differ: 在第{number}步，目標的優化器更新了{target}權重，基準更新了{baseline}。可能是梯度累積不同，或有一步因溢位而被略過。
update_in_same_steps: 請在與基準相同的批次之後呼叫優化器。
update_steps: 目標在第{target}步更新，基準在第{baseline}步更新。
check_optimizer: 下一步，請確認優化器只建構了一次，並用一個小張量和固定的梯度分別執行兩個優化器。
update_differs: 在梯度相同的情況下，第{number}步的更新量{how}。
not_updated: 為零：目標的權重沒有被更新
more_decay: 的權重衰減比基準多
less_decay: 的權重衰減比基準少
state_differs: 的相對誤差為{error}，且優化器的狀態（動量）不同
uncorrected: 是基準的{factor:.3g}倍，像是沒有做偏差修正
none_arrives: 被截斷了：沒有梯度傳到
weight_gradient_differs: 反向傳播中，{weights}的梯度{how}。
look_for_other_use: 請在模型或損失中尋找這些參數是否還在別處被使用。
padding_row_trained: 目標的{type}中，填充所用的第{row}列得到了梯度{remark}；基準設定了 padding_idx={row}，該列沒有梯度。
despite_padding_idx: （儘管設定了 padding_idx）
zero_padding_row: 請把{path}的梯度的第{row}列設為零。
no_gradient_for_row: 第{row}列不接收梯度
l2_penalty: 只有{side:label}的梯度中含有權重的{factor:.3g}倍：它的損失中有 L2 懲罰項或權重衰減。
look_for_penalty: 請在兩端的損失中尋找含有這些權重的項。
weights_added: 在梯度上加上權重的{factor:.3g}倍
untied: "{paths}在基準中是同一個共用權重，在目標中卻是各自獨立的副本，因此每個副本只得到自己那部分梯度。"
tie_weights: 請共用權重：讓兩個層使用同一個參數物件。
gradients_add_up: 它們的梯度之和等於基準的梯度。
free_run_agrees: 完成所有修正後，兩端各自獨立訓練{steps}，結果一致。
the_outputs: 輸出
dropout: dropout
the_loss: 損失
the_trained_parameters: 參與訓練的參數
the_update: 更新量
the_running_statistics: 移動統計量
the_optimizers_state: 優化器狀態
unexplained: 原因不明：{text}
look_for_state: 下一步，請尋找 step 函式在已儲存的權重和優化器之外保留的狀態。
error_in_step: 在第{step}步，{subject}的相對誤差為{error}（上限{limit}）。
not_layerwise: step 函式沒有整體呼叫模型，因此前向計算只根據輸出判定。若要逐層比對，請加入一個 compare 測試。
no_weight_paired: 目標的權重都無法與基準配對。請載入相同的權重，或給出 weights='copy' 或 `mapping`。
other_weights: 目標的初始權重與基準不同：{weights}。
weight_error: "{path}的相對誤差為{error}。"
load_same_weights: 請載入相同的權重，或給出 weights='copy'。
both_redraw: 目標的反向傳播重新產生了 dropout 遮罩，基準也是如此。若這是重計算所致，則兩端的梯度都是錯的。
redraw_unknown: 目標的反向傳播重新產生了 dropout 遮罩，而錄製檔沒有記錄基準是否也如此。請重新錄製。
nan_on_both_sides: "{weights}的梯度在兩端都含有 NaN，因此沒有全部比對。"
training_step: 正在訓練第{number}步
needs_live_target: 請用可執行的目標執行 accuracy.train，以找出問題出在訓練步的哪個階段。
both_ran_freely: 兩次訓練各自獨立進行，因此梯度和更新量只根據其後的損失判定。最後一次更新未予判定。
step_counts_differ: "{baseline}有{more}步，而{target}只有{fewer}步。"
losses_compared: 已比對{steps}的損失
step_loss_differs: 第{number}步的損失為{target:.7g}，而基準為{baseline:.7g}。
statistic_off: 第 1 步之後，移動統計量{path}的相對誤差為{error}。
setting_changed: 從第{step}步起，{owner}的{name}由{old!r}變為{new!r}。
recorded_batch_count: 它有{batches}個批次，而目標有{given}個
lost_precision: 模型現在以{now}計算，而錄製時為{recorded}。
restore_precision: 請以{recorded}訓練。若有意使用{now}，請重新錄製，或給測試設定 dtype=Pair(None, {now!r})。
batch_number: 第{number}個批次
recording_step: 正在錄製第{number}步
measuring_floors: 正在量測第{number}步的捨入誤差
losses_first_differ: 損失最早在第{step}步不同：原為{old:.7g}，現為{new:.7g}。
the_forward_pass: 前向計算
the_trained_set: 參與訓練的參數集合
the_gradient: 梯度
the_running_statistic: 移動統計量
the_free_loss: 兩端各自獨立訓練時的損失
nothing_trained: 基準的任何一步都沒有改變已配對且未被忽略的參數，因此沒有比對任何訓練。step 函式必須執行反向傳播和優化器；若它使用梯度累積，或學習率從 0 開始暖身，請給出更多批次。
compared: "{steps}，共{total}，已比對其中{compared}個"
dropout_off: 兩端的 dropout 都已關閉，改為比對其機率。
same_updates: 兩個優化器得到的梯度不同，做出的更新卻相同。因此從反向傳播到新權重之間的所有環節是作為整體判定的。
unpaired_weights: 基準訓練的以下權重在目標中沒有對應項：{modules}。
unpaired_buffers: 基準更新的以下緩衝區在目標中沒有對應項：{modules}。
baseline_loss_not_finite: 基準自身的損失在第{step}步不是有限值。
judged_coarsely: 有一端以{precision}計算，因此無法偵測梯度中較小的誤差。
is_off_with_limit: 的相對誤差為{error}（上限{limit}）
has_new_nan: 含有基準所沒有的 NaN 或 Inf
differs: 不同
stage_differs: 在第{step}步，{stage}{where}{how}。
baseline_unusable: 基準自身的損失在第{step}步不是有限值，因此無法用它比對目標。請降低它的學習率，或減少步數。
several_updates: 基準的一步把某個參數更新了{updates}次。請讓每次更新各用一個批次。
free_step: 正在獨立訓練第{number}步
