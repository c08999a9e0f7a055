axis: "Read {file} as a log, {axis}."
by: by {name}
in_order: in the order of its lines
loss: "Training loss: {name} ({count:,} points)."
eval_loss: "Evaluation loss: {name} ({count:,} points)."
others: "Also read: {names}."
skipped: "Skipped: {names}."
without_step: "Losses left out for having no step: {count:,}."
