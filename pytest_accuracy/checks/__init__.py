"""One module for each public check: measure, then ask for a diagnosis."""
