"""Scores with their intervals, and the classes and slices that carry a drop."""

from __future__ import annotations

from collections.abc import Sequence

from pytest_accuracy.report import blocks as b
from pytest_accuracy.report.labels import Labels
from pytest_accuracy.results.causes import Figure
from pytest_accuracy.results.metrics import Score, Scored, number
from pytest_accuracy.results.text import figure

MOST_IN_DETAIL = 5


def sections(check: Scored, t: Labels) -> list[b.Section]:
    if not check.scores:
        return []
    blocks: list[b.Block] = [_table(check.scores, t)]
    if any(score.is_defined_otherwise for score in check.scores):
        blocks.append(
            b.Text(
                t(
                    "Rescored is what the baseline's definition gives for the target's "
                    "predictions. The difference and its test use that value."
                )
            )
        )
    blocks += intervals(check.scores, t)
    moved = [score for score in check.scores if score.worse or score.better]
    moved.sort(key=lambda score: score.passed)
    # Metrics of the same predictions share their flips, and would only repeat each other.
    distinct = {(*score.worse_samples, "", *score.better_samples): score for score in moved[::-1]}
    shown = [score for score in moved if any(score is kept for kept in distinct.values())]
    blocks += [_flips(score, t) for score in shown[:MOST_IN_DETAIL]]
    return [b.Section(t("Metrics"), blocks)]


def intervals(scores: Sequence[Score], t: Labels) -> list[b.Block]:
    rows = [
        b.Interval(score.name, score.difference, *score.interval, _tone(score, t))
        for score in scores
        if score.interval
    ]
    return [b.Intervals(rows, title=t("Difference, with its 95% interval"))] if rows else []


def _outcome(score: Score, t: Labels) -> b.Badge:
    if score.is_defined_otherwise and score.passed:
        return b.Badge(t("defined differently"), "bad")
    outcomes: dict[str, tuple[str, b.Tone]] = {
        "held": (t("held"), "good"),
        "improved": (t("improved"), "good"),
        "regressed": (t("regressed"), "bad"),
        "missed_goal": (t("missed its goal"), "bad"),
        "not_finite": (t("not finite"), "bad"),
        "too_few_samples": (t("too few samples"), "warn"),
        "no_direction": (t("direction unknown"), "warn"),
    }
    return b.Badge(*outcomes[score.outcome])


def _tone(score: Score, t: Labels) -> b.Tone:
    """A change within chance must not look like a gain."""
    return "neutral" if score.outcome == "held" else _outcome(score, t).tone


def _optional(value: Figure, sign: str = "") -> str | None:
    return None if value is None else number(value, sign)


def _row(score: Score, t: Labels) -> dict[str, b.Cell]:
    ends = score.interval and " … ".join(number(end, "+") for end in score.interval)
    smallest = t("none") if score.smallest_drop is None else figure(score.smallest_drop)
    is_rescored = score.is_defined_otherwise
    return {
        t("Metric"): b.Name(score.name),
        t("Outcome"): _outcome(score, t),
        t("Baseline"): _optional(score.baseline),
        t("Target"): number(score.target_by_own_definition if is_rescored else score.target),
        t("Rescored"): number(score.target) if is_rescored else None,
        t("Goal"): _optional(score.goal),
        t("Difference"): _optional(score.difference, "+"),
        t("95% interval"): ends,
        t("Margin"): _optional(score.margin or None),
        t("Corrected p"): None if score.p_value is None else figure(score.p_value),
        t("Statistical test"): score.method and t(score.method),
        t("Samples"): score.samples,
        t("Smallest visible drop"): score.method and smallest,
        t("Samples needed"): score.samples_needed,
    }


def _table(scores: Sequence[Score], t: Labels) -> b.Table:
    worst_first = sorted(scores, key=lambda score: not score.is_at_fault)
    return b.Table.of([_row(score, t) for score in worst_first])


def _flips(score: Score, t: Labels) -> b.Section:
    blocks: list[b.Block] = [
        b.Text(f"{label}: {', '.join(samples)}{', …' if len(samples) < total else ''}")
        for label, samples, total in (
            (t("Worse"), score.worse_samples[:20], score.worse),
            (t("Better"), score.better_samples[:20], score.better),
        )
        if samples
    ]
    if score.groups:
        headers = [t("Class or slice"), t("Samples"), t("Baseline"), t("Target"), t("Worse")]
        headers += [t("Better"), t("Share of the drop"), t("Corrected p")]
        rows: list[list[b.Cell]] = [
            [
                b.Name(f"{group.by}: {group.name}"),
                group.samples,
                number(group.baseline),
                number(group.target),
                group.worse,
                group.better,
                None if group.share is None else f"{group.share:.0%}",
                figure(group.p_value),
            ]
            for group in score.groups[:15]
        ]
        blocks.append(b.Table(headers, rows))
    worse, better = score.worse, score.better
    title = t("{name}: {worse} worse, {better} better", name=score.name, worse=worse, better=better)
    return b.Section(title, blocks, folded=score.passed)
