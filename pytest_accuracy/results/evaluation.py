"""The result of `accuracy.evaluate`."""

from __future__ import annotations

from pytest_accuracy.results.check import Check


class Evaluation(Check, kw_only=True, tag="evaluate"):
    pass
