"""Derives other inputs from one example, for `explore` and `invariants`."""
