"""The result of `accuracy.operator`."""

from __future__ import annotations

from pytest_accuracy.results.check import Check


class OperatorParity(Check, kw_only=True, tag="operator"):
    pass
