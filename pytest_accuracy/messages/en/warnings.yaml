# engine/qualified.py. A name that starts with "allowed_" does not fail under --accuracy-strict.
allowed_gap: "accept={{{pattern!r}: {allowed}}} allows an error of {error} in {modules}."
strict: "Failed under --accuracy-strict: {first}"

# engine/judging/outputs.py
never_stored: "Not compared, since the recording does not hold it: {names}. Record it again."
overwritten_input: Only the {side} overwrites its input {name}, as an in-place layer does. That
  matters to a caller who uses the input afterwards.
longer_cache: The target's cache is longer in {names}, with the shape {target} for the baseline's
  {baseline}. It was compared where both have it.
opaque: "Not compared, since a {type} has no values that can be read: {name}."
varies: "Not compared, since it differs between two runs of the baseline: {names}."
one_sided_output: "Not compared, since only the {side} returns it: {outputs}."
tuple_reordered: "The target's tuple has the baseline's outputs in another order: {order}."

# checks/forward/warnings.py
allowed_output_error: "The check passes only through accept or ignore: the {name} really has a
  relative error of {error}."
nan_on_both_sides: "The baseline's {name} has NaN, and so has the target's: check it first."
weights_differ: The weights {weights} differ from the baseline's. On these inputs it has no effect
  beyond rounding.
one_sided_weights: Only the {side} has the weights {weights}.
try_random_weights: If they still have their initial values, weights='random' shows whether they
  matter.
overwritten_unalike: Both sides overwrite the input {names} in place, and leave different values in
  it.
ties: The sides chose differently among scores that are tied within rounding, in {modules}. The
  target was judged with the baseline's choices. With its own, the output has a relative error of
  {error}.
mapped_layers: The layers that {modules} calls under vmap were judged only by its result.
slices_unjudged: In {modules} a row or a channel has a relative error of {error}, and the recording
  lacks the rounding error needed to judge that. Record it again, or compare the live models.
not_restored: A forward pass writes to {weights}, which is too large to be copied, so the check
  could not restore it.
own_call_not_stored: The recording was made inside the model's overridden __call__, so the code of
  that method was not compared. Record it again.

# checks/forward/state.py
state_unjudged: A call changes {state}, and the other side does not do the same. To judge its effect,
  compare several calls with stateful=True.
no_free_size: The baseline accepts no other size than the example's, not even another batch size, so
  only values and the order of calls were varied.
rule_unchecked: "The rule {rule} was not checked in full. {reason}"
rule_ties: The rule {rule} holds only if scores that are tied within rounding are chosen alike.
rules_run_eagerly: The rules were checked with compilation turned off.
faint_by_chance: With {inputs} an output was just over its limit. That did not happen again with
  other values, so it counts as rounding.

# checks/borrowed.py
borrowed: "These have no kernel on this device. Stand-ins ran, so the real kernels went untested:
  {names}."
absent: "Stand-ins ran for methods that this version of the framework has on no device. Without
  them the model raises an AttributeError: {names}."

# checks/forward/compiled.py
compiled_untested: The target was compared only eagerly. Its compiled code needs a kernel that this
  device lacks, and a compiled graph cannot use a stand-in.
