"""Two metric files: JSON, YAML, CSV, or lm-evaluation-harness's results and samples."""

from __future__ import annotations

from collections.abc import Iterator
from pathlib import Path

from pytest_accuracy.checks.metrics.gate import Gate
from pytest_accuracy.checks.metrics.result import scored_result
from pytest_accuracy.checks.metrics.stored.files import SUFFIXES, read_metrics
from pytest_accuracy.checks.metrics.stored.metric_file import MetricFile, side_by_side
from pytest_accuracy.engine.conclude import suspected
from pytest_accuracy.engine.hypothesis import Hypothesis
from pytest_accuracy.engine.judging.patterns import is_ignored, require_matches
from pytest_accuracy.engine.lab import Lab, diagnose
from pytest_accuracy.errors import CannotCheck
from pytest_accuracy.messages import say
from pytest_accuracy.results.causes import Domain, Values
from pytest_accuracy.results.metrics import Metrics
from pytest_accuracy.settings import Settings


def recognises(path: Path) -> bool:
    """True of any JSON, YAML or CSV file, so the command asks every other reader first."""
    return path.is_file() and path.suffix.lower() in SUFFIXES


def compare(baseline: Path, target: Path, settings: Settings, gate: Gate | None = None) -> Metrics:
    before, after = read_metrics(baseline), read_metrics(target)
    require_matches(settings, [*before.values, *after.values], "metric")
    wanted = [n for n in before.values if not is_ignored(settings, [n])]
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
    scores = (gate or Gate()).judge([side_by_side(name, before, after) for name in wanted])
    result = scored_result(Metrics, scores)
    if extra := [name for name in after.values if name not in before.values]:
        result.notes.append(say("common.only_target_has", extra=", ".join(extra[:10])))
    if any(score.method == "unpaired z-test" for score in scores):
        result.notes.append(say("metrics.unpaired_test"))
    differences = list(_other_setups(before, after))

    def explain(_lab: Lab) -> None:
        result.root_causes = suspected("input", differences)

    if result.verdict != "fail":
        result.notes += [each.summary for each in differences]
    elif differences:
        diagnose(result, settings, explain)
    return result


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
