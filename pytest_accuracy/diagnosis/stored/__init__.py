"""Diagnosis from stored values alone, where no experiment can run."""
