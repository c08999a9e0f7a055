"""`accuracy.explore`: `compare`, on inputs that are derived from one example.

`plan` lists them, `trials` judges each by its outputs, and `shrinking` finds what wakes a failure.
"""
