"""Seeded pairs of small models, right and wrong, that test the verdict of `compare`."""
