first_step: "A first-step gap: the curves differ from {when} on."
drifting: "A drifting gap: the curves start together, and have grown apart by {when}."
sudden: "A sudden gap: the curves agree, then diverge at {when}."
evaluation: The training losses agree, but {name} differs from {when} on.
values: At {when}, {name} is {baseline:.5g} in the baseline and {target:.5g} in the target.
late_first: Nothing before {when} was logged by both runs. Log every step to see whether step 1
  differs.
lengths: The baseline ends at {baseline} and the target at {target}. Only common steps are compared.
intervals: The runs log at different intervals. Where a point is a mean since the last one, that
  alone makes a gap.
other_batches: The two losses differ by about {share:.1%} in either direction, as they do on
  different batches, so a small gap would not show. Give both runs the same batches to see one.
unmatched: "Not compared, for lack of a common step: {names}."
next_evaluation: "Check the evaluation: its rows, the model's mode, the decoding and the metric's
  code. accuracy.evaluate finds the cause."
next_first_step: "Check what comes before any update: the weights, the first batch, the forward pass
  and the loss. accuracy.compare finds the layer."
next_drifting: "Check what adds up over steps: the optimizer's arguments, the rate schedule, the
  gradients and the precision. accuracy.train finds the parameter."
next_sudden: "Check what happened at that step: its batch, an epoch's end, a resume, a change of
  rate, or an overflow."
match_setting: Give the target the baseline's value.
starts: The baseline starts at {baseline} and the target at {target}. Only common steps are compared.
stops: "The target stops logging these before the baseline does: {names}."
unjudged: "Not judged, though it differs between the logs: {names}."
