"""The result of `accuracy.behaviour`."""

from __future__ import annotations

from pytest_accuracy.results.check import Check


class Behaviour(Check, kw_only=True, tag="behaviour"):
    pass
