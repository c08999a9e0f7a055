"""`accuracy.finetune`."""

from __future__ import annotations

from pytest_accuracy.checks.context import Context
from pytest_accuracy.errors import CannotCheck
from pytest_accuracy.results.finetuning import Finetuning


def finetune(context: Context, /) -> Finetuning:
    raise CannotCheck("accuracy.finetune is not available yet.")
