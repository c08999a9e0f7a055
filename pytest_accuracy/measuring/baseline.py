"""The baseline as measuring sees it, and its live form."""

from __future__ import annotations

from collections.abc import Callable, Set
from contextlib import AbstractContextManager, suppress
from typing import Any, Protocol

import numpy as np

from pytest_accuracy.errors import ModelCrashed
from pytest_accuracy.measuring.operations import Operation
from pytest_accuracy.measuring.reruns import (
    NARROWED,
    InFloat64,
    Nudged,
    Rerun,
    Reseeded,
    Skipping,
    scope_of,
)
from pytest_accuracy.measuring.walk import Capture
from pytest_accuracy.numerics.dtypes import Array, rounding
from pytest_accuracy.numerics.values import Store
from pytest_accuracy.pairing.calls import Call, Slot
from pytest_accuracy.results.check import Environment
from pytest_accuracy.runtimes.model import Model
from pytest_accuracy.runtimes.structure import Structure

FEW_ELEMENTS = 16  # With 16, a norm is below half its usual size about once in a thousand.
NUDGES = 4
IMPLAUSIBLE_ROUNDINGS = 1000


class Baseline(Protocol):
    """`fixed` holds the slots that the target is handed, so the stretches that end and begin."""

    structure: Structure
    calls: list[Call]
    files: set[str]
    """The source files that build or run it, which a fix must leave alone."""

    def environment(self) -> Environment: ...

    def floor(self, slot: Slot, fixed: Set[Slot]) -> float:
        """The relative error that rounding alone leaves in the stretch that ends at this slot."""

    def narrow_floor(self, slot: Slot, fixed: Set[Slot], dtype: str) -> float | None:
        """How far that stretch moves if all of it is rounded to a 16-bit type; None if unknown."""

    def spread(self, slot: Slot, fixed: Set[Slot]) -> float:
        """How far that stretch is from itself in another run."""

    def operations(self, call: Call, skipped: Callable[[Call], bool]) -> list[Operation]:
        """Those of the call and its descendants, but for the skipped ones'."""

    def needed_live(self, what: str) -> None:
        """Notes an experiment that was left out, since a recording cannot be rerun."""


class LiveBaseline:
    def __init__(
        self, model: Model, args: tuple[Any, ...], kwargs: dict[str, Any], store: Store
    ) -> None:
        capture = Capture(model, store)
        with model.runtime.on_its_own() as self.exchanges:
            capture.first(args, kwargs)
        self.model, self.structure, self.calls = model, model.structure, capture.calls
        self.files = model.source_files() | {call.site.file for call in self.calls if call.site}
        self.inputs = args, kwargs
        self._store = store
        self._distances: dict[tuple[object, ...], dict[Slot, float]] = {}

    def environment(self) -> Environment:
        return self.model.environment(self.calls[0].inputs.values())

    def floor(self, slot: Slot, fixed: Set[Slot]) -> float:
        wide = self._distance(slot, fixed, InFloat64) if slot.value.dtype != "float64" else None
        # A few elements may be near by luck, which says nothing of the next run.
        is_small = np.prod(slot.value.shape) < FEW_ELEMENTS
        # In float64 a score survives the -1e9 that wipes it out in float32. That is no noise.
        is_suspect = wide is not None and wide > IMPLAUSIBLE_ROUNDINGS * rounding(slot.value.dtype)
        if wide is not None and not is_small and not is_suspect:
            return wide
        seeds = range(NUDGES if is_small else 1)
        nudged = max(self._distance(slot, fixed, Nudged, seed) or 0.0 for seed in seeds)
        return max(nudged, min(wide or 0.0, 10 * nudged))

    def narrow_floor(self, slot: Slot, fixed: Set[Slot], dtype: str) -> float | None:
        if dtype not in NARROWED:
            return None
        seeds = range(NUDGES if np.prod(slot.value.shape) < FEW_ELEMENTS else 1)
        found = (self._distance(slot, fixed, NARROWED[dtype], seed) for seed in seeds)
        return max((each for each in found if each is not None), default=None)

    def again(self, slot: Slot, fixed: Set[Slot]) -> Array | None:
        """The tensor from another run of its stretch, under whatever settings hold now."""
        rerun = Rerun(self.model, fixed, 0)
        rerun.watched = slot
        with self.alone(), suppress(ModelCrashed):
            rerun.run(scope_of(slot, fixed))
        return rerun.seen

    def spread(self, slot: Slot, fixed: Set[Slot]) -> float:
        return self._distance(slot, fixed, Reseeded) or 0.0

    def operations(self, call: Call, skipped: Callable[[Call], bool]) -> list[Operation]:
        trace = Skipping(self.model, skipped)
        trace.store = self._store
        with self.alone():
            trace.repeat(call)
        return trace.operations

    def needed_live(self, what: str) -> None:
        """Nothing is left out."""

    def alone(self) -> AbstractContextManager[object]:
        """Reruns in this block do without the other ranks."""
        return self.model.runtime.on_its_own(self.exchanges)

    def _distance(
        self, slot: Slot, fixed: Set[Slot], kind: type[Rerun], seed: int = 0
    ) -> float | None:
        scope = scope_of(slot, fixed)
        key = kind, seed, scope, fixed
        if key not in self._distances:
            rerun = kind(self.model, fixed, seed)
            # It may have no float64 kernel, say. What it reached is still good.
            with self.alone(), suppress(ModelCrashed):
                rerun.run(scope)
            self._distances[key] = rerun.distances
        return self._distances[key].get(slot)
