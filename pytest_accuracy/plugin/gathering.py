"""Moved to `ranks.gathering`."""

from pytest_accuracy.plugin.ranks.gathering import Gathering

__all__ = ["Gathering"]
