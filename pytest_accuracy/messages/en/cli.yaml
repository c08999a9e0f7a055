# __init__.py
interrupted: interrupted.
bad_column: --column {entry} must be NAME=ROLE, as in y=label.

# compare.py
no_such_path: "{path} does not exist. Check the path."
same_path: Both sides are {baseline}, so nothing would be compared. Give two different paths.
against: "{baseline} against {target}"
unknown_kind: "Cannot tell what {path} holds. Give two files of one of these kinds: {kinds}."
two_kinds: "{baseline} looks like a file of the kind {before}, and {target} like one of the kind
  {after}. Give two of the same kind, or name the kind with --kind."
bad_mapping: --mapping {entry} must be BASELINE=TARGET, as in blocks.*=body.*.
bad_tolerance: --tolerance {text} must be auto, exact, or as in 1e-3,1e-5.
only_for_metrics: A margin, a goal or a direction is for metrics, and these files are of the kind
  {kind}. Leave it out, or add --kind metrics.
not_for_this_kind: "{flag} does not apply to files of the kind {kind}. Leave it out, or give --kind."
bad_number: "{flag} {entry} must be as in 0.01, or accuracy=0.01."

# diagnose.py
yes_without_fix: --yes answers the question that --fix asks. Give both, or neither.
nothing_written: "\nNothing was written. {reason}"
expected_gain: "\n{summary}\nExpected gain: {basis}"
ask_to_write: "Write versions/{version}? [y/N] "
add_yes: Nothing was written. To write it without being asked, add --yes.
script_must_read: "Make sure that your training script reads these settings: {change}."
version_written: "Wrote {home}; {old} is unchanged. The cause is only suspected, and retraining is
  the verification: train {new}, then diagnose it with --version {new}."

# qualify.py
qualified: "\n{runtime} is qualified, with:"
not_qualified: "\n{runtime} is NOT qualified, with:"

# report.py
nothing_compared: Nothing was compared in any of these reports.
