"""`pytest-accuracy compare` on two recordings of `accuracy.train`, which ran apart."""

from __future__ import annotations

import math
from collections.abc import Iterator
from itertools import accumulate
from pathlib import Path

from pytest_accuracy.checks.forward.judging import compare_runners
from pytest_accuracy.checks.training.result import fail_with
from pytest_accuracy.engine.hypothesis import Hypothesis
from pytest_accuracy.errors import CannotCheck
from pytest_accuracy.messages import say, sentences
from pytest_accuracy.numerics.difference import relative_error
from pytest_accuracy.numerics.dtypes import is_float, rounding
from pytest_accuracy.numerics.thresholds import FLOORS, LOWEST_FREE_LOSS, RUNNING_STATISTICS_LIMIT
from pytest_accuracy.recordings.steps import Steps
from pytest_accuracy.recordings.storage import load
from pytest_accuracy.recordings.training import RecordedTraining
from pytest_accuracy.results.causes import Stage
from pytest_accuracy.results.text import count, figure
from pytest_accuracy.results.training import Curves, Training
from pytest_accuracy.settings import Settings, Tolerance


def compare(baseline_path: Path, target_path: Path, settings: Settings) -> Training:
    """The first pass layer by layer, then the losses, then the first running statistics."""
    baseline = RecordedTraining(load(baseline_path, Steps), settings.root)
    target = RecordedTraining(load(target_path, Steps), settings.root, "target")
    expected, actual = ([step.loss for step in side.steps()] for side in (baseline, target))
    if (fewer := len(actual)) < (more := len(expected)):
        old, new = baseline_path, target_path
        raise CannotCheck(
            say("training.step_counts_differ", baseline=old, more=more, target=new, fewer=fewer)
        )
    result = Training(
        verdict="pass",
        headline=say("training.losses_compared", steps=count(len(expected), "step")),
        steps=len(expected),
        loss=Curves(baseline=[*expected], target=[*actual]),
        baseline=baseline.environment(),
        target=target.environment(),
    )
    if baseline.first_pass and target.first_pass:
        first = compare_runners(baseline.first_pass, target.first_pass, settings)
        if first.verdict == "fail":
            result.verdict, result.comparison, result.headline = "fail", first, first.headline
            result.root_causes, result.symptoms = first.root_causes, first.symptoms
            result.first_divergence = first.first_divergence
            return result
    changed = changed_settings(baseline, target)
    result.notes = [*changed, say("training.both_ran_freely")]
    atol = getattr(settings.tolerance, "atol", None) or 0.0
    if found := first_loss_divergence(baseline, target, _loss_limits(baseline, settings), atol):
        number, wanted, loss = found
        summary = say("training.step_loss_differs", number=number, target=loss, baseline=wanted)
        _fail(result, sentences(summary, *changed), "loss" if number == 1 else "update", number)
    elif summary := next(_differing_statistics(baseline, target), ""):
        _fail(result, summary, "update", 1)
    elif not math.isfinite(expected[-1]):  # A recording ends at such a step.
        raise CannotCheck(say("training.baseline_unusable", step=len(expected)))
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


def _differing_statistics(baseline: RecordedTraining, target: RecordedTraining) -> Iterator[str]:
    """No loss depends on running statistics. After step 1 they have not yet drifted apart."""
    expected, actual = next(baseline.steps()).after, next(target.steps()).after
    coarsest = max(rounding(each.recording.content.precision) for each in (baseline, target))
    limit = max(RUNNING_STATISTICS_LIMIT, FLOORS * coarsest)
    for weight in baseline.structure.weights:
        path, is_statistic = weight.path, weight.kind == "buffer" and is_float(weight.value.dtype)
        if is_statistic and path in expected and path in actual:
            # A mean that is 0 but for rounding has no relative error, so 1 is added to its size.
            error = relative_error(*(abs(each[path].read()) + 1 for each in (expected, actual)))
            if error > limit:
                yield say("training.statistic_off", path=path, error=figure(error))


def _fail(result: Training, summary: str, stage: Stage, step: int) -> None:
    hint = say("training.needs_live_target")
    found = Hypothesis(
        kind="unexplained",
        domain="config",
        modules=[""],
        summary=summary,
        evidence=[summary],
        hint=hint,
    )
    fail_with(result, stage, found, step)


def first_loss_divergence(
    baseline: RecordedTraining, target: RecordedTraining, limits: list[float], atol: float = 0.0
) -> tuple[int, float, float] | None:
    """The first step whose losses differ by more than its relative limit, and both losses."""
    peak = 0.0
    for old, new, limit in zip(baseline.steps(), target.steps(), limits, strict=False):
        peak = max(peak, abs(old.loss))
        allowed = limit * max(abs(old.loss), peak * LOWEST_FREE_LOSS) + atol
        if math.isfinite(old.loss) and not abs(new.loss - old.loss) <= allowed:
            return old.number, old.loss, new.loss
    return None


def changed_settings(baseline: RecordedTraining, target: RecordedTraining) -> list[str]:
    """A sentence for each setting of an optimizer, a loss or a clipping that has changed."""
    found: dict[tuple[str, str], str] = {}
    for before, now in zip(baseline.steps(), target.steps(), strict=False):
        step = now.number
        rules = ((rule, now.rules[p]) for p, rule in before.rules.items() if p in now.rules)
        pairs = [(old.optimizer, old.settings, new.settings) for old, new in rules]
        uses = {use.name: use.settings for use in now.uses}
        pairs += [(use.name, use.settings, uses.get(use.name, {})) for use in before.uses]
        for owner, old_settings, new_settings in pairs:
            for name, old in old_settings.items():
                new = new_settings.get(name, old)
                if (owner, name) not in found and repr(new) != repr(old):
                    found[owner, name] = say(
                        "training.setting_changed",
                        owner=owner,
                        name=name,
                        old=old,
                        new=new,
                        step=step,
                    )
    return list(found.values())
