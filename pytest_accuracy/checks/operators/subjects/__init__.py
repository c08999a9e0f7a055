"""Where an operator comes from: the user, the catalogue, or a model's calls."""
