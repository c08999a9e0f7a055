"""Judges one step of the isolated run, rung by rung."""

from __future__ import annotations

import math
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator

import numpy as np

from pytest_accuracy.catalogue.optimizers import rule_of
from pytest_accuracy.checks.training.lockstep import Bench, Stride
from pytest_accuracy.engine.judging.gaps import Gap, floors_allowed, users_limit
from pytest_accuracy.engine.judging.patterns import allowance
from pytest_accuracy.numerics.difference import relative_error
from pytest_accuracy.numerics.dtypes import Array, is_float, least_precise, rounding, widen
from pytest_accuracy.numerics.norms import norm, total_norm
from pytest_accuracy.numerics.thresholds import (
    CLIPPING_EPS,
    FLOORS,
    FLOORS_IN_16_BITS,
    KINKS,
    LARGEST_NOISE_SHARE,
    STORED_WEIGHT_ROUNDINGS,
    SUM_ROUNDINGS,
    UPDATE_ROUNDINGS,
    WORST_CONDITION,
)
from pytest_accuracy.numerics.values import Value
from pytest_accuracy.results.training import RungName
from pytest_accuracy.traces.steps import Floor, Step, Values

Gaps = dict[RungName, list[Gap]]


def arrived(stride: Stride, step: Step) -> Values:
    """The gradients at the place where the baseline's are handed over."""
    return step.raw if stride.from_backward else step.gradients


def read_or_zero(values: Values, path: str, like: Value) -> Array:
    return values[path].read() if path in values else np.zeros(like.shape)


def rates_drawn(step: Step) -> Counter[float]:
    return Counter(draw.rate for made in step.passes[:1] for draw in made.draws)


class Judge:
    """For one run. What has shrunk in training is still rounded at the size that it once had."""

    def __init__(self, bench: Bench, floors: dict[int, dict[str, Floor]] | None = None) -> None:
        self._bench, self._tolerance = bench, bench.settings.tolerance
        self._peaks: dict[tuple[str, str], float] = defaultdict(float)
        self._floors = floors
        """By step, to share between runs; else only the latest noise is kept."""
        self._noise: dict[str, Floor] = {}
        self._count = floors_allowed(self._tolerance)
        coarse = floors_allowed(self._tolerance, FLOORS_IN_16_BITS) * rounding(bench.precision)
        self._coarse = coarse if bench.is_16_bit else 0.0
        self._rounding = min(rounding(bench.precision), rounding("float32"))
        self._fine = self._count * SUM_ROUNDINGS * self._rounding

    def judge(self, stride: Stride, wanted: Collection[RungName] | None = None) -> Gaps:
        measures = {
            "forward": self._forward,
            "dropout": self._dropout,
            "loss": self._loss,
            "parameters": self._parameters,
            "gradients": self._gradients,
            "update": self._update,
            "buffers": self._buffers,
            "state": self._state,
        }
        with np.errstate(all="ignore"):
            return {
                name: list(measure(stride))  # type: ignore[misc]
                for name, measure in measures.items()
                if wanted is None or name in wanted
            }

    def _gap(self, name: str, expected: Array, actual: Array, allowed: float) -> Gap:
        """`allowed` is an absolute distance, since a true zero has no relative error."""
        expected, actual = widen(expected), widen(actual)
        settled = (expected == actual) | (np.isnan(expected) & np.isnan(actual))
        apart = np.where(settled, 0, actual - expected)
        distance = norm(apart)
        if not math.isfinite(distance):
            return Gap(name, math.inf, self._fine)
        scale = norm(np.nan_to_num(expected, posinf=0, neginf=0)) or distance or allowed or 1.0
        limit = users_limit(self._tolerance, expected, actual, distance / scale)
        if limit is None:
            limit = float(allowed) / scale if math.isfinite(allowed) else 0.0
        return Gap(name, distance / scale, limit)

    def _peak(self, rung: str, name: str, size: float) -> float:
        if math.isfinite(size):
            self._peaks[rung, name] = max(self._peaks[rung, name], size)
        return self._peaks[rung, name]

    def _paths(self, stride: Stride) -> list[str]:
        bench = self._bench
        real = (path for path, value in stride.theirs.before.items() if is_float(value.dtype))
        return [path for path in real if not bench.ignores(bench.names(path))]

    def _forward(self, stride: Stride) -> Iterator[Gap]:
        """Only gross errors are decided here; the check asks `compare` about the faint ones."""
        limit = self._bench.near + self._count * self._bench.accepted_error
        for (index, ours), theirs in stride.outputs.items():
            if not self._bench.ignores((ours, theirs)):
                expected = stride.theirs.passes[index].outputs[theirs].read()
                actual = stride.ours.passes[index].outputs[ours].read()
                yield Gap(f"{index}:{ours}", relative_error(expected, actual), limit)

    def _dropout(self, stride: Stride) -> Iterator[Gap]:
        theirs, ours = rates_drawn(stride.theirs), rates_drawn(stride.ours)
        if theirs != ours:
            yield Gap("", 1 - (theirs & ours).total() / max(theirs.total(), ours.total()), 0.0)
        elif theirs:
            yield self._places_of_dropout(stride) if stride.ours.number == 1 else Gap("", 0.0, 0.0)

    def _places_of_dropout(self, stride: Stride) -> Gap:
        bench = self._bench
        theirs = bench.baseline.with_scaled_dropout(stride.original)
        ours = bench.target.with_scaled_dropout(stride.ours)
        errors = [
            relative_error(theirs[their_name].read(), ours[name].read())
            for (index, name), their_name in stride.outputs.items()
            if index == 0 and name in ours and their_name in theirs
            if not bench.ignores((name, their_name))
        ]
        # What the outputs differ by anyway is another rung's matter.
        anyway = max((gap.error for gap in self._forward(stride)), default=0.0)
        if not errors or anyway > bench.near:
            return Gap("", 0.0, 0.0)
        return Gap("", max(errors), bench.near + self._count * anyway)

    def _of_loss(self, step: Step) -> float:
        """The relative limit of a loss and its gradient.

        A log-probability is rounded next to 1 and next to the logits, however small it is.
        """
        values = (value.read() for made in step.passes[:1] for value in made.outputs.values())
        logits = max((norm(each) / math.sqrt(each.size or 1) for each in values), default=0)
        condition = 1 + logits + 1 / max(abs(step.loss), 1 / WORST_CONDITION)
        condition = min(condition, WORST_CONDITION) if math.isfinite(condition) else WORST_CONDITION
        return self._fine * condition + self._coarse + self._count * self._bench.accepted_error

    def _loss(self, stride: Stride) -> Iterator[Gap]:
        loss = stride.theirs.loss
        allowed = self._of_loss(stride.theirs) * abs(loss)
        allowed += self._fine * self._peak("loss", "", abs(loss))
        yield self._gap("", np.array(loss), np.array(stride.ours.loss), allowed)

    def _parameters(self, stride: Stride) -> Iterator[Gap]:
        theirs, ours = stride.theirs, stride.ours
        if stride.from_backward:
            return
        if theirs.updates != ours.updates:
            yield Gap("", 1.0, 0.0)
            return
        for path in self._paths(stride):
            if holders := [step for step in (theirs, ours) if path in step.rules]:
                gradient = holders[0].gradients.get(path)
                is_alone = len(holders) == 1 and gradient is not None and gradient.read().any()
                yield Gap(path, float(is_alone), 0.0)

    def _gradients(self, stride: Stride) -> Iterator[Gap]:
        theirs, ours = arrived(stride, stride.theirs), arrived(stride, stride.ours)
        yield from self.gradient_gaps(stride, theirs, ours)

    def gradient_gaps(self, stride: Stride, theirs: Values, ours: Values) -> list[Gap]:
        """Measures the floors only where the last ones do not settle it."""
        paths = [path for path in self._paths(stride) if path in theirs or path in ours]
        if not stride.from_backward:
            held = stride.theirs.rules.keys() & stride.ours.rules.keys()
            paths = [path for path in paths if path in held]
        if not paths:
            return []
        original, total = stride.original, total_norm(theirs.values())
        share = self._of_loss(stride.theirs) + self._coarse
        if any(original.raw.get(path) is not each for path, each in original.gradients.items()):
            share += 2 * CLIPPING_EPS / max(total_norm(original.raw.values()), 1e-3)
        most_noise = max(LARGEST_NOISE_SHARE * self._count / FLOORS, 2 * self._coarse) * total
        # The floors are for the gradients that arrived, and these may be from before clipping.
        usual = total_norm((stride.theirs.gradients or stride.theirs.raw).values())
        scale = total / usual if usual else 1.0

        def gap(path: str, floor: Floor) -> Gap:
            like = stride.ours.before[path]
            expected, actual = (read_or_zero(each, path, like) for each in (theirs, ours))
            size = norm(expected)
            allowed = (share + allowance(self._bench.settings, self._bench.names(path))) * size
            allowed += self._fine * self._peak("gradients", path, size / (scale or 1)) * scale
            allowed += min(self._count * floor.noise * scale, most_noise)
            return self._gap(path, expected, actual, allowed + KINKS * floor.kink * scale)

        floors = (self._floors or {}).get(original.number)
        gaps = [gap(path, (floors or self._noise).get(path, Floor(0, 0))) for path in paths]
        if floors is None and any(each.is_fault for each in gaps):
            bench = self._bench
            floors = bench.twins.floors(bench.baseline.floors(original, bench.precision))
            self._noise = {path: Floor(floor.noise, 0) for path, floor in floors.items()}
            if self._floors is not None:
                self._floors[original.number] = floors
            gaps = [gap(path, floors[path]) for path in paths]
        return gaps

    def _is_trained(self, stride: Stride, path: str) -> bool:
        steps = (stride.theirs, stride.ours)
        return any(path in step.rules or path in step.raw for step in steps)

    def _change(self, stride: Stride, path: str) -> tuple[Array, Array, float]:
        """What the step added on each side, and what storing the result may have rounded off."""
        steps = (stride.theirs, stride.ours)
        theirs, ours = (widen(s.after[path].read()) - widen(s.before[path].read()) for s in steps)
        stored = rounding(least_precise(*(step.after[path].dtype for step in steps)))
        allowed = STORED_WEIGHT_ROUNDINGS * self._count / FLOORS * norm(steps[0].after[path].read())
        return theirs, ours, stored * (allowed + FLOORS_IN_16_BITS * norm(theirs))

    def _update(self, stride: Stride) -> Iterator[Gap]:
        for path in (each for each in self._paths(stride) if self._is_trained(stride, each)):
            expected, actual, allowed = self._change(stride, path)
            size, rule = norm(expected), stride.ours.rules.get(path)
            optimizer = [rule_of(rule.optimizer)] if rule else []
            accepted = allowance(self._bench.settings, self._bench.names(path), optimizer)
            allowed += (self._count * UPDATE_ROUNDINGS * self._rounding + accepted) * size
            allowed += self._fine * self._peak("update", path, size)
            yield self._gap(path, expected, actual, allowed)

    def _buffers(self, stride: Stride) -> Iterator[Gap]:
        changes = {
            path: self._change(stride, path)
            for path in self._paths(stride)
            if not self._is_trained(stride, path) and _has_changed(stride, self._bench, path)
        }
        # A mean near 0 is rounded at the size of the values, which the variance beside it has.
        sizes: dict[str, float] = defaultdict(float)
        for path in changes:
            sizes[path.rpartition(".")[0]] += norm(stride.theirs.after[path].read())
        share = self._fine + self._coarse + self._count * self._bench.accepted_error
        for path, (expected, actual, allowed) in changes.items():
            allowed += share * sizes[path.rpartition(".")[0]]
            allowed += allowance(self._bench.settings, self._bench.names(path)) * norm(expected)
            yield self._gap(path, expected, actual, allowed)

    def _state(self, stride: Stride) -> Iterator[Gap]:
        for path in () if stride.from_backward else self._paths(stride):
            theirs, ours = (step.rules.get(path) for step in (stride.theirs, stride.ours))
            if theirs and ours and rule_of(theirs.optimizer) == rule_of(ours.optimizer):
                stored = rounding(
                    least_precise(*(s.after[path].dtype for s in (stride.theirs, stride.ours)))
                )
                share = self._count * (UPDATE_ROUNDINGS * self._rounding + stored)
                for name in sorted(theirs.state.keys() & ours.state.keys()):
                    allowed = share * self._peak(name, path, theirs.state[name])
                    sizes = np.array(theirs.state[name]), np.array(ours.state[name])
                    # A square below float32's smallest normal number may be flushed to 0.
                    yield self._gap(path, *sizes, allowed + 1e-30)


def _has_changed(stride: Stride, bench: Bench, path: str) -> bool:
    theirs, ours = stride.original, stride.ours
    sources = bench.twins.sources(path)
    return ours.after[path] is not ours.before[path] or any(
        theirs.after[source] is not theirs.before[source] for source in sources
    )
