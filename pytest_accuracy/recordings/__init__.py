"""Stored tensors: recordings in baselines/, checkpoints and dumps."""
