"""Tries edits of the code that builds the model, by building it again."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager, suppress
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from itertools import islice
from math import prod
from typing import TypeVar

from pytest_accuracy.causes.built.candidates import Candidate
from pytest_accuracy.causes.code.edits import brief
from pytest_accuracy.causes.side_effects import does_harm, is_editable
from pytest_accuracy.engine.hypothesis import Fault
from pytest_accuracy.engine.lab import BudgetSpent
from pytest_accuracy.engine.layer_fault import LayerFault
from pytest_accuracy.errors import CannotCheck
from pytest_accuracy.messages import say
from pytest_accuracy.source.files import Written
from pytest_accuracy.source.slices import Slicer, Step
from pytest_accuracy.traces.building import Build
from pytest_accuracy.traces.changes import Change, EditConstruction
from pytest_accuracy.traces.code import Place
from pytest_accuracy.traces.structure import Module

Effect = TypeVar("Effect", bound=Change)
Mends = Callable[[EditConstruction], bool]

# Counted, not timed, to be repeatable. A part costs its layers and its weights.
ELEMENTS_TO_SPEND, ELEMENTS_OF_A_LAYER = 1e8, 5e4
MOST_EDITS = 150
MOST_HARMFUL = 3
MOST_FAILED_SEARCHES = 2


@dataclass(frozen=True)
class Repair:
    change: EditConstruction
    before: str
    after: str
    places: list[Place]

    @property
    def key(self) -> tuple[object, ...]:
        return self.places[0], self.before, self.after

    @property
    def words(self) -> str:
        before, after = brief(self.before), brief(self.after)
        return say("causes.built_should_be", before=before, after=after)

    @property
    def hint(self) -> str:
        return say("causes.write_in_constructor", after=self.after, before=self.before)


@dataclass
class _Memory:
    """Of one diagnosis, since each repeat of a block has the same fault."""

    repairs: list[Repair] = field(default_factory=list)
    failed: Counter[object] = field(default_factory=Counter)


def _memory_of(fault: Fault) -> _Memory:
    return fault.lab.remembered.setdefault(_Memory, _Memory())


def if_affordable() -> AbstractContextManager[None]:
    """A difference is reported even if the search for its edit cannot finish."""
    return suppress(BudgetSpent, CannotCheck)


def effects_of(change: EditConstruction, kind: type[Effect]) -> Iterator[Effect]:
    return (each for each in change.effects if isinstance(each, kind))


def known_repair(fault: Fault, mends: Mends) -> Repair | None:
    repairs = _memory_of(fault).repairs
    return next((each for each in repairs if mends(each.change)), None)


class Search:
    """For one module of the target."""

    def __init__(self, fault: Fault, module: Module) -> None:
        self._fault, self._module = fault, module
        self._memory = _memory_of(fault)

    @cached_property
    def build(self) -> Build | None:
        fault = self._fault
        if not (isinstance(fault, LayerFault) and fault.can_experiment):
            return None
        return fault.lab.experiment(fault.subject, lambda: fault.target.build_of(self._module))

    def steps_to(self, name: str) -> list[Step]:
        slicer = self.build and Slicer(self._fault.sources, self.build)
        return slicer.of_attribute(self._module, name) if slicer else []

    def reaches(self, written: Written) -> bool:
        """Whether building again would show what an edit of this expression does."""
        if self.build is None or self.build.by_factory:
            return self.build is not None
        file, line = written.place
        return any(run.function.file == file and line in run.lines for run in self.build.runs)

    def run_as_far_as(self, step: Step) -> None:
        assert self.build is not None
        self._fault.target.rebuilt(self.build, only=self._smallest_part(step))

    def repair(self, key: object, candidates: Iterable[Candidate], mends: Mends) -> Repair | None:
        """The first candidate that `mends` the value and harms nothing else.

        `key` is equal for the same search in another repeat of a block.
        """
        if known := known_repair(self._fault, mends):
            return known
        if self.build is None or self._memory.failed[key] >= MOST_FAILED_SEARCHES:
            return None
        for repair in islice(self._that_mend(candidates, mends), MOST_HARMFUL):
            if not does_harm(self._fault, repair.change):
                self._memory.repairs.append(repair)
                return repair
        self._memory.failed[key] += 1
        return None

    def _that_mend(self, candidates: Iterable[Candidate], mends: Mends) -> Iterator[Repair]:
        assert self.build is not None
        fault, left = self._fault, ELEMENTS_TO_SPEND
        seen: set[object] = set()
        for candidate in candidates:
            written, key = candidate.written, (candidate.old, candidate.new)
            if key in seen or not is_editable(fault, written):
                continue
            if left < 0 or len(seen) >= MOST_EDITS:
                return
            seen.add(key)
            part = self._smallest_part(candidate.step)
            left -= _cost(part or self.build.part)
            edit = fault.sources.replacement(written, candidate.new)
            rebuilt = partial(fault.target.rebuilt, self.build, written.file.path, edit)
            change = fault.lab.experiment(fault.subject, partial(rebuilt, part))
            if part and change and mends(change):
                change = fault.lab.experiment(fault.subject, rebuilt)
            if change and mends(change):
                before = " ".join(edit.old.split())
                label = say("causes.code_for", after=brief(edit.new), before=brief(before))
                places = list(dict.fromkeys([written.place, *candidate.step.places]))
                yield Repair(replace(change, label=label), before, edit.new, places)

    def _smallest_part(self, step: Step) -> Module | None:
        """The one whose constructor runs this step, unless only the whole build does."""
        assert self.build is not None
        runs = step.run.lineage() if step.run else ()
        built = (run.builds for run in runs if run.function.name == "__init__")
        around = self.build.smaller_parts & set(self._module.lineage())
        return next((each for each in built if each in around), None)


def _cost(part: Module) -> float:
    sizes = (prod(weight.value.shape) for each in part.walk() for weight in each.weights)
    return sum(sizes) + ELEMENTS_OF_A_LAYER * len(list(part.walk()))


def as_written(written: Written, new: str) -> Candidate:
    """For an expression that was found by reading the source."""
    return Candidate(Step(written, None), written.node, new)
