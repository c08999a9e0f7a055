"""Compare a model with its baseline, and name the cause of a gap."""

from __future__ import annotations

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from pytest_accuracy.catalogue.specs import Spec
    from pytest_accuracy.checks.accuracy import Accuracy, AccuracyError
    from pytest_accuracy.settings import Pair, Tolerance

__all__ = ["Accuracy", "AccuracyError", "Pair", "Spec", "Tolerance"]

# Every pytest run imports this package, so nothing is loaded until it is asked for.
_HOMES = {
    "Accuracy": "checks.accuracy",
    "AccuracyError": "checks.accuracy",
    "Pair": "settings",
    "Spec": "catalogue.specs",
    "Tolerance": "settings",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)
