"""The result of `accuracy.metric`."""

from __future__ import annotations

from pytest_accuracy.results.check import Check


class Metrics(Check, kw_only=True, tag="metric"):
    pass
