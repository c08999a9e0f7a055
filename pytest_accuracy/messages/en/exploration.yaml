# check.py
needs_live_baseline: explore needs a live baseline, since a recording holds only the inputs that it
  was made with. Run it where the baseline can be built, or record compare calls instead.
one_model: explore needs two live models, and there is one. Give the other side, or run with
  --accuracy-target=RUNTIME. For a model without a baseline, use accuracy.invariants.
several_ranks: explore cannot run on several ranks, since one that fails would leave the others
  waiting. Use compare with each input.
all_refused: The baseline accepts none of the inputs that were derived from the example, so only the
  example was compared. Describe the inputs with Spec, or use compare.
example_fails: wrong on the example itself
wrong_with: wrong with {inputs}
crashes_with: the target crashes with {inputs}
agree: "{inputs} agree"
size_range: "{name} {least} to {most}"
unreached: ["{number} branch not reached", "{number} branches not reached"]
out_of_reach: No input was large enough to exceed {numbers}. Give a larger example to try that.
fix_crash: Make the target run on this input. If it is never meant to, pin that size with a Spec.
baseline_runs: The baseline runs on the same input.

# trials.py
trying: trying {inputs}
by_chance: The error is just over the limit, and within it for other random values of the same
  shape.
baseline_not_finite: The baseline returns NaN or Inf.

# shrinking.py
only_after: The target is right when this is its first call, and wrong after a call with {earlier}.
right_unpadded: The target is right without the padding.
right_at_scale: The target is right with input values times {right:g}, and wrong with values times
  {wrong:g}.
right_up_to: The target is right up to {name} {right}, and wrong from {wrong} on.
right_around: The target is right at {name} {right} and {beyond}, and wrong at {wrong}.
right_at: The target is right at {name} {right}, and wrong at {wrong}.

# reproducing.py, and the result
set_variable: "# Set {variable} to the example's {name}, as a NumPy array."
to_reproduce: "To keep it as a test, with numpy imported as np:"
