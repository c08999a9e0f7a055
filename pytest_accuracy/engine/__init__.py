"""What every check does: run both sides, pair them, judge the pairs, prove causes, conclude.

1. `sides` runs both runners and pairs their weights. `pairing` pairs their calls and tensors.
2. `judging` measures each paired tensor, and holds it to its limit.
3. `lab` stores the verdict, and then runs a diagnosis within its budget.
4. `prove` tests hypotheses about a `Fault` by experiment.
5. `conclude` groups and ranks the findings, and builds the root causes.
"""
