cannot_write: A weight in {format} cannot be changed in place.
cannot_cast: The {side} is quantised, so it cannot be cast to {dtype}. Leave `dtype` unset.
only_outputs_judged: Under Tolerance(output={budget}) only what the model returns and writes is judged.

# judging.py
all_in_float: all quantised layers kept in float
then_set_budget: The target is also quantised, so its output will still differ once this is fixed.
  Give it a budget with `tolerance=Tolerance(output=...)`; the next run will suggest the number.
static_is_not_compared: The target quantises the tensors between its layers. Its weights and its
  outputs were judged, but the other steps of its layers were not.
rest_is_not_compared: The layers that are not quantised were not judged, since {modules} could not be
  run in float. The outputs were judged, and so were the weights that can be compared.
needs_live_baseline: A live baseline would also judge the float layers of this quantised target, and
  rank the quantised ones.
fails_in_float: The target is wrong even with its quantised layers kept in float, so that is not
  quantisation noise. To judge only the outputs, pass layers=False.

# bugs.py
weight_is_off: "The quantised weight {path} is not the baseline's, rounded: {words}."
zero_point_is_off: its zero point is off by {shift}
scale_is_off: its scale is {factor} times what its integers need
far_from_baseline: it is {steps} quantisation steps away, where rounding explains at most 0.5
in_rows: "Rows that are off: {number} of {total}. The first is row {first}."
quantise_again: Quantise the baseline's {path} again, so that its integers, scale and zero point belong
  together. If the weights were changed on purpose, as by quantisation-aware training, pass layers=False.
quantised_again: the baseline's weight quantised again
steps_fall: With {change}, the weight's error goes from {before} quantisation steps to {now} (limit {limit}).
weight_error_falls: With {change}, the weight's relative error goes from {before} to {now} (limit {limit}).
layer_error: The output of {path} has a relative error of {error}, where its step sizes predict
  {expected}.
too_noisy: The output of the quantised layer {path} has a relative error of {error}, where its step
  sizes predict only {expected}.
weights_are_right: Its weights are the baseline's, rounded, so the error arises when the layer runs.
check_kernel: Keep this layer in float, or check how it scales its input and its result. On a CPU
  without VNNI, sums of 8-bit products can overflow, which reduce_range=True prevents.

# costs.py
in_format: "{layers} in {format}"
is_quantised: The target is quantised, with {formats}.
no_budget: Its output has a relative error of {error}, and the default limit allows only float
  rounding.
no_set_found: Its output has a relative error of {error}, and no set of layers was found that would
  meet the budget of {budget} if kept in float.
set_budget: To allow this error, add `tolerance=Tolerance(output={budget})` to the marker, and import
  Tolerance from pytest_accuracy. With a lower budget, the report names the layers to keep in float.
error_is_large: This error is large, so first check with `evaluate` that the model's metric holds.
look_at_ranges: The output has NaN, Inf or another shape. Keep the masks and the softmax out of the
  quantisation, or calibrate on inputs like these.
costs: With only {path} quantised, the output has a relative error of {error}.
layers_in_float: "{layers} kept in float"
over_budget: "Quantisation gives the output a relative error of {error}, over the budget of
  {budget}. Keeping {kept} of its {layers} in float meets the budget: {modules}."
keep_in_float: "Leave these layers out of the quantisation: {names}."
exclude_nodes: Quantise the float graph again with nodes_to_exclude={names}.
or_raise_budget: Or allow the error with `tolerance=Tolerance(output={budget})`.

# Weights that no layer's result shows
scale_is_zero: its scale is 0
float_weight_is_off: The weight {path} is not quantised, yet it is off by {error} from the baseline's.
quantise_the_baseline: Quantise a model that has the baseline's weights. If they were changed on
  purpose, as by quantisation-aware training, pass layers=False.
weights_differ: The weights {weights} differ from the baseline's.
weights_unjudged: The quantised weights {weights} were not compared, since they are packed, have no
  match, or the recording is compact. A fault in them shows only in the outputs.
unread: The target is quantised in a form whose weights cannot be read, since it runs {operator}.
  Here it is off by {error}.
budget_for_unread: Give it a budget with `tolerance=Tolerance(output=...)`, which judges the outputs
  alone. To have each layer judged, quantise with torch.ao, torchao's quantize_ or ONNX Runtime, and do
  not script the model.
cannot_train: The {side} has quantised weights, which have no gradients. Check the training of the
  float model, and use `compare` or `evaluate` on this one.
