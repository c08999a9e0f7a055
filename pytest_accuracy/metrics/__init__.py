"""Scores on both sides: computing them, reading them from files, and gating on them."""
