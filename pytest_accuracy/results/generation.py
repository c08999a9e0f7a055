"""The result of `accuracy.generate`."""

from __future__ import annotations

from pytest_accuracy.results.check import Check


class Generation(Check, kw_only=True, tag="generate"):
    pass
