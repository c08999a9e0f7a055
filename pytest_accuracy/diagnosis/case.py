"""One wrong tensor under investigation, and the experiments on it."""

from __future__ import annotations

import math
import warnings
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

from pytest_accuracy.diagnosis.hypothesis import Hypothesis, Outcome
from pytest_accuracy.diagnosis.sources import Sources
from pytest_accuracy.measuring.footprint import files_run_by
from pytest_accuracy.measuring.measurement import Measurement
from pytest_accuracy.measuring.operations import Intervention, Operation
from pytest_accuracy.measuring.stretch import Stretch
from pytest_accuracy.numerics.dtypes import Array
from pytest_accuracy.runtimes.base import Kernel
from pytest_accuracy.runtimes.indexing import INDEXES, require_range
from pytest_accuracy.runtimes.model import SEED
from pytest_accuracy.runtimes.structure import Module


class BudgetSpent(Exception):
    pass


@dataclass
class Lab:
    """What all the cases of one comparison share."""

    measurement: Measurement
    sources: Sources
    experiments: int = 0
    edits: list[Hypothesis] = field(default_factory=list)
    """Edits that closed a gap, to try first on the next layer."""
    searched: list[Hypothesis] = field(default_factory=list)
    """Lines on which every edit has been tried."""

    outcomes: dict[object, list[Outcome]] = field(default_factory=lambda: defaultdict(list))
    """What each search found, by the code that it was in."""

    def spend(self) -> None:
        if self.experiments >= self.measurement.sides.settings.experiments:
            raise BudgetSpent
        self.experiments += 1

    @cached_property
    def baseline_files(self) -> set[str]:
        return set(map(self.sources.relative, files_run_by(self.measurement.sides.baseline)))

    @cached_property
    def called(self) -> set[Module]:
        return {call.module for call in self.measurement.isolation.calls}

    @cached_property
    def partners(self) -> dict[Module, Module]:
        """For a module of the target, the baseline's."""
        sides = self.measurement.sides
        by_call = self.measurement.isolation.partners
        return sides.names.equal | {call.module: by_call[call].call.module for call in by_call}


@dataclass(eq=False)
class Case:
    lab: Lab
    stretch: Stretch
    error: float
    limit: float

    def __post_init__(self) -> None:
        self.boundary = self.stretch.boundary
        self.sides = self.lab.measurement.sides
        self.target = self.sides.target
        self.sources = self.lab.sources

    @cached_property
    def expected(self) -> Array:
        return self.boundary.counterpart.read()

    @cached_property
    def modules(self) -> list[Module]:
        return self.stretch.modules()

    @cached_property
    def baseline_operations(self) -> list[Operation]:
        return self.stretch.baseline_trace()

    def closes(self, error: float | None) -> bool:
        return error is not None and error <= self.limit

    def error_of(self, array: Array) -> float:
        gap = self.lab.measurement.limits.gap(self.expected, array)
        if gap.allowed is not None and (gap.error <= gap.allowed) != self.closes(gap.error):
            # An element-wise tolerance has no one limit, so say it in terms of this case's.
            return self.limit if gap.error <= gap.allowed else math.nextafter(self.limit, 1)
        return gap.error

    def guess(
        self, hypotheses: Sequence[Hypothesis] = (), intervention: Intervention | None = None
    ) -> float | None:
        """An attempt with a change that may be nonsense."""

        def guarded(position: int, kernel: Kernel) -> Any:
            require_range(self.target.runtime, kernel)
            return intervention(position, kernel) if intervention else kernel.run(kernel.arguments)

        return self.attempt(hypotheses, guarded if self._indexes else intervention)

    @cached_property
    def _indexes(self) -> bool:
        return any(
            INDEXES.search(operation.name)
            and any("int" in v.dtype for v in operation.inputs.values())
            for operation in self.stretch.trace()
        )

    def rerun(
        self,
        hypotheses: Sequence[Hypothesis] = (),
        intervention: Intervention | None = None,
        seed: int = SEED,
    ) -> Array | None:
        """The tensor with these changes made; None if the target cannot run with them."""
        self.lab.spend()
        stretch = self.stretch
        if any(each.frees_children for each in hypotheses):
            stretch = replace(stretch, is_free=True)
        for each in hypotheses:
            intervention = each.intervention or intervention
        try:
            with mended(hypotheses), warnings.catch_warnings():
                warnings.simplefilter("ignore")  # They would be about code that nobody wrote.
                return stretch.run(intervention, seed)
        except Exception:  # A guess may be nonsense to the model, in any way.
            return None

    def attempt(
        self, hypotheses: Sequence[Hypothesis] = (), intervention: Intervention | None = None
    ) -> float | None:
        result = self.rerun(hypotheses, intervention)
        return None if result is None else self.error_of(result)


@contextmanager
def mended(hypotheses: Sequence[Hypothesis]) -> Iterator[None]:
    with ExitStack() as stack:
        for each in hypotheses:
            if each.mend:
                stack.enter_context(each.mend())
        yield
