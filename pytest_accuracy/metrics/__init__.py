"""Scores: the rule that gates on them, and the ways to get them.

A measurement comes from the user, from `stored` files, or from `streaming` a dataset through two
models. `gate` judges it, and `tracing` follows a drop to its cause.
"""
