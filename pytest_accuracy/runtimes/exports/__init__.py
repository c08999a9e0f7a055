"""Models that are no framework's module: exported graphs, and plain functions.

Each is wrapped so that it looks like a model with layers, and then runs as a live model does.
"""
