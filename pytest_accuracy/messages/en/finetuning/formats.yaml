stated_format: The results give {name} as {value:.4g}.
lost: "{count} of {of} predictions are missing from the confusion matrix, so they were not one of
  the labels."
malformed: "{count} of the {of} listed outputs are not in the task's format, such as “{text}”."
mixed: "{count} of {of} rows in {file} have {form}, where most have {usual} (such as lines
  {lines})."
form: "{shape} under `{layout}`"
shape_json: JSON
shape_other_json: JSON without the label's key
shape_broken_json: invalid JSON
shape_plain: plain text
shape_unlisted: text that is not one of the labels
shape_empty: no answer
shape_respelled: a label with other capitals or punctuation
