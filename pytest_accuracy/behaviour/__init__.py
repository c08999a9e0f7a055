"""Debugging a language model from its answers alone: detect, gather, analyse, refine."""
