"""Runs a live model's own decoding loop, and watches or changes its steps."""
