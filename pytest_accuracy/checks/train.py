"""`accuracy.train`."""

from __future__ import annotations

from pytest_accuracy.checks.context import Context
from pytest_accuracy.errors import CannotCheck
from pytest_accuracy.results.training import Training


def train(context: Context, /) -> Training:
    raise CannotCheck("accuracy.train is not available yet.")
