# accuracy.py
could_not_run: The check could not run because of {bug}

# around_models.py
own_weights_unused: With {setting}, the target's own weights were not used.
not_enough: "This change closes the gap here, but is not a proven fix: {change}. {objection}"
whole_run_not_made: The whole check could not be run again with that change.
look_near_edit: That change hides the fault for one input only. Check the values that reach this
  line.

# context.py
cannot_import: "It cannot be imported here: {missing}."
needs_live_baseline: This check needs a live baseline, since only compare, convert, train, generate,
  evaluate and metric can be recorded. Run it where the baseline can be built.
no_model: There is no model. Give the marker baseline= and target=, or define the fixtures
  baseline_model and target_model.
no_such_fixture: "{side}={given!r} names no fixture. Define it, or give a factory or
  'package.module:name'."
while_built: while it was built
not_a_factory: "{side}={given!r} is neither a factory nor a fixture's name."
factory_returned_none: The {side}'s factory returned None. It must return the model.
other_framework: The {side} is a {framework} model, and {asked} was asked for. Correct the runtime,
  or the model.
same_object: The baseline and the target are the same object, so nothing could differ. Build a model
  for each side.
frozen: The target has {modules} frozen by TorchScript, so weights={setting!r} cannot load any
  weights there. Load them before freezing, and leave weights='check'.
one_model: There is one model and nothing to compare it with. Give the other side, run with
  --accuracy-target=RUNTIME, or record it first with --accuracy-record.

# of_recordings.py
records: "{path} records {check}"
two_kinds: "{first} and {path} {check}. Give two recordings of the same kind of check."
unknown_recorded_check: "{before} records the check {kind!r}. Upgrade pytest-accuracy."
recording_lacks: "{target} lacks {lacking}, which {baseline} has. Record the same tests on both
  sides."

# several_files.py
holds_none: The {side} holds no {noun}. Check its path.
target_lacks_run: The target has no {noun} {name}; it has {names}. Give folders of the same
  runs, or name one of each.
some_differ: "{failed} of {total} {noun}s differ."
differs_too: "{name} differs too: {headline}."
no_step_or_rank: without a step or a rank
