# behaviour.py
cluster: "{pattern}: {failed} of {cases} fail, against {other_failed} of {other_cases} others (p =
  {p_value})"
remedy_result: "{before} -> {after} of {cases} ({fixed_count} mended, {broken_count} broken)"
no_remedy_helps: no remedy helps; tried {trials}
gain_within_chance: did best, but its gain is within chance
held_out: "remedy {remedy} {verdict}: {description} on held-out cases{worse}"
failures_gather: failures gather in {description}

# finetuning.py
advice: "advice {rank} (difficulty {difficulty}): {text}"
expected_gain: "  expected gain: {text}"

# fixing.py
times_limit: "{error} ({which} the limit)"
nothing_verified: Nothing was verified.

# generation.py
token_differs: token {step} is {target} for the baseline's {baseline}
not_rounding: not rounding
fork: "{words}; {verdict}: it leads by {lead}, and logits differ by up to {noise}"
prompt_number: "prompt {number}: {description}"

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
more_metrics: ... and {shown_count} more metrics in the report

# operators.py
distance_from_float64: "{operator} in {dtype} is {target_error} from float64, the baseline
  {baseline_error} (medians)"
gap_grew: The known gap {label} grew from {known_size} to {size}.

# recording.py
since_recording: "since the recording: {change}"
needs_live_baseline: "needs a live baseline: {line}"

# text.py
layer_count: "{common} ({member_count} layers)"
in_step: ", step {step}"
on_rank: ", rank {rank}"
first_divergence: "  first divergence: {module} ({stage}{step})"
more_causes: "  ... and {standing_count} more in the report"

# Words that go into the sentences above
worse_on: ; worse on {cases}
within: within
over: over
