# arguments.py
step_or_loss: Give either step=, a function (model, optimizer, batch) that returns the loss, or
  loss=, a function (model, batch).
bad_steps: steps={steps!r} must be a whole number from 1.
batch_counts_differ: The baseline has {baseline} batches and the target {target}. Check how each
  treats the last one, or give steps=.
optimizer_signature: of the model that builds one
not_a_function: The {side}'s {name}= is a {type}. It must be a function {form}, since a check runs
  it several times.

# causes/backward.py
gradient_at: the gradient at the {end} of {path}
in_backward: In backward, {subject} {how}.
forward_is_right: "{context} The forward pass of {type} is right."
look_for_detach: Look there for a value that leaves the autograd graph, as through NumPy or no_grad,
  or test its operators' gradients with accuracy.operator.
is_stopped: is stopped (it is zero or missing)
has_first_nan: has the first NaN or Inf
is_not_zero: is not zero, although the baseline's is
is_multiple: is {factor:.3g} times the baseline's
is_off_by: has a relative error of {error}
autograd_in_place_of: automatic differentiation in place of {name}
wrong_backward: The hand-written backward {name} is not the gradient of its forward. {context}
correct_backward: Correct {name}, or remove it and let the framework differentiate.

# causes/batch.py
batch_value_differs: "differs: {name} is {old} where the baseline has {new}"
batch_order_differs: is that of the baseline's step {number}, so the order differs
batch_is: is {relation}
batch_differs: In step {number}, the input `{name}` of the target's batch {how}.
same_batches: "Give both sides the same batches: the same order, preprocessing and labels."

# causes/buffers.py
moves_further: moves {factor:.3g} times as far as the baseline's, as with another momentum
updated_only_in: is updated only in the {side}
moves_otherwise: moves differently from the baseline's (relative error {error})
statistic_differs: In step {number} the running statistic {path} {how}.
check_mode: Check the mode of {modules}, and how often each side runs the model in a step.
update_buffer: "Update {path} where the baseline does. In MindSpore, use ops.assign: methods such as
  add_ and mul_ may return a new tensor, and leave the old one as it was."

# causes/call_arguments.py
argument_differs: "{function} has {name}={old}{default}; the baseline's has {name}={new}."
pass_setting: Pass {arguments} to {function}.

# causes/dropout.py
dropouts_at_rate: "{dropouts} at rate {rate:g}"
no_dropout: no dropout
dropouts_differ: In training the target applies {target}; the baseline applies {baseline}.
modes_differ: One side is in training mode, and the other in eval mode.
same_dropouts: Give the target the baseline's dropouts, and check which layers are in eval mode.
dropout_elsewhere: "The dropout rates agree, but a dropout is applied to another tensor: when every
  dropout is made to halve its input, the outputs have a relative error of {error}."
move_dropout: "Apply each dropout where the baseline does: look at residual sums and norms."
target_in_eval_mode: The target is in eval mode, not in training mode. {context}
set_training_mode: Call model.{call} in the target's step.
training_mode: training mode

# causes/edits.py
extra_stop_gradient: "`{code}` stops a gradient that flows in the baseline"
missing_stop_gradient: The baseline stops (detaches) the gradient at `{code}`
root_at_zero: "`{code}` reaches 0, where the gradient of a root is infinite"
too_early: "`{first}` runs before `{second}`, and belongs after it."
swap_lines: Put `{second}` before `{first}`.
lines_swapped: these two lines swapped

# causes/gradient_fixes.py
call_zero_grad: Call optimizer.zero_grad() after each optimizer.step().
this_clipping: the baseline's gradient clipping
clip_global_norm: Clip the gradients to a global norm of {size:g} just before the optimizer's step.
clip_by_value: Clip the gradients by value, at {size:g}, just before the optimizer's step.
clip_each_norm: Clip each gradient to a norm of {size:g} just before the optimizer's step.

# causes/gradient_handling.py
its_gradients: its gradients
gradients_name: gradients
handling_differs: The target {target}; the baseline {baseline}.
handle_as_baseline: "Between backward and the optimizer, do as the baseline does: it {handling}."
handled_as_baseline: the gradients treated as the baseline's are
clear_gradients: Clear the gradients, or their running sum, after each update.
accumulation: accumulation over {passes} micro-batches
loss_scale: a loss scale
not_unscaled: The target's optimizer gets the gradients without unscaling or averaging.
gradients_scaled: Backward gives {scale:.4g} times the baseline's gradients, as from {why}.
look_for_scale: Look for what scales the target's loss, and for the line that should undo it.
accumulation_lost: "Gradient accumulation is lost: only the gradients of the last backward pass
  reach the target's optimizer, and the baseline's gets the sum of all since its last update."
clear_after_update: Clear the gradients only after an update, not before each micro-batch.
has_argument: "{function} has {name}={value}."
gradients_misordered: "The gradients reach the optimizer in another order than its parameters:
  {path} is updated with the gradient of {owner}."
differentiate_in_order: Differentiate with respect to optimizer.parameters, so that the gradients
  come in the optimizer's order.
gradients_reordered: each gradient handed to its own parameter

# causes/labels.py
none: none
class_weight_differs: "{function} has the class {name} {old}, where the baseline has {new}."
pass_baselines: Pass the baseline's {name} to {function}.
labels_not_shifted: "are not shifted: the baseline scores each position against the next token"
labels_differ: The labels that the target gives {function} {how}.
build_labels: Build the loss's labels as the baseline does.
labels_are: are {relation}
labels_differ_in: differ in {share:.0%} of positions
labels_masked: differ in {count} positions that only the {side} masks, so that the loss ignores them
not_shifted: "are the baseline's moved by {shift} position: not shifted to the next token"
shifted_too_far: "are the baseline's moved by {shift} position: shifted too far"
first_label_differs: "differ in {share:.0%} of positions: the first is {target} where the baseline
  has {baseline}"
baselines_labels: the baseline's labels

# causes/loss.py
only_gradient_wrong: The loss is right, but not its gradient.
loss_differs: The loss is {target:.6g} where the baseline's is {baseline:.6g}.
loss_functions: The target calls {target}; the baseline calls {baseline}.
compare_losses: Next, make the loss a module on each side and `compare` those on the same logits.
with_smoothing: "{name} with label_smoothing={smoothing}"
no_builtin_loss: no built-in loss
the_gradients: the gradients

# causes/loss_gradient.py
batches_cut_differently: The two sides cut their batches into different micro-batches.
output_differentiated: The target differentiates the sum of the loss and the model's output, not the
  loss, as without has_aux=True.
pass_has_aux: Pass has_aux=True where the function returns more than the loss.
loss_alone: only the loss differentiated
term_weight_differs: The term of the loss that uses the output `{output}` weighs {factor:.4g} times
  as much as in the baseline.
term_times: that term multiplied by {factor:.4g}
other_token_count: its mean divides by another count of tokens, as when padding is counted
summed_loss: the {side}'s reduction is a sum of {times} terms, or it has a loss scale
see_accumulation: ; see its gradient accumulation
loss_scaled: "The target's loss is scaled by {factor:.4g}: {why}."
loss_times: the loss multiplied by {factor:.4g}
unequal_micro_batches: Gradient accumulation averages the mean losses of micro-batches with unequal
  token counts ({counts}); the baseline weights every token alike.
weight_by_tokens: Sum each micro-batch's loss, and divide by the tokens of the whole batch.
weighted_by_tokens: each micro-batch weighted by its tokens
padding_counted: The target's loss counts {extra} positions of padding, which the baseline ignores
  by masking their labels.
mask_labels: Mask those labels, or pass the baseline's ignore_index.
padding_left_out: those positions left out
less_smoothing: The target's loss has {amount:.3g} less label smoothing than the baseline's.
more_smoothing: The target's loss has {amount:.3g} more label smoothing than the baseline's.
smoothing_changed: the label smoothing changed by {amount:.3g}

# causes/masks.py
other_draws: Backward recomputes the forward pass with other random numbers.
new_masks: In backward, the target draws a new mask for {dropouts}, so its gradients are not those of
  its forward pass.
masks_left_out: "The target's backward does not apply the dropouts of its forward pass: when every
  dropout is made to halve its input, a gradient's norm has a relative error of {error}."
keep_masks: Keep each dropout mask for backward, or restore the random generator before recomputing,
  as preserve_rng_state=True does. A dropout with a generator of its own must stay outside the
  recomputed part.

# causes/optimizer.py
weight_decay: weight decay
coupled_decay: adds its weight decay to the gradient (L2)
decoupled_decay: decouples its weight decay
other_rule: has another update rule
optimizer_name: optimizer
use_group: Put these parameters in a group with {name}={new}.
for_parameters: " for {weights}"
optimizer_argument_differs: "{optimizer} has {name}={old}{remarks}; the baseline's {rule} has
  {name}={new}."
skips_gamma_beta: This optimizer skips weight decay for parameters with gamma or beta in their
  names.
other_optimizer: The target's optimizer {name} {quirk}, unlike the baseline's {rule}{also}.
use_optimizer: Use {framework}.{name}{also}, and keep the other settings.
write_call: Write `{call}`.
unused_parameters: "Unused in the forward pass: {weights}. The baseline's optimizer skips parameters
  without a gradient; the target's gets zeros, and applies weight decay and momentum."
leave_unused_out: Leave the unused parameters out of the target's optimizer.
unused_left_out: the unused parameters left out

# causes/learning_rate.py
learning_rate_differs: "{name} has the learning rate (lr) {old}{subset}; the baseline's is {new}."
set_rate_of_some: Give these parameters the learning rate {new}.
rate_in_step: lr in step {number}
learning_rates: "The {side}'s learning rates: {rates}."
schedules_diverge: "The learning rate schedules diverge at step {step}: the target's lr is
  {old}{subset}, the baseline's {new}."
use_baselines_schedule: Give the target the baseline's schedule, and step it as often.
baselines_rate: the baseline's learning rate
rate_is_constant: The target's learning rate never changes.
rate_ahead: The target's schedule is one step ahead.
rate_behind: The target's schedule is one step behind.

# causes/raw_gradients.py
them: them
leaves_gradients: neither clips nor scales {gradients}
scales_gradients: scales {gradients} by {factor:.4g}
clips_global_norm: clips {gradients} to a global norm of {size:g}
clips_by_value: clips {gradients} by value, at {size:g}
clips_each_norm: clips {gradients} to a norm of {size:g} tensor by tensor
rounds_gradients: rounds {gradients} to {dtype}
accumulates_gradients: adds {gradients} to those of earlier updates, with no zero_grad
keeps_last_gradients: keeps {gradients} from the last backward pass only
changes_otherwise: changes {gradients} in some other way

# causes/trained_parameters.py
parameters_added: "{parameters} added"
parameters_left_out: "{parameters} left out"
trains_frozen: The target's optimizer updates {names}, which the baseline keeps frozen.
freeze: Leave those parameters out of the target's optimizer.
plain_tensor: "A plain tensor in the target, so never trained: {names}. The baseline trains them."
make_parameter: Make that tensor a Parameter.
frozen: "Frozen (requires_grad=False), so not updated by the optimizer: {names}. The baseline trains
  them."
unfreeze: Set requires_grad on those parameters before the optimizer is built.
not_in_optimizer: "Missing from the target's optimizer, so not updated: {names}. The baseline trains
  them."
add_them: Give those parameters to the optimizer too.
their_update: their update
update_counts_differ: In step {number} the target's optimizer updates the weights {target}, and the
  baseline's {baseline}. Gradient accumulation differs, or a step was skipped for overflow.
update_in_same_steps: Call the optimizer after the same batches as the baseline does.
update_steps: The target updates in the steps {target}, and the baseline in {baseline}.

# causes/update.py
check_optimizer: Next, check that the optimizer is built only once, and run both optimizers on one
  small tensor with one fixed gradient.
update_differs: On equal gradients, the update in step {number} {how}.
not_updated: "leaves the target's weights as they were: they are not updated"
more_decay: has more weight decay than the baseline's
less_decay: has less weight decay than the baseline's
state_differs: has a relative error of {error}, and the optimizer's state (momentum) differs
uncorrected: is {factor:.3g} times the baseline's, as without bias correction

# causes/weight_gradients.py
none_arrives: "is stopped: no gradient arrives"
weight_gradient_differs: In backward, the gradient of {weights} {how}.
look_for_other_use: Look for another use of these parameters, in the model or in the loss.
padding_row_trained: The padding row {row} of the target's {type} gets a gradient{remark}; the
  baseline's has padding_idx={row}, and gets none.
despite_padding_idx: " in spite of padding_idx"
zero_padding_row: Zero row {row} of the gradient of {path}.
no_gradient_for_row: no gradient for row {row}
l2_penalty: "Only the {side}'s gradients hold {factor:.3g} times the weights: an L2 penalty, or
  weight decay, in its loss."
look_for_penalty: Look for a term with these weights in each side's loss.
weights_added: "{factor:.3g} times the weights added to the gradients"
untied: "{paths} are one tied weight in the baseline and separate copies in the target, so each gets
  only its own part of the gradient."
tie_weights: "Tie them: give both layers the same parameter object."
gradients_add_up: The sum of their gradients is the baseline's gradient.

# confirmation.py
free_run_agrees: With every fix made, the two sides agree over {steps} of independent training.

# diagnosis.py
the_outputs: the outputs
dropout: dropout
the_loss: the loss
the_trained_parameters: the trained parameters
the_update: the update
the_running_statistics: the running statistics
the_optimizers_state: the optimizer's state
unexplained: "Unexplained: {text}"
look_for_state: Next, look for state that the step keeps outside the saved weights and the
  optimizer.

# fault.py
error_in_step: In step {step}, the relative error of {subject} is {error} (limit {limit}).

# judging.py
not_layerwise: The step does not call the model as a whole, so its forward pass was judged by its
  outputs only. Add a compare test to go layer by layer.
no_weight_paired: No weight of the target could be paired with the baseline's. Load the same
  weights, or give weights='copy' or a `mapping`.
other_weights: "The target starts from other weights than the baseline: {weights}."
weight_error: "{path} has a relative error of {error}."
load_same_weights: Load the same weights, or give weights='copy'.

# masks.py
both_redraw: The target's backward draws new dropout masks, and the baseline's does too. If that is
  checkpointing, both have wrong gradients.
redraw_unknown: The target's backward draws new dropout masks, and the recording does not say whether
  the baseline's does. Record it again.

# stages.py
nan_on_both_sides: The gradient of {weights} has NaN on both sides, so it was not all compared.

# lockstep.py
training_step: training step {number}

# of_files.py
needs_live_target: Run accuracy.train with a live target to find which stage of the step is at
  fault.
both_ran_freely: The two runs trained independently, so gradients and updates were judged only by
  the losses after them. The last update was not judged.
step_counts_differ: "{baseline} has {more} steps and {target} only {fewer}."
losses_compared: the losses of {steps} compared
step_loss_differs: The loss of step {number} is {target:.7g} where the baseline's is {baseline:.7g}.
statistic_off: After step 1, the running statistic {path} has a relative error of {error}.
setting_changed: "{owner}'s {name} was {old!r} and is now {new!r}, from step {step}."

# recorded.py
recorded_batch_count: it has {batches} batches, and the target {given}
lost_precision: The model now computes in {now}, and its recording was made in {recorded}.
restore_precision: Train it in {recorded}. If {now} is meant, record again, or give the test
  dtype=Pair(None, {now!r}).
batch_number: batch {number}
recording_step: recording step {number}
measuring_floors: measuring the rounding error of step {number}
losses_first_differ: "The losses first differ at step {step}: it was {old:.7g} and is now
  {new:.7g}."

# result.py
the_forward_pass: the forward pass
the_trained_set: the set of trained parameters
the_gradient: the gradient
the_running_statistic: the running statistic
the_free_loss: the loss when each side trains independently
nothing_trained: No step of the baseline changed a parameter that is paired and not ignored, so no
  training was compared. The step must run backward and the optimizer; if it accumulates, or warms
  up from a rate of 0, give more batches.
compared: "{steps}, {compared} of {total} compared"
dropout_off: Dropout was switched off on both sides; its rates were compared instead.
same_updates: The two optimizers are handed different gradients, yet make the same updates. So
  everything between backward and the new weights was judged as a whole.
unpaired_weights: "The baseline trains weights that have no match in the target: {modules}."
unpaired_buffers: "The baseline updates buffers that have no match in the target: {modules}."
baseline_loss_not_finite: The baseline's own loss is not finite at step {step}.
judged_coarsely: One side computes in {precision}, so small errors in the gradients cannot be
  detected.
is_off_with_limit: has a relative error of {error} (limit {limit})
has_new_nan: has a NaN or Inf that the baseline's does not have
differs: differs
stage_differs: In step {step}, {stage}{where} {how}.

# run.py
baseline_unusable: The baseline's own loss is not finite at step {step}, so there is nothing to
  compare the target with. Lower its learning rate, or use fewer steps.
several_updates: The baseline's step updates a parameter {updates} times. Give each update a batch
  of its own.
free_step: independent training step {number}
