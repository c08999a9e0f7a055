"""Diagnoses a fine-tuning run from the files that it left behind."""
