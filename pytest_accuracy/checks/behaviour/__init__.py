"""`accuracy.behaviour`: finds a language model's failures, sorts them, and tries remedies."""
