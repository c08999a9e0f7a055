"""Runs a live model's own training step, and notes what it does as plain data.

A `trainer` runs the user's `recipe`, while `watcher` and `uses` fill in each step. `replay` repeats
a step's passes without the step function.
"""
