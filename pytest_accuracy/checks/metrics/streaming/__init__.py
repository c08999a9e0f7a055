"""Runs both sides over a dataset, batch by batch."""
