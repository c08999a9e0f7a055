"""A baseline that answers from a recording."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator, Set
from pathlib import Path

from msgspec import structs

from pytest_accuracy.measuring.operations import MOST_OPERATIONS, Operation
from pytest_accuracy.numerics.dtypes import is_float
from pytest_accuracy.pairing.calls import Call, End, Slot
from pytest_accuracy.recordings import plain
from pytest_accuracy.recordings.forward import (
    Forward,
    Run,
    StoredOperation,
    restore_run,
    scopes_of,
    slots_in_order,
    slots_of,
)
from pytest_accuracy.recordings.storage import Recording, decoding
from pytest_accuracy.recordings.structure import Files
from pytest_accuracy.results.check import Environment
from pytest_accuracy.results.text import name_modules


class StoredBaseline:
    """A run with the floors that were measured beside it, if any, and no operations."""

    def __init__(self, run: Run) -> None:
        self.structure, self.calls = run.structure, run.calls
        self.files: set[str] = set()
        self.run = run
        self._estimated: dict[str, None] = {}
        self._needs: dict[str, None] = {}

    def environment(self) -> Environment:
        return structs.replace(self.run.environment)

    def floor(self, slot: Slot, fixed: Set[Slot]) -> float:
        return self._for_stretch(slot, fixed, "floors")

    def narrow_floor(self, slot: Slot, fixed: Set[Slot], dtype: str) -> float | None:
        is_known = getattr(self.run.measured.get(slot), dtype, None)
        return self._for_stretch(slot, fixed, dtype) if is_known else None

    def spread(self, slot: Slot, fixed: Set[Slot]) -> float:
        return self._for_stretch(slot, fixed, "spreads")

    def operations(self, call: Call, skipped: Callable[[Call], bool]) -> list[Operation]:
        return []

    def needed_live(self, what: str) -> None:
        """Notes an experiment that was left out, for the report."""
        self._needs[what] = None

    def left_out(self) -> list[str]:
        estimated = (
            f"Measuring the rounding floor at {name_modules(self._estimated)}, where the target "
            "divides the work differently. It was estimated from the recorded floors."
        )
        return [*self._needs, *([estimated] if self._estimated else [])]

    def _for_stretch(self, slot: Slot, fixed: Set[Slot], figure: str) -> float:
        """Exact where the stretch is cut at every call or at none; in between, an estimate."""

        def recorded(of: Slot, level: int = 0) -> float:
            figures = getattr(self.run.measured.get(of), figure, None) or [0.0]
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
        self._estimated[slot.call.module.path] = None
        return max(own, min(free, gain * math.hypot(own, *loose)))


class RecordedBaseline(StoredBaseline):
    def __init__(self, recording: Recording[Forward], root: Path) -> None:
        super().__init__(restore_run(recording, root))
        self.recording = recording
        self._files = Files(root)
        self.files = set(map(self._files.path, recording.content.sources))

    def operations(self, call: Call, skipped: Callable[[Call], bool]) -> list[Operation]:
        found = list(self._stored_operations(call, skipped))[:MOST_OPERATIONS]
        values = self.recording.values
        with decoding(self.recording.path):
            return [
                Operation(
                    stored.name,
                    position,
                    owner.module,
                    {name: values[number] for name, number in stored.inputs.items()},
                    {name: values[number] for name, number in stored.outputs.items()},
                    plain.decode_all(stored.scalars),
                    [self._files.restore(place) for place in stored.places],
                    device=stored.device,
                )
                for position, (owner, stored) in enumerate(found)
            ]

    def _stored_operations(
        self, call: Call, skipped: Callable[[Call], bool]
    ) -> Iterator[tuple[Call, StoredOperation]]:
        own = self.recording.content.calls[call.position].operations
        for done, child in enumerate([*call.children, None]):
            yield from ((call, each) for each in own if each.after == done)
            if child and not skipped(child):
                yield from self._stored_operations(child, skipped)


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
