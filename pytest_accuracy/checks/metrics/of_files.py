"""Two metric files: JSON, YAML, CSV, or lm-evaluation-harness's results and samples."""

from __future__ import annotations

from pathlib import Path

from pytest_accuracy.checks.metrics.gate import Gate
from pytest_accuracy.checks.metrics.result import scored_result
from pytest_accuracy.checks.metrics.stored.files import SUFFIXES, read_metrics
from pytest_accuracy.checks.metrics.stored.reading import Reading, side_by_side
from pytest_accuracy.engine.conclude import suspected
from pytest_accuracy.engine.hypothesis import Hypothesis
from pytest_accuracy.engine.judging.patterns import is_ignored, require_matches
from pytest_accuracy.errors import CannotCheck
from pytest_accuracy.messages import say
from pytest_accuracy.results.causes import Domain, RootCause, Values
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
                values=", ".join(list(after.values)[:10]),
            )
        )
    scores = (gate or Gate()).judge([side_by_side(name, before, after) for name in wanted])
    result = scored_result(Metrics, scores)
    if extra := [name for name in after.values if name not in before.values]:
        result.notes.append(say("common.only_target_has", extra=", ".join(extra[:10])))
    if any(score.method == "unpaired z-test" for score in scores):
        result.notes.append(say("metrics.unpaired_test"))
    suspects = _other_conditions(before, after)
    if result.verdict == "fail":
        result.root_causes = suspects
    else:
        result.notes += [cause.summary for cause in suspects]
    return result


def _other_conditions(baseline: Reading, target: Reading) -> list[RootCause]:
    """Where the two runs were not given the same task."""
    found: list[tuple[Domain, str, list[Values]]] = []
    shared = [key for key in baseline.prompts if key in target.prompts]
    if other := [key for key in shared if baseline.prompts[key] != target.prompts[key]]:
        first = " ".join(filter(None, other[0]))
        summary = say(
            "metrics.other_prompts", other_count=len(other), shared_count=len(shared), first=first
        )
        found.append(("data", summary, []))
    for name, before in baseline.conditions.items():
        if (after := target.conditions.get(name, before)) != before:
            summary = say("metrics.setup_differs", name=name, after=after, before=before)
            found.append(("config", summary, [Values(name=name, baseline=before, target=after)]))
    hypotheses = (
        Hypothesis(
            kind="evaluation_setup",
            domain=domain,
            summary=summary,
            values=values,
            evidence=[summary],
            checks=[say("metrics.evaluate_again")],
        )
        for domain, summary, values in found
    )
    return suspected("input", hypotheses)
