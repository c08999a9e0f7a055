# conclude.py
failed: Failed
same_change_at: Make the same change at {places}.
not_tested: This is not confirmed, since no change could be tried for it.

# hypothesis.py
not_reproducible: "Run on its own, this code gives the baseline's result, so the fault depends on
  state from elsewhere: a global, an attribute or a context manager."
error_stays: With {change}, the relative error of {subject} stays at {before}.
error_falls: With {change}, the relative error of {subject} goes from {before} to {now} (limit
  {limit}).

# judging/measure.py
ignorable: module and no output
isolated_run: run of the target with each layer given the baseline's inputs
no_layer_captured: "No layer of the {side} was captured, though it has some: it runs as one compiled
  graph, or calls them by `forward` or `construct`. Give the test the eager model, and call layers
  as `layer(x)`; or judge its outputs alone, with layers=False."
ignored_layer_differs: An ignored layer differs, and the layers after it inherit its error, so they
  cannot be judged. Use a live baseline or a full recording, which can supply that layer's output.
no_common_layer: "No output was compared: the two sides have no layer in common. Check that they are
  the same model, or give a mapping."
no_common_output: "No output was compared: the baseline returns {expected} and the target {actual}.
  Make both return their results as tensors that are not empty, and do not ignore them all."
a_tensor: a tensor
no_tensor: no tensor
target_ends_early: The target ends before the baseline's {path}. Check that its run did not crash,
  or give a mapping.

# judging/measurement.py
free_run: run of the target with nothing replaced

# judging/padding.py
no_such_mask: padding={name!r} names no input that is a tensor. There are {names}.
finding_padding: finding the padded positions

# judging/patterns.py
unknown_ignore: ignore entry {pattern!r} matches no {noun}. There are {names}. Correct the entry
  or remove it.

# lab.py
no_diagnosis: No cause was looked for, since --accuracy-diagnosis-seconds is 0.
out_of_experiments: The diagnosis has spent its budget of experiments; raise accuracy_experiments.
experiments_stopped: "{experiments} took far longer than a normal run of the model and had to be
  stopped, so a cause may have been missed."
our_bug: "a bug in pytest-accuracy, not in your model ({type}: {first_line}). Please report it with
  {path} from the output folder."
out_of_time: The diagnosis was stopped after {seconds:.3g} s, and shows what it had found by then.
  To give it longer, raise --accuracy-diagnosis-seconds.
diagnosing: "diagnosing {subject}: experiment {number}"
part_could_not_run: Part of the diagnosis could not run. {error}
search_met_bug: The search for the cause ran into a bug in pytest-accuracy.
diagnosis_incomplete: The diagnosis is incomplete because of {bug}

# layer_fault.py
tensor_of: "{module}'s {end} {name}"
problem_ends: Before, {subject} gave {problem}. With {change}, its relative error is {now} (limit
  {limit}).
another_shape: another shape
nan_or_inf: NaN or Inf
shape_differs: "{name} has shape {shape}; the baseline's {baseline_shape}."
not_finite: "{name} and the baseline's have NaN or Inf in different places."
off_by: "{name} has a relative error of {error} (limit {limit})."
slice_off_by: "{name} has a relative error of {error} in the slice {index} (limit {limit}), although
  the tensor as a whole is close."
element: "{actual:.6g} where the baseline has {expected:.6g}, at {index}"
first_not_finite: "{name} is the first tensor with a NaN or Inf that only one side has: {worst}."
off_by_with_worst: "{name} has a relative error of {error} (limit {limit}). Its worst element is
  {worst}."

# pairing/names.py
mapping_stars: "mapping entry {key!r}: {value!r} needs as many * on both sides."
mapping_matches_nothing: "mapping entry {key!r}: {value!r} matches nothing: the {side} has no
  {path!r}. It has {near}. Correct the entry or remove it."
mapping_shapes: mapping pairs {baseline} with {target}, whose shapes do not fit. Correct the entry.
mapping_rows: "mapping fills {path} {shape} from {parts}, whose rows do not add up. Give one entry
  for each part: [0], [1], ..."

# sides.py
tolerance_needs_tensors: rtol and atol hold for each element, and here only summaries of the tensors
  are stored. Use the tolerance 'auto' or 'exact', or store whole tensors.
no_weight_to_copy: weights={weights!r} found no weight of the target with a shape that the baseline
  has. Build both with the same configuration, or give a `mapping`.
