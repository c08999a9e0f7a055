"""Runs one case on both sides and in float64, and says how they differ."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from weakref import WeakKeyDictionary

import numpy as np

from pytest_accuracy.checks.operators.comparing.judging import (
    ArrayPair,
    Distances,
    Mismatch,
    ResultKey,
    Spread,
)
from pytest_accuracy.messages import say
from pytest_accuracy.numerics.dtypes import Array, is_float, least_precise, perturb, rounding, widen
from pytest_accuracy.numerics.thresholds import NEIGHBOURS, SLOPE_STEP, VARIATION
from pytest_accuracy.results.operators import GapKind, Part
from pytest_accuracy.runtimes.operators.implementation import Implementation, Outcome, first_line
from pytest_accuracy.settings import Tolerance
from pytest_accuracy.traces.operands import Case, cast

Arrays = dict[ResultKey, Array]


def _other_shape(key: ResultKey, kind: GapKind, first: Array, second: Array) -> Mismatch:
    one, other = (say("operators.shape", shape=each.shape) for each in (first, second))
    return Mismatch(key, kind, 1.0, one, other)


def _other_form(expected: Outcome, actual: Outcome) -> tuple[str, str] | None:
    """Each side's words for what differs around the values. A tuple may stand for a dict."""
    old, new = expected.returned, actual.returned
    if len(expected.outputs) != len(actual.outputs) or not (old and new):
        one, other = (say("operators.outputs", number=len(s.outputs)) for s in (expected, actual))
    elif old.form != new.form:
        one, other = (f"({', '.join(each.form)})" for each in (old, new))
    elif old.keys and new.keys and old.keys != new.keys:
        one, other = (say("operators.keys", keys=", ".join(each.keys)) for each in (old, new))
    else:
        return None
    return one, other


def _arrays_of(outcome: Outcome) -> Arrays:
    outputs = {ResultKey("output", str(place)): each for place, each in enumerate(outcome.outputs)}
    outputs |= {ResultKey("output", name): each for name, each in outcome.written.items()}
    return outputs | {ResultKey("gradient", name): each for name, each in outcome.gradients.items()}


class Expectation:
    """The baseline's results for one case, with its float64 reference and its rounding noise."""

    def __init__(self, baseline: Implementation, case: Case) -> None:
        self._baseline, self._reference = baseline, baseline.in_float64()
        self._case = replace(case)  # A copy, since the case is this object's weak key.
        self.outcome = baseline.run(case)
        self.arrays = _arrays_of(self.outcome)

    @cached_property
    def truths(self) -> Arrays:
        return {} if self._case.dtype == "float64" else _arrays_of(self._reference.run(self._case))

    def repeats(self) -> bool:
        return _variation(self.outcome, self._baseline.run(self._case)) is None

    def spread(self, key: ResultKey) -> Spread:
        if key not in self.arrays:  # Only the target writes to this argument.
            return Spread(*[np.zeros(())] * 3)

        def largest(gaps: list[Array]) -> Array:
            return np.fmax.reduce([np.zeros(widen(self.arrays[key]).shape), *gaps])

        noise = [gap for pair in self._neighbours if (gap := self._gap(key, *pair)) is not None]
        slopes, truths = [], self.truths or self.arrays
        for far, near in self._steps:
            moved, barely = self._gap(key, far, truths), self._gap(key, near, truths)
            if moved is not None and barely is not None:
                # At a jump, a smaller step moves the result no less. That is no slope.
                slopes.append(np.where(barely < moved / 10, moved / SLOPE_STEP, 0))
        slope, unit = largest(slopes), rounding(self._case.dtype)
        # Terms that cancel go on doing so when all inputs grow together.
        together = self._gap(key, self._scaled, truths)
        cancels = False if together is None else slope > 2 * together / SLOPE_STEP
        return Spread(largest(noise), slope * unit, np.where(cancels, slope * unit, 0))

    def _gap(self, key: ResultKey, left: Arrays, right: Arrays) -> Array | None:
        shape = self.arrays[key].shape
        if all(key in each and each[key].shape == shape for each in (left, right)):
            gap = np.abs(widen(left[key]) - widen(right[key]))
            return np.where(np.isfinite(gap), gap, 0)
        return None

    @cached_property
    def _neighbours(self) -> list[tuple[Arrays, Arrays]]:
        """The baseline and the reference on inputs one rounding away."""
        if self._case.dtype == "float64":
            return []
        random = np.random.default_rng(0)
        cases = [self._case.with_floats(lambda a: perturb(a, random)) for _ in range(NEIGHBOURS)]
        runs = ((self._baseline.run(case), self._reference.run(case)) for case in cases)
        return [(_arrays_of(own), _arrays_of(truth) or self.arrays) for own, truth in runs]

    @cached_property
    def _steps(self) -> list[tuple[Arrays, Arrays]]:
        """The reference after a small step in a random direction, and after a smaller one."""
        seeds = range(NEIGHBOURS)
        return [
            (self._stepped(SLOPE_STEP, seed), self._stepped(SLOPE_STEP / 100, seed))
            for seed in seeds
        ]

    @cached_property
    def _scaled(self) -> Arrays:
        return self._stepped(SLOPE_STEP, None)

    def _stepped(self, step: float, seed: int | None) -> Arrays:
        random = np.random.default_rng(seed or 0)

        def move(array: Array) -> Array:
            direction = 1 if seed is None else random.uniform(-1, 1, array.shape)
            return cast(array, "float64") * (1 + step * direction)

        return _arrays_of(self._reference.run(self._case.with_floats(move), move))


def _variation(first: Outcome, again: Outcome) -> Mismatch | None:
    """The first result that two runs of one side do not share."""
    repeated = _arrays_of(again)
    for key, array in _arrays_of(first).items():
        before, after = widen(array), widen(repeated.get(key, array))
        if before.shape != after.shape:
            return _other_shape(key, "varies", before, after)
        largest = float(np.abs(before[np.isfinite(before)]).max(initial=0))
        moved = ~np.isclose(after, before, VARIATION, VARIATION * largest, equal_nan=True)
        if moved.any():
            index = tuple(np.argwhere(moved)[0].tolist())
            shown = (f"{each[index]:.4g}" for each in (before, after))
            return Mismatch(key, "varies", 1.0, next(shown), next(shown), index=index)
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
    overwritten: list[str] = field(default_factory=list)
    """The inputs that only one side overwrites with its output."""

    def worst(self, part: Part, kind: GapKind | None = None) -> Mismatch | None:
        found = [m for m in self.mismatches if m.key.part == part and kind in (None, m.kind)]
        return max(found, key=lambda each: each.size, default=None)


@dataclass(frozen=True)
class OperatorPair:
    """The baseline's and the target's implementation of one operator."""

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
        result = CaseResult(case, expectation.outcome)
        if not expectation.outcome.outputs:
            return result
        result.actual = actual = self.target.run(case)
        with np.errstate(all="ignore"):
            result.mismatches += self._compare("output", expectation, actual, result)
            # After an output of another shape, or with other NaNs, gradients must differ too.
            comparable = all(each.kind in ("values", "dtype") for each in result.mismatches)
            if comparable and expectation.outcome.gradients:
                result.has_gradients = bool(actual.gradients)
                result.mismatches += self._compare("gradient", expectation, actual, result)
            if varying := self._variation(result, actual):
                # Its other mismatches are chance, and so are the gradients of outputs that vary.
                is_gradient = varying.key.part == "gradient"
                steady = [m for m in result.mismatches if is_gradient and m.key.part == "output"]
                result.mismatches = [*steady, varying]
        return result

    def _variation(self, result: CaseResult, actual: Outcome) -> Mismatch | None:
        """Whether a result that is far off is the same when the target runs again."""
        far_off = {
            each.key.part
            for each in result.mismatches
            if each.kind == "nan_inf" or (each.kind == "values" and each.size > VARIATION)
        }
        if not far_off:
            return None
        found = _variation(actual, replace(self.target, is_repeat=True).run(result.case))
        return found if found and found.key.part in far_off else None

    def _compare(
        self, part: Part, expectation: Expectation, outcome: Outcome, result: CaseResult
    ) -> Iterator[Mismatch]:
        case = result.case
        wanted, got = (
            {key: array for key, array in arrays.items() if key.part == part}
            for arrays in (expectation.arrays, _arrays_of(outcome))
        )
        if not got and outcome.error:
            error = first_line(outcome.error)
            yield Mismatch(ResultKey(part, ""), "raises", 1.0, say("operators.a_result"), error)
            return
        if part == "output":
            for name in sorted(expectation.outcome.written.keys() ^ outcome.written.keys()):
                key, unchanged = ResultKey(part, name), case.operands[name].array
                writer = outcome if name in outcome.written else expectation.outcome
                if any(each.tobytes() == writer.written[name].tobytes() for each in writer.outputs):
                    result.overwritten.append(name)  # One side merely works in place.
                    del (got if writer is outcome else wanted)[key]
                else:
                    (wanted if writer is outcome else got)[key] = unchanged
            if texts := _other_form(expectation.outcome, outcome):
                yield Mismatch(ResultKey(part, ""), "shape", 1.0, *texts)
                return
        if wanted.keys() != got.keys():
            one, other = (say("operators.gradients", number=len(each)) for each in (wanted, got))
            yield Mismatch(ResultKey(part, ""), "shape", 1.0, one, other)
            return
        for key, expected in wanted.items():
            actual, dtype = got[key], expected.dtype.name
            if expected.shape != actual.shape:
                yield _other_shape(key, "shape", expected, actual)
                continue
            if dtype != actual.dtype.name:
                yield Mismatch(key, "dtype", 1.0, dtype, actual.dtype.name)
            counted: Array | bool = True
            if part == "gradient":
                # No framework promises a gradient at NaN or Inf, or where the baseline has none.
                is_finite = np.isfinite(widen(case.operands[key.name].array))
                counted = is_finite & ~np.isnan(widen(expected))
            if is_float(dtype):
                dtype = least_precise(dtype, case.dtype)
            pair = ArrayPair(key, expected, actual, expectation.truths.get(key), dtype, counted)
            result.distances.append(pair.distances())
            result.has_other_zeros |= part == "output" and pair.has_other_zeros()
            yield from pair.mismatches(self.tolerance, partial(expectation.spread, key))
