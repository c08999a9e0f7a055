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
in_backward: In backward, {subject} {words}.
forward_is_right: "{context} The forward pass of {type} is right."
look_for_detach: Look there for a value that leaves the graph, as through NumPy or no_grad, or test
  its operators' gradients with accuracy.operator.
is_stopped: is stopped
has_first_nan: has the first NaN or Inf
is_not_zero: is not zero, as the baseline's is
is_multiple: is {factor:.3g} times the baseline's
is_off_by: is off by {error}
autograd_in_place_of: automatic differentiation in place of {name}
wrong_backward: The hand-written backward {name} is not the gradient of its forward. {context}
correct_backward: Correct {name}, or remove it and let the framework differentiate.

# causes/batch.py
batch_value_differs: "differs: {name} is {target} for the baseline's {baseline}"
batch_order_differs: is that of the baseline's step {number}, so the order differs
batch_is: is {words}
batch_differs: In step {number}, the input `{name}` of the target's batch {words}.
same_batches: "Give both sides the same batches: the same order, preprocessing and labels."

# causes/buffers.py
moves_further: moves {factor:.3g} times as far as the baseline's, as with another momentum
updated_only_in: is updated only in the {which}
moves_otherwise: moves otherwise than the baseline's, by {error}
statistic_differs: In step {number} the running statistic {path} {words}.
check_mode: Check the mode of {modules}, and how often each side runs the model in a step.
update_buffer: "Update {path} where the baseline does. In MindSpore, use ops.assign: methods such as
  add_ and mul_ may return a new tensor, and leave the old one as it was."

# causes/calls.py
call_argument_differs: "{use_name} has {name}={old}{default}; the baseline's has {name}={new}."
pass_value: Pass {name}={new} to {use_name}.

# causes/clipping.py
changes_otherwise: changes them in some other way
rounds_gradients: rounds them to {dtype}
leaves_gradients: neither clips nor scales them
clips_global_norm: clips them to a global norm of {size:g}
scales_gradients: scales them by {factor:.4g}
clips_each_norm: clips them to a norm of {longest:g} tensor by tensor
clips_by_value: clips them by value, at {most:g}

# causes/dropout.py
dropout_at_rate: "{dropouts} at rate {rate:g}"
no_dropout: no dropout
dropouts_differ: In training the target applies {texts}; the baseline applies {other_texts}.
modes_differ: " One side is in training mode, and the other in eval mode."
same_dropouts: Give the target the baseline's dropouts, and check which layers are in eval mode.
dropout_elsewhere: "The dropout rates agree, but a dropout is applied to another tensor: with each
  one halving its input, the outputs are off by {error}."
move_dropout: "Apply each dropout where the baseline does: look at residual sums and norms."
target_in_eval_mode: The target is in eval mode, not in training mode. {context}
set_training_mode: Call model.{call} in the target's step.
training_mode: training mode

# causes/edits.py
extra_stop_gradient: "`{code}` stops a gradient that flows in the baseline"
missing_stop_gradient: The baseline stops (detaches) the gradient at `{code}`
root_at_zero: "`{code}` reaches 0, where the slope of a root is infinite"

# causes/handling.py
accumulates_gradients: adds them to those of earlier updates, with no zero_grad
handling_differs: "The target {words}; the baseline "
handle_as_baseline: "Between backward and the optimizer, do as the baseline does: it {words}."
handled_as_baseline: the gradients treated as the baseline's are
clear_gradients: Clear the gradients, or their running sum, after each update.
accumulation: accumulation over {passes} micro-batches
loss_scale: a loss scale
not_unscaled: The target uses them without unscaling or averaging them.
gradients_scaled: "Backward gives {scale:.4g} times the baseline's gradients, as from {why}. "
divide_gradients: Divide the gradients by {scale:.4g} before clipping or updating.
optimizer_scale: "{use_name} has {name}={settings}. {context}"
gradients_misordered: "The gradients reach the optimizer in another order than its parameters:
  {path} is updated with the gradient of {owner}."
differentiate_in_order: Differentiate with respect to optimizer.parameters, which has its order.
gradients_reordered: each gradient handed to its own parameter

# causes/labels.py
class_weight_differs: "{target_name} has the class {name} {old}; the baseline's, {new}."
pass_baselines: Pass the baseline's {name} to {target_name}.
labels_not_shifted: "are not shifted: the baseline scores each position against the next token"
labels_differ: The labels that the target gives {name} {words}.
build_labels: Build the loss's labels as the baseline does.
labels_are: are {words}
labels_differ_in: differ in {other:.0%} of places
labels_masked: differ in {other} places that only the {side} masks, to ignore them
not_shifted: not shifted to the next token
shifted_too_far: shifted too far
labels_moved: "are the baseline's moved by {shift} position: {way}"
first_label_differs: "differ in {other:.0%} of places: first {actual} for {expected}"
baselines_labels: the baseline's labels

# causes/loss.py
only_gradient_wrong: The loss is right, but not its gradient.
loss_differs: The loss is {target_loss:.6g} for the baseline's {baseline_loss:.6g}.
loss_functions: It calls {target_names}; the baseline {baseline_names}.
compare_losses: Next, make the loss a module on each side and `compare` those on the same logits.
with_smoothing: "{name} with label_smoothing={smoothing}"
no_builtin_loss: no built-in loss
the_gradients: the gradients

# causes/loss_gradient.py
batches_cut_differently: The two sides cut their batches into different micro-batches.
output_differentiated: The target differentiates the sum of the loss and the model's output, not the
  loss, as without has_aux=True
pass_has_aux: Pass has_aux=True where the function returns more than the loss.
loss_alone: the loss alone
term_weight_differs: The term of the loss that uses the output `{baseline_name}` weighs {factor:.4g}
  times as much as in the baseline
fix_term_weight: Give that term the baseline's weight and reduction.
term_times: that term times {factor:.4g}
other_token_count: its mean divides by another count of tokens, as when padding is counted
summed_loss: the {side}'s reduction is a sum of {times} terms, or it has a loss scale
see_accumulation: ; see its gradient accumulation
loss_scaled: "The target's loss is scaled by {factor:.4g}: {why}"
divide_loss: Divide the target's loss by the count that the baseline divides by.
loss_times: the loss times {factor:.4g}
unequal_micro_batches: Gradient accumulation averages the mean losses of micro-batches with unequal
  token counts ({counts}); the baseline weights every token alike
weight_by_tokens: Sum each micro-batch's loss, and divide by the tokens of the whole batch.
weighted_by_tokens: each micro-batch weighted by its tokens
padding_counted: The target's loss counts {extra} positions of padding whose labels the baseline
  masks, to ignore them
mask_labels: Mask those labels, or pass the baseline's ignore_index.
padding_left_out: those positions left out
smoothing_differs: The target's loss has {amount:.3g} {which} label smoothing than the baseline's
smooth_labels: Smooth the target's labels as the baseline does.
smoothing_changed: the smoothing changed by {amount:.3g}

# causes/optimizer.py
weight_decay: weight decay
coupled_decay: adds its weight decay to the gradient (L2)
decoupled_decay: decouples its weight decay
pass_setting: Pass {passed} to {name}.
use_group: Put these parameters in a group with {name}={new}.
for_parameters: " for {weights}"
optimizer_argument_differs: "{kind_name} has {name}={old}{remarks}; the baseline's {rule} has
  {name}={new}."
skips_gamma_beta: " It skips names with gamma or beta."
other_optimizer: The target's optimizer {target} {words}, unlike the baseline's {rule}{also}.
  {context}
use_optimizer: Use {framework}.{name}{also}.
unused_parameters: "Unused: {weights}. The baseline's optimizer skips what has no gradient; the
  target's gets zeros, and applies weight decay and momentum."
leave_unused_out: Leave the unused parameters out of the target's optimizer.
unused_left_out: the unused parameters left out

# causes/rates.py
learning_rate_differs: "{name} has the learning rate (lr) {old}{some}; the baseline's is {new}."
set_learning_rate: Give {which} the learning rate {new}.
rate_in_step: lr in step {number}
learning_rates: "The {side}'s learning rates: {history}."
schedules_diverge: "The learning rate schedules part at step {number}: the target's lr is
  {old}{some}, the baseline's {new}.{lag}"
use_baselines_schedule: Give the target the baseline's schedule, and step it as often.
multiply_rate: Multiply the learning rate{some} by {ratio}.
baselines_rate: the baseline's learning rate
rate_is_constant: " The target's never changes."
rate_is_a_step_off: " The target's is one step {word}."

# causes/trained_parameters.py
parameters_added: "{parameters} added"
parameters_left_out: "{parameters} left out"
trains_frozen: The target's optimizer updates {names}, which the baseline keeps frozen.
freeze: Freeze them, or leave them out of the target's optimizer.
plain_tensor: "A plain tensor in the target, so never trained: {names}."
make_parameter: Make it a Parameter.
frozen: "Frozen (requires_grad=False), so not updated by the optimizer: {names}."
unfreeze: Set requires_grad on them before the optimizer is built.
not_in_optimizer: "Missing from the target's optimizer, so not updated: {names}."
give_every_parameter: Give the optimizer every trainable parameter.
baseline_trains_them: " The baseline trains them."
their_update: their update
update_counts_differ: In step {number} the target's optimizer updates the weights {target}, and the
  baseline's {baseline}. Gradient accumulation differs, or a step was skipped for overflow.
update_in_same_steps: Call the optimizer after the same batches as the baseline does.
update_steps: The target updates in the steps {target_steps}, and the baseline in {baseline_steps}.

# causes/update.py
check_optimizer: Next, check that the optimizer is built only once, and run both optimizers on one
  small tensor with one fixed gradient.
update_in_step: On equal gradients, the update in step {number}
not_updated: "{start} leaves the target's weights as they were: they are not updated."
update_not_finite: "{start} has the first NaN or Inf."
decay_differs: "{start} has {which} weight decay than the baseline's."
state_differs: ", and the optimizer's state (momentum) differs"
update_off_by: "{start} is off by {error}{lost}."
no_bias_correction: ", as without bias correction"
update_is_multiple: "{start} is {factor:.3g} times the baseline's{why}."

# causes/weight_gradients.py
none_arrives: "is stopped: none arrives"
weight_gradient_differs: In backward, the gradient of {modules} {words}.
look_for_other_use: Look for another use of these parameters, in the model or in the loss.
padding_row_trained: The padding row {row} of the target's {type} gets a gradient{remark}; the
  baseline's has padding_idx={row}, and gets none.
zero_padding_row: Zero row {row} of the gradient of {path}, or stop it at padded positions.
no_gradient_for_row: no gradient for row {row}
l2_penalty: "Only the {side}'s gradients hold {factor:.3g} times the weights: an L2 penalty, or
  weight decay, in its loss."
same_penalty: Give both sides the same penalty.
weights_added: "{factor:.3g} times the weights added"
untied: "{paths} are one tied weight in the baseline and separate copies in the target, so each gets
  only its own part of the gradient."
tie_weights: "Tie them: give both layers the same parameter object."
gradients_add_up: The sum of their gradients is the baseline's gradient.

# diagnosis.py
the_outputs: the outputs
the_loss: the loss
the_trained_parameters: the trained parameters
the_update: the update
the_running_statistics: the running statistics
the_optimizers_state: the optimizer's state
unexplained: "Unexplained: {text}"
look_for_state: Next, look for state that the step keeps outside the saved weights and the
  optimizer.

# fault.py
error_in_step: In step {number}, the error of {subject}{where} is {error} (limit {limit}).

# judging.py
not_layerwise: The step does not call the model as a whole, so its forward pass was judged by its
  outputs only. Add a compare test to go layer by layer.
no_weight_paired: No weight of the target could be paired with the baseline's. Load the same
  weights, or give weights='copy' or a `mapping`.

# lockstep.py
training_step: training step {number}

# of_files.py
needs_live_target: Run accuracy.train with a live target to find the stage at fault.
both_ran_freely: Both runs were free, so gradients and updates were judged only by the losses after
  them. The last update was not judged.
step_counts_differ: "{baseline} has {baseline_count} steps and {target} only {target_count}."
losses_compared: the losses of {steps} compared
step_loss_differs: The loss of step {number} is {actual:.7g} for {expected:.7g}.
statistic_off: After step 1, the running statistic {path} is off by {error}.
setting_changed: "{owner}'s {name} was {old!r} and is now {new!r}"
from_step: "{words}, from step {number}."

# recorded.py
recorded_batch_count: it has {batches} batches, and the target {given}
batch_number: batch {number}
recording_step: recording step {number}
measuring_floors: measuring the rounding floors of step {number}
was_and_is: was {loss:.7g} and is now {baseline_loss:.7g}
losses_first_differ: "The losses first differ at step {number}: it {losses}."

# result.py
the_forward_pass: the forward pass
the_trained_set: the set of trained parameters
the_gradient: the gradient
the_running_statistic: the running statistic
the_free_loss: the loss of the free run
nothing_trained: No step of the baseline changed a parameter that is paired and not ignored, so no
  training was compared. The step must run backward and the optimizer; if it accumulates, or warms
  up from a rate of 0, give more batches.
compared: "{steps}, {compared} of {total} compared"
dropout_off: Dropout was switched off on both sides; its rates were compared instead.
same_updates: The two optimizers are handed different gradients, yet make the same updates. So all
  between backward and the new weights was judged as one stretch.
unpaired_weights: "The baseline trains weights that have no counterpart: {modules}."
baseline_loss_not_finite: The baseline's own loss is not finite at step {broken_at}.
judged_coarsely: A side computes in {precision}, so gradients are judged coarsely.
is_off_with_limit: is off by {error} (limit {limit})
has_new_nan: has a NaN or Inf that the baseline's has not
stage_differs: In step {step}, {stages}{where} {size}.

# run.py
baseline_unusable: The baseline's own loss is not finite at step {broken_at}, so there is nothing to
  hold the target to. Lower its learning rate, or use fewer steps.
several_updates: The baseline's step updates a parameter {updates} times. Give each update a batch
  of its own.
free_step: free training step {number}

# Words that go into the sentences above
other_rule: has another rule
the_optimizer: the optimizer
these_parameters: these parameters
despite_padding_idx: " in spite of padding_idx"
more: more
less: less
