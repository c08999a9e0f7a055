# __init__.py
nothing_ran: This run ended before it checked anything, and its output says why. The last results,
  if any, are in previous/.

# operator_differences.py
introduction: |
  # Where {target} differs from {baseline}

  `pytest --accuracy-catalogue` writes this page as `out/operators/differences.md`. It ran
  {operators} operators and layers on {cases:,} generated inputs, with {target} on {device}.
  Counted by form and dtype, {agree} agree, {differ} differ and {skipped} have no kernel.

  Size is the largest relative error for values, and else the share of elements that differ. Each
  fix was run, and closed the gap on the inputs that showed it. A dash means that none of those
  tried did: the `mint` form, a known rewrite, a wider dtype, contiguous inputs, restoring NaNs.
tally: "{agree} agree, {known} with known gaps, {differ} differ, {skipped} skipped"
arguments_title: Arguments and defaults
arguments_text: The form that a porter writes first means something else.
plain_title: Results on plain inputs
plain_text: These differ on standard normal inputs, in float32 or integers.
edges_title: Edge cases in float32
edges_text: Plain inputs agree. Extreme magnitudes, points with no derivative, ties or memory
  layouts do not.
special_title: NaN and Inf
special_text: These differ only where an input is NaN or infinite.
dtypes_title: Other dtypes
dtypes_text: float32 does not show these.
differs_in: Differs in
empty_text: For all of these, test for an empty tensor before the call.
empty_title: Empty tensors
missing_text: These could not be compared. Use another form or dtype, or another device.
missing_title: Missing kernels
against: " against {code}"
gap_on_inputs: "{parts} on {inputs} inputs; {dtypes}"
every_dtype: every dtype
form_in: The {form} form in {dtypes}
form_gradient: The {form} form's gradient, in some dtype

# folder.py
cannot_write: "Cannot write the reports to {out}: {reason}. Do not take a report there for this
  run's. Free some space, or choose a folder that can be written to."

# merging.py
shard_problem: "Shard {number}: {problem}"

# storage.py
not_a_report: "{path} is not a report of pytest-accuracy. Give the report.json that a run wrote."
other_format: "{path} has format {found}, and this version reads format {format}. Upgrade
  pytest-accuracy."
damaged: "{path} is damaged: {error}. Run its tests again."

# unfinished.py
cannot_update: "Cannot update the reports in {out}: {error}"
