"""Compares two training logs."""
