"""Parity tests of single operators."""
