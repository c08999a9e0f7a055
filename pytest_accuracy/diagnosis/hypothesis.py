"""A possible cause, with the change that would prove it."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass, field
from typing import Any

from pytest_accuracy.measuring.operations import Intervention
from pytest_accuracy.results.causes import Domain, Edit, Stage, Status, TriageStep, Values
from pytest_accuracy.runtimes.frames import Place
from pytest_accuracy.runtimes.structure import Module

Mend = Callable[[], AbstractContextManager[Any]]


@dataclass(eq=False, kw_only=True)
class Hypothesis:
    kind: str
    mistake: tuple[object, ...] = ()
    """With `kind`, equal wherever the same mistake was made."""
    domain: Domain
    stage: Stage = "forward"
    summary: str
    hint: str
    change: str = ""
    """Completes "With ..., the error falls"."""

    mend: Mend | None = None
    """Changes the target, in memory, for a block."""
    intervention: Intervention | None = None
    """Or changes the operations of one stretch."""
    is_local: bool = False
    """The mend holds only where the stretch is repeated, not in a run of the whole model."""
    frees_children: bool = False
    """The change reaches into the stretch's children, so they run too."""

    module: Module | None = None
    """The target's module that it is about, if not the stretch's own."""
    places: list[Place] = field(default_factory=list)
    operator: str | None = None
    values: list[Values] = field(default_factory=list)
    evidence: list[str] = field(default_factory=list)
    edits: list[Edit] = field(default_factory=list)
    is_unaffected: Callable[[Module], bool] = lambda _module: True
    """For a module outside the cause: whether `edits` leave it as it is."""
    triage: list[TriageStep] = field(default_factory=list)
    repro: Callable[[], str | None] | None = None
    """Writes a standalone script."""

    @property
    def key(self) -> tuple[object, ...]:
        return self.kind, *self.mistake


@dataclass(eq=False)
class Outcome:
    hypothesis: Hypothesis
    status: Status
    after: float | None = None
    """The stretch's error in the experiment; None where none ran."""


@contextmanager
def attributes_set(native: Any, **values: Any) -> Iterator[None]:
    """Goes around a framework's `__setattr__`, which may register or refuse the value."""
    before = {name: vars(native)[name] for name in values if name in vars(native)}
    vars(native).update(values)
    try:
        yield
    finally:
        for name in values:
            vars(native).pop(name, None)
        vars(native).update(before)
