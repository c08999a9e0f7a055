imbalance: “{label}” has {count} training rows ({share:.1%}) and “{largest}” has {most}, {ratio:.3g}
  times as many.
imbalance_harmless: The rare classes do not score worse for it.
few_per_class: There are {rows} training rows for {classes} classes, {each:.0f} for each on average.
few: There are only {rows} training rows.
leaked: "{count} of {of} rows ({share:.1%}) in {file} are also in {train}, so the score overstates
  how good the model is (lines {lines})."
text_shift: A word-count model can tell {file} from {train}, with an AUC of {auc:.2f} where 0.50
  means alike.
label_shift: “{label}” is {before:.0%} of {train} but {after:.0%} of {file}.
contradicted: "{count} of {of} rows in {file} repeat an earlier input under another label."
disputed_more: Where a word-count model is sure, it disputes {disputed:.0%} of training labels but
  {usual:.0%} of held-out labels, so about {share:.0%} of training labels look wrong.
mistaken: A word-count model takes {taken:.0%} of the training rows labelled “{label}” for
  “{other}”, but {usual:.0%} of the held-out ones, so about {count} of them look mislabelled.
disputed_floor: "A word-count model disputes {share:.0%} of the labels that it is surest of, and
  {middle:.0%} of those that it is half sure of. That points to wrong labels or ambiguous inputs:
  with merely hard rows, the share would fall as the model gets surer."
suspects: "Suspect lines of {file}: {lines}."
sampled: The word-count model saw a random {count} of the {of} rows, so there are more suspect rows
  than are listed.
