"""One side of an operator, as something that runs and as source text."""
