"""Where two training logs part, and in what way."""

from __future__ import annotations

import math
from dataclasses import dataclass
from typing import Literal

import numpy as np

from pytest_accuracy.errors import CannotCheck
from pytest_accuracy.finetuning.curves import masked_nans, noise, running_median
from pytest_accuracy.finetuning.diagnosis import curve, english, finding
from pytest_accuracy.finetuning.logs.log import Floats, Log, Series
from pytest_accuracy.finetuning.phrases import say
from pytest_accuracy.results.causes import Fix, RootCause, Stage
from pytest_accuracy.results.check import Divergence, Symptom
from pytest_accuracy.results.finetuning import Finding, Finetuning, Parting, Text
from pytest_accuracy.settings import Tolerance

# Shares of the baseline's loss. Rounding alone has had no time to grow by the first step.
FIRST_LIMIT, LIMIT = 0.005, 0.01
SIGMAS = 5
Shape = Literal["first_step", "drifting", "sudden"]
STAGES: dict[Shape, Stage] = {"first_step": "loss", "drifting": "update", "sudden": "update"}


@dataclass
class Aligned:
    name: str
    steps: Floats
    baseline: Floats
    target: Floats

    @property
    def gap(self) -> Floats:
        """Infinite where the target's value is not finite."""
        return np.where(np.isfinite(self.target), self.target - self.baseline, np.inf)


def compare_curves(baseline: Log, target: Log, tolerance: str | Tolerance) -> Finetuning:
    if isinstance(tolerance, Tolerance) and tolerance.floors is not None:
        raise CannotCheck("Logs have no rounding floor. Give the tolerance as rtol and atol.")
    pairs = [pair for name in ("loss", "eval_loss") if (pair := _align(baseline, target, name))]
    if not pairs or baseline.unit != target.unit:
        raise CannotCheck(
            f"{baseline.path} and {target.path} have no loss at a common {baseline.unit}. "
            "Log both runs in the same way and at the same interval."
        )
    remarks = _remarks(baseline, target)
    result = Finetuning(
        verdict="pass",
        headline=f"the curves agree at all {len(pairs[0].steps)} common points",
        task=f"{baseline.path.name} / {target.path.name}",
        curves=[
            curve(pair.name, log[pair.name], side)
            for pair in pairs
            for side, log in (("baseline", baseline), ("target", target))
        ],
        step_unit=baseline.unit,
        remarks=remarks,
        notes=english(remarks),
    )
    for pair in pairs:
        if parted := _part(pair, tolerance):
            _explain(result, baseline, target, pair, *parted)
            return result
    if crashes := target["nan_steps"].where(target["nan_steps"].values > 0):
        # MindSpore stops in place of logging the loss, so the curves agree as far as they go.
        step = crashes.steps[:1]
        crash = Aligned("loss", step, np.array([pairs[0].baseline[-1]]), np.array([np.nan]))
        _explain(result, baseline, target, crash, "sudden", 0)
    return result


def _values(log: Log, name: str) -> Series:
    if name != "loss":
        return log[name]
    return Series(log[name].steps, np.where(masked_nans(log), np.nan, log[name].values))


def _align(baseline: Log, target: Log, name: str) -> Aligned | None:
    ours, theirs = _values(baseline, name), _values(target, name)
    steps, left, right = np.intersect1d(ours.steps, theirs.steps, return_indices=True)
    if not np.isfinite(ours.values[left]).all():
        raise CannotCheck(
            f"The baseline's {name} in {baseline.path} is not finite, so it can't serve as the "
            "truth. Diagnose that run first."
        )
    return Aligned(name, steps, ours.values[left], theirs.values[right]) if len(steps) else None


def _remarks(baseline: Log, target: Log) -> list[Text]:
    ours, theirs = baseline["loss"].steps, target["loss"].steps
    remarks = []
    if len(ours) and len(theirs) and ours[-1] != theirs[-1]:
        ends = {"baseline": baseline.when(ours[-1]), "target": target.when(theirs[-1])}
        remarks.append(say("parting.lengths", **ends))
    if min(len(ours), len(theirs)) > 1 and np.median(np.diff(ours)) != np.median(np.diff(theirs)):
        remarks.append(say("parting.intervals"))
    return remarks


def _part(pair: Aligned, tolerance: str | Tolerance) -> tuple[Shape, int] | None:
    """The kind of gap, and the index at which it begins."""
    gap, level = pair.gap, np.abs(pair.baseline)
    if tolerance == "auto":
        spread, outside = _outside_noise(pair)
    else:
        rtol, atol = (0, 0) if isinstance(tolerance, str) else (tolerance.rtol, tolerance.atol)
        spread, outside = 0.0, np.abs(gap) > (atol or 0) + (rtol or 0) * level
    if not outside.any():
        return None
    first = int(outside.argmax())
    if not np.isfinite(gap[first]):
        return ("sudden" if first else "first_step"), first
    # An offset that noise hid at first shows in the opening's mean as it does later.
    width = _window(len(gap), spread)
    bounded = np.where(np.isfinite(gap), gap, gap[first])
    opening, here = bounded[:width].mean(), bounded[first : first + width].mean()
    if first == 0 or (first < 2 * width and spread and opening / (here or 1) > 0.7):
        return "first_step", 0
    # With noise the step lies within a window of where it was noticed: take the sharpest.
    near = range(max(1, first - width + 1), min(len(gap), first + width))
    sizes = {
        i: abs(bounded[i : i + width].mean() - bounded[max(0, i - width) : i].mean()) for i in near
    }
    jump = max(sizes, key=sizes.__getitem__)
    ahead = np.abs(running_median(bounded, width // 2)[jump : jump + 4 * width]).max()
    if sizes[jump] > max(
        0.6 * ahead, 4 * spread / math.sqrt(width), _foreshadow(bounded, jump, width)
    ):
        return "sudden", jump
    return "drifting", first


def _foreshadow(gap: Floats, index: int, width: int) -> float:
    """A jump must dwarf the gap that had built up before it."""
    return 2 * abs(float(gap[max(0, index - width) : index].mean()))


def _window(size: int, spread: float) -> int:
    return int(np.clip(size // 20, 1, 25)) * 2 + 1 if spread else 1


def _outside_noise(pair: Aligned) -> tuple[float, np.typing.NDArray[np.bool_]]:
    """The noise of the gap, or 0 where it is too small to matter, and the points beyond it.

    Runs that see the same batches share their noise, and others don't. Either way the limit is
    never wider than the baseline's own noise explains, so a target that alone is noisy fails.
    """
    gap, finite = pair.gap, np.isfinite(pair.gap)
    # Near zero a share of the loss is nothing, so the level has a floor.
    level = np.maximum(np.abs(pair.baseline), 0.05 * np.abs(pair.baseline).max() or 1e-12)
    limit = LIMIT * level
    limit[0] = FIRST_LIMIT * level[0]
    bounded = np.where(finite, gap, 0)
    stretches = np.array_split(np.arange(len(gap)), max(1, min(len(gap) // 40, 10)))
    spreads = np.concatenate([
        np.full(len(part), min(noise(bounded[part]), 2 * noise(pair.baseline[part])))
        for part in stretches
    ])  # fmt: skip
    # Noise may be a share of the loss, and so largest at the start.
    trend = running_median(level, 2)
    share = min(noise(bounded / trend), 2 * noise(pair.baseline / trend))
    spreads = np.maximum(spreads, share * trend)
    # Where the first steps agree, the batches are the same, and later scatter is a real gap.
    opening = slice(0, 5)
    if (np.abs(gap[opening]) < 0.1 * spreads[opening]).all() or (SIGMAS * spreads < limit).all():
        return 0.0, np.abs(gap) > limit
    spread = float(np.median(spreads))
    width = _window(len(gap), 1)
    mean = np.convolve(bounded, np.ones(width) / width, "same")[: len(gap)]
    lasting = np.abs(mean) > np.maximum(limit, SIGMAS * spreads / math.sqrt(width))
    return spread, lasting | (np.abs(gap) > np.maximum(limit, 2 * SIGMAS * spreads))


def _explain(
    result: Finetuning, baseline: Log, target: Log, pair: Aligned, shape: Shape, index: int
) -> None:
    step, when = float(pair.steps[index]), baseline.when(pair.steps[index])
    evidence = [
        say(f"parting.{shape}", when=when),
        *(
            say(
                "parting.values",
                when=baseline.when(pair.steps[i]),
                name=pair.name,
                baseline=pair.baseline[i],
                target=pair.target[i],
            )
            for i in dict.fromkeys((index, len(pair.steps) - 1))
        ),
    ]
    if shape == "first_step" and baseline.unit == "step" and step > 1:
        evidence.append(say("parting.late_first", when=when))
    kinds = ["step1_loss" if shape == "first_step" else "later_divergence"]
    result.findings = [finding("symptom", kinds[0], evidence)]
    if len(broken := pair.steps[~np.isfinite(pair.target)]):
        text = say("training.nan_loss", count=len(broken), when=baseline.when(broken[0]))
        result.findings.append(finding("symptom", "nan_inf", [text]))
    result.verdict, result.headline = "fail", evidence[0].en
    result.symptoms = [Symptom(kind=f.kind, evidence=english(f.evidence)) for f in result.findings]
    result.parting = Parting(shape=shape, curve=pair.name, step=step)
    result.turning_point = step
    result.first_divergence = Divergence(stage=STAGES[shape], step=round(step))
    result.actions = [say(f"parting.next_{shape}")]
    result.next_actions = english(result.actions)
    result.causes = _differing_settings(baseline, target, step)
    result.root_causes = [
        RootCause(
            rank=rank,
            status="suspected",
            confidence=0.7,
            domain="config",
            stage="update",
            kind=cause.kind,
            modules=[""],
            summary=cause.evidence[0].en,
            evidence=english(cause.evidence),
            checks=[say("common.untested").en],
            fix=Fix(hint=say("parting.match_setting").en),
        )
        for rank, cause in enumerate(result.causes, 1)
    ]


def _differing_settings(baseline: Log, target: Log, until: float) -> list[Finding]:
    """The logged settings that differ by the time the curves part."""
    causes = []
    for name in ("learning_rate", "batch_size"):
        ours, theirs = baseline[name].finite(), target[name].finite()
        steps, left, right = np.intersect1d(ours.steps, theirs.steps, return_indices=True)
        a, b = ours.values[left], theirs.values[right]
        # Trainers disagree on whether they log the rate before or after the step.
        slack = np.abs(np.gradient(a)) if len(a) > 1 else 0
        differs = (np.abs(a - b) > 0.01 * np.abs(a) + slack) & (steps <= until)
        if differs.any():
            i = differs.argmax()
            when = baseline.when(steps[i])
            text = say("parting.values", when=when, name=name, baseline=a[i], target=b[i])
            causes.append(finding("cause", f"other_{name}", [text]))
    return causes
