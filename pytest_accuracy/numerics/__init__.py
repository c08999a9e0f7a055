"""Errors, floors, relations and statistics, on NumPy arrays."""
