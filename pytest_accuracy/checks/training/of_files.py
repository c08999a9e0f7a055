"""`pytest-accuracy compare` on two recordings of `accuracy.train`, which ran apart."""

from __future__ import annotations

import math
from collections.abc import Iterator
from itertools import accumulate
from pathlib import Path

from pytest_accuracy.checks.forward.judging import compare_runners
from pytest_accuracy.engine.conclude import add_causes, suspected
from pytest_accuracy.engine.hypothesis import Hypothesis
from pytest_accuracy.errors import CannotCheck
from pytest_accuracy.messages import say, sentences
from pytest_accuracy.numerics.difference import relative_error
from pytest_accuracy.numerics.dtypes import is_float, rounding
from pytest_accuracy.numerics.thresholds import FLOORS, RUNNING_STATISTICS_LIMIT
from pytest_accuracy.recordings.steps import Steps
from pytest_accuracy.recordings.storage import load
from pytest_accuracy.recordings.training import RecordedTraining
from pytest_accuracy.results.causes import Stage
from pytest_accuracy.results.check import Divergence, Symptom
from pytest_accuracy.results.text import count, figure
from pytest_accuracy.results.training import Curves, Training
from pytest_accuracy.settings import Settings, Tolerance
from pytest_accuracy.traces.steps import Step

NEXT = say("training.needs_live_target")
LACKS = say("training.both_ran_freely")


def compare(baseline: Path, target: Path, settings: Settings) -> Training:
    """The first pass layer by layer, the first running statistics, and then the losses."""
    before = RecordedTraining(load(baseline, Steps), settings.root)
    now = RecordedTraining(load(target, Steps), settings.root, "target")
    theirs, ours = ([step.loss for step in baseline.steps()] for baseline in (before, now))
    if len(ours) < len(theirs):
        raise CannotCheck(
            say(
                "training.step_counts_differ",
                baseline=baseline,
                baseline_count=len(theirs),
                target=target,
                target_count=len(ours),
            )
        )
    result = Training(
        verdict="pass",
        headline=say("training.losses_compared", steps=count(len(theirs), "step")),
        steps=len(theirs),
        loss=Curves(baseline=[*theirs], target=[*ours]),
        baseline=before.environment(),
        target=now.environment(),
    )
    if before.first_pass and now.first_pass:
        first = compare_runners(before.first_pass, now.first_pass, settings)
        if first.verdict == "fail":
            result.verdict, result.comparison, result.headline = "fail", first, first.headline
            result.root_causes, result.symptoms = first.root_causes, first.symptoms
            result.first_divergence = first.first_divergence
            return result
    changed = changed_settings(before, now)
    result.notes = [*changed, LACKS]
    atol = getattr(settings.tolerance, "atol", None) or 0.0
    if parting := first_parting(before, now, _loss_limits(before, settings), atol):
        number, expected, actual = parting[0].number, parting[0].loss, parting[1].loss
        summary = say("training.step_loss_differs", number=number, actual=actual, expected=expected)
        _fail(result, sentences(summary, *changed), "loss" if number == 1 else "update", number)
    elif summary := next(_other_statistics(before, now), ""):
        _fail(result, summary, "update", 1)
    elif not math.isfinite(theirs[-1]):  # A recording ends at such a step.
        raise CannotCheck(say("training.baseline_unusable", broken_at=len(theirs)))
    return result


def _loss_limits(baseline: RecordedTraining, settings: Settings) -> list[float]:
    """The baseline's own drift is the floor."""
    least = FLOORS * rounding(baseline.recording.content.precision)
    pairs = zip(baseline.steps(), baseline.drift(), strict=False)
    drifts = (abs(drifted - step.loss) / (abs(step.loss) or 1.0) for step, drifted in pairs)
    limits = [min(max(least, FLOORS * each), 1.0) for each in accumulate(drifts, max)]
    if isinstance(settings.tolerance, Tolerance):
        return [settings.tolerance.rtol or 0.0] * len(limits)
    return [limit * (settings.tolerance == "auto") for limit in limits]


def _other_statistics(before: RecordedTraining, now: RecordedTraining) -> Iterator[str]:
    """No loss shows them, and after the first step no chaos has touched them yet."""
    theirs, ours = next(before.steps()).after, next(now.steps()).after
    coarsest = max(rounding(each.recording.content.precision) for each in (before, now))
    limit = max(RUNNING_STATISTICS_LIMIT, FLOORS * coarsest)
    for weight in before.structure.weights:
        path, is_statistic = weight.path, weight.kind == "buffer" and is_float(weight.value.dtype)
        if is_statistic and path in theirs and path in ours:
            # A mean that is 0 but for rounding has no relative error, so 1 is added to its size.
            error = relative_error(*(abs(each[path].read()) + 1 for each in (theirs, ours)))
            if error > limit:
                yield say("training.statistic_off", path=path, error=figure(error))


def _fail(result: Training, summary: str, stage: Stage, step: int) -> None:
    kind = "step1_loss" if stage == "loss" else "later_divergence"
    result.verdict, result.headline = "fail", f"1 cause, {result.headline}"
    result.symptoms, result.next_actions = [Symptom(kind=kind, evidence=[summary])], [NEXT]
    result.first_divergence = Divergence(stage=stage, step=step)
    found = Hypothesis(
        kind="unexplained",
        domain="config",
        modules=[""],
        summary=summary,
        evidence=[summary],
        hint=NEXT,
    )
    add_causes(result, suspected(stage, [found]))


def first_parting(
    before: RecordedTraining, now: RecordedTraining, shares: list[float], atol: float = 0.0
) -> tuple[Step, Step] | None:
    """The first steps whose losses are further apart than that step's share of the peak."""
    peak = 0.0
    for theirs, ours, share in zip(before.steps(), now.steps(), shares, strict=False):
        peak = max(peak, abs(theirs.loss))
        allowed = share * max(abs(theirs.loss), peak / 10) + atol
        if math.isfinite(theirs.loss) and not abs(ours.loss - theirs.loss) <= allowed:
            return theirs, ours
    return None


def changed_settings(before: RecordedTraining, now: RecordedTraining) -> list[str]:
    """Of optimizers, losses and clipping, each at the first step that shows it."""
    found: dict[tuple[str, str], str] = {}
    for theirs, ours in zip(before.steps(), now.steps(), strict=False):
        pairs = [
            (rule.optimizer, rule.settings, ours.rules[path].settings)
            for path, rule in theirs.rules.items()
            if path in ours.rules
        ]
        uses = {use.name: use.settings for use in ours.uses}
        pairs += [(use.name, use.settings, uses.get(use.name, {})) for use in theirs.uses]
        for owner, old, new in pairs:
            for name in (each for each in old if repr(new.get(each, old[each])) != repr(old[each])):
                words = say(
                    "training.setting_changed", owner=owner, name=name, old=old[name], new=new[name]
                )
                found.setdefault(
                    (owner, name), say("training.from_step", words=words, number=theirs.number)
                )
    return list(found.values())
