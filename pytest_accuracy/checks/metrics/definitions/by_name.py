"""The built-in metrics, by name."""

from __future__ import annotations

import re
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

from pytest_accuracy.checks.metrics.definitions import summed
from pytest_accuracy.checks.metrics.definitions.base import Metric
from pytest_accuracy.checks.metrics.definitions.custom import Custom
from pytest_accuracy.checks.metrics.definitions.per_class import PerClass
from pytest_accuracy.checks.metrics.definitions.summed import Summed, mean
from pytest_accuracy.errors import CannotCheck
from pytest_accuracy.messages import say
from pytest_accuracy.settings import resolve

_SUMMED: dict[str, tuple[summed.Terms, bool, Callable[[Any], float]]] = {
    "accuracy": (summed.correct, True, mean),
    "exact_match": (summed.all_correct, True, mean),
    "cross_entropy": (summed.log_loss, False, mean),
    "perplexity": (summed.log_loss, False, lambda sums: float(np.exp(mean(sums)))),
    "mae": (summed.error_to_the(1), False, mean),
    "mse": (summed.error_to_the(2), False, mean),
    "rmse": (summed.error_to_the(2), False, lambda sums: float(np.sqrt(mean(sums)))),
    "r2": (summed.variances, False, summed.r2),
}
_TOP = re.compile(r"top[_-]?([1-9]\d*)(_accuracy)?")


def reads_only_the_best(definition: Any, number: int) -> bool:
    """Whether it needs only so many of the classes' scores, the label's and the softmax's sum."""
    if not isinstance(definition, str) or ":" in definition:
        return False
    return not (top := _TOP.fullmatch(definition.lower())) or int(top[1]) < number


def definitions(wanted: Any) -> dict[str, Any]:
    """Each metric's definition by its name, from a name, a function, a mapping or a list."""
    found: dict[str, Any] = {}
    for entry in wanted if isinstance(wanted, list | tuple) else [wanted]:
        if isinstance(entry, Mapping):
            found |= entry
        elif isinstance(entry, str):
            found[entry.rpartition(":")[2]] = entry
        elif getattr(entry, "__name__", "").isidentifier():
            found[entry.__name__] = entry
        else:
            raise CannotCheck(say("metrics.unnamed_metric", entry=entry))
    if not found:
        raise CannotCheck(say("metrics.no_metrics"))
    return found


def metric_of(name: str, definition: Any) -> Metric:
    text = str(definition).lower()
    if callable(definition) or (isinstance(definition, str) and ":" in definition):
        return Custom(name, resolve(definition))
    if text in _SUMMED:
        return Summed(name, *_SUMMED[text])
    if top := _TOP.fullmatch(text):
        return Summed(name, summed.in_top(int(top[1])), True)
    if parts := re.fullmatch(r"(?:(macro|micro|weighted)_)?(precision|recall|f1)", text):
        return PerClass(name, kind=parts[2], average=parts[1])
    raise CannotCheck(
        say("metrics.unknown_metric", definition=definition, names=", ".join(_SUMMED))
    )
