"""Measures the target against the baseline, and says which tensors are over their limit."""
