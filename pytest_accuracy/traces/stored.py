"""A runner that answers from a stored trace: a recording's, a dump's, or a summarised one."""

from __future__ import annotations

import math
from collections.abc import Iterable, Iterator, Sequence, Set
from contextlib import contextmanager
from dataclasses import dataclass, replace

from msgspec import structs

from pytest_accuracy.numerics.dtypes import Array, is_float
from pytest_accuracy.numerics.slices import SliceFloors
from pytest_accuracy.numerics.values import Store, Value
from pytest_accuracy.results.check import Environment
from pytest_accuracy.settings import Side
from pytest_accuracy.traces.calls import Call, End, Slot, Trace, scopes_of, slots_in_order, slots_of
from pytest_accuracy.traces.changes import BreakTies, Change
from pytest_accuracy.traces.runner import Ability, Capture, ForwardRunner, Observer, Run
from pytest_accuracy.traces.structure import Module
from pytest_accuracy.traces.switches import Platform


@dataclass(frozen=True, eq=False)
class _Stored:
    value: Value

    @property
    def array(self) -> Array:
        return self.value.read()

    @property
    def identity(self) -> int:
        return id(self.value)

    def keep(self, store: Store) -> Value:
        return self.value


class StoredRunner(ForwardRunner):
    def __init__(self, side: Side, trace: Trace, environment: Environment) -> None:
        super().__init__(side, trace.structure)
        self._trace, self._environment = trace, environment
        self.estimated: dict[str, None] = {}
        """The modules whose floor had to be estimated from the recorded ones."""
        has = {Ability.TENSORS: not trace.has_summaries, Ability.FLOORS: bool(trace.floors)}
        self.abilities = frozenset(ability for ability in has if has[ability])
        if trace.ties:
            self.choices = trace.ties

    @property
    def trace(self) -> Trace:
        return self._trace

    def environment(self, inputs: Iterable[Value] = ()) -> Environment:
        return structs.replace(self._environment)

    def platform(self) -> Platform:
        found = self._environment
        return Platform.of(found.devices, found.versions | found.switches)

    def run(self, observer: Observer) -> Run:
        """Shows the stored tensors in their order. Nothing can be replaced."""

        def show(call: Call, end: End) -> None:
            observer.see(call, end, {name: _Stored(v) for name, v in call.values(end).items()})

        def replay(call: Call) -> None:
            show(call, "input")
            for child in call.children:
                replay(child)
            show(call, "output")

        replay(self.calls[0])
        return Run(list(self.calls))

    def floor(self, slot: Slot, fixed: Set[Slot]) -> float:
        return self._for_segment(slot, fixed, "rounding")

    def low_precision_floor(self, slot: Slot, fixed: Set[Slot], dtype: str) -> float | None:
        is_known = getattr(self.trace.floors.get(slot.key), dtype, None)
        return self._for_segment(slot, fixed, dtype) if is_known else None

    def slice_floors(self, slot: Slot, fixed: Set[Slot]) -> SliceFloors | None:
        """Those of a free run, unless the segment is the very one that was recorded."""
        if not (known := getattr(self.trace.floors.get(slot.key), "slices", None)):
            return None
        own, free = known[0], known[-1]
        scope = (scopes_of(slot) or [slot.call])[0]
        before = [*_floats(scope, "input"), *_before(slot, _uncut(scope, slot, fixed), scope)]
        if all(each in fixed for each in before if each.call is scope or each.end == "output"):
            return own
        numbers = own.noisy.keys() | free.noisy.keys()
        return SliceFloors(
            max(own.typical, free.typical), {n: max(own.at(n), free.at(n)) for n in numbers}
        )

    def spread(self, slot: Slot, fixed: Set[Slot]) -> float:
        return self._for_segment(slot, fixed, "spread")

    def _for_segment(self, slot: Slot, fixed: Set[Slot], figure: str) -> float:
        """A recording has this figure with every tensor replaced, and with none. For a segment in
        which only some are, it is estimated from those two.
        """

        def recorded(of: Slot, level: int = 0) -> float:
            figures = getattr(self.trace.floors.get(of.key), figure, None) or [0.0]
            return figures[min(level, len(figures) - 1)]

        if not (scopes := scopes_of(slot)):
            return 0.0
        scope = next((s for s in scopes if fixed >= set(_floats(s, "input"))), scopes[-1])
        own, free = recorded(slot), recorded(slot, scopes.index(scope) + 1)
        if own == free:
            return own
        before = _before(slot, slots_in_order(scope), scope)
        if fixed.isdisjoint(before):
            return free
        reaching = _before(slot, _uncut(scope, slot, fixed), scope)
        loose = [recorded(each) for each in reaching if each not in fixed]
        if not any(loose):
            return own
        # Independent errors add in squares, and the code after them may magnify the sum.
        gain = max(free / math.hypot(own, *map(recorded, before)), 1.0)
        self.estimated[slot.call.module.path] = None
        return max(own, min(free, gain * math.hypot(own, *loose)))


class SummarisedRunner(StoredRunner):
    """Stands for a runner whose other side has summaries, which compare only with summaries."""

    def __init__(self, whole: ForwardRunner, store: Store) -> None:
        environment = whole.environment(whole.calls[0].inputs.values())
        super().__init__(whole.side, whole.trace.summarised(), environment)
        self.abilities |= whole.abilities & {Ability.BREAK_TIES}
        self._whole, self._store = whole, store
        self._ties: list[Module] = []

    @property
    def whole(self) -> ForwardRunner:
        return self._whole

    def run(self, observer: Observer) -> Run:
        return replace(super().run(observer), ties=self._ties)

    @contextmanager
    def changed(self, changes: Sequence[Change]) -> Iterator[None]:
        """Under `BreakTies` it shows the summaries of another run."""
        whole, before = self._whole, (self._trace, self._ties)
        if not (changes and all(isinstance(each, BreakTies) for each in changes)):
            with super().changed(changes):
                yield
            return
        with whole.changed(changes):
            run = whole.run(Capture(self._store))
        if run.ties and not run.crash:
            self._trace = Trace(whole.structure, run.calls).summarised(self.structure)
            self._ties = [self.structure.modules[each.position] for each in run.ties]
        try:
            yield
        finally:
            self._trace, self._ties = before


def _floats(call: Call, end: End) -> list[Slot]:
    return [slot for slot in slots_of(call, end) if is_float(slot.value.dtype)]


def _before(last: Slot, slots: Iterator[Slot], scope: Call) -> list[Slot]:
    """The floating tensors of the scope's descendants that were made before the last one."""
    found = []
    for slot in slots:
        if (slot.call, slot.end) == (last.call, last.end):
            break
        if slot.call is not scope and is_float(slot.value.dtype):
            found.append(slot)
    return found


def _uncut(call: Call, last: Slot, fixed: Set[Slot]) -> Iterator[Slot]:
    """In order, but without the calls whose results are replaced, since their errors end there."""
    yield from slots_of(call, "input")
    for child in call.children:
        outputs = _floats(child, "output")
        if not (outputs and fixed >= set(outputs)) or child in last.call.lineage():
            yield from _uncut(child, last, fixed)
    yield from slots_of(call, "output")
