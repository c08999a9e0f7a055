"""Runs one case on both sides and in float64, and says how they differ."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from weakref import WeakKeyDictionary

import numpy as np

from pytest_accuracy.checks.operators.comparing.judging import (
    Comparand,
    Distances,
    Item,
    Mismatch,
    Spread,
)
from pytest_accuracy.messages import say
from pytest_accuracy.numerics.dtypes import Array, is_float, least_precise, perturb, rounding, widen
from pytest_accuracy.numerics.thresholds import VARIATION
from pytest_accuracy.results.operators import GapKind, Part
from pytest_accuracy.runtimes.operators.implementation import Implementation, Outcome, first_line
from pytest_accuracy.settings import Tolerance
from pytest_accuracy.traces.operands import Case, cast

NEIGHBOURS = 3
STEP = 1e-8


def _slots(outcome: Outcome) -> dict[Item, Array]:
    outputs = {Item("output", str(place)): each for place, each in enumerate(outcome.outputs)}
    return outputs | {Item("gradient", name): each for name, each in outcome.gradients.items()}


class Expectation:
    """All that the baseline has to say about one case."""

    def __init__(self, baseline: Implementation, case: Case) -> None:
        self._baseline, self._reference = baseline, baseline.in_float64()
        self._case = replace(case)  # A copy, since the case is this object's weak key.
        self.outcome = baseline.run(case)
        self.slots = _slots(self.outcome)

    @cached_property
    def truths(self) -> dict[Item, Array]:
        return {} if self._case.dtype == "float64" else _slots(self._reference.run(self._case))

    def repeats(self) -> bool:
        return _variation(self.outcome, self._baseline.run(self._case)) is None

    def spread(self, slot: Item) -> Spread:
        def largest(gaps: list[Array]) -> Array:
            return np.fmax.reduce([np.zeros(widen(self.slots[slot]).shape), *gaps])

        noise = [gap for pair in self._neighbours if (gap := self._gap(slot, *pair)) is not None]
        slopes = []
        for far, near in self._steps:
            moved, barely = (
                self._gap(slot, each, self.truths or self.slots) for each in (far, near)
            )
            if moved is not None and barely is not None:
                # At a jump, a smaller step moves the result no less. That is no slope.
                slopes.append(np.where(barely < moved / 10, moved / STEP, 0))
        slope, unit = largest(slopes), rounding(self._case.dtype)
        # Terms that cancel go on doing so when all inputs grow together.
        together = self._gap(slot, self._scaled, self.truths or self.slots)
        cancels = False if together is None else slope > 2 * together / STEP
        return Spread(largest(noise), slope * unit, np.where(cancels, slope * unit, 0))

    def _gap(self, slot: Item, left: dict[Item, Array], right: dict[Item, Array]) -> Array | None:
        if all(
            slot in each and each[slot].shape == self.slots[slot].shape for each in (left, right)
        ):
            gap = np.abs(widen(left[slot]) - widen(right[slot]))
            return np.where(np.isfinite(gap), gap, 0)
        return None

    @cached_property
    def _neighbours(self) -> list[tuple[dict[Item, Array], dict[Item, Array]]]:
        """The baseline and the reference on inputs one rounding away."""
        if self._case.dtype == "float64":
            return []
        random = np.random.default_rng(0)
        cases = [self._case.with_floats(lambda a: perturb(a, random)) for _ in range(NEIGHBOURS)]
        return [
            (_slots(self._baseline.run(case)), _slots(self._reference.run(case)) or self.slots)
            for case in cases
        ]

    @cached_property
    def _steps(self) -> list[tuple[dict[Item, Array], dict[Item, Array]]]:
        """The reference after a small step in a random direction, and after a smaller one."""

        return [
            (self._stepped(STEP, seed), self._stepped(STEP / 100, seed))
            for seed in range(NEIGHBOURS)
        ]

    @cached_property
    def _scaled(self) -> dict[Item, Array]:
        return self._stepped(STEP, None)

    def _stepped(self, step: float, seed: int | None) -> dict[Item, Array]:
        random = np.random.default_rng(seed or 0)

        def move(array: Array) -> Array:
            direction = 1 if seed is None else random.uniform(-1, 1, array.shape)
            return cast(array, "float64") * (1 + step * direction)

        return _slots(self._reference.run(self._case.with_floats(move), move))


def _variation(first: Outcome, again: Outcome) -> Mismatch | None:
    """The first result that two runs of one side do not share."""
    repeated = _slots(again)
    for slot, array in _slots(first).items():
        before, after = widen(array), widen(repeated.get(slot, array))
        if before.shape != after.shape:
            return Mismatch(
                slot,
                "varies",
                1.0,
                say("operators.shape", shape=before.shape),
                say("operators.shape", shape=after.shape),
            )
        largest = float(np.abs(before[np.isfinite(before)]).max(initial=0))
        moved = ~np.isclose(after, before, VARIATION, VARIATION * largest, equal_nan=True)
        if moved.any():
            index = tuple(np.argwhere(moved)[0].tolist())
            shown = (f"{each[index]:.4g}" for each in (before, after))
            return Mismatch(slot, "varies", 1.0, next(shown), next(shown), index=index)
    return None


@dataclass
class CaseResult:
    case: Case
    expected: Outcome
    actual: Outcome | None = None
    """None where the baseline refused the case."""
    mismatches: list[Mismatch] = field(default_factory=list)
    distances: list[Distances] = field(default_factory=list)
    has_gradients: bool = False
    has_other_zeros: bool = False

    def worst(self, part: Part, kind: GapKind | None = None) -> Mismatch | None:
        found = [m for m in self.mismatches if m.slot.part == part and kind in (None, m.kind)]
        return max(found, key=lambda each: each.size, default=None)


@dataclass(frozen=True)
class Trial:
    baseline: Implementation
    target: Implementation
    tolerance: str | Tolerance = "auto"
    expectations: WeakKeyDictionary[Case, Expectation] = field(default_factory=WeakKeyDictionary)
    """Shared with the copies that try other targets."""

    def expectation(self, case: Case) -> Expectation:
        if case not in self.expectations:
            self.expectations[case] = Expectation(self.baseline, case)
        return self.expectations[case]

    def run(self, case: Case) -> CaseResult:
        expectation = self.expectation(case)
        finding = CaseResult(case, expectation.outcome)
        if not expectation.outcome.outputs:
            return finding
        finding.actual = actual = self.target.run(case)
        with np.errstate(all="ignore"):
            finding.mismatches += self._compare("output", expectation, actual, finding)
            # After an output of another shape, or with other NaNs, gradients must differ too.
            comparable = all(each.kind in ("values", "dtype") for each in finding.mismatches)
            if comparable and expectation.outcome.gradients:
                finding.has_gradients = bool(actual.gradients)
                finding.mismatches += self._compare("gradient", expectation, actual, finding)
            if varying := self._variation(finding, actual):
                # How else it differs is chance, and gradients follow the outputs.
                is_gradient = varying.slot.part == "gradient"
                steady = [m for m in finding.mismatches if is_gradient and m.slot.part == "output"]
                finding.mismatches = [*steady, varying]
        return finding

    def _variation(self, finding: CaseResult, actual: Outcome) -> Mismatch | None:
        """Whether a result that is far off is the same when the target runs again."""
        far_off = {
            each.slot.part
            for each in finding.mismatches
            if each.kind == "nan_inf" or (each.kind == "values" and each.size > VARIATION)
        }
        if not far_off:
            return None
        found = _variation(actual, replace(self.target, is_repeat=True).run(finding.case))
        return found if found and found.slot.part in far_off else None

    def _compare(
        self, part: Part, expectation: Expectation, outcome: Outcome, finding: CaseResult
    ) -> Iterator[Mismatch]:
        case = finding.case
        wanted, got = (
            {slot: array for slot, array in slots.items() if slot.part == part}
            for slots in (expectation.slots, _slots(outcome))
        )
        if not got and outcome.error:
            yield Mismatch(Item(part, ""), "raises", 1.0, "a result", first_line(outcome.error))
            return
        if wanted.keys() != got.keys():
            counts = (f"{len(each)} {part}{'s' * (len(each) != 1)}" for each in (wanted, got))
            yield Mismatch(Item(part, ""), "shape", 1.0, *counts)  # type: ignore[arg-type]
            return
        for slot, expected in wanted.items():
            actual, dtype = got[slot], expected.dtype.name
            if expected.shape != actual.shape:
                yield Mismatch(
                    slot,
                    "shape",
                    1.0,
                    say("operators.shape", shape=expected.shape),
                    say("operators.shape", shape=actual.shape),
                )
                continue
            if dtype != actual.dtype.name:
                yield Mismatch(slot, "dtype", 1.0, dtype, actual.dtype.name)
            counted: Array | bool = True
            if part == "gradient":
                # No framework promises a gradient at NaN or Inf, or where the baseline has none.
                counted = np.isfinite(widen(case.operands[slot.name].array)) & ~np.isnan(
                    widen(expected)
                )
            if is_float(dtype):
                dtype = least_precise(dtype, case.dtype)
            pair = Comparand(slot, expected, actual, expectation.truths.get(slot), dtype, counted)
            finding.distances.append(pair.distances())
            finding.has_other_zeros |= part == "output" and pair.has_other_zeros()
            yield from pair.mismatches(self.tolerance, partial(expectation.spread, slot))
