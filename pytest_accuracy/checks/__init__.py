"""One folder for each public check, which reaches a verdict and then asks for a diagnosis."""
