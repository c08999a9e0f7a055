# patch.py
file_changed: "{file} has changed since the diagnosis, which may no longer hold. Run the tests again."
already_set: The source has this value already, so the wrong value is set somewhere else.
cannot_write: "{name} cannot be written: {reason}."
installed_package: "{file} is in an installed package, which other projects may use and an upgrade
  would overwrite. Change the package's own source, or override it in yours."
baseline_runs_file: The baseline runs {file} too, and the baseline's source is never edited. Give
  the target a file of its own.
builds_others: "{file}:{line} also builds {modules}, which the edit would make wrong. Let the layers
  that differ take the value as an argument."
outside_project: "{name} is outside the project, whose root is pytest's rootdir."
read_only: "{name} is read-only."
not_utf8: The lines around the edit in {name} are not UTF-8, so no patch could undo it.

# proposal.py
no_change_known: No change is known for this cause.
not_validated: No experiment has validated this cause, so no edit is offered for it.
fault_in_weights: The fault is in the weights, and fix mode never overwrites a checkpoint.
no_safe_edit: No edit is known to be safe for this cause.
edits_conflict: The tests need different edits of {file}:{line}.
still_fails: With {causes} left, the test will still fail.
expected_error: The output's relative error should go from {now} to {after}.
at_places: "At {places}: {hint}"
in_modules: "In {modules}: {hint}"
correct_weights: Correct {modules} where the weights are converted or loaded. {hint}
save_checkpoint: Save the result as a new checkpoint beside the old one, and load that in the
  target.
check_copy: "Check the new checkpoint: {name} should be {baseline}, and is now {target}."
the_weights: the weights
then_run: "Then run: {command}"

# readings.py
forking_share: the share of prompts whose text diverges
in_stage: "{where} ({stage}, step {step})"

# verification.py
interrupted: The verification was interrupted.
not_taken_back: " The edit could not be undone in {files}, which changed meanwhile or cannot be
  written."
worse: The fix made things worse.
bit_exact: The two sides are bit-exact.
within_limit: The gap is within the limit.
no_help: The fix did not help.
gap_no_smaller: "With the edit the gap is no smaller: {reason}"
cause_remains: The cause is still there.
cause_gone: The cause is gone.
against_limit: ", against a limit of {limit}"
remaining_gap: The error that remains ({stage}) is {error}{limit}.
runs_not_comparable: The runs before and after the edit had different weights or inputs, so their
  errors cannot be compared. Seed the test to compare them.
passed_before: "{nodeid} passed before, and does not now."
not_run: not run.
cannot_be_checked: "{nodeid} can no longer be checked: {reason}"
in_test: In {nodeid}, {worse}
error_went: the error of {name} went from {old} to {new}.
standing: "{word}"
