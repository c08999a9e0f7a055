"""The two sides' steps, from the last values that agree to the wrong value and the right one."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cache, cached_property, partial
from itertools import chain

import numpy as np

from pytest_accuracy.causes.code.agreement import Agreement, Known
from pytest_accuracy.causes.code.operation_steps import steps_of
from pytest_accuracy.engine.hypothesis import Fault
from pytest_accuracy.numerics.difference import is_near
from pytest_accuracy.numerics.dtypes import Array
from pytest_accuracy.numerics.values import Value
from pytest_accuracy.traces.calls import Operation
from pytest_accuracy.traces.expressions import Computation, Step


@dataclass(kw_only=True)
class WrongValue:
    """A value that the target's code gets wrong, with a way to run that code on each side.

    The fault's `measure` must run the target's code under the changes that it is given.
    """

    fault: Fault
    wrong: Array
    right: Array
    """The baseline's, laid out as the target's."""
    run_target: Callable[[], object]
    run_baseline: Callable[[], object] | None = None
    """None if it cannot run, as a recording cannot."""
    baseline_operations: Sequence[Operation] = ()
    target_operations: Sequence[Operation] = ()
    known: Mapping[str, Value] = field(default_factory=dict)
    """More of the baseline's values, each by a name for a sentence."""
    inputs: Mapping[str, Value] = field(default_factory=dict)
    """The model's own, to say where a difference lies."""
    numbers: Sequence[float] = ()
    """More numbers that the baseline computes with."""

    @property
    def tolerance(self) -> float:
        """A faint fault's values are nearly right too, and must not count as agreeing."""
        gap = self.fault.gap
        return max(min(10 * gap.limit, gap.error / 3), gap.limit / 2, 1e-6)


class Region:
    """One side's steps that lead to `end` and have no match on the other side."""

    def __init__(self, end: Step, agrees: Callable[[Step], bool], agreement: Agreement) -> None:
        self.end, self._agrees, self._agreement = end, agrees, agreement
        own, pending = {end: None}, [end]
        agreed: dict[Step, None] = {}
        while pending:
            for step in pending.pop().inputs():
                if step not in own and step not in agreed:
                    if agrees(step) and not self._hides_a_difference(step, agrees):
                        agreed[step] = None
                    else:
                        own[step] = None
                        pending.append(step)
        self.steps = sorted(own, key=lambda step: step.position)
        self.agreed = sorted(agreed, key=lambda step: step.position)
        """The last steps whose values the other side has too."""
        self._own = set(own)

    def __contains__(self, step: Step) -> bool:
        return step in self._own

    def ending_at(self, step: Step) -> Region:
        return Region(step, self._agrees, self._agreement)

    def _hides_a_difference(self, step: Step, agrees: Callable[[Step], bool]) -> bool:
        """Adding a wrong mask of zeros changes nothing, so its result has a match all the same."""
        inputs = step.maker.inputs()
        if step.value is None or len(inputs) < 2 or all(map(agrees, inputs)):
            return False
        return any(self._agreement.is_equal(step.value, each.value) for each in inputs)

    def before(self, steps: Iterable[Step]) -> list[Step]:
        """These steps and all that lead to them, as far as the agreed ones, in order."""
        found = dict.fromkeys(steps)
        pending = list(found)
        while pending:
            step = pending.pop()
            new = [each for each in step.inputs() if each not in found] if step in self else []
            found |= dict.fromkeys(new)
            pending += new
        return sorted(found, key=lambda step: step.position)

    @cached_property
    def depths(self) -> dict[Step, int]:
        """How many computations lie between each step and the agreed values."""
        depths: dict[Step, int] = {}
        for step in self.steps:
            deepest = max((depths.get(each, 0) for each in step.inputs()), default=0)
            depths[step] = deepest + (step.origin is None)
        return depths

    def moved_from(self, step: Step) -> Step | None:
        """The step whose value this one only hands on or rearranges, or whose mask it builds on."""
        agreement, own, inputs = self._agreement, step.value, step.inputs()
        same = (e for e in inputs if own and e.value and agreement.is_shuffled(e.value, own))
        masks = (
            each for each in inputs if agreement.is_mask(own) and agreement.is_mask(each.value)
        )
        return next(chain(same, masks), None)

    def moves(self, step: Step) -> Iterator[Step]:
        """The step, and the earlier ones that hold the same numbers."""
        current: Step | None = step
        while current:
            yield current
            current = self.moved_from(current)


class Difference:
    def __init__(self, code: WrongValue, computation: Computation, end: Step) -> None:
        self.code, self.fault, self.computation = code, code.fault, computation
        self.agreement = Agreement(code.tolerance)
        run, sources = code.run_baseline, self.fault.sources
        traced = self.fault.baseline.computation(run, sources) if run else None
        self.stacked = list(_stacked(traced.steps if traced else ()))
        graphs = [traced.steps if traced else [], steps_of(code.baseline_operations)]
        self.baseline_steps = [step for graph in graphs for step in graph]
        known = [*_values([*self.baseline_steps, *self.stacked]), *code.known.values()]
        known += [self.agreement.contents(each).core for each in dict.fromkeys(known)]
        self.in_baseline = Known(self.agreement, known)
        self.in_target = Known(self.agreement, _values(computation.steps))
        self.target = self._region(end, self.in_baseline)
        ends = (self._end_in(graph, Value.of(code.right)) for graph in graphs)
        self.baselines = [self._region(each, self.in_target) for each in ends if each]
        """As its source has it, and as the framework's operations. Either may be missing."""

    @classmethod
    def of(cls, code: WrongValue) -> Difference | None:
        """None if no expression of the user's gives the wrong value."""
        computation = code.fault.target.computation(code.run_target, code.fault.sources)
        steps = computation.steps if computation else ()
        alike = (s for s in reversed(steps) if s.value and s.value.shape == code.wrong.shape)
        tolerance = code.tolerance / 10
        end = next(
            (s for s in alike if s.value and is_near(code.wrong, s.value.read(), tolerance)), None
        )
        if end and not end.site:  # An item of a tuple that is returned.
            end = end.origin or end
        return cls(code, computation, end) if computation and end else None

    def _region(self, end: Step, other: Known) -> Region:
        structures = self.fault.baseline.structure, self.fault.target.structure
        weights = {w.value for each in structures for w in each.weights if w.kind == "parameter"}

        def agrees(step: Step) -> bool:
            if other is self.in_baseline and step.value and self._is_one_samples(step.value):
                return False
            if step.value is None or step.value in weights or other.has(step.value):
                return True
            return other is self.in_target and other.has(self.agreement.contents(step.value).core)

        return Region(end, agrees, self.agreement)

    def _is_one_samples(self, value: Value) -> bool:
        """The largest of a batch is also the largest of one sample, which is no agreement."""
        if value.shape:
            return False
        numbers = (each.read() for each in _values(self.stacked) if len(each.shape) == 1)
        return any(0 < np.isclose(each, value.read()).sum() < each.size for each in numbers)

    def _end_in(self, steps: Sequence[Step], value: Value) -> Step | None:
        tests = self.agreement.is_in_order, self.agreement.is_rearranged
        # The operations go on into the next layer, where a recording has lost the value's maker.
        order = [s for s in steps if s.operands] if steps and steps[0].frame < 0 else steps[::-1]
        alike = (s for test in tests for s in order if s.value and test(s.value, value))
        return next(alike, None)

    @cached_property
    def wanted(self) -> list[Step]:
        """The baseline's steps whose values one of the target's might be meant to have."""
        found: list[Step] = []
        for region in self.baselines:
            moved = (each for step in region.agreed for each in region.moves(step))
            found += sorted(
                {each.maker for each in (*region.steps, *moved)}, key=lambda s: s.position
            )
        made = {step.site for step in found if step.site}
        return found + [step for step in self.stacked if step.site in made]


def _stacked(steps: Sequence[Step]) -> Iterator[Step]:
    """Where the baseline loops over the samples, the target may compute them all at once."""
    by_site = defaultdict(list)
    for step in steps:
        if step.site and step.value and not step.origin:
            by_site[step.site].append(step)
    for first, *rest in by_site.values():
        values = _values([first, *rest])
        if rest and len({value.shape for value in values}) == 1:
            shape = (len(values), *values[0].shape)
            value = Value(shape, values[0].dtype, cache(partial(_stack, values)))
            yield replace(first, value=value)


def _stack(values: list[Value]) -> Array:
    return np.stack([each.read() for each in values])


def _values(steps: Iterable[Step]) -> list[Value]:
    return [step.value for step in steps if step.value]
