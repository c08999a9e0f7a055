"""Hypotheses, experiments and ranking."""
