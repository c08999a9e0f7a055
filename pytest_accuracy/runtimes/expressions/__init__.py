"""Traces the expressions of the user's code, replaces their values, and evaluates new ones."""
