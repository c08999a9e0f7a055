"""Turns a validated cause into a patch, applies it, and judges a second run. From results alone."""
