"""Capture, isolate, take the floor, judge."""
