"""The result of `accuracy.finetune`."""

from __future__ import annotations

from pytest_accuracy.results.check import Check


class Finetuning(Check, kw_only=True, tag="finetune"):
    pass
