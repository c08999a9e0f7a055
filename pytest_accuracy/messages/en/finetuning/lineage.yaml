change: "{setting} {old} → {new}"
data: training data
no_parent: The parent version {parent} is not in the folder.
changed: "Changed since {parent}: {changes}."
effect: Since {parent}, {metric} went from {then:.4g} to {now:.4g}.
several: "Warning: several things ({count}) changed at once since {parent}, so the effect can't be
  put down to one of them. Make one change at a time."
