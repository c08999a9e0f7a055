# check.py
no_baseline: "There is no baseline: the model was compared only with itself, so it may pass every
  rule and still be wrong."
several_ranks: invariants cannot run on several ranks, since one that fails would leave the others
  waiting. Check the model in one process.
checking: checking the rule {rule}
nothing_to_compare: No output has an axis for the samples or the positions, so there is nothing to
  compare.
not_checked: "The rule {rule} was not checked. {reason}"
held: "no baseline, {rules} held: {names}"
broken: ["the rule {names} is broken", "the rules {names} are broken"]
differs: "{words}: {name} differs by a relative error of {error} (limit {limit})."

# claims.py
not_finite: Every output has NaN or Inf, so no rule can be judged. Check the inputs and the weights.
random: The model's outputs differ by {spread} between two runs on one input, so no rule can be
  judged. Call {call} on it, or leave its random outputs out with ignore.

# rules.py
no_batch: The model accepts no other batch size. If the batch is not the first axis, say where it is,
  as in Spec('length batch 16').
no_mask: No input is a padding mask or holds lengths. Pass one, and name it with padding= if it is
  not attention_mask.
no_left_padding: Left padding needs a mask, and a model that accepts other lengths.
no_positions: No input has a sequence of positions on its second axis.
no_cache: The model does not return a cache, such as past_key_values, that can be passed back to it.
cache_needs_causal: In a pass over the whole sequence, a position depends on later ones, so no
  cached step can equal it. If the model is meant to be causal, add "causal" to the rules.
first_sample: The first sample alone and in a batch of {size}
last_sample: The last sample alone and in a batch of {size}
two_samples: Two samples alone and in a batch of 4
padded: A sample of {real} positions, alone and padded to {total} on the {side}
padded_in_batch: A sample of {real} positions, alone and padded to {total} on the {side} in a batch
other_padding: A sample with one padding and with another
after_call: The example as a first call and after a call with {earlier}
first_positions: The first {kept} of {total} positions, whatever follows them
cached_step: Position {position} as a cached step and in the full pass

# locating.py
in_training: "{type} is in training mode, where it breaks the rule {rule}."
set_mode: Call {call} on the model, or leave that rule out with rules=.
its_result: the result of {type}
input_of: the input of {path}
first_to_differ: "{words}: the first value that differs is {what}."
inputs_agree: The module's inputs agree in both runs, and what it computes from them differs by a
  relative error of {error}.
state_written: The earlier call changed {names}.
fix_batch: Make sure that this code does not mix the samples of a batch. Look for a reshape that
  should be a transpose, or for a step over the wrong axis. If the batch is not the first axis, say
  so with a Spec.
fix_padding: Mask the padded positions in this code. If the model is not meant to ignore padding,
  leave the rule out with rules=.
fix_left_padding: Mask the padded positions in this code, and count positions from the first token
  that is not padding.
fix_earlier_call: Recompute this value when the input changes. If the model is meant to keep state,
  leave the rule out with rules=.
fix_cache: Give the cached step the same positions, mask and past keys and values as a pass over
  the whole sequence has.
fix_causal: Mask the later positions in this code.
