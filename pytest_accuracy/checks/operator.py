"""`accuracy.operator`."""

from __future__ import annotations

from pytest_accuracy.checks.context import Context
from pytest_accuracy.errors import CannotCheck
from pytest_accuracy.results.operators import OperatorParity


def operator(context: Context, /) -> OperatorParity:
    raise CannotCheck("accuracy.operator is not available yet.")
