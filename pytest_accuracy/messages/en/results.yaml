# behaviour.py
cluster: "{pattern}: {failed} of {cases} fail, against {other_failed} of {other_cases} others (p =
  {p_value})"
remedy_result: "{before} -> {after} of {cases} pass ({fixed} fixed, {broken} broken)"
no_remedy_helps: no remedy helps; tried {remedies}
remedy_validated: remedy {remedy} fixes its failures and breaks no case; it takes more such cases
  to measure its gain on held-out ones
remedy_helps: "remedy {remedy} helps: {result}"
gain_within_chance: "remedy {remedy} did best, but its gain is within chance: {result}"
held_out: "{result} on held-out cases"
worse_on: ; worse on {tags}
failures_gather: failures are concentrated in {cluster}

# finetuning.py
advice: "advice {rank} (difficulty {difficulty}): {text}"
expected_gain: "  expected gain: {text}"
note: "note: {note}"
with_warnings: "{headline}, with {warnings}"
warning: "Warning: {note}"

# fixing.py
within_limit: "{error} (within the limit)"
over_limit: "{error} (over the limit)"
nothing_verified: Nothing was verified.

# generation.py
token_differs: token {step} is {target} where the baseline has {baseline}
near_tie: "{token}; a near-tie: the baseline's choice leads by {lead}, and logits differ by up to
  {noise}"
not_rounding: "{token}; not rounding: the baseline's choice leads by {lead}, and logits differ by up
  to {noise}"
prompt_number: "prompt {number}: {fork}"

# metrics.py
not_finite: not finite
share_of_drop: ", {share:.0%} of the drop"
slice_scores: "{by} {name}: {baseline} -> {target} on {samples}{share}"
with_goal: " (goal {goal})"
metric_is: "{name} is {target}{goal}"
interval: "{difference} (95% interval {low} to {high}), p = {p_value} by {method}"
this_data: this data
no_drop_visible: "{data} cannot show a drop of any size"
smallest_drop: the smallest drop that {data} can show is {smallest_drop}
worse_and_better: "{worse} worse, {better} better"
more_metrics: ... and {number} more metrics in the report

# operators.py
gap_grew: The known gap {gap} grew from {old} to {new}.

# recording.py
recorded_baseline: "baseline: {path}"
since_recording: "since the recording: {change}"
needs_live_baseline: "needs a live baseline: {step}"

# text.py
in_step: ", step {step}"
on_rank: ", rank {rank}"
first_divergence: "  first divergence: {module} ({stage}{step})"
more_causes: "  ... and {number} more in the report"
next_action: "  next: {action}"
against: "{target}, against {baseline}"
baseline_computes: "  baseline:  {code}"
target_computes: "  target:    {code}"
fix_hint: "Fix: {hint}"
