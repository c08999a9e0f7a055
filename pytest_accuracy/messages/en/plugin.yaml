# checking/checked_test.py
diagnosis_cut_short: The test was stopped during the diagnosis, after the check had failed.
no_check: This test has the accuracy marker and compared nothing. Take the `accuracy` fixture and
  call one of its checks, such as accuracy.compare(inputs).
raised_in_phase: "The test raised in its {phase}: {error}"
raised_outside_check: "The test raised outside a check: {error}"

# fix_mode/dialogue.py
fix_proposed: fix proposed, not applied
fix_declined: fix declined, not applied
fix_by_hand: fix by hand
fix_refused: fix refused
fix_applied: fix applied
fix_rolled_back: fix rolled back
fix_heading: accuracy fix
ask_to_apply: "Apply this to {files} and verify it? [y/N] "
editing: editing {files}, then running {tests} again in a fresh process
no_known_cause: no failure has a known cause
nothing_failed: nothing failed
no_fix: "no fix: {reason}"
fix_is_ready: a fix for {files} is ready; --accuracy-mode=fix applies and verifies it
verdicts_are_older: "  This run's verdicts and exit status are from before the edit."
fix_cause: "  cause: {cause}"
fix_expected: "  expected: {effect}"
not_measured: not measured
not_run: "  not run: {stages}"
next_cause: "next cause: {cause}"

# fix_mode/rerun.py
rerun_ended_early: "With the edit, pytest ended early, with status {status}: {line!r}. Its
  output is in {log}, beside the report."
cannot_rerun: "The tests could not be run again: {error}."

# fix_mode/steps.py
use_fix_mode: To apply and verify it, run again with --accuracy-mode=fix.
interrupted: The run was interrupted.
ranks_share_source: Fix mode does not edit under several ranks, since they share the source and none
  can verify an edit alone.
fix_unfinished: "This run has not finished its fix: it is still going, or its process was killed. If
  the edit is in the source, it is unverified, and `git apply -R {patch}` undoes it."
no_patch: The source was left as it is, since no patch to undo the edit could be written.
no_terminal: There is no terminal to ask at, and --accuracy-yes was not given.
declined: The edit was declined at the prompt.
apply_yourself: To apply it yourself, run `git apply {patch}` in the project's root.
one_fix_a_run: Each run applies only one fix. For the next cause, run fix mode again.
confirm_fix: To confirm the fix, read the diff, then run `{command}` and the rest of your tests on
  your own data and device.
undo_fix: To undo it, run `git apply -R {patch}` in the project's root. The next run moves that file
  to previous/.

# operators/__init__.py
no_operator_compared: No operator was compared, although the run was given --accuracy-{flag}. Check
  which tests were selected, and why any were skipped.
operator_tally: "operators by dtype: {tally}"
gap_vanished: "known gap vanished: {gap}"
more_gaps: ... and {number} more in the report
differences: "differences: {path}"

# operators/catalogue_tests.py
catalogue_baseline: The catalogue's baseline is torch. Leave --accuracy-baseline out.

# outlets/github.py
cannot_write_summary: "Cannot write the step summary to {path}: {reason}."
fails_tests: "Fails {tests}: {nodeids}"

# outlets/terminal.py
expected_failures: " ({expected} expected not to pass)"
run_summary: "run {id}: {verdicts}"
accept_all: "Every cause is a kernel of the framework that is less precise than rounding. To accept
  them all, put this line in pytest's configuration (an accept in a marker would replace it):"
warning_in: "  warning in {tests}"
no_accuracy_test: no accuracy test
more_causes: "  ... and {causes}"

# ranks/__init__.py
ranks_report_path: "report of all ranks: {path}"

# ranks/gathering.py
ranks_unfinished: The ranks have not all finished. Each one's own report is in its rank-N folder.
cannot_join_ranks: "Cannot join the ranks' reports in {out}: {error}"

# ranks/joining.py
rank_late: Rank {number} did not finish in time. Raise accuracy_rank_wait; or, if the ranks share no
  disk, set it to 0 and join their folders with `pytest-accuracy report`.
rank_problem: "Rank {number}: {problem}"
rank_error: Rank {number} has a test that could not be checked.
at_module: ", at {module}"
first_rank: Rank {rank} diverges first in {nodeid}{where}.
ranks_diverge: "{number} of {total} ranks diverge."
ranks_tie: "{number} of {total} ranks diverge, {tied} of them at that place."

# recordings/summary.py
nothing_recorded: Nothing was recorded, although the run was given --accuracy-record. Only compare,
  train, and metric with one value are; check which tests were selected.
only_recorded: The baseline was recorded, and the target was not run.
can_delete: "{recordings}, which you can delete:"
recordings_in: "recordings in {folder}: {counts}"
replaced: replaced {path}
old_one_kept: "  The old one is kept as {old}."

# reporting/ledger.py
collection_failed: Collection failed.
stopped_before: The run stopped before this test.
test_unfinished: This test did not finish.

# reporting/run_reports.py
run_unfinished: "This run has not finished: it is still going, or its process was killed or crashed.
  These are the results so far. Those of the run before, if any, are in previous/."
run_stopped: The run stopped with {tests} still to run.
nothing_compared: Nothing was compared, although the run was given {flags}. Check which tests were
  selected, and why any were skipped.
report_path: "report: {path}"

# workers.py
worker_died: The worker process died in this test ({report}). It may have crashed in native code or
  run out of memory; run the test without -n to see where.
