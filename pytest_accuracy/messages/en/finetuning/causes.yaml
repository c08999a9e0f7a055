stated: "{setting} is {value:g}"
extrapolated: "{setting} was set to about {value:g}, going by its decay in the log"
at_least: "{setting} was set to {value:g} or more, since the log only shows it decaying"
highest: The highest {setting} in the log is {value:g}
unusual: "{setting}; {low:.2g} to {high:.3g} is usual."
not_unusual: "{setting}, which by itself would be no cause."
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
