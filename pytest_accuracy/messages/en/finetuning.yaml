# advice/next_version.py
no_advice: There is no advice to apply.
do_by_hand: "Do it by hand: {step}"
not_a_configuration: The first piece of advice is not a change of configuration, so it cannot be
  applied automatically. {by_hand}
not_a_task_folder: A new version can be added only to a task folder, which has a task.yaml.
  {by_hand}
already_proposed: Version {name} has this configuration already. Train that one.
proposed_for: Proposed for the suspected cause {cause}. Not trained yet.
version_appeared: "{home} has appeared since the diagnosis. Diagnose again."
cannot_write: "Cannot write {home}: {reason}. Nothing was changed."

# check.py
bad_goal: goal={goal!r} must be a finite number, such as 0.8.
unknown_metric: "{path} has no value for {metric}. Name one of its metrics: {known}."
none: none

# of_files.py
needs_rtol: Tolerance(floors=...) does not apply to logs, whose rounding error is unknown. Give the
  tolerance as rtol and atol.
no_common_point: "{baseline} and {target} have no loss at a common {unit}. Log both runs in the same
  way and at the same interval."
curves_agree: the curves agree at all {step_count} common points
baseline_not_finite: The baseline's {name} in {path} is NaN or Inf, so the target cannot be compared
  with it. Diagnose that run first.

# diagnosis.py
train_first: Train and evaluate it first.
name_a_metric: "Evaluate that, or name one of its metrics: {names}."
a_known_metric: a known metric
goal_unchecked: "{path} has no value for {metric}, so its goal of {goal:g} can't be checked.
  {advice}"
nothing_to_diagnose: "{path} holds nothing to diagnose: no check found the data that it needs. Add a
  training log with 3 or more losses, the data, or a score and a goal."
learning_not_shown: "{path} does not show that the run learned: it has fewer than 3 training losses,
  and its evaluation does not improve. Log the training loss more often, or give a --goal."
no_symptom: no symptom
goal_not_checked: goal {goal:.4g} not checked
checks_run: "{ran} of {total} checks ran"

# logs/files.py
no_loss: No training loss was found in {path}. A log needs lines, keys or a column that are named
  for it, as in "step 10 loss 0.5". If it has another name, give that with --column NAME=loss (in a
  test, columns=).
too_many_files: "{folder} holds over {most_files:,} files. Give one run's folder."

# logs/tables.py
several_runs: "{path} holds several runs ({runs}). Export one, or choose it as with --column
  '{column}=loss' (in a test, columns=)."

# logs/building.py
one_step: "All {losses} losses of {path} fall on step {step:g}, so they make no curve. Log the step
  with each, or name the column that counts with --column NAME=step (in a test, columns=)."

# overlap.py
too_few_common: The logs share only {common} of their {baseline} and {target} points, which is too
  few for a pass. Log both runs more often, and at the same steps.
ends_too_early: The baseline ends at {baseline} and the target at {target}, so most of the longer run
  would go unchecked. To judge only the start, add --until {until:.10g}.
several_passes: "The steps of {path} start again, and the {losses} losses before that differ from the
  baseline's. Keep one run to a file, or log the epoch or a global step with each loss."

# logs/tensorboard.py
bad_event_file: "{path} is damaged, or is not a TensorBoard event file. Copy it again."

# reading/fields.py
not_a_count: "{place}: {number:g} is not a count. Correct it."
not_a_mapping: "{path} must hold keys with values, such as `version: v1`."

# reading/folder.py
no_such_run: "{path} does not exist. Give a run's folder or its training log."
no_versions: "{path} is not a task folder and has no versions. Leave the version out."
no_such_version: "{folder} has no version {name!r}. It has: {names}. Choose one with --version."

# reading/rows.py
bad_row: '{path}, line {line} is not an object. Write each row as {{"text": ..., "label": ...}}, one
  to a line.'
no_rows: "{path} has no rows. Export the data again."

# reading/scores.py
matrix_not_square: "{place} is not square. Give a row and a column for each label."

# symptoms/performance.py
ambiguous_goal: The goal of {goal:g} is a percentage, and a {metric} of {score:.4g} may be a
  percentage or a fraction. Give a goal of at most 1, in the unit of the score.
