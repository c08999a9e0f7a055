"""Metric files."""
