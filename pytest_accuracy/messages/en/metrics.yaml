# definitions/by_name.py
unnamed_metric: "The metric {entry!r} has no name. Give it as {{name: metric}}."
no_metrics: metrics is empty, so nothing would be compared. Name one.
unknown_metric: "{definition!r} is not a built-in metric. Use {names}, top5, precision, recall or f1
  (also with macro_, micro_ or weighted_ before them), or a function."

# definitions/base.py
class_scores: one score for each class, and each label a class's index
label_out_of_range: "{metric} needs labels from 0 to {last}, one for each of the model's scores, and
  got {labels}. Number the labels, or turn the output into labels with predict=."
same_kind_as_labels: predictions and labels of one kind
wrong_form: "{metric} needs {needs}, but the output is {output} and the labels are {labels}. Convert
  it with predict=."

# definitions/custom.py
wrong_score_count: The metric {name} gave {score_count} scores for {size} samples. Return one
  number, or one for each sample.
batch_shapes_differ: The metric {name} gives one number, so it needs all batches together, and their
  shapes differ. Pad them, or return one score for each sample.
the_metric: The metric {name}
result_of_metric: The metric {name}'s result

# definitions/summed.py
more_classes: more than {k} classes, since with fewer every sample counts as right
numbers_like_labels: numbers of the same shape as the labels

# evaluate.py
same_model: Both sides are the same model, so nothing could differ. Build one for each side, or give
  a goal.
empty_dataset: The dataset is empty, or is an iterator that was used up already. Give a list or a
  new iterator.
evaluated: evaluated {size} samples
dataset_ends_early: The {side}'s dataset ends after {done} batches, and the other goes on. Give both
  the same samples.
target_not_finite: The target's output has NaN or Inf for {samples}
labels_differ: The two sides' labels differ for {samples}.
other_definition: "{name} is defined in another way for the target"
baseline_not_finite: The baseline's output has NaN or Inf for {samples}, so it cannot be trusted.
  Fix it first.
both_zero: "{name} is 0 on both sides: they get no sample right, so the target cannot be shown to be
  worse. Check that the labels and the predictions number the classes alike."

# gate.py
finite_number: a finite number
not_negative: a number >= 0
true_or_false: True or False
bad_option: "{option}={given!r} must be {wanted}, or one for each metric."
unknown_option_name: "{option} names {pattern!r}, which is none of the metrics: {names}. Correct the
  name."
nothing_to_hold_against: There is nothing to compare {name} with. Give a baseline, or a goal.
baseline_value_not_finite: The baseline's {name} is {baseline}, so it cannot be trusted. Fix it
  first.
slice_length: The slice {by!r} has {entries} entries for {samples} samples. Give one for each
  sample.

# measurement.py
targets_metric: The target's {name}
baselines_metric: The baseline's {name}
score_counts_differ: "{name} has {baseline} scores for the baseline and {target} for the target.
  Score the same samples in the same order on both sides."
not_scores: "{subject} is {value}. Give a number, or one number for each sample."
no_samples: "{subject} has no samples, so nothing can be compared."
scores_not_flat: "{subject} has the shape {shape}. Give one score for each sample, in a flat array."

# metric.py
name_first: "accuracy.metric takes a name first: metric('f1', Pair(0.91, 0.90))."
columns_without_files: columns= is for a Pair of files. Leave it out.
one_sided_value: Only one side has a value for {name}. Give it for both.
empty_dictionary: "{name} is an empty dictionary, so nothing would be compared. Give it at least one
  metric."

# of_files.py
all_ignored: Every metric of {baseline} is ignored, so nothing was compared.
metric_missing: "{target} lacks {missing}, which {baseline} has. It has {present}. Measure the same
  metrics, or ignore those."
differs_unjudged: "Not judged, though it differs between the files: {names}."
other_units: "{movement}: one file may hold fractions and the other percentages. Write both in one
  unit, or confirm the gain with --higher-is-better or --lower-is-better (in a test,
  higher_is_better=)."
unpaired_test: Averages allow only an unpaired statistical test, which misses small drops. Keep the
  samples files of --log_samples beside the results to get a paired one.
other_prompts: "{differing} of {total} samples had other prompts; the first is {first}."
setup_differs: "{name} is {target} for the target and {baseline} for the baseline."
evaluate_again: Evaluate the target again with the baseline's setup.

# recorded.py
recorded_other_metrics: it has {recorded}, and the test gives {given}
score_count_changed: "{name} had {old} scores and now has {new}"
metric_gone: "{name} is gone."
metric_new: "{name} is new."
value_changed: "{name} was {old:.6g} and is now {new:.6g}"
samples_moved: ; {moved} of {size} samples changed

# result.py
and_failed: ", and {metrics} failed"
drop_in_metric: "{drop} in {name}"
smallest_visible_drop: ; the smallest detectable drop is {visible}
metrics_held: "{score_count} metrics passed"
target_value: The target's {name} is {target}
misses_goal: "{name} is {target}, which misses the goal of {goal}"
beyond_margin: ", beyond the margin of {margin}"
fell: "{name} fell from {baseline} to {target}{beyond_margin}"
rose: "{name} rose from {baseline} to {target}{beyond_margin}"
direction_unknown: "{movement}, and its name does not tell which way is better. Say so with
  --higher-is-better or --lower-is-better (in a test, higher_is_better=)."
too_far_to_guess: "{movement}, which is too far to judge by a direction guessed from part of its
  name. Say which way is better with --higher-is-better or --lower-is-better (in a test,
  higher_is_better=)."
higher: higher is better for {name}
lower: lower is better for {name}
direction_guessed: "Which way is better was guessed from part of the name: {ways}. Confirm it with
  --higher-is-better or --lower-is-better (in a test, higher_is_better=)."
large_drop_unconfirmed: "{movement} is too large a drop to pass, and the statistical test cannot
  tell it from chance ({evidence}). {advice}."
use_samples: Use about {needed:,} samples
add_samples: Add samples
too_little_to_judge: "Too little data to judge {movement}: {sensitivity}. {advice}."
too_little_to_see: "Too little data to detect a drop of {margin} in {name}: {sensitivity}. {advice},
  or a larger margin."
compare_worst_samples: "Run accuracy.compare on the samples whose score fell most: {worst}."
give_sample_scores: Give {name} for each sample, to test whether the drop is chance and to see which
  samples got worse.
bare_numbers: "{names}: each side gave a single number, so it could not be tested whether a
  difference is chance. Give a score for each sample to get that test."
only_reported: "{name} has no baseline and no goal, so it is only reported."
may_be_chance: "{movement}, which on so few samples may be chance. Add samples to tell."
no_drop_visible: "{name} has too few samples to detect a drop of any size."
slice_fell: "{name} passed overall, but got worse in {description}."

# stored/document.py, stored/table.py
not_a_metric_file: "{path} is not a metric file. Give one of {suffixes}, or lines of name = value."
at_entry: "{path}, entry {entry}"
at_named_entry: "{path}, {name}, entry {entry}"
not_a_record: "{place} is not a record of names and values. Correct it."
no_header: "{path} starts with a row of values ({names}). Put a row of column names above it."
too_many_rows: "{path} has more than the limit of {most_rows:,} rows. Split it."

# stored/reading.py, stored/two_files.py
read_values: The files were read as named numbers.
read_harness: The files were read as results of lm-evaluation-harness.
no_value: "Not judged, since the baseline has no value for it: {names}."
read_labels: "Labels: {names}."
read_predictions: "Predictions: {names}."
read_metrics: "Metrics: {names}."
read_slices: "Slices: {names}."
read_skipped: "Skipped: {names}."
no_metric_in_file: "{path} holds no metric among its names ({names}). Give names with numbers, such
  as accuracy: 0.9, or say what a column holds with --column NAME=metric, label or prediction (in a
  test, columns=)."

# stored/two_tables.py, stored/sample_rows.py, stored/task_rows.py
read_samples: Read {rows:,} rows as samples, paired by {key}.
read_tasks: Read {rows:,} rows as tasks, each judged alone and paired by {key}.
position: position
the_row: the row {name}
rows_are_not_samples: "{path} has one row for each {column}, and those are not samples. Keep only
  the row to compare, or judge each row with --column {column}=task (in a test, columns=)."
history_differs: "These differ but were not compared, since each is a history with one value for
  each step: {names}."
metric_without_name: "{place} has no name for its metric. Give it one."
metric_repeated: "{place} gives {name} a second time. Keep one row for each metric, or name all the
  columns that tell the rows apart with --column NAME=task (in a test, columns=)."
sample_without_score: "{place} has no number for {name}. Score every sample."
rows_unscored: "{name} has no value on either side in {rows:,} of the rows, which were left out."
labels_moved: The labels in {name} differ between the files, with rows paired by {key}. Score the
  same samples, or name the column that identifies them with --column NAME=id (in a test, columns=).
likely_answers: "{prediction} looks like predictions of {label}, but the names do not say so. Confirm
  it with --column {label}=label --column {prediction}=prediction, or give them other roles (in a
  test, columns=)."
unclear_column: "{name} differs between the files, and it is not clear what it holds. Say what the
  columns ({columns}) are with --column NAME=label, prediction, metric or skip (in a test, columns=)."
unlike_labels: "{prediction} hardly ever equals {label}, so it cannot be scored by it. Write both in
  one form, add a score for each row, or give the columns other roles with --column NAME=ROLE (in a
  test, columns=)."
unknown_column_differs: "Not judged, though it differs and may matter: {names}. Give it a role
  with --column NAME=metric or skip (in a test, columns=)."
samples_or_tasks: "{name} got worse in the row {row}, and it is not clear whether the rows, paired by
  {keys}, are samples to average or tasks to judge one by one. Say so with {as_samples} or
  {as_tasks} (in a test, columns=)."

# stored/lm_eval.py
bad_lm_eval_sample: "{place} lacks doc_id or metrics. Log the samples again."

# stored/metric_file.py
sample_repeated: "{place} repeats the sample {name}. Give each an id of its own."
sample_ids_differ: "{name} has {baseline} samples for the baseline and {target} for the target, and
  only one side has {ids}, such as {example}. Score the same samples."

# streaming/batches.py
ragged_batch: The samples of a batch differ in length. Pad them in preprocess=, or give
  batch_size=1.
bad_dataset: The dataset is {dataset}. Give batches of (inputs, labels), or a dictionary with the
  key 'labels'.
ragged_columns: The dataset's columns differ in length. Give each one entry a sample.
third_part: "A batch has three parts, and the third is no dictionary of slices. Put several inputs
  in a tuple: ((ids, mask), labels)."
slice_missing: A batch has nothing under {missing!r}, which slices names. Add it.

# streaming/pipeline.py
sides_preprocess: The {side}'s preprocess
sides_predict: The {side}'s predict
bad_predictions: predict must return one prediction a sample, of one shape.
no_labels: A batch has no labels. Give each batch as (inputs, labels), or a dictionary with the key
  'labels'.
samples_not_first: A batch has labels of shape {labels_shape} and predictions of shape
  {values_shape}. Both need the samples on their first axis; predict= can pick or reshape an output.

# streaming/stream.py
baseline_is_random: The baseline is in training mode and its output is random, which lowers its
  score and would hide a drop. Call {mode_call}.
batch_sizes_differ: A batch has {baseline} samples for the baseline and {target} for the target.
  Give both the same batches.

# diagnosis.py
worse_with: With {change}, the target is worse than the baseline on {worse} of the {samples} in its
  worst batches, instead of {before}.
the_score: the score
predict_refuted: The two predict functions do not explain the drop.
setting_differs: " {name} is {target}, not {baseline}."
dataset: dataset
preprocessing: preprocessing
other_inputs: The target's {stage} gives other inputs. {difference}{settings}
fix_inputs: Make the target's {stage} give the baseline's inputs.
baselines_inputs: the baseline's inputs
in_sample: "In sample {sample}: {difference}"
other_predict: The target's predict turns the same output into other predictions.
fix_predict: Use the baseline's threshold and class order in the target's predict.
baselines_predict: the baseline's predict
two_predict_functions: Each side has a predict function of its own.
other_labels: "{wrong} of {size} samples have other labels."
dataset_has_other_labels: "{wrong} of {size} samples have other labels in the target's dataset."
fix_labels: Number the classes, and order the samples, as the baseline's dataset does.
baselines_labels: the baseline's labels
other_dtype: The target computes in {target} and the baseline in {baseline}.
keep_precision: Keep more of the model in {dtype}, or allow the drop with a margin.
layers_agree_within: Every layer agrees within the rounding of {dtype}.
try_dtype: Evaluate again with dtype={dtype!r}, and see whether the drop goes.
no_layerwise_diagnosis: The layer-wise diagnosis could not run. {reason}
layers_agree: On the worst samples the two models agree, layer by layer.
drop_unexplained: The drop is unexplained. Evaluate again with dtype='float32' and batch_size=1, to
  see whether precision or batching causes it.
definitions_differ: On the same predictions the target's {name} gives {actual}, and the baseline's
  gives {expected}.
use_baselines_definition: "Compute it as the baseline does: the same averaging, classes and ignored
  labels."
baselines_definition: the baseline's definition
both_definitions_scored: Both sides' definitions of the metric were applied to the target's
  {predictions}.
still_worse: The target is still worse on {samples}.

# stage_code.py
the_inputs: the inputs
the_predictions: the predictions
sides_agree_on: Both sides then agree on {samples}.

# preprocessing.py
one_sided_input: Only the {side} gets {name}.
input_value_differs: "{name} has {target} where the baseline has {baseline}, from position {at}."
input_is: "{name} is {relation}."
input_shape_differs: "{name} has the shape {target}, not {baseline}."
input_differs_by: "{name} differs by a relative error of {error}."
