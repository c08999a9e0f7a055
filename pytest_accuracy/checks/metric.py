"""`accuracy.metric`."""

from __future__ import annotations

from pytest_accuracy.checks.context import Context
from pytest_accuracy.errors import CannotCheck
from pytest_accuracy.results.metrics import Metrics


def metric(context: Context, /) -> Metrics:
    raise CannotCheck("accuracy.metric is not available yet.")
