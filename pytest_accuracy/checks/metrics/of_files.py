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
        raise CannotCheck(f"Every metric of {baseline} is ignored, so nothing was compared.")
    if missing := [name for name in wanted if name not in after.values]:
        raise CannotCheck(
            f"{target} lacks {', '.join(missing[:5])}, which {baseline} has. It has "
            f"{', '.join(list(after.values)[:10])}. Measure the same metrics, or ignore those."
        )
    scores = (gate or Gate()).judge([side_by_side(name, before, after) for name in wanted])
    result = scored_result(Metrics, scores)
    if extra := [name for name in after.values if name not in before.values]:
        result.notes.append(f"Only the target has {', '.join(extra[:10])}.")
    if any(score.method == "unpaired z-test" for score in scores):
        result.notes.append(
            "Summaries allow only an unpaired test, which misses small drops. Keep the samples "
            "files of --log_samples beside the results to get a paired one."
        )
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
        summary = f"{len(other)} of {len(shared)} samples had other prompts; the first is {first}."
        found.append(("data", summary, []))
    for name, before in baseline.conditions.items():
        if (after := target.conditions.get(name, before)) != before:
            summary = f"{name} is {after} for the target and {before} for the baseline."
            found.append(("config", summary, [Values(name=name, baseline=before, target=after)]))
    hypotheses = (
        Hypothesis(
            kind="evaluation_setup",
            domain=domain,
            summary=summary,
            values=values,
            evidence=[summary],
            checks=["Evaluate the target again with the baseline's setup."],
        )
        for domain, summary, values in found
    )
    return suspected("input", hypotheses)
