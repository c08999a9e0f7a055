"""The runner of a live model: it runs the model, changes it in memory, and puts all of it back."""
