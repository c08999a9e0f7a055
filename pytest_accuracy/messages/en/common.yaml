by_default: " by default"
at_place: " at {places}"
baselines: the baseline's {names}
at_line: "{path}, line {line}"
running_baseline: running the baseline
with_goal: " (goal {goal:.4g})"
cannot_read: "Cannot read {path}: {reason}. Check the path."
the_model: the model
the_output: the output
was_and_is: "{name} was {old} and is now {new}."
of_name: " of {path}"
only_target_has: Only the target has {extra}.
and_more: " and {number} more"
not_a_file: "{path} is not a plain file. Give the path of a file."
colon: "{first}: {second}"
semicolon: "{first}; {second}"
the_model_first: The model
use_code: Use `{code}`.
joined: "{first}{second}"
sentences: "{first} {second}"
listed: "{first}, {second}"
clauses: "{first}, {second}"
remarked: "{text} ({remark})"
and: "{first} and {second}"
or: "{first} or {second}"
full_stop: "{text}."
