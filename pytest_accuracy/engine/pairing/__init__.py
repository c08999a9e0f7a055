"""Matches two models: weights, then modules, then calls and the tensors that they pass."""
