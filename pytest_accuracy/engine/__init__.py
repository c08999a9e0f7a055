"""What every check does: run both sides, pair them, judge the pairs, prove causes, conclude.

1. `sides` runs both runners and pairs their weights. `pairing` pairs their calls and tensors.
2. `judging` measures each paired tensor, and holds it to its limit.
3. `lab` stores the verdict, and then runs a diagnosis within its budget.
4. `prove` tests hypotheses about a `Fault` by experiment.
5. `conclude` groups and ranks the findings, and builds the root causes.

A `Boundary` is a tensor at a module's input or output that both sides have. In the isolated run the
target goes on with the baseline's value at each one, so that no error is passed on. In the free run
it goes on with its own. A `Segment` is the target's code between two replaced boundaries.
"""
