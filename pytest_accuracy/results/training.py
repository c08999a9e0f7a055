"""The result of `accuracy.train`."""

from __future__ import annotations

from pytest_accuracy.results.check import Check


class Training(Check, kw_only=True, tag="train"):
    pass
