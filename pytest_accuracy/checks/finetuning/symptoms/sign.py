"""What a detector returns, and how it says that it lacks its evidence."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import TypeVar

from pytest_accuracy.results.finetuning import SuspectRow

T = TypeVar("T")


@dataclass
class Sign:
    evidence: list[str]
    harmless: bool = False
    """Worth a remark, but no fault of this run."""
    step: float | None = None
    classes: list[str] = field(default_factory=list)
    rows: list[SuspectRow] = field(default_factory=list)
    share: float | None = None
    """The share of the rows or predictions that are affected."""


Signs = dict[str, Sign]
"""The symptoms found so far, by kind."""


class Missing(Exception):
    """A detector lacks its evidence. The argument is a key of finetuning/missing.yaml."""


def need(evidence: T | None, name: str) -> T:
    if evidence is None or (hasattr(evidence, "__len__") and not evidence):
        raise Missing(name)
    return evidence
