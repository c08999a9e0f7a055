"""`accuracy.evaluate`."""

from __future__ import annotations

from pytest_accuracy.checks.context import Context
from pytest_accuracy.errors import CannotCheck
from pytest_accuracy.results.evaluation import Evaluation


def evaluate(context: Context, /) -> Evaluation:
    raise CannotCheck("accuracy.evaluate is not available yet.")
