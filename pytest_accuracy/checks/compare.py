from typing import Any

from pytest_accuracy.checks.context import Context
from pytest_accuracy.errors import CannotCheck
from pytest_accuracy.results.comparison import Comparison


def compare(context: Context, /, *args: Any, **kwargs: Any) -> Comparison:
    raise CannotCheck("accuracy.compare is not available yet.")
