"""A language model's failures: their kinds, where they gather, and what the remedies did."""

from __future__ import annotations

from collections import Counter

from pytest_accuracy.report import blocks as b
from pytest_accuracy.report.labels import Labels
from pytest_accuracy.report.panels import metric
from pytest_accuracy.results.behaviour import Behaviour, Cluster, Failure, Refinement, Trial
from pytest_accuracy.results.text import figure

EXAMPLES_OF_A_KIND = 5


def sections(check: Behaviour, t: Labels) -> list[b.Section]:
    found = metric.sections(check, t)
    if check.failures:
        found.append(_failures(check, t))
    if check.clusters:
        found.append(_clusters(check.clusters, t))
    if check.refinement:
        found.append(_remedies(check.refinement, t))
    return found


def _failures(check: Behaviour, t: Labels) -> b.Section:
    names = {
        "knowledge_gap": t("Knowledge gap"),
        "low_confidence": t("Low confidence"),
        "format_habit": t("Format habit"),
        "invented_tool": t("Invented tool"),
        "undetermined": t("Undetermined"),
    }
    kinds = dict(Counter(failure.kind for failure in check.failures).most_common())
    blocks: list[b.Block] = [
        b.Bars([names[kind] for kind in kinds], {t("Cases"): [*kinds.values()]})
    ]
    for position, kind in enumerate(kinds):
        examples = [failure for failure in check.failures if failure.kind == kind]
        body = [block for each in examples[:EXAMPLES_OF_A_KIND] for block in _example(each, t)]
        blocks.append(b.Section(names[kind], body, folded=position > 0))
    title = t("{failed} of {cases} cases fail", failed=len(check.failures), cases=check.cases)
    return b.Section(title, blocks)


def _example(failure: Failure, t: Labels) -> list[b.Block]:
    remark = f"{failure.id}: {failure.reason}"
    if failure.resamples:
        right, draws = failure.right_resamples, failure.resamples
        remark += f" ({t('right in {right} of {draws} resamples', right=right, draws=draws)})"
    blocks: list[b.Block] = [b.Text(remark), b.Code(failure.prompt)]
    if failure.expected is not None:
        headers = (t("Expected"), t("Response"))
        blocks.append(b.TextPair(failure.expected, failure.response, headers=headers))
    if failure.baseline_response is not None:
        blocks.append(b.TextPair(failure.baseline_response, failure.response))
    return blocks if blocks[2:] else [*blocks, b.Code(failure.response)]


def _clusters(clusters: list[Cluster], t: Labels) -> b.Section:
    headers = [t("Tag or pattern"), t("Failing"), t("Failing elsewhere"), t("Corrected p")]
    rows = [
        [
            each.pattern,
            f"{each.failed} / {each.cases}",
            f"{each.other_failed} / {each.other_cases}",
            figure(each.p_value),
        ]
        for each in clusters
    ]
    return b.Section(t("Where failures gather"), [b.Table(headers, rows)])


def _trials(trials: list[Trial], title: str, t: Labels) -> b.Table:
    headers = [t("Remedy"), t("Cases"), t("Passing before"), t("Passing after"), t("Now passing")]
    headers += [t("Broken"), t("Tags that got worse")]
    rows: list[list[b.Cell]] = [
        [
            b.Name(each.remedy),
            *(each.cases, each.before, each.after, len(each.mended), len(each.broken)),
            ", ".join(each.worse_tags) or None,
        ]
        for each in trials
    ]
    return b.Table(headers, rows, title)


def _remedies(refinement: Refinement, t: Labels) -> b.Section:
    blocks: list[b.Block] = [_trials(refinement.trials, t("On the half that chooses"), t)]
    if refinement.held_out is None or refinement.gain is None:
        outcome = t("No remedy helps.")
        if refinement.validated:
            outcome = t("The validated fix has no case to fix in this half.")
        return b.Section(t("Remedies"), [b.Text(outcome), *blocks])
    helps = b.Badge(t("helps"), "good") if refinement.helps else b.Badge(t("within chance"), "warn")
    blocks = [
        b.Facts({t("Best remedy"): b.Name(refinement.held_out.remedy), t("Outcome"): helps}),
        *blocks,
        _trials([refinement.held_out], t("On the held-out half"), t),
        *metric.intervals([refinement.gain], t),
    ]
    if broken := refinement.held_out.broken:
        blocks.append(b.Text(f"{t('Broken')}: {', '.join(broken[:50])}"))
    return b.Section(t("Remedies"), blocks)
