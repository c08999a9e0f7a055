"""The result of `accuracy.convert`."""

from __future__ import annotations

from msgspec import Struct

from pytest_accuracy.results.check import Check
from pytest_accuracy.results.comparison import Comparison


class ConvertedWeight(Struct, kw_only=True, omit_defaults=True):
    """One tensor of the checkpoint."""

    name: str
    sources: list[str] = []
    """The baseline's weights that it is made of. Without any, it has the target's own values."""
    steps: list[str] = []
    """What was done to them, such as "transposed"."""


class Conversion(Check, kw_only=True, tag="convert"):
    path: str | None = None
    """The checkpoint, if it was written."""
    loading: str | None = None
    """Source text that loads it into `model`."""
    weights: list[ConvertedWeight] = []
    comparison: Comparison | None = None
    """With the file loaded; or, where it failed before that, with the baseline's weights copied."""
