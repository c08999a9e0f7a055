# check.py
needs_live_baseline: explore needs a live baseline, since a recording holds only the inputs that it
  was made with. Run it where the baseline can be built, or record compare calls instead.
one_model: explore needs two live models, and there is one. Give the other side, or run with
  --accuracy-target=RUNTIME. For a model without a baseline, use accuracy.invariants.
several_ranks: explore cannot run on several ranks, since one that fails would leave the others
  waiting. Use compare with each input.
all_refused: The baseline accepts none of the derived inputs, so only the example was compared.
  Describe the inputs with Spec, or use compare.
example_fails: wrong on the example itself
wrong_with: wrong with {inputs}
crashes_with: the target crashes with {inputs}
agree: "{inputs} agree"
size_range: "{name} {least} to {most}"
unreached: ["{number} branch not reached", "{number} branches not reached"]
out_of_reach: No input was large enough to pass {numbers}. Give a larger example to try that.
mend_crash: Make the target run on this input. If it is never meant to, pin that size with a Spec.
baseline_runs: The baseline runs on the same input.

# trials.py
trying: trying {inputs}
by_chance: Just over the limit, and within it for other values of the same kind.
baseline_not_finite: The baseline returns NaN or Inf.

# shrinking.py
only_after: Right as a first call, and wrong after a call with {earlier}.
right_unpadded: Right without the padding.
right_at_scale: Right with values times {right:g}, wrong with values times {wrong:g}.
right_up_to: Right up to {name} {right}, wrong from {wrong}.
right_around: Right at {name} {right} and {beyond}, wrong at {wrong}.
right_at: Right at {name} {right}, wrong at {wrong}.

# reproducing.py, and the result
set_variable: "# Set {variable} to the example's {name}, as a NumPy array."
to_reproduce: "To keep it as a test, with numpy imported as np:"
