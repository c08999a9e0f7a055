"""`pytest-accuracy compare` on two training logs: where they diverge, and what to check next."""

from __future__ import annotations

import re
from collections.abc import Mapping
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
from pytest_accuracy.checks.finetuning.logs.files import is_log, is_surely_log, read_log
from pytest_accuracy.checks.finetuning.logs.log import Floats, Log, Series
from pytest_accuracy.checks.finetuning.logs.names import ROLES, Naming, is_held_out, is_loss
from pytest_accuracy.checks.finetuning.logs.tables import SeveralRuns
from pytest_accuracy.checks.finetuning.metric_names import COUNTERS, direction, words
from pytest_accuracy.checks.finetuning.overlap import (
    differing_unjudged,
    require_enough_in_common,
    reservations,
)
from pytest_accuracy.checks.finetuning.phrases import as_texts, finding, listing, messages_of
from pytest_accuracy.engine.conclude import suspected
from pytest_accuracy.engine.hypothesis import Hypothesis
from pytest_accuracy.engine.judging.patterns import is_ignored, require_matches
from pytest_accuracy.engine.lab import Lab, diagnose
from pytest_accuracy.errors import CannotCheck
from pytest_accuracy.messages import say
from pytest_accuracy.results.causes import Stage
from pytest_accuracy.results.check import Divergence, Symptom
from pytest_accuracy.results.finetuning import Finding, Finetuning, Parting
from pytest_accuracy.settings import Settings, Tolerance

MOST_CHARTED = 4


def recognises(path: Path, columns: Mapping[str, str] | None = None) -> bool:
    """Whether this is a training log, or a folder with one."""
    stated = {name: role for name, role in (columns or {}).items() if role in ROLES}
    if stated != (columns or {}):
        return False
    try:
        return is_log(path, Naming(stated))
    except SeveralRuns:
        return True
    except CannotCheck:
        # A damaged file of such a name still counts as a log, so that `compare` says what is wrong.
        return is_surely_log(path)


def compare(
    baseline: Path,
    target: Path,
    settings: Settings,
    columns: Mapping[str, str] | None = None,
    until: float | None = None,
) -> Finetuning:
    naming = Naming(columns)
    logs = read_log(baseline, naming), read_log(target, naming)
    naming.require_matches()
    require_matches(
        settings,
        [name for log in logs for name in (*log.series, *log.sources.values(), *log.skipped)],
        "metric",
    )
    accounts = list(dict.fromkeys(log.account() for log in logs))
    for log in logs:
        log.series = {
            name: series if until is None else series.where(series.steps <= until)
            for name, series in log.series.items()
            if not is_ignored(settings, [name, log.sources.get(name, name)])
        }
    result = compare_curves(*logs, settings)
    result.remarks += as_texts(accounts)
    result.notes += accounts
    return result


def compare_curves(baseline: Log, target: Log, settings: Settings) -> Finetuning:
    tolerance = settings.tolerance
    if isinstance(tolerance, Tolerance) and tolerance.floors is not None:
        raise CannotCheck(say("finetuning.needs_rtol"))
    names = _compared(baseline)
    pairs = [pair for name in names if (pair := _align(baseline, target, name))]
    if (
        not pairs
        or pairs[0].name != names[0]
        or not is_loss(names[0])
        or baseline.unit != target.unit
    ):
        raise CannotCheck(
            say(
                "finetuning.no_common_point",
                baseline=baseline.path,
                target=target.path,
                unit=baseline.unit,
            )
        )
    diverged = _first_gap(pairs, tolerance) or _unmatched_nan(target, pairs)
    if diverged is None:
        require_enough_in_common(baseline, target, pairs[0])
    doubts = reservations(baseline, target, pairs, dict.fromkeys(names + _compared(target)))
    remarks = _remarks(baseline, target, pairs, tolerance) + doubts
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
        remarks=as_texts(remarks),
        notes=remarks,
        warnings=doubts,
    )
    if diverged is None:
        return result
    pair, onset = diverged
    only_evaluation = pairs[0].name == "loss" and not _is_training_loss(pair.name)
    result = _failed(result, baseline, target, pair, onset, only_evaluation)

    def explain(_lab: Lab) -> None:
        result.causes = _differing_settings(baseline, target, until=pair.steps[onset.point])
        result.root_causes = suspected("update", map(_hypothesis, result.causes))

    diagnose(result, settings, explain)
    return result


def _compared(log: Log) -> list[str]:
    """The losses, then every score."""
    is_score = (
        n for n in log.series if is_held_out(n) or (n.startswith("train_") and not is_loss(n))
    )
    scores = [
        name
        for name in is_score
        if not COUNTERS & set(words(re.sub(r"(_.+)_(step|epoch)$", r"\1", name)))
    ]
    names = ["loss", *log.further_losses, "eval_loss", *scores]
    return [name for name in dict.fromkeys(names) if log[name]]


def _is_training_loss(name: str) -> bool:
    return is_loss(name) and not is_held_out(name)


def _values(log: Log, name: str) -> Series:
    if name != "loss":
        return log[name]
    return Series(log[name].steps, np.where(masked_nans(log), np.nan, log[name].values))


def _align(baseline: Log, target: Log, name: str) -> Aligned | None:
    expected, actual = _values(baseline, name), _values(target, name)
    # A score may be undefined at first, as a correlation is while every answer is the same.
    expected = expected if is_loss(name) else expected.finite()
    steps, left, right = np.intersect1d(expected.steps, actual.steps, return_indices=True)
    if not np.isfinite(expected.values[left]).all():
        raise CannotCheck(say("finetuning.baseline_not_finite", name=name, path=baseline.path))
    return Aligned(name, steps, expected.values[left], actual.values[right]) if len(steps) else None


def _first_gap(pairs: list[Aligned], tolerance: str | Tolerance) -> tuple[Aligned, Onset] | None:
    for pair in pairs:
        if tolerance != "auto":
            onset = gap_beyond(pair, tolerance)
        elif pair is pairs[0] or _is_training_loss(pair.name):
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
        if is_loss(pair.name) and len(step := _broken_steps(target, pair.name)[:1]):
            nearest = np.interp(step, pair.steps, pair.baseline)
            return Aligned(pair.name, step, nearest, np.array([np.nan])), Onset("sudden", 0)
    return None


def _remarks(
    baseline: Log, target: Log, pairs: list[Aligned], tolerance: str | Tolerance
) -> list[str]:
    expected, actual = baseline["loss"].steps, target["loss"].steps
    remarks = []
    if min(len(expected), len(actual)) > 1 and np.median(np.diff(expected)) != np.median(
        np.diff(actual)
    ):
        remarks.append(say("finetuning.divergence.intervals"))
    if tolerance == "auto" and pairs[0].scatter_share:
        remarks.append(say("finetuning.divergence.other_batches", share=pairs[0].scatter_share))
    remarks += [_both_values(baseline, pair, -1) for pair in pairs[1:MOST_CHARTED]]
    if names := differing_unjudged(baseline, target, {*_compared(baseline), *_compared(target)}):
        remarks.append(say("finetuning.divergence.unjudged", names=listing(names)))
    return remarks


def _shown(log: Log, pair: Aligned) -> str:
    """A file need not say that a score is of the training rows, and it may not be."""
    return log.sources.get(pair.name, pair.name) if pair.name.startswith("train_") else pair.name


def _both_values(baseline: Log, pair: Aligned, point: int) -> str:
    values = {"baseline": pair.baseline[point], "target": pair.target[point]}
    when = baseline.when(pair.steps[point])
    return say("finetuning.divergence.values", when=when, name=_shown(baseline, pair), **values)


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
    evidence = [say(f"finetuning.divergence.{topic}", when=when, name=_shown(baseline, pair))]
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
            evidence.append(say("finetuning.divergence.late_first", when=when))
    findings = [finding("symptom", kind, evidence)]
    if is_loss(pair.name) and len(broken := _broken_steps(target, pair.name)):
        key = (
            "finetuning.training.nan_loss"
            if _is_training_loss(pair.name)
            else "finetuning.training.nan_evaluation"
        )
        text = say(key, count=len(broken), when=baseline.when(broken[0]))
        findings.append(finding("symptom", "nan_inf", [text]))
    actions = [say(f"finetuning.divergence.next_{topic}")]
    return replace(
        result,
        verdict="fail",
        headline=evidence[0],
        findings=findings,
        symptoms=[Symptom(kind=f.kind, evidence=messages_of(f.evidence)) for f in findings],
        parting=Parting(shape=onset.shape, curve=pair.name, step=step),
        turning_point=step,
        first_divergence=Divergence(stage=stage, step=round(step)),
        actions=as_texts(actions),
        next_actions=actions,
    )


def _hypothesis(cause: Finding) -> Hypothesis:
    return Hypothesis(
        kind=cause.kind,
        domain="config",
        confidence=0.7,
        modules=[""],
        summary=cause.evidence[0].en,
        hint=say("finetuning.divergence.match_setting"),
        evidence=messages_of(cause.evidence),
        checks=[say("finetuning.common.untested")],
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
            text = say(
                "finetuning.divergence.values", when=when, name=name, baseline=a[i], target=b[i]
            )
            causes.append(finding("cause", f"other_{name}", [text]))
    return causes
