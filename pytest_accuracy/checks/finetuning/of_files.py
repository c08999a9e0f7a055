"""`pytest-accuracy compare` on two training logs: where they diverge, and what to check next."""

from __future__ import annotations

from pathlib import Path

import numpy as np
from msgspec.structs import replace

from pytest_accuracy.checks.finetuning.curves import for_chart, masked_nans
from pytest_accuracy.checks.finetuning.divergence import (
    Aligned,
    Onset,
    evaluation_gap,
    gap_beyond,
    loss_gap,
)
from pytest_accuracy.checks.finetuning.logs.files import is_surely_log, read_log
from pytest_accuracy.checks.finetuning.logs.log import Floats, Log, Series
from pytest_accuracy.checks.finetuning.metric_names import COUNTERS, direction, words
from pytest_accuracy.checks.finetuning.phrases import bilingual, english, finding, listing
from pytest_accuracy.engine.conclude import suspected
from pytest_accuracy.engine.hypothesis import Hypothesis
from pytest_accuracy.engine.lab import Lab, diagnose
from pytest_accuracy.errors import CannotCheck
from pytest_accuracy.messages import say
from pytest_accuracy.results.causes import Stage
from pytest_accuracy.results.check import Divergence, Symptom
from pytest_accuracy.results.finetuning import Finding, Finetuning, Parting, Text
from pytest_accuracy.settings import Settings, Tolerance

MOST_CHARTED = 4


def recognises(path: Path) -> bool:
    """Whether this is a training log, or a folder with one."""
    try:
        log = read_log(path)
    except CannotCheck:
        # A damaged file of such a name still counts as a log, so that `compare` says what is wrong.
        return is_surely_log(path)
    # Scores of single rows may have a loss too, but no steps and no learning rate.
    return log.unit != "entry" or bool(log["learning_rate"] or log["epoch"])


def compare(baseline: Path, target: Path, settings: Settings) -> Finetuning:
    return compare_curves(read_log(baseline), read_log(target), settings)


def compare_curves(baseline: Log, target: Log, settings: Settings) -> Finetuning:
    tolerance = settings.tolerance
    if isinstance(tolerance, Tolerance) and tolerance.floors is not None:
        raise CannotCheck(say("finetuning.needs_rtol"))
    pairs = [pair for name in _compared(baseline) if (pair := _align(baseline, target, name))]
    if not pairs or not pairs[0].name.endswith("loss") or baseline.unit != target.unit:
        raise CannotCheck(
            say(
                "finetuning.no_common_point",
                baseline=baseline.path,
                target=target.path,
                unit=baseline.unit,
            )
        )
    diverged = _first_gap(pairs, tolerance) or _unmatched_nan(target, pairs)
    remarks = _remarks(baseline, target, pairs, tolerance)
    charted = [pair.name for pair in pairs[:MOST_CHARTED] + ([diverged[0]] if diverged else [])]
    result = Finetuning(
        verdict="pass",
        headline=say("finetuning.curves_agree", step_count=len(pairs[0].steps)),
        task=f"{baseline.path.name} / {target.path.name}",
        curves=[
            for_chart(name, log[name], side)
            for name in dict.fromkeys(charted)
            for side, log in (("baseline", baseline), ("target", target))
        ],
        step_unit=baseline.unit,
        remarks=remarks,
        notes=english(remarks),
    )
    if diverged is None:
        return result
    pair, onset = diverged
    only_evaluation = pairs[0].name == "loss" and pair.name != "loss"
    result = _failed(result, baseline, target, pair, onset, only_evaluation)

    def explain(_lab: Lab) -> None:
        result.causes = _differing_settings(baseline, target, until=pair.steps[onset.point])
        result.root_causes = suspected("update", map(_hypothesis, result.causes))

    diagnose(result, settings, explain)
    return result


def _compared(log: Log) -> list[str]:
    """The losses, then whatever else was evaluated."""
    scores = [n for n in log.series if n.startswith("eval_") and not COUNTERS & set(words(n))]
    return [name for name in dict.fromkeys(["loss", "eval_loss", *scores]) if log[name]]


def _values(log: Log, name: str) -> Series:
    if name != "loss":
        return log[name]
    return Series(log[name].steps, np.where(masked_nans(log), np.nan, log[name].values))


def _align(baseline: Log, target: Log, name: str) -> Aligned | None:
    expected, actual = _values(baseline, name), _values(target, name)
    # A score may be undefined at first, as a correlation is while every answer is the same.
    expected = expected if name.endswith("loss") else expected.finite()
    steps, left, right = np.intersect1d(expected.steps, actual.steps, return_indices=True)
    if not np.isfinite(expected.values[left]).all():
        raise CannotCheck(say("finetuning.baseline_not_finite", name=name, path=baseline.path))
    return Aligned(name, steps, expected.values[left], actual.values[right]) if len(steps) else None


def _first_gap(pairs: list[Aligned], tolerance: str | Tolerance) -> tuple[Aligned, Onset] | None:
    for pair in pairs:
        if tolerance != "auto":
            onset = gap_beyond(pair, tolerance)
        elif pair is pairs[0]:
            onset = loss_gap(pair)
        else:
            onset = evaluation_gap(pair, pairs[0].scatter_share)
        if onset:
            return pair, onset
    return None


def _broken_steps(log: Log, name: str) -> Floats:
    loss, reported = _values(log, name), log["nan_steps"]
    return np.union1d(loss.steps[~np.isfinite(loss.values)], reported.steps[reported.values > 0])


def _unmatched_nan(target: Log, pairs: list[Aligned]) -> tuple[Aligned, Onset] | None:
    """A NaN loss fails at any step, even one that the baseline did not log."""
    for pair in pairs:
        if pair.name.endswith("loss") and len(step := _broken_steps(target, pair.name)[:1]):
            nearest = np.interp(step, pair.steps, pair.baseline)
            return Aligned(pair.name, step, nearest, np.array([np.nan])), Onset("sudden", 0)
    return None


def _remarks(
    baseline: Log, target: Log, pairs: list[Aligned], tolerance: str | Tolerance
) -> list[Text]:
    expected, actual = baseline["loss"].steps, target["loss"].steps
    remarks = []
    if len(expected) and len(actual) and expected[-1] != actual[-1]:
        ends = {"baseline": baseline.when(expected[-1]), "target": target.when(actual[-1])}
        remarks.append(bilingual("divergence.lengths", **ends))
    if min(len(expected), len(actual)) > 1 and np.median(np.diff(expected)) != np.median(
        np.diff(actual)
    ):
        remarks.append(bilingual("divergence.intervals"))
    if tolerance == "auto" and pairs[0].scatter_share:
        remarks.append(bilingual("divergence.other_batches", share=pairs[0].scatter_share))
    remarks += [_both_values(baseline, pair, -1) for pair in pairs[1:MOST_CHARTED]]
    unmatched = dict.fromkeys(_compared(baseline) + _compared(target))
    if names := [name for name in unmatched if all(name != pair.name for pair in pairs)]:
        remarks.append(bilingual("divergence.unmatched", names=listing(names)))
    return remarks


def _both_values(baseline: Log, pair: Aligned, point: int) -> Text:
    values = {"baseline": pair.baseline[point], "target": pair.target[point]}
    when = baseline.when(pair.steps[point])
    return bilingual("divergence.values", when=when, name=pair.name, **values)


def _failed(
    result: Finetuning,
    baseline: Log,
    target: Log,
    pair: Aligned,
    onset: Onset,
    only_evaluation: bool,
) -> Finetuning:
    step = float(pair.steps[onset.point])
    when = baseline.when(step)
    topic = "evaluation" if only_evaluation else onset.shape
    evidence = [bilingual(f"divergence.{topic}", when=when, name=pair.name)]
    points = dict.fromkeys((onset.point, len(pair.steps) - 1))
    evidence += [_both_values(baseline, pair, point) for point in points]
    stage: Stage = "update"
    kind = "later_divergence"
    if only_evaluation:
        stage = "metric"
        is_better = direction(pair.name) * (pair.target[-1] - pair.baseline[-1]) > 0
        kind = kind if is_better else "metric_regression"
    elif onset.shape == "first_step":
        stage, kind = "loss", "step1_loss"
        if baseline.unit == "step" and step > 1:
            evidence.append(bilingual("divergence.late_first", when=when))
    findings = [finding("symptom", kind, evidence)]
    if pair.name.endswith("loss") and len(broken := _broken_steps(target, pair.name)):
        key = "training.nan_loss" if pair.name == "loss" else "training.nan_evaluation"
        text = bilingual(key, count=len(broken), when=baseline.when(broken[0]))
        findings.append(finding("symptom", "nan_inf", [text]))
    actions = [bilingual(f"divergence.next_{topic}")]
    return replace(
        result,
        verdict="fail",
        headline=evidence[0].en,
        findings=findings,
        symptoms=[Symptom(kind=f.kind, evidence=english(f.evidence)) for f in findings],
        parting=Parting(shape=onset.shape, curve=pair.name, step=step),
        turning_point=step,
        first_divergence=Divergence(stage=stage, step=round(step)),
        actions=actions,
        next_actions=english(actions),
    )


def _hypothesis(cause: Finding) -> Hypothesis:
    return Hypothesis(
        kind=cause.kind,
        domain="config",
        confidence=0.7,
        modules=[""],
        summary=cause.evidence[0].en,
        hint=bilingual("divergence.match_setting").en,
        evidence=english(cause.evidence),
        checks=[bilingual("common.untested").en],
    )


def _differing_settings(baseline: Log, target: Log, until: float) -> list[Finding]:
    """The logged settings that differ by the time the curves diverge."""
    causes = []
    for name in ("learning_rate", "batch_size"):
        expected, actual = baseline[name].finite(), target[name].finite()
        steps, left, right = np.intersect1d(expected.steps, actual.steps, return_indices=True)
        a, b = expected.values[left], actual.values[right]
        # Trainers disagree on whether they log the rate before or after the step.
        slack = np.abs(np.gradient(a)) if len(a) > 1 else 0
        differs = (np.abs(a - b) > 0.01 * np.abs(a) + slack) & (steps <= until)
        if differs.any():
            i = differs.argmax()
            when = baseline.when(steps[i])
            text = bilingual("divergence.values", when=when, name=name, baseline=a[i], target=b[i])
            causes.append(finding("cause", f"other_{name}", [text]))
    return causes
