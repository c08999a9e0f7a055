"""Parity tests of single operators.

A subject is two `sides` and their `inputs`. `examining` has them compared, and each gap explained.
"""
