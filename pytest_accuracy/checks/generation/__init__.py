"""`accuracy.generate`: compares the ids, settings, logits and caches of two language models."""
