"""The metrics that `evaluate` can compute."""
