"""Judges one step of the isolated run, stage by stage."""

from __future__ import annotations

import math
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from dataclasses import replace

import numpy as np

from pytest_accuracy.catalogue.optimizers import rule_of
from pytest_accuracy.checks.training.lockstep import StepPair, TrainingSides
from pytest_accuracy.checks.training.masks import MaskJudge
from pytest_accuracy.checks.training.rows import with_rows
from pytest_accuracy.engine.judging.gaps import Gap, floors_allowed, users_limit
from pytest_accuracy.engine.judging.patterns import accepting
from pytest_accuracy.messages import say
from pytest_accuracy.numerics.difference import difference
from pytest_accuracy.numerics.dtypes import Array, is_float, least_precise, rounding, widen
from pytest_accuracy.numerics.norms import norm
from pytest_accuracy.numerics.thresholds import (
    ACCEPTED_GAP_BLUR,
    CLIPPING_EPS,
    FLOORS,
    FLOORS_IN_16_BITS,
    FLUSHED_TO_ZERO,
    KINKS,
    LARGEST_NOISE_SHARE,
    SMALLEST_CLIPPED_NORM,
    STORED_WEIGHT_ROUNDINGS,
    SUM_ROUNDINGS,
    UPDATE_ROUNDINGS,
    WORST_CONDITION,
)
from pytest_accuracy.numerics.values import Value
from pytest_accuracy.results.check import AcceptedGap
from pytest_accuracy.results.text import name_modules
from pytest_accuracy.results.training import RungName
from pytest_accuracy.traces.steps import Floor, Step, Values

Gaps = dict[RungName, list[Gap]]
UNUSED_COUNTER = "num_batches_tracked"
"""Nothing reads it unless momentum is None, and then the running statistics show it."""


def read_or_zero(values: Values, path: str, like: Value) -> Array:
    return values[path].read() if path in values else np.zeros(like.shape)


def update_of(step: Step, path: str) -> Array:
    return widen(step.after[path].read()) - widen(step.before[path].read())


def rates_drawn(step: Step) -> Counter[float]:
    return Counter(draw.rate for forward_pass in step.passes[:1] for draw in forward_pass.draws)


class Judge:
    """Judges the steps of one run in order.

    It remembers the largest size of each value, since one that has shrunk in training may still
    carry rounding errors from when it was large.
    """

    def __init__(
        self, sides: TrainingSides, floors: dict[int, dict[str, Floor]] | None = None
    ) -> None:
        self._sides, self._tolerance = sides, sides.settings.tolerance
        self._peaks: dict[tuple[str, str], float] = defaultdict(float)
        self._floors = floors
        """The floors of each step, shared between runs. Without it, only the latest are kept."""
        self._noise: dict[str, Floor] = {}
        self._count = floors_allowed(self._tolerance)
        coarse = floors_allowed(self._tolerance, FLOORS_IN_16_BITS) * rounding(sides.precision)
        self._coarse = coarse if sides.is_16_bit else 0.0
        self._rounding = min(rounding(sides.precision), rounding("float32"))
        self._fine = self._count * SUM_ROUNDINGS * self._rounding
        self._masks = MaskJudge(sides)
        self._not_finite: dict[str, None] = {}
        self.accepted: dict[str, AcceptedGap] = {}
        """By pattern, the gaps that passed only by `accept`."""

    def warnings(self) -> list[str]:
        both = [say("training.nan_on_both_sides", weights=name_modules(self._not_finite))]
        return [*self._masks.warnings, *(both if self._not_finite else ())]

    def judge(self, pair: StepPair, wanted: Collection[RungName] | None = None) -> Gaps:
        measures: dict[RungName, Callable[[StepPair], Iterable[Gap]]] = {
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
            names = [name for name in measures if wanted is None or name in wanted]
            return {name: list(measures[name](pair)) for name in names}

    def _gap(
        self,
        name: str,
        expected: Array,
        actual: Array,
        allowed: float,
        optimizer: Sequence[str] = (),
    ) -> Gap:
        """`allowed` is an absolute distance, since a true zero has no relative error."""
        expected, actual = widen(expected), widen(actual)
        settled = (expected == actual) | (np.isnan(expected) & np.isnan(actual))
        apart = np.where(settled, 0, actual - expected)
        distance = norm(apart)
        if not math.isfinite(distance):
            return Gap(name, math.inf, self._fine)
        size = _finite_norm(expected)
        scale = size or distance or allowed or 1.0
        limit = users_limit(self._tolerance, expected, actual, distance / scale)
        if limit is None:
            limit = float(allowed) / scale if math.isfinite(allowed) else 0.0
            if name and size and distance / scale > limit:
                return self._accepting(Gap(name, distance / scale, limit), optimizer)
        return Gap(name, distance / scale, limit)

    def _accepting(self, gap: Gap, optimizer: Sequence[str]) -> Gap:
        settings = self._sides.settings
        if (pattern := accepting(settings, self._sides.names(gap.name), optimizer)) is None:
            return gap
        allowed = settings.accept[pattern]
        gap = replace(gap, limit=gap.limit + allowed)
        if not gap.is_fault:
            new = AcceptedGap(pattern=pattern, modules=[], error=0.0, allowed=allowed)
            known = self.accepted.setdefault(pattern, new)
            known.modules = list(dict.fromkeys([*known.modules, gap.name]))
            known.error = max(known.error or 0.0, gap.error)
        return gap

    def _peak(self, stage: str, name: str, size: float) -> float:
        if math.isfinite(size):
            self._peaks[stage, name] = max(self._peaks[stage, name], size)
        return self._peaks[stage, name]

    def _paths(self, pair: StepPair) -> list[str]:
        sides = self._sides
        paths = (path for path in pair.baseline.before if not path.endswith(UNUSED_COUNTER))
        return [path for path in paths if not sides.ignores(sides.names(path))]

    def _forward(self, pair: StepPair) -> Iterator[Gap]:
        """Only gross errors are decided here; the check asks `compare` about the faint ones."""
        limit = self._sides.near + self._count * self._sides.accepted_error
        for (index, name), baseline_name in pair.outputs.items():
            if not self._sides.ignores((name, baseline_name)):
                expected = pair.baseline.passes[index].outputs[baseline_name].read()
                actual = pair.target.passes[index].outputs[name].read()
                yield Gap(f"{index}:{name}", difference(expected, actual, masks=False).error, limit)

    def _dropout(self, pair: StepPair) -> Iterator[Gap]:
        baseline, target = rates_drawn(pair.baseline), rates_drawn(pair.target)
        if baseline != target:
            shared = (baseline & target).total()
            yield Gap("", 1 - shared / max(baseline.total(), target.total()), 0.0, "share")
        elif baseline:
            yield self._places_of_dropout(pair) if pair.target.number == 1 else Gap("", 0.0, 0.0)

    def _places_of_dropout(self, pair: StepPair) -> Gap:
        sides = self._sides
        baseline = sides.baseline.with_scaled_dropout(pair.original)
        target = sides.target.with_scaled_dropout(pair.target)
        errors = [
            difference(baseline[baseline_name].read(), target[name].read(), masks=False).error
            for (index, name), baseline_name in pair.outputs.items()
            if index == 0 and name in target and baseline_name in baseline
            if not sides.ignores((name, baseline_name))
        ]
        # An error that the outputs have without dropout belongs to the forward stage.
        anyway = max((gap.error for gap in self._forward(pair)), default=0.0)
        if not errors or anyway > sides.near:
            return Gap("", 0.0, 0.0)
        return Gap("", max(errors), sides.near + self._count * anyway)

    def _of_loss(self, step: Step) -> float:
        """The relative limit of a loss and its gradient.

        A small log-probability comes from sums near 1 and near the logits, and has their rounding.
        """
        values = (value.read() for first in step.passes[:1] for value in first.outputs.values())
        logits = max((norm(each) / math.sqrt(each.size or 1) for each in values), default=0)
        condition = 1 + logits + 1 / max(abs(step.loss), 1 / WORST_CONDITION)
        condition = min(condition, WORST_CONDITION) if math.isfinite(condition) else WORST_CONDITION
        return self._fine * condition + self._coarse + self._count * self._sides.accepted_error

    def _loss(self, pair: StepPair) -> Iterator[Gap]:
        loss = pair.baseline.loss
        allowed = self._of_loss(pair.baseline) * abs(loss)
        allowed += self._fine * self._peak("loss", "", abs(loss))
        yield self._gap("", np.array(loss), np.array(pair.target.loss), allowed)

    def _parameters(self, pair: StepPair) -> Iterator[Gap]:
        baseline, target = pair.baseline, pair.target
        if pair.from_backward:
            return
        if baseline.updates != target.updates:
            yield Gap("", 1.0, 0.0, "flag")
            return
        for path in self._paths(pair):
            if holders := [step for step in (baseline, target) if path in step.rules]:
                gradient = holders[0].gradients.get(path)
                is_alone = len(holders) == 1 and gradient is not None and gradient.read().any()
                yield Gap(path, float(is_alone), 0.0, "flag")

    def _gradients(self, pair: StepPair) -> list[Gap]:
        if pair.from_backward:
            gaps = self.gradient_gaps(pair, pair.baseline.raw, pair.target.raw)
        else:
            gaps = self.gradient_gaps(pair, pair.baseline.gradients, pair.target.gradients)
        # A backward pass that is wrong without dropout needs no other evidence.
        return gaps if any(gap.is_fault for gap in gaps) else [*gaps, *self._masks.judge(pair)]

    def gradient_gaps(self, pair: StepPair, baseline: Values, target: Values) -> list[Gap]:
        """Measuring floors is slow, so it is done only if a gap fails with the latest ones."""
        paths = [path for path in self._paths(pair) if path in baseline or path in target]
        if not pair.from_backward:
            held = pair.baseline.rules.keys() & pair.target.rules.keys()
            paths = [path for path in paths if path in held]
        if not paths:
            return []
        original, total = pair.original, _total(baseline.values())
        share = self._of_loss(pair.baseline) + self._coarse
        if any(original.raw.get(path) is not each for path, each in original.gradients.items()):
            share += 2 * CLIPPING_EPS / max(_total(original.raw.values()), SMALLEST_CLIPPED_NORM)
        most_noise = max(LARGEST_NOISE_SHARE * self._count / FLOORS, 2 * self._coarse) * total
        # The floors are for the gradients at the optimizer, and these may be from before clipping.
        usual = _total((pair.baseline.gradients or pair.baseline.raw).values())
        scale = total / usual if usual else 1.0

        def gap(path: str, floor: Floor) -> Gap:
            like = pair.target.before[path]
            expected, actual = (read_or_zero(each, path, like) for each in (baseline, target))
            if np.isnan(expected).any():
                self._not_finite[path] = None
            size = _finite_norm(expected)
            allowed = share * size
            allowed += self._fine * self._peak("gradients", path, size / (scale or 1)) * scale
            allowed += min(self._count * floor.noise * scale, most_noise)
            return self._gap(path, expected, actual, allowed + KINKS * floor.kink * scale)

        floors = (self._floors or {}).get(original.number)
        gaps = [gap(path, (floors or self._noise).get(path, Floor(0, 0))) for path in paths]
        if floors is None and any(each.is_fault for each in gaps):
            sides = self._sides
            blur = ACCEPTED_GAP_BLUR * sides.accepted_error
            floors = sides.matches.floors(sides.baseline.floors(original, sides.precision, blur))
            self._noise = {path: Floor(floor.noise, 0) for path, floor in floors.items()}
            if self._floors is not None:
                self._floors[original.number] = floors
            gaps = [gap(path, floors[path]) for path in paths]
        if self._sides.is_16_bit or self._tolerance != "auto" or self._sides.accepted_error:
            return gaps
        return with_rows(self._sides, pair, gaps, baseline, target)

    def _is_trained(self, pair: StepPair, path: str) -> bool:
        steps = (pair.baseline, pair.target)
        return any(path in step.rules or path in step.raw for step in steps)

    def _change(self, pair: StepPair, path: str) -> tuple[Array, Array, float]:
        """What the step added on each side, and what storing the result may have rounded off."""
        steps = (pair.baseline, pair.target)
        baseline, target = (update_of(step, path) for step in steps)
        if not is_float(steps[0].after[path].dtype):
            return baseline, target, 0.0
        stored = rounding(least_precise(*(step.after[path].dtype for step in steps)))
        allowed = (
            STORED_WEIGHT_ROUNDINGS
            * self._count
            / FLOORS
            * _finite_norm(steps[0].after[path].read())
        )
        return baseline, target, stored * (allowed + FLOORS_IN_16_BITS * _finite_norm(baseline))

    def _update(self, pair: StepPair) -> Iterator[Gap]:
        for path in (each for each in self._paths(pair) if self._is_trained(pair, each)):
            expected, actual, allowed = self._change(pair, path)
            size, rule = _finite_norm(expected), pair.target.rules.get(path)
            optimizer = [rule_of(rule.optimizer)] if rule else []
            allowed += self._count * UPDATE_ROUNDINGS * self._rounding * size
            allowed += self._fine * self._peak("update", path, size)
            yield self._gap(path, expected, actual, allowed, optimizer)

    def _buffers(self, pair: StepPair) -> Iterator[Gap]:
        changes = {
            path: self._change(pair, path)
            for path in self._paths(pair)
            if not self._is_trained(pair, path) and _has_changed(pair, self._sides, path)
        }
        sizes = {path: _finite_norm(pair.baseline.after[path].read()) for path in changes}
        of_layer: dict[str, float] = defaultdict(float)
        for path, size in sizes.items():
            of_layer[path.rpartition(".")[0]] += size
        share = self._fine + self._coarse + self._count * self._sides.accepted_error
        for path, (expected, actual, allowed) in changes.items():
            # A mean near 0 has the rounding error of its terms, whose squares the variance shows.
            others = of_layer[path.rpartition(".")[0]] - sizes[path]
            others = others if "var" in path else min(others, math.sqrt(abs(others)))
            if is_float(pair.baseline.after[path].dtype):
                allowed += share * (sizes[path] + others)
            yield self._gap(path, expected, actual, allowed)

    def _state(self, pair: StepPair) -> Iterator[Gap]:
        if pair.from_backward:
            return
        steps = (pair.baseline, pair.target)
        for path in self._paths(pair):
            baseline, target = (step.rules.get(path) for step in steps)
            if baseline and target and rule_of(baseline.optimizer) == rule_of(target.optimizer):
                stored = rounding(least_precise(*(step.after[path].dtype for step in steps)))
                share = self._count * (UPDATE_ROUNDINGS * self._rounding + stored)
                for name in sorted(baseline.state.keys() & target.state.keys()):
                    allowed = share * self._peak(name, path, baseline.state[name])
                    sizes = np.array(baseline.state[name]), np.array(target.state[name])
                    yield self._gap(path, *sizes, allowed + FLUSHED_TO_ZERO)


def _has_changed(pair: StepPair, sides: TrainingSides, path: str) -> bool:
    baseline, target = pair.original, pair.target
    sources = sides.matches.sources(path)
    return target.after[path] is not target.before[path] or any(
        baseline.after[source] is not baseline.before[source] for source in sources
    )


def _finite_norm(array: Array) -> float:
    size = norm(array)
    return size if math.isfinite(size) else norm(np.nan_to_num(widen(array), posinf=0, neginf=0))


def _total(values: Iterable[Value]) -> float:
    return math.hypot(*(_finite_norm(value.read()) for value in values))
