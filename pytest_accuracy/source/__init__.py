"""Parses, locates and rewrites the user's code. Experiments and fix mode share it."""
