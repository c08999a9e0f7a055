"""Runs cases on both sides, and finds the gaps that rounding does not account for."""
