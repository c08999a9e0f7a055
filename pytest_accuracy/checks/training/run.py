"""The whole measurement: the isolated run over every step, then each side on its own."""

from __future__ import annotations

import math
from collections.abc import Callable, Container, Iterator
from contextlib import closing
from dataclasses import dataclass, field, replace
from itertools import accumulate, takewhile
from typing import get_args

import numpy as np

from pytest_accuracy.checks.training.error_map import error_map
from pytest_accuracy.checks.training.lockstep import StepPair, TrainingSides, follow
from pytest_accuracy.checks.training.stages import UNUSED_COUNTER, Gaps, Judge
from pytest_accuracy.engine.judging.gaps import Gap, worst
from pytest_accuracy.errors import CannotCheck, ModelCrashed
from pytest_accuracy.messages import say
from pytest_accuracy.numerics.dtypes import Array, rounding
from pytest_accuracy.numerics.norms import total_norm
from pytest_accuracy.numerics.thresholds import (
    FLOORS,
    FREE_RUN_SHARE,
    LOWEST_FREE_LOSS,
    SUM_ROUNDINGS,
)
from pytest_accuracy.results.check import AcceptedGap
from pytest_accuracy.results.comparison import Comparison
from pytest_accuracy.results.training import Curves, ErrorMap, Rung, RungName
from pytest_accuracy.traces.steps import Step

STAGE_ORDER: tuple[RungName, ...] = get_args(RungName)
MAPPED: tuple[RungName, ...] = ("gradients", "update")
CompareLayers = Callable[[StepPair, int], Comparison | None]


@dataclass
class RunMeasurement:
    paths: list[str] = field(default_factory=list)
    """The target's weights."""
    worst: dict[RungName, tuple[int, Gap]] = field(default_factory=dict)
    """Each stage's step and gap: its first fault, or else the nearest to one."""
    loss: Curves = field(default_factory=Curves)
    gradient_norm: Curves = field(default_factory=Curves)
    comparison: Comparison | None = None
    """The first forward pass that is at fault, layer by layer."""
    trained: set[str] = field(default_factory=set)
    """The baseline's paths of the parameters that it trains."""
    changed: set[str] = field(default_factory=set)
    """And of all the weights and buffers that its steps change."""
    updates_by_hand: bool = False
    """The baseline has no optimizer."""
    accepted: dict[str, AcceptedGap] = field(default_factory=dict)
    warnings: list[str] = field(default_factory=list)
    first_nan: tuple[int, RungName, str] | None = None
    broken_at: int | None = None
    """The step at which the baseline's own loss is not finite."""
    _excess: dict[RungName, list[tuple[int, Array]]] = field(default_factory=dict)

    @property
    def faults(self) -> dict[RungName, int]:
        """The step at which each failing stage first fails, in the order that it happened."""
        found = {name: step for name, (step, gap) in self.worst.items() if gap.is_fault}
        return dict(sorted(found.items(), key=lambda each: (each[1], STAGE_ORDER.index(each[0]))))

    def add(self, number: int, gaps: Gaps) -> None:
        for name, found in gaps.items():
            gap = worst(found)
            known = self.worst[name][1] if name in self.worst else None
            if gap and (known is None or (not known.is_fault and gap.excess > known.excess)):
                self.worst[name] = number, gap
            if gap and math.isinf(gap.error) and self.first_nan is None:
                self.first_nan = number, name, gap.name

    def add_to_maps(self, number: int, gaps: Gaps) -> None:
        for name in (each for each in MAPPED if gaps[each]):
            excess = {gap.name: gap.excess for gap in gaps[name]}
            column = np.array([excess.get(path, -1) for path in self.paths]).clip(max=1e30)
            self._excess.setdefault(name, []).append((number, column.astype(np.float32)))

    def rungs(self) -> Iterator[Rung]:
        for name in (each for each in STAGE_ORDER if each in self.worst):
            step, gap = self.worst[name]
            where = gap.name.partition(":")[2] if name == "forward" else gap.name
            holds = not gap.is_fault
            yield Rung(
                name=name,
                holds=holds,
                step=step,
                where=where,
                error=gap.error,
                limit=gap.limit,
                unit=gap.unit,
            )

    def maps(self, blamed: Container[str] = ()) -> Iterator[ErrorMap]:
        """`blamed` are the target's modules that the causes name."""
        for name, columns in self._excess.items():
            first = self.worst[name][1].name
            yield error_map(name, self.paths, columns, first, blamed)


def run_in_lockstep(
    sides: TrainingSides, opening: Comparison | None, compare_layers: CompareLayers
) -> RunMeasurement:
    """`opening` compares the first forward pass layer by layer, `compare_layers` a later one."""
    run, judge = RunMeasurement(list(sides.matches.links)), Judge(sides)
    if opening and opening.verdict == "fail":
        run.comparison = opening
    # An output's error below this is no fault. It rises once a larger one has proved harmless.
    usual = FLOORS * SUM_ROUNDINGS * rounding(sides.precision)
    for pair in _step_pairs(sides, run):
        number, gaps = pair.target.number, judge.judge(pair)
        gap = max(gaps["forward"], key=lambda each: each.error, default=None)
        if gap and run.comparison is None and gap.error > usual:
            index = int(gap.name.partition(":")[0])
            layers = opening if (number, index) == (1, 0) else compare_layers(pair, index)
            run.warnings += layers.warnings if layers and layers is not opening else []
            run.comparison = layers if layers and layers.verdict == "fail" else None
            usual = 4 * gap.error if math.isfinite(gap.error) else usual
        if run.comparison and "forward" not in run.faults:
            gaps["forward"] = [_layer_gap(run.comparison, gaps["forward"])]
        run.add(number, gaps)
        run.add_to_maps(number, gaps)
    run.accepted = judge.accepted
    run.warnings += judge.warnings()
    if run.broken_at and not run.faults:
        raise CannotCheck(say("training.baseline_unusable", step=run.broken_at))
    return run


def holds_from_backward(sides: TrainingSides) -> bool:
    """Whether every update is right if the target is handed the gradients as backward made them."""
    judge = Judge(sides := replace(sides, from_backward=True))
    with closing(_step_pairs(sides, RunMeasurement())) as pairs:  # type: ignore[type-var]
        gaps = (judge.judge(pair, MAPPED) for pair in pairs)
        return not any(gap.is_fault for each in gaps for name in MAPPED for gap in each[name])


def _step_pairs(sides: TrainingSides, run: RunMeasurement) -> Iterator[StepPair]:
    def is_sound(step: Step) -> bool:
        if step.updates > 1:
            raise CannotCheck(say("training.several_updates", updates=step.updates))
        if not math.isfinite(step.loss):
            run.broken_at = step.number
            return False
        run.updates_by_hand |= bool(step.raw and not step.rules)
        run.trained.update(step.gradients or step.raw)
        run.changed.update(
            p
            for p in step.after
            if step.after[p] is not step.before[p] and not p.endswith(UNUSED_COUNTER)
        )
        run.loss.baseline.append(step.loss)
        run.gradient_norm.baseline.append(_gradient_norm(step))
        return True

    with (
        closing(sides.baseline.steps()) as steps,
        closing(follow(sides, takewhile(is_sound, steps))) as pairs,
    ):
        yield from pairs


def _layer_gap(comparison: Comparison, outputs: list[Gap]) -> Gap:
    """A faint fault in one layer may not show at the outputs."""
    for layer in comparison.layers:
        if layer.status == "fault" and layer.limit is not None:
            error = math.inf if layer.own_error is None else layer.own_error
            if error > layer.limit:
                return Gap(f"0:{layer.target_module}", error, layer.limit)
    return Gap("0:", max((gap.error for gap in outputs), default=0) or 1.0, 0.0)


def _gradient_norm(step: Step) -> float | None:
    gradients = step.gradients or step.raw
    return total_norm(gradients.values()) if gradients else None


def run_freely(sides: TrainingSides, run: RunMeasurement) -> None:
    """The last stage. Rounding errors build up here, so the baseline's own drift is the floor."""
    expected = [loss or 0.0 for loss in run.loss.baseline]
    with sides.target.training() as trainer:
        for number in range(1, len(expected) + 1):
            sides.settings.progress(say("training.free_step", number=number))
            try:
                step = trainer.step(number)
            except ModelCrashed:
                if not run.faults:
                    raise
                break
            run.loss.target.append(step.loss)
            run.gradient_norm.target.append(_gradient_norm(step))
    peaks = accumulate(map(abs, expected), max)
    sizes = [
        max(abs(loss), peak * LOWEST_FREE_LOSS) or 1.0
        for loss, peak in zip(expected, peaks, strict=True)
    ]

    def errors(losses: list[float]) -> list[float]:
        found = (abs(b - a) / size for a, b, size in zip(expected, losses, sizes, strict=False))
        return [error if math.isfinite(error) else math.inf for error in found]

    found = errors([loss or 0.0 for loss in run.loss.target])
    is_exact = sides.settings.tolerance == "exact"
    limits = [0.0 if is_exact else FREE_RUN_SHARE + sides.near + sides.accepted_error] * len(found)
    if not is_exact and any(map(float.__gt__, found, limits)):
        drift = accumulate(errors(sides.baseline.drift()), max)
        limits = [max(limit, FLOORS * each) for limit, each in zip(limits, drift, strict=False)]
    for number, (error, limit) in enumerate(zip(found, limits, strict=False), 1):
        run.add(number, {"run": [Gap("", error, limit)]})
