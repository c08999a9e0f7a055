# arguments.py
tanh_form: " (the tanh form)"
same_as_torch: ", which is torch's {name}={value}"
default_never_set: ", a default that the port never sets"
argument_of: "{operation}'s {name}"
has_value: has {name}={value}
acts_as: behaves as if it had {arguments}
argument_differs: "{target_type} has {arguments}{remark}; the baseline's {baseline_type} {wanted}."
pass_argument: Pass {arguments} to {type}.
other_layer: The target has {target} where the baseline has {baseline}.
use_layer: Use {name}({arguments}).
layer_name: layer
bias_missing: "{type} has no bias ({arguments}); the baseline has one in {names}."
bias_extra: "{type} has a bias ({arguments}); the baseline has none in {names}."
add_bias: Pass {arguments} to {type}, and load the baseline's bias into it.

# attributes.py
computes_with: computes with {number:.6g}
attribute_differs: "{type} has {name}={value}; the baseline {words}"
scale_factor: "{summary}: a scale factor of {factor:.4g} between them"
set_value: Set {name} to {value}.

# built/
built_should_be: "`{before}` should be `{after}`"
write_in_constructor: Write `{after}` in place of `{before}`.
code_for: "`{after}` in place of `{before}`"
argument_never_used:
  - Its constructor never uses the argument {names}.
  - Its constructor never uses the arguments {names}.
use_argument: "{hint} Check first whether {names} should go into it."
tables_computed_wrongly: "{type} computes {names} wrongly when it is built: {words}."
converted_wrongly: "The checkpoint is converted wrongly for {weights}: {words}."
weight_is: "{path} is {words}."

# call_arguments.py
call_argument_differs: "{type} is called with {name}={target}; the baseline's with
  {name}={baseline}."
call_default_differs: "{type} is called with {name}={target} by default; the baseline's with
  {name}={baseline}."
pass_in_call: Pass {name}={value} in the call.

# casts.py
mixed_precision: "{type} runs in {low} (mixed precision); the baseline's in {high}."
leave_mixed_precision: "Keep this layer in {dtype}: take it out of `to_float` or `autocast`."
keeps_few_digits: which keeps only {digits:.0f} digits
overflows_there: and {name} overflows to inf there, from values up to {largest:.3g}
needless_cast: A {high} value is cast to {low}, {effect}; the baseline keeps {high}.
remove_cast: Remove the cast to {dtype}, or make it after this step.
dtype_kept: the value kept in {dtype}
formula_overflows: This formula ({steps}) is right in float64 but overflows to inf or NaN in
  {dtype}; the baseline's form does not.
inexact_formula: This formula ({steps}) is right in float64 but loses precision in {dtype}; the
  baseline's form does not.
use_stable_formula: Use the baseline's form, such as subtracting the mean or the maximum first.

# coarse_kernels.py
in_float64: "{operation} in float64"
accept_kernel: 'To allow it, add accept={{{entries}}} to the marker.'
avoid_kernel: Compute {operation} in a higher precision, or from other operators.
kernel_error: Run alone, {name} has a relative error of {error} against its own float64 result.
coarse_kernel:
  - "{framework}'s {dtype} {operation} kernel is coarser than rounding: its error against float64 is
    {error}, where one rounding gives {rounding}. The port's code is right."
  - "{framework}'s {dtype} {operation} kernels are coarser than rounding: their error against float64
    is up to {error}, where one rounding gives {rounding}. The port's code is right."
use_mint: Use mindspore.{function} instead.
no_mint_function: This operator has no equivalent in `mint`.
mint_did_not_run: "{function} could not run on this device. Try it on one where it has a kernel."
error_with: With {function} the relative error is {error}.

# code/edits.py
write_for: Write `{after}` in place of `{before}`.
expression_name: expression
should_be: "{context}`{before}` should be `{after}`"
a_scale_factor: scale factor
a_term: term
wrong_order: "{callee} is applied in the wrong order"
extra_step: an extra {extra}
term_not_added: a term (a residual or skip) is not added
factor_missing: a scale factor is missing
swapped: the operands are swapped
sign_flipped: the sign is flipped
wrong_operand: the wrong operand
wrong_sibling: the wrong layer or weight
changed_in_place: the tensor is shared, and is changed in place before it is used again
on_line: "Line {line}: {hint}"
tensor_not_passed: a tensor that the baseline uses is not passed
reshape_for_transpose: a reshape keeps the order of the elements, so it cannot transpose axes
wrong_loop: the loop runs in another order than the baseline's, or over other items
reduces_whole_batch: it reduces over the whole batch, and the baseline within each sample
result_dropped: the call returns a new tensor, and its result is dropped
in_call_of: "In the call of {callee}, "
function_argument: "{callee} is called with {name}={old}; the baseline computes {name}={new}"
function_default: "{callee} is called with {name}={old} by default; the baseline computes
  {name}={new}"
pass_value: Pass {name}={new} to {callee}.

# code/attention.py
attends_too_much: The target attends to {positions}, which the baseline masks.
attends_too_little: The target masks {positions}, to which the baseline attends.
keys_where: the keys where `{name}` is {value}
the_next_key: the next position
later_keys: later positions
keys_exactly_back: the key that is {number} positions back
keys_far_back: keys that are {number} or more positions back
keys_far_away: keys that are {number} or more positions away
some_keys: "{number} positions (the first is key {key} of query {query})"

# code/conditions.py
condition_true: this condition forced to be true
condition_false: this condition forced to be false

# code/cuts.py
baselines_values: the baseline's values substituted at this line

# code/layers.py
output_of: "{layer}'s output"
fed_to: "{layer}'s input"
the_input: the input `{name}`
the_weight: the weight {name}
weights_in_another_form: Loading the baseline's weights does not close the gap, so the two layers
  use them in different ways. Check how the checkpoint is converted for this layer.
tensor_diverges: The {end} of {type} diverges from the baseline's, with a relative error of {error}.
baseline_is_finite: "{sentence}; the baseline has none there."
first_not_finite: "{name} produces the first {value}, from {operands}"
value_range: values from {min:.3g} to {max:.3g}

# code/routing.py
outputs_swapped: "The outputs {names} are swapped: each is the baseline's other one."
return_in_order: Return them in the baseline's order.
outputs_exchanged: the two outputs swapped
layer_order: "The layers run in another order: the baseline feeds {first} into {then}, and the
  target calls them the other way round."
call_before: Call {first} before {then}.
each_is_right: Each of these layers is right when it is given the baseline's input.

# code/search.py
values_diverge: The target first diverges from the baseline at or before `{code}` (relative error
  {error}).
shapes_differ: The target's tensor has the shape {target}, and the baseline's {baseline}.
branch_skipped: "`{condition}` is false here, so the target skips a step that it needs."
branch_taken: "`{condition}` is true here, so the target takes a branch that it should not."
fix_condition: Change the condition, or the value that it tests, so that it has the other outcome
  for these inputs.
compute_as_baseline: Change this line so that it computes what the baseline does{at}. No automatic
  edit that does so was found.
compare_line: Read this line beside the baseline's code for the same step{at}, and look for another
  operand, constant, axis or order of operations.
table_unmatched: "`{name}` is computed when the model is built, and no tensor of the baseline has
  the same values."
only_wrong_tensor_replaced: No value before the wrong tensor could be replaced with the baseline's,
  so no experiment confirms that this line is at fault.

# code/wording.py
its_value_is: The target's value is {words}.
other_steps: The baseline runs {baseline}, but the target runs {target}.
steps_missing: "A step is missing: only the baseline runs {names}."
steps_extra: "There is an extra step: only the target runs {names}."
steps_reordered: The same steps run in another order.
other_operands: The same steps run with other operands or arguments.
input_unused: The baseline's value depends on `{name}`, and the target's does not.
wrong_only_where: It is wrong only where `{name}` is {value}.
wrong_only_at: It is wrong only at `[{index}]`.

# configs.py
config_differs: "{type} has {target}; the baseline's config has {baseline}."

# inputs.py
input_shape: of shape {target}, and the baseline's of shape {baseline}
from_baseline: different from the baseline's (relative error {error})
ids_differ: different in {share:.0%} of its ids
shape_of: "{name}'s shape"
input_element: ": it has {target} where the baseline has {baseline}, at {index}"
so_ids_differ: "{words}, so its ids differ"
input_differs: The target's input `{name}` is {words}.
same_preprocessing: Give both sides the same preprocessing and tokenizer.
baselines_input: the baseline's `{name}`

# investigation.py
by_error: by a relative error of {error}
by_shape_or_nan: in its shape, or by NaN or Inf
try_float64: Next, compare with dtype='float64'. If the gap stays, the logic differs; if it goes,
  precision is the cause. Or split the code into smaller modules, to narrow it down.
segment_cannot_run: The code that leads to it could not be run on its own.
small_errors_add_up: Either many small errors add up, or code with no match in the baseline adds the
  error.
compare_code_before: Compare the code that runs before this layer on both sides, or run
  accuracy.compare on the live models.
compare_module: Compare {type}'s arguments and code on both sides, or run accuracy.compare on the
  live models.
same_inputs: Give both sides the same inputs.
runs_are_stored: The runs come from files, so no experiment can be run on them.
unexplained: "Unexplained: the {end} of {type} differs {size} (limit {limit}). {obstacle}"
it_is: The target's value is {words}.

# lost_precision.py
float32_from: float32 used from this {operation} onward
float32_from_cast: float32 used from this cast onward
cast_rounds: a cast rounds it
operation_rounds: "{operation} rounds it"
compute_in_float32: Compute in float32 from this step on, and cast only the result.
the_cast_to: The cast to
operation_in: "{operation} in"
step_overflows: "{step} {dtype} overflows: it gives values up to {largest:.3g}, and the largest
  {dtype} is {limit:g}. The baseline's values stay finite."
avoid_overflow: Keep this step and what uses it in float32, or use bfloat16, or scale it down first.
coarse_angles: The angles for {operation} are computed in {dtype} ({step}), which is too coarse for
  angles up to {largest:.3g}; the baseline keeps them in float32.
early_downcast: "An early downcast to {dtype} in {type}: the baseline keeps this value in float32,
  and here {step}."
coarse_buffer: The buffer {names} is held in {dtype}, as happens when the whole model is cast, and
  its rounding error grows in use; the baseline holds it in {high}.
compute_buffer_after_cast: Compute {names} in {high} after the model is cast, or keep it out of the
  cast.
buffer_in: "{names} in {high}"
dtype_of: dtype of {names}
precision_fault: "{type} is right in float32, and has a relative error of {error} in {dtype} (limit
  {limit}): the fault is in its precision, not its logic."
run_in_float32: Run this module in float32. Then return its steps to the lower precision one at a
  time, to find the one that needs float32.

# mode.py
set_target_mode: Call model.{call} on the target before comparing.
set_baseline_mode: If the baseline is in training mode by mistake, put it in eval mode. Otherwise
  call {call} on the target.
mode_differs: The target's {type} is in {target} mode; the baseline's is in {baseline} mode.
mode_name: "{mode} mode"

# omitted_tensors.py
called_with_none: "{type} is called with {name}=None; the baseline's is passed {baseline}, of shape
  {shape}."
called_without: "{type} is called without {name}; the baseline's is passed {baseline}, of shape
  {shape}."
pass_tensor: Pass {name} in this call, as the baseline does.
baselines_tensor_as: the baseline's {baseline} passed as {name}
a_tensor: a tensor of shape {shape}

# one_sided_weights.py
only_baseline_has: Only the baseline has {what}; the target has nothing in its place.
only_target_has: Only the target has {what}; the baseline has nothing in its place.
weight_of_shape: the weight {names}, of shape {shape}
layer_of_type: the layer {name} ({type})
set_to_neutral: the {side}'s {names} set to {neutral}
layer_bypassed: the {side}'s {name} left out
remove_extra: Remove {name}. Or, if the baseline has it under another name, pair the two with
  `mapping`.
also_missing: The same goes for {names}.
add_missing: Give {type} its own {name}, load the baseline's into it, and use it as the baseline does.

# randomness.py
draws_random_numbers: ": {name} draws random numbers, as in training"
target_varies: The target varies between two runs on the same inputs (relative error {spread}), and
  the baseline does not{source}.
switch_off_randomness: Switch the randomness off outside training, or remove state kept between
  calls.
two_runs_apart: Two runs of the target on equal inputs differ by a relative error of {spread}.

# repro.py
closes_gap: "{change} closes the gap."
argument_is_enough: Not needed, since changing an argument closes the gap.
rewrite_if_needed: "Only if the gap matters: compute it in higher precision, or from smaller
  operators."
mint_will_do: Not needed, since the `mint` function closes the gap.
no_argument_helps: No value that was tried for an argument closes the gap.

# switches.py
rerun_baseline_without: Rerunning the baseline with {switch} off.
nondeterministic: The target's kernels on {device} are nondeterministic, so its results differ
  between runs; with deterministic ones it agrees with the baseline.
deterministic_kernels: deterministic kernels
set_switch: Set {source} before the {side} runs.
switch_is_on: "{switch} is on for the {side} ({name} is {value}), so its float32 {operation} drops
  about half of each operand's digits."
switch_off: "{switch} off for the {side}"

# weights.py
weights_are: ["{module}: {names} is {words}.", "{module}: {names} are {words}."]
weight_not_transposed: "not transposed: the baseline uses {path} the other way round"
transpose_weight: Transpose this weight when converting the checkpoint.
compute_buffer: Compute {names} as the baseline does.
weight_error: "{path} has a relative error of {error} against the baseline's {sources} (paired by
  {method})."
weight_is_near: different from the baseline's {path} (relative error about {error})
same_checkpoint: Check that both sides load the same checkpoint.
rows_permuted: "fused or split wrongly: the rows of {parts} are permuted, in another order"
join_in_order: Join the parts in the order in which the code splits them.
when_converting: When converting this weight, {undo}.
so_converted: "{names} converted as the fix says"
load_as_it_is: Load the baseline's {path} unchanged.
part_number: part {part}
weight_misplaced: "swapped or misplaced: the baseline's {other} is loaded in place of {own}"
correct_name_mapping: Correct the name mapping of the checkpoint's converter.
weight_element: "{target:.4g} where the baseline has {baseline:.4g}, at {index}"
buffer_differs: "computed differently when the model is built: {words}"
all_equal: all {value:g}
unrelated_values: unrelated values
weight_not_loaded: "not loaded: still as initialised ({state}), not the baseline's {path}"
load_weight: Load {path} into the target, and check the loader's missing keys.
weight_differs: different from the baseline's (relative error {error}), with {element}
weight_untied: "untied: the baseline ties (shares) it with {path}, the target does not"
tie_weight: Tie {path} to {other}.
weight_tied: tied to (shared with) {path}, but the baseline has two separate weights
untie_weight: Give {path} a weight of its own, and load it.
part_of: part {part} of {path}

# weight_layouts.py
transposed: "{name} transposed"
rows_interleaved: "{name}'s rows interleaved in {groups} groups"
rows_in_order: "{name}'s rows in the order {parts}"
part_in: "{baseline} in {target}"
another_order: another order ({places})
layout_differs: The target agrees only with {how}. Either it stores its weights that way on purpose,
  or its code has them swapped or transposed.
accept_layout: If the port stores them that way on purpose, say so with mapping={entries}
