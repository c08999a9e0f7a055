"""Runs two sides' training steps in lockstep, and measures where they part."""
