"""`accuracy.behaviour`."""

from __future__ import annotations

from pytest_accuracy.checks.context import Context
from pytest_accuracy.errors import CannotCheck
from pytest_accuracy.results.behaviour import Behaviour


def behaviour(context: Context, /) -> Behaviour:
    raise CannotCheck("accuracy.behaviour is not available yet.")
