"""Readers of a run's folder: its task, configuration, scores and data."""
