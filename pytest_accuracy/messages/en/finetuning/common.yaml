step: step {number:.10g}
epoch: epoch {number:.4g}
entry: log entry {number:.10g}
with_epoch: "{place} (epoch {epoch:g})"
and_more: "{items} and {rest} more"
quoted: “{text}”
unset: unset
entries: "{count} entries"
harmless: "Not counted as a symptom: {evidence}"
log_used: The curves are from {file}.
restarted: The log's steps go backwards, so the run was restarted. Only the last pass over each step
  is judged.
unreadable: "{file} could not be read as a log. If it is one, diagnose that file alone to see why."
data_differs: "{file} has {now} rows, but the lineage says that {then} were trained on. The
  lineage's counts are used."
data_moved_on: "{file} has {now} rows and this version was trained on {then}, so the data files were
  not used."
untested: This is inferred from the files. Only retraining can confirm it.
nothing_to_do: Nothing needs to change.
add_evidence: The checks that ran found nothing to change. To run the others too, add the files that
  they need.
unexplained: No cause fits these files. Add the training log, the configuration and the data, and
  diagnose again.
see_suspects: The suspect rows are in {file}, under the output folder.
retrain: Change nothing else, train and evaluate again, and diagnose the new run.
then_try: "If the symptoms remain, go on to the next advice: {remedy}."
next_version: "New version {version}, from {parent}: {step}"
higher_guessed: The goal was judged on a guess that higher is better for {metric}.
lower_guessed: The goal was judged on a guess that lower is better for {metric}.
