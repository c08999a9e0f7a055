"""A claim that two runs of one model agree, and its measurement."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from functools import partial
from itertools import product

import numpy as np

from pytest_accuracy.checks.context import Args, Context, Kwargs
from pytest_accuracy.checks.variations.running import not_finite, require_indices_in_range
from pytest_accuracy.engine.judging.gaps import Gap, worst
from pytest_accuracy.engine.judging.limits import Limits
from pytest_accuracy.engine.judging.outputs import names_of
from pytest_accuracy.engine.judging.patterns import is_ignored
from pytest_accuracy.engine.pairing.slots import TensorMatch
from pytest_accuracy.errors import CannotCheck
from pytest_accuracy.messages import say
from pytest_accuracy.numerics.difference import relative_error
from pytest_accuracy.numerics.dtypes import Array, rounding
from pytest_accuracy.numerics.thresholds import FLOORS, TIE
from pytest_accuracy.numerics.values import Store, Value
from pytest_accuracy.results.text import figure
from pytest_accuracy.runtimes.live.model import Model
from pytest_accuracy.runtimes.live.runner import LiveRunner
from pytest_accuracy.traces.calls import Call, Slot, slots_of
from pytest_accuracy.traces.changes import BreakTies
from pytest_accuracy.traces.runner import Observer

Inputs = tuple[Args, Kwargs]
Cut = Callable[[Array], Array]


class NotRepeatable(CannotCheck):
    """The model is random, so no rule can be judged."""


@dataclass(frozen=True)
class Claim:
    """What the `small` run returns is a part of what the `large` run returns."""

    words: str
    """Completes "... differs"."""
    small: Inputs
    large: Inputs
    earlier: Inputs | None = None
    """A call before the large one."""
    is_at_end: bool = False
    times: int | None = None
    """Where only the batch differs: how many times as large it is."""
    kept: tuple[int, int] | None = None
    """Where the runs have one size: so many first positions, of so many, have the same inputs."""
    of_wholes: bool = False
    """It also holds for outputs that have no part to cut out, such as a pooled one."""
    of_caches: bool = False

    def cut(self, expected: Array, actual: Array, wholes: bool = True) -> Cut | None:
        """What takes the small run's part out of the large run's tensor. A model may have merged
        two axes in either order, so of those layouts the one that fits best counts.
        """
        cuts = list(self._cuts(expected, actual, wholes))
        if not cuts[1:]:
            return next(iter(cuts), None)
        return min(cuts, key=lambda cut: relative_error(expected, cut(actual)))

    def _cuts(self, expected: Array, actual: Array, wholes: bool) -> Iterator[Cut]:
        if expected.ndim != actual.ndim or not expected.size:
            return
        if expected.shape != actual.shape:
            for index in product(*map(self._slices, expected.shape, actual.shape)):
                yield partial(_taken, index)
            return
        kept, length = self.kept or (0, -1)
        axes = [at for at, size in enumerate(expected.shape) if size == length]
        for axis in axes:
            yield partial(_filled, np.indices(expected.shape, sparse=True)[axis] >= kept, expected)
        if wholes and not axes:
            yield np.asarray

    def _slices(self, small: int, large: int) -> list[slice]:
        if small == large:
            return [slice(None)]
        if small > large or self.times not in (None, large / small):
            return []
        block = slice(large - small, None) if self.is_at_end else slice(small)
        step = large // small
        strided = slice((step - 1) * self.is_at_end, None, step)
        return [block, strided] if small > 1 and not large % small else [block]


def _filled(places: Array, filling: Array, array: Array) -> Array:
    return np.where(places, filling, array)


def _taken(index: tuple[slice, ...], array: Array) -> Array:
    return array[index]


@dataclass
class Measured:
    claim: Claim
    small: LiveRunner
    large: list[Call]
    gap: Gap | None
    """Of the worst output. None if the claim says nothing of any."""
    has_ties: bool = False

    @property
    def fails(self) -> bool:
        return self.gap is not None and self.gap.is_fault


class Judge:
    """The small run stands where a baseline would, so the limits come from its rounding."""

    def __init__(self, context: Context, model: Model, precision: str) -> None:
        self._context, self._model, self._precision = context, model, precision

    def runner(self, inputs: Inputs) -> LiveRunner:
        """Raises ModelCrashed for an index that is out of range."""
        store = Store(self._context.settings.memory_mb / 2)
        runner = self._context.runner(self._model, *inputs, store)
        require_indices_in_range(runner)
        return runner

    @contextmanager
    def large(self, claim: Claim) -> Iterator[LiveRunner]:
        with ExitStack() as stack:
            if claim.earlier:
                stack.enter_context(self.runner(claim.earlier).after_a_call())
            yield self.runner(claim.large)

    def measure(self, claim: Claim) -> Measured:
        small = self.runner(claim.small)
        if not_finite(small.calls[0]) >= small.calls[0].outputs.keys() != set():
            raise CannotCheck(say("invariants.not_finite"))
        with self.large(claim) as runner:
            large = runner.calls
        found = Measured(claim, small, large, self._worst(claim, small, large[0]))
        return (found.fails and self._with_ties_broken(found)) or found

    def _worst(self, claim: Claim, small: LiveRunner, large: Call) -> Gap | None:
        root, settings, gaps = small.calls[0], self._context.settings, []
        limits = Limits(small, settings.tolerance, self._precision, self._precision)
        fixed, returned = frozenset(slots_of(root, "input")), root.effects[0]
        for name, part in returned.parts.items():
            is_judged = claim.of_caches or not part.is_in_cache
            if not (is_judged and name in root.outputs and name in large.outputs):
                continue
            match, actual = TensorMatch((Slot(root, "output", name),)), large.outputs[name].read()
            cut = claim.cut(match.read(), actual, claim.of_wholes)
            if cut is None or is_ignored(settings, names_of(returned, part)):
                continue
            distance = limits.distance(match, cut(actual))
            limit = limits.of(match, distance, fixed)
            if limit.is_trusted:
                gaps.append(Gap(name, distance.error, limit.value))
            elif part.kind == "tensor":  # A plain number may be a time.
                call = small.mode_call(training=False)
                raise NotRepeatable(
                    say("invariants.random", spread=figure(limit.spread), call=call)
                )
        return worst(gaps)

    def _with_ties_broken(self, found: Measured) -> Measured | None:
        """Another batch size rounds in another way, which may turn a top-k or an argmax."""
        claim, small, choices = found.claim, found.small, []
        if not small.choices:
            return None
        with self.large(claim) as large:
            pairs = list(zip(small.choices, large.choices, strict=False))
        for (own, _), (scores, ranks) in pairs:
            if own.shape == scores.shape:
                choices.append((scores, ranks))
            elif cut := claim.cut(own.read(), scores.read()):
                choices.append((Value.of(cut(scores.read())), Value.of(cut(ranks.read()))))
        again = self.runner(claim.small)
        limit = TIE * FLOORS * rounding(self._precision)
        with again.changed([BreakTies(choices, limit)]):
            if not again.run(Observer()).ties:
                return None
            gap = self._worst(claim, again, found.large[0])
        return None if gap and gap.is_fault else Measured(claim, again, found.large, gap, True)
