# Opening a target
not_a_model: The {side} is a {type}, which cannot be run. A factory must return a model of
  {frameworks}, an exported program, an ONNX file's path, an ONNX Runtime session or a function.
factory_takes_arguments: "The {side}'s factory is called without arguments, but it is {error}. Give
  that argument a default. If the function is itself the model, write `{side}=lambda: {name}`."
onnx_not_installed: The {side} is an ONNX model, but {name} is not installed. Install this plugin's
  `onnx` extra, or run `pip install onnx onnxruntime`.
no_such_file: The {side}'s ONNX file {path} does not exist. A relative path starts at the current
  folder, so build the path from `__file__`.
cannot_load: "ONNX Runtime cannot load the {side}: {reason} Check that the file is a whole ONNX model,
  with any external data beside it. For custom operators, return a session that you have set up."
other_inputs: The {side}'s graph takes the inputs {inputs}, but it was given {given}. Pass one array
  for each input, by position or under its name, or export the model with the inputs that you pass.
by_position: an array by position
no_array: no array
fixed_shape: the input {name} has the shape {shape}, but the graph was exported for {fixed}. Export it
  with dynamic axes, or keep to that shape.
cannot_cast: An ONNX graph cannot be cast to {dtype}. Export it in that dtype, and leave `dtype` unset.
cannot_load_weights: weights={setting!r} cannot load weights into a function, an ONNX graph or a
  quantised model. Build the target from the baseline's weights, and leave weights='check'.

# What could be seen
only_outputs: The {side} is the callable {name}, so only its outputs were compared.
onnx_without_layers: The {side}'s {name} has a graph that does not say which modules it was exported
  from, or that cannot be run one node at a time. So only its outputs were compared.
only_outputs_compared: only the outputs compared
compared_by_node: The layers were compared by running the graph's nodes one at a time. The outputs
  are those of the untouched graph in {runtime}.
folded_weights: The {side}'s weights {weights} have no match, as when an exporter folds them into
  constants or drops them. They were compared only through the layers' results.
cannot_look_inside: No layer could be tested, since only the outputs of {name} can be seen.
return_model_itself: To find the layer, let the {side}'s factory return the model itself, or a graph from
  torch.export or torch.onnx.export. If the target is meant to be lossy, give it a budget with
  `tolerance=Tolerance(output=...)`.
turn_off_optimisations: The nodes are right when they run one at a time. Create the session with a
  lower graph_optimization_level or another provider, to find the optimisation that changes them.

# Causes
baselines_module: the baseline's {path}
stored_as: It is the initializer {initializer} of the node {node}.
export_same_weights: Export the model again, with the baseline's weights loaded.
export_or_convert: "Export the model again from the baseline. If you write its weights yourself: {hint}"
setting_differs:
  - "The {operator} node {nodes} has {name} = {old}, where {baseline} needs {new}."
  - "The {operator} nodes {nodes} have {name} = {old}, where {baseline} needs {new}."
setting_label: "{name} = {value} in {nodes}"
set_or_export: Set {name} to {value} in these {operator} nodes, or export the baseline again.
operator_differs: The node {node} runs {operator}, where {baseline} needs {other}.
operator_label: "{other} in {node}"
replace_or_export: Replace {operator} with {other} in these nodes, or export the baseline again.
in_nodes: It is in {nodes}.
nodes_differ: From the node {node} on, the graph's values differ from those of {baseline}. The
  relative error is {error}.
step_is_missing: The graph has no node here for a step of {baseline}. The relative error is {error}.
no_edit_helps: No change to one node's attributes, constants or operator closed the gap.
side_runs: "Here the {side} runs: {names}."
export_again: Export the baseline again, in eval mode. If the gap stays, look in this module for
  Python code that depends on a tensor's values or size, since an export keeps only what it saw.
