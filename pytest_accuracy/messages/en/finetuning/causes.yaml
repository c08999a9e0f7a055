setting: "{setting} is {value:g}; {low:.2g} to {high:.3g} is usual."
unknown_setting: The run's files do not give {setting}.
wasted: The last {share:.0%} of training came after the lowest evaluation loss.
few: “{label}” has only {rows} training rows.
not_rare: “{label}” has {rows} training rows, so imbalance does not explain it.
rows_unseen: The training rows were not there to be checked.
model: The base model is {name}.
unknown_model: The run's files do not name the base model.
rows: There are {rows} training rows.
many_classes: The task has {count} classes.
since_parent: Since {parent}, {setting} went from {old:g} to {new:g}, and {metric} from {then:.4g}
  to {now:.4g}.
