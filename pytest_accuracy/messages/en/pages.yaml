# engine/conclude.py
same_for_weights: The same goes for {weights}.
for_weights: "For {weights}: {hint}"

# engine/hypothesis.py
still_differs: With {change}, the two sides still differ in {subject}.
then_agrees: With {change}, the two sides agree in {subject}.

# checks/training/fault.py
differs_in_step: In step {step}, the two sides differ in {subject}.

# checks/operators/explaining/causes.py
share_differs: "{label}: a share of {size} of the results differs, in {cases}"

# checks/generation/verdict.py
diverges_at_tie: "{agreeing} of {tokens} agree; the text diverges at a near-tie for {differing} of
  {prompts}"

# results/operators.py
worst_from_float64: At its worst element, {operator} in {dtype} has an error of {target_error}
  against float64; the baseline has {baseline_error}.

# results/metrics.py
rescored: The target's own definition of {name} gives {own}. The comparison uses {rescored}, which is
  what the baseline's definition gives for the same predictions.

# plugin/outlets/terminal.py
in_tests: In {tests}
