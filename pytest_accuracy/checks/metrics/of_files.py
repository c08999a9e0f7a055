"""Two metric files: JSON, YAML, CSV, or lm-evaluation-harness's results and samples."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from pathlib import Path

from pytest_accuracy.checks.metrics.direction import name_words
from pytest_accuracy.checks.metrics.gate import Gate
from pytest_accuracy.checks.metrics.result import scored_result
from pytest_accuracy.checks.metrics.stored.document import is_metric_file
from pytest_accuracy.checks.metrics.stored.metric_file import MetricFile, side_by_side
from pytest_accuracy.checks.metrics.stored.reading import MOST_NAMED, ROLES, Options, Reading
from pytest_accuracy.checks.metrics.stored.two_files import read_both
from pytest_accuracy.engine.conclude import suspected
from pytest_accuracy.engine.hypothesis import Hypothesis
from pytest_accuracy.engine.lab import Lab, diagnose
from pytest_accuracy.errors import CannotCheck
from pytest_accuracy.files.roles import StatedRoles
from pytest_accuracy.messages import say, sentences
from pytest_accuracy.numerics.thresholds import OTHER_UNIT
from pytest_accuracy.results.causes import Domain, Values
from pytest_accuracy.results.metrics import Metrics, Score
from pytest_accuracy.results.text import some_of
from pytest_accuracy.settings import Settings

_ERROR_RATES = {"wer", "cer", "ter", "eer", "rate"}


def recognises(path: Path) -> bool:
    """True of any JSON, YAML or CSV file, so the command asks every other reader first."""
    return is_metric_file(path)


def compare(
    baseline: Path,
    target: Path,
    settings: Settings,
    gate: Gate | None = None,
    columns: Mapping[str, str] | None = None,
) -> Metrics:
    gate = gate or Gate()
    options = Options(StatedRoles(columns, ROLES), gate, settings)
    reading = read_both(baseline, target, options)
    before, after = reading.baseline, reading.target
    wanted = [name for name in before.values if options.role(name) != "skip"]
    if not wanted:
        raise CannotCheck(say("metrics.all_ignored", baseline=baseline))
    if missing := [name for name in wanted if name not in after.values]:
        raise CannotCheck(
            say(
                "metrics.metric_missing",
                target=target,
                missing=", ".join(missing[:5]),
                baseline=baseline,
                present=", ".join(list(after.values)[:10]),
            )
        )
    scores = gate.judge([side_by_side(name, before, after) for name in wanted])
    result = scored_result(Metrics, scores)
    reading.doubts += _other_units(scores, gate)
    reading.unjudged += (
        name
        for name in before.values
        if name not in wanted and before.values[name] != after.values.get(name)
    )
    if reading.doubts and result.verdict != "fail":
        raise CannotCheck(sentences(reading.doubts[0], *reading.notes))
    if extra := [name for name in after.values if name not in before.values]:
        result.notes.append(say("common.only_target_has", extra=some_of(extra, MOST_NAMED)))
    if any(score.method == "unpaired z-test" for score in scores):
        result.notes.append(say("metrics.unpaired_test"))
    differences = list(_other_setups(before, after))

    def explain(_lab: Lab) -> None:
        result.root_causes = suspected("input", differences)

    if result.verdict != "fail":
        result.notes += [each.summary for each in differences]
    elif differences:
        diagnose(result, settings, explain)
    _add_account(result, reading)
    return result


def _other_units(scores: list[Score], gate: Gate) -> Iterator[str]:
    """From 0.91 to 55 is no gain where one file has shares and the other percentages."""
    for score in scores:
        low, high = sorted((score.baseline or 0, score.target or 0))
        is_share = score.higher_is_better or bool(_ERROR_RATES.intersection(name_words(score.name)))
        is_far = 0 < low <= 1 < high <= 100 and high > OTHER_UNIT * low
        if score.passed and is_share and is_far and gate.stated_direction(score.name) is None:
            yield say("metrics.other_units", movement=score.movement())


def _add_account(result: Metrics, reading: Reading) -> None:
    result.notes += reading.notes
    if reading.unjudged:
        names = some_of(dict.fromkeys(reading.unjudged), MOST_NAMED)
        result.notes.append(say("metrics.differs_unjudged", names=names))
    result.warnings += [*reading.warnings, *dict.fromkeys(reading.doubts[:1])]


def _other_setups(baseline: MetricFile, target: MetricFile) -> Iterator[Hypothesis]:
    """Where the two runs were not given the same task."""
    shared = [key for key in baseline.prompts if key in target.prompts]
    if other := [key for key in shared if baseline.prompts[key] != target.prompts[key]]:
        first = " ".join(filter(None, other[0]))
        summary = say("metrics.other_prompts", differing=len(other), total=len(shared), first=first)
        yield _hypothesis("data", summary)
    for name, before in baseline.conditions.items():
        if (after := target.conditions.get(name, before)) != before:
            summary = say("metrics.setup_differs", name=name, target=after, baseline=before)
            yield _hypothesis("config", summary, Values(name=name, baseline=before, target=after))


def _hypothesis(domain: Domain, summary: str, *values: Values) -> Hypothesis:
    return Hypothesis(
        kind="evaluation_setup",
        domain=domain,
        summary=summary,
        values=values,
        evidence=[summary],
        checks=[say("metrics.evaluate_again")],
    )
