"""One side of a single operator: as something that runs, and as source text for a script."""
