# check.py
compact_cannot_isolate: "Isolating each layer, and every experiment: a compact recording holds only
  summaries of the tensors. A full recording would serve too."

# checkpoints.py
tensor: tensor
no_common_tensor: "No tensor was compared: {baseline} and {target} have none in common that is not
  ignored. Check that they are of one model, or give --mapping."
compared: "{compared} of {total} compared"
stored_values_compared: Only the stored values were compared. No model was run to confirm that
  correcting them closes the gap.
shapes_differ_for: The shapes differ for {tensors}.
use_one_configuration: Build both models with the same configuration
target_lacks: The target lacks {tensors}.
convert_them: Convert them too (accuracy.convert writes a whole checkpoint)
only_target_has: Only the target has {tensors}.
find_their_source: Find the code that creates them
has_shape: The {side}'s {path} has the shape {shape}.
no_matching_tensor: No tensor on the other side has their name and shape, or their values.
pair_or_ignore: "{advice}, pair them with --mapping, or leave them out with --ignore."
stored_transposed: "These are stored transposed, and were transposed back to compare them:
  {tensors}."
other_dtypes: "These have another dtype, such as {target} where the baseline has {baseline}:
  {tensors}."
harmless_extras: "These are on one side only, which is harmless since each is a counter or a copy of
  a compared tensor: {names}."

# compiled.py
under_compiler: Under {compiler}, the {output} {distance}.
compiled_run_is_random: "The run under {compiler} was not judged, since the target is random: its
  output differs between runs."
compared_eagerly: Layers were compared eagerly. {text}
output_named: output {output}
compiled_output_missing: is missing or has another shape than its eager result
compiled_value: has {actual:.6g} where its eager result has {expected:.6g}
compiled_error: has a relative error of {error} against its eager result (limit {limit})
running_compiled: running {path} compiled
models_output: The model's {output} {distance}.
compiled_alone: Of the {calls} module calls inside it, {tried} were compiled on their own, and none
  of those showed the error.
keep_out_of_graph: "Keep this part out of the compiled graph, or rewrite what a graph treats
  differently: Python state, in-place changes, mixed types."
accept_compiled: ' To allow it, add accept={{"{name}": {allowed}}}.'
compiled_by: Compiled by {compiler}, {type} {distance}.
eager_mode: eager mode
the_target: the target

# diagnosis.py
fix_is_not_enough: With {change} this layer is right on its own, but in a run of the whole model
  the {end} of {module} is wrong.
look_beyond_fix: That change alone is not the fix. Compare this layer's code and its caller's with
  the baseline's.
gap_has_grown: The error has grown past the {allowed} that `accept` allows.

# downcasts.py
try_longer_inputs: "{summary} The error is within the limit on these inputs; try longer ones."
same_rounding_agrees: When it is rounded only where the baseline rounds, the target gives the
  baseline's result.

# dumps.py
dump_limits: A dump holds no constructor arguments, no measure of rounding error and no entry for
  the model itself, so limits are estimated, and code after the last layer is not compared.
only_statistics: Only extremes, means and norms were dumped. They miss faint faults and reordered
  values; dump with the task 'tensor' to see those.

# history.py
recorded_from_target: it was made from the target, before the test had a baseline
recorded_in_dtype: it was made with dtype={dtype!r}, and the test has {asked!r}
with_random: it was made with weights='random'
without_random: it was made without weights='random'
form_changed: The recording's form was {old} and is now {new}.
inputs_changed: "The inputs have changed: {reason}."
framework_changed: The framework was {old} and is now {new}.
the_device: The device
weights_dtype: The weights' dtype
setting_changed: "{name} was {old} and is now {new} in {modules}."
class_changed: The class was {old} and is now {new} for {modules}.
weights_moved: The weights {weights} changed, by a relative error of up to {error}.
weights_are_gone: The weights {weights} are gone.
weights_are_new: The weights {weights} are new.
source_edited: The source in {files} was edited.

# judging.py
other_ranks: The model uses collectives such as all_reduce, so an error after one of them may come
  from another rank.
saturation: "The {side} ran in Ascend's saturation mode: an overflow gives the largest number
  instead of Inf, and a NaN gives 0."

# low_precision.py
logic_is_right: "When rerun in float32, the sides agree: the logic is right."
logic_is_right_except: "When rerun in float32, the sides agree except for {modules}: the logic is
  right."
logic_judged_coarsely: The logic was judged only to {dtype}'s precision, not in float32. {error}
gap_stays_in_float32: The gap stays in float32, so {dtype} does not cause it. The errors shown were
  measured in float32.
rerun_baseline_in_float32: Rerunning the baseline in float32, to tell a fault of logic from one of
  precision.
needs_float32_baseline: That takes a live baseline, or one recorded in float32.
rerunning_in_float32: rerunning in float32
comparing_dtypes: comparing the traced dtypes
run_baseline_in: Running the baseline in {dtype}, to compare which steps each side casts down to it.
needs_baseline_in: That takes a live baseline, or one recorded in {dtype}.
same_dtype_for_ranks: For a model that communicates with other ranks, give both sides the same
  dtype.
downcasts_not_compared: The steps that are cast down to {dtype} were not compared with the
  baseline's.

# notes.py
output: output
moved_boundaries: "Tensors at {modules} differ, but the enclosing code agrees: the port divides the
  work among these layers differently, or the difference has no effect with these inputs and
  weights."
padding_left_out: Padded positions were found by {mask}, and not judged. With them, the output has a
  relative error of {error}.
ran_freely: The layers could not be given the baseline's inputs, so those after the first fault
  inherit its error and are not judged. A second fault may show only once the first is fixed.
baseline_in_training: The baseline is in training mode. If that is not meant, put it in eval mode.
modes_differ: The sides are in different modes (training and eval)
setting_differs: "{type} has {name}={found!r} where the baseline has {wanted!r}"
dormant_difference: "{difference} in {modules}. On these inputs it has no effect beyond rounding."
ran_on_baselines_weights: The target ran on the baseline's weights (weights={weights!r}), so this
  says nothing of your checkpoint or its converter.
torchscript: The {side} runs {modules} as TorchScript, so only the outputs were seen. To go layer by
  layer, compare the model before it is traced or scripted.
its_tensor: its tensor

# placement.py
stayed_off_device: "{tensors} stayed off {device}: a plain attribute does not move with its module.
  Register it as a buffer."
left_device: The target was asked to run on {device}, and part of it ran elsewhere.
still_leaves_device: With {change} at this line, part of the model still runs on another device.
stays_on_device: With {change} at this line, the whole model runs on the device that was asked for.
moved_off_device: A tensor is moved to {other} and computed on there ({steps}), although the target
  was asked to run on {device}.
keep_on_device: Keep the tensor on {device}; or, if this is meant, `ignore` the module.
tensor_kept_on: the tensor kept on {device}
ran_there: "{operations} ran on the other device."

# qualification.py
no_sample_model: There is no sample model for {framework}.
step_round_trip: tensors reach the device and come back bit for bit
step_repeatable: two runs on the device are equal
step_right_model: a right model passes against {host}
step_device_as_baseline: a right model passes with the device as baseline
step_epsilon: a wrong epsilon is found, and its fix validated
step_float16: a right float16 model passes
step_overflow: a float16 overflow is found, and its fix validated
tensor_elsewhere: A {dtype} tensor for {asked} is on {found}.
tensor_changed: A {dtype} tensor came back changed.

# recording.py
against_own_recording: The baseline against its own recording
compact_has_no_weights: weights={weights!r} gives the target the baseline's weights, and a compact
  recording holds none. Record this test without --accuracy-compact, or load the target's weights
  yourself.
measuring_floors: measuring the baseline's rounding error
tracing_operations: tracing the baseline's operations
values_moved: The values first differ at the {end} of {path} (relative error {error}); the model's
  output moved by {final}.
call_count_changed: The model made {old} calls and now makes {new}.

# result.py
output_off: The relative error of {name} is {error} (limit {limit}).
slice_off: The {name} has a relative error of {error} in the slice {index} (limit {limit}).
over_limit: The error is over the limit in {modules}.
slot: "{end} {name}"
over_in_isolation: Even on the baseline's inputs, the error is over the limit in {modules}.
first_not_finite: The first NaN or Inf that only one side has is made in {path}, at {index}.
other_devices: The baseline ran on {baseline} and the target on {target}.
baseline_unrepeatable: "The baseline is not repeatable: two of its runs differ by {spread} in
  {modules}, so that part was not judged. Put it in eval mode, or pass its random values in as
  inputs."
baseline_all_nan: The baseline's output is all NaN, so there is nothing to compare the target with.
  Check the baseline's inputs and weights.
baseline_all_zeros: The baseline's output is all zeros, which hides any fault before it. Use
  weights='random' or trained weights.
cache_may_follow: This output is a cache, which a layer with one of the other causes may have written.
  Fix those first, and run the test again.
