"""Readers of training logs, in every format, into one shape."""
