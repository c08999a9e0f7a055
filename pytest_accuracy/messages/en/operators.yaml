# comparing/surveying.py
gradients_incomplete: Gradients were not all compared. {missing}
inputs_crash: This operator is known to crash the process on ordinary inputs (it is listed under
  `crashes:`), so it was not run.
baseline_refuses: The baseline rejects these inputs. {error}
baseline_unrepeatable: The baseline gives another result each time it runs.
baseline_has_no_gradient: The baseline has no gradient. {error}

# comparing/pair.py
a_result: a result
outputs: ["{number} output", "{number} outputs"]
gradients: ["{number} gradient", "{number} gradients"]
shape: shape {shape}
keys: a dict of {keys}

# examining.py
in_dtype: "{name} in {dtype}"
gap_vanished: The known gap {name} has vanished.
signed_zeros: "{name}: some zeros differ in their sign."
run_repro: To reproduce it with the operator alone, run {repro} from the output folder.
to_allow: "To allow it: {line}"
cause_number: "Cause {rank}: {steps}"
keep_as_known_gap: To keep it as a known gap, copy operators/known-gaps.yaml from the output folder,
  and name the copy with --accuracy-operators.
compared: "{cases} compared"
skipped: "{cells} skipped"
gradients_missing: gradients missing in {cells}
known_gaps: "Passed with known gaps: {names}."
in_place_on_one_side: Only one side of {name} overwrites its input {input}.
not_compared: "{name} returns a {type}, which was not compared."
nan_on_both_sides: "{name} gives NaN on both sides, so those elements were not compared."

# explaining/causes.py
after_the_call: "{name} after the call"
for_inputs: For {description} in {dtype}
raises: "{inputs}, the target raises {error}"
backward_raises: "{inputs}, the target's backward pass raises {error}"
gradient_of: the gradient of {name}
output_named: output {name}
the_result: the result
varies: "{inputs}, {part} is {first} in one run and {second} in the next: the target reads
  uninitialised memory, or draws random numbers."
float64_gives: ; float64 gives {truth}
value_differs: "{inputs}, {part} is {target}, and the baseline's {baseline}{truth}."
shape_differs: "{inputs}, {part} has {target}, and the baseline's {baseline}."
shown_alone: The operator on its own reproduces the difference with {description}.
no_script: No script was written, since its source or inputs cannot be expressed as one.
seen_on: Seen on {families} inputs in {dtypes}
error_and_limit: ": error {error}, limit {limit}"
error_with_fix: ", {error} with the fix"
nearer_the_truth: The {side} is nearer to the float64 result.
evidence: "{label}: a difference of size {size}, in {cases}"
and_more: and {count} more
closed_earlier: An earlier step closed the gap.
gap_stays: Each of these was tried, and the gap stays. {remedies}
nothing_to_try: No such change is known for this operator.

# explaining/remedies.py
cast_result: Cast the {target} result to {baseline}.
make_contiguous: Make the inputs contiguous.
compute_in: Compute it in {dtype}, and cast the result back.
follow_with: Follow it with `{form}`.
pass_arguments: Pass {new}.
pass_in_place_of: Pass {new} in place of {old}.
one_mode: "Put both layers in one mode: the baseline is in {baseline} mode and the target in
  {target} mode."
use_mint_layer: Use `mint.nn.{kind}` with the baseline's arguments.

# inputs.py
too_large: The input {name} would have the shape {shape}, past the limit of {most:,} elements.
  Use smaller sizes, or without=['long'].
unknown_size: The input {name} has high={high!r}, but no shape has that size.

# subjects/from_model.py
one_float_type: Only a call in one floating type, less precise than float64, can be compared with
  float64.
title: "{subject} on {target} against {baseline}"
no_call_compared: None of the model's operator calls could be compared. {headline}

# subjects/given.py
usage: "accuracy.operator takes a Pair of functions, or one function, and then its arguments:
  accuracy.operator(Pair(torch.tanh, ops.tanh), x)."
one_dtype: An operator is compared in one dtype. Give one, and not a Pair.
crashing_inputs_skipped: "{name} is known to end the process on {family} inputs; none ran."
sided_inputs_left_out: The gradients of inputs that were given as a Pair are not compared.
in_operator: in {name}, on {runtime}
nothing_compared: Nothing was compared. {headline}
needs_live_baseline: An operator is compared with a live baseline, never a recorded one. Run it
  where the baseline's framework is installed.
name_other_runtime: One function is compared with itself on another runtime. Name that runtime, as
  in --accuracy-target=torch_npu, or give a Pair(baseline's function, target's function).
other_framework: The {side} is a function of {used}, and {asked} was asked for.
one_device_a_process: MindSpore runs on one device in a process ({devices}), so the function would
  be compared with itself. Give a Pair with torch's function as the baseline.
no_input: The operator was given no input. Pass it an array, a tensor or a Spec.
spec_in_pair: Both sides get the same generated input, so put no Spec inside a Pair.

# subjects/listed.py
crashing_inputs: On {family} inputs the process dies, so they are not run.
no_mindspore_form: The entry {name} has no MindSpore form.
