"""Comparing how two language models decode: prompts, settings, logits and caches."""
