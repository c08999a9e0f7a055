# forms.py
form_too_long: a form may have {longest} characters; call a function of your own
form_not_python: "{form!r} is not a Python expression"
form_not_allowed: "{form!r} may only call, index and do arithmetic"

# known_gaps.py
bad_gap: "{path}, under `gaps:`: {error}. Copy the form of operators/known-gaps.yaml, which each run
  of the catalogue writes."

# operators.py
bad_input_name: the input {name!r} needs a name that Python allows
unused_inputs: "{form!r} uses none of the inputs {inputs}"
bad_top_level: "{path} must have `operators:`, `gaps:` or both at its top level, and no other key."
operators_not_a_map: "{path}: `operators:` must map each operator's name to its entry."
bad_operator_name: its name may have only letters, digits and _
bad_operator: "{path}, operator {name!r}: {error}. Correct that entry."

# specs.py
bad_dtype: dtype={dtype!r} is not one of {dtypes}
bad_without: without={without!r} must list some of {families}
low_not_a_number: low={low!r} must be a number
bad_range: low={low} and high={high} must be finite, and in order
too_many_axes: The shape {text!r} may have {most_axes} axes, and one '...'
bad_axis: "{word!r} in the shape {shape!r} is not like 'n', '3', '2*n+1' or '...'"

# layers.yaml
max_pooling: max pooling
average_pooling: average pooling

# optimizers.yaml
eps_before_correction: adds eps before the bias correction, not after it
no_bias_correction: has no bias correction
accumulator_starts_at_one: starts its mean square accumulator at 1, not 0, and adds eps inside the
  root
no_eps: has no eps, and an initial accumulator of 0.1 by default, not 0
