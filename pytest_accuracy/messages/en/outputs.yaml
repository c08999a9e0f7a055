# engine/judging/outputs.py
only_one_writes: Only the {side} changes the {name}.
write_alike: Update it as the baseline does; or, if no caller reads it, add ignore=[{name!r}].
other_value: The {name} is {target} where the baseline has {baseline}.
a_value: a {kind}
same_value: Return what the baseline returns, or add ignore=[{name!r}].
missing: "An output is missing: only the baseline has {outputs}."
return_too: Return it from the target too, or add ignore={outputs!r}.
more_items: "The target returns more items than the baseline: {outputs}."
same_items: Return as many items as the baseline does, and put any other output after them.
other_key: The target returns under the key {target!r} what the baseline returns under {baseline!r}.
same_key: Use the baseline's key; or, if the new one is meant, add mapping={mapping!r}.
other_order: "The target returns the baseline's outputs in another order: {order}."

# engine/judging/measurement.py
weights_not_finite: The target has NaN or Inf in the weights {weights}, where the baseline has none.
  These inputs do not use those values, but other inputs would.
reload_weights: Load them again from the baseline's checkpoint.

# checks/forward/state.py
second_call_differs: In a second call with the same inputs, the {output} has a relative error of
  {error}. The first call changed {state}.
second_call_fails: A second call with the same inputs fails the comparison. The first call changed
  {state}.
state_of_side: the {side}'s {names}
update_alike: Update that state as the baseline does. With stateful=True, call compare twice to have
  the second call diagnosed.
comparing_second_call: comparing a second call

# checks/forward/history.py
lower_precision: The model now computes in {now}, and it was recorded in {before}.
name_dtype: Load it in {before}; or, if {now} is meant, record it again.
