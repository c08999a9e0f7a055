"""`accuracy.generate`."""

from __future__ import annotations

from pytest_accuracy.checks.context import Context
from pytest_accuracy.errors import CannotCheck
from pytest_accuracy.results.generation import Generation


def generate(context: Context, /) -> Generation:
    raise CannotCheck("accuracy.generate is not available yet.")
