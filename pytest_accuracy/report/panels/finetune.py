"""A fine-tuning diagnosis: its panels, and report.md where the run holds nothing else."""

from __future__ import annotations

from collections.abc import Iterable

from pytest_accuracy.report import blocks as b
from pytest_accuracy.report.labels import Labels
from pytest_accuracy.results.finetuning import Advice, Finding, Finetuning, Text
from pytest_accuracy.results.report import Report

MOST_SUSPECTS = 30
LARGEST_MATRIX = 30


def sections(check: Finetuning, t: Labels) -> list[b.Section]:
    if check.verdict not in ("pass", "fail"):
        return []
    panels = [
        *([] if check.compares_logs else [_summary(check, t)]),
        _curves(check, t),
        *([_advice(check, t)] if check.advice else []),
        *_evidence(check, t),
    ]
    return [panel for panel in panels if panel.blocks]


def document(report: Report, t: Labels) -> list[b.Section]:
    checks = [check for test in report.tests for check in test.checks]
    diagnoses = [c for c in checks if isinstance(c, Finetuning) and c.verdict in ("pass", "fail")]
    # Anything else that the run has to say needs the usual report.
    if len(diagnoses) < len(checks) or report.run.problems or report.run.status != "complete":
        return []
    if any(test.problem or not test.checks for test in report.tests):
        return []
    return [_document(check, t) for check in diagnoses]


def _document(check: Finetuning, t: Labels) -> b.Section:
    actions = b.Bullets(_words(check.actions, t), numbered=True)
    return b.Section(
        t("Diagnosis report"),
        [
            _summary(check, t),
            _symptoms(check, t),
            _causes(check, t),
            *([] if check.compares_logs else [_advice(check, t)]),
            b.Section(t("Next actions"), [actions]),
            *_evidence(check, t),
            b.Section(t("Notes"), [b.Bullets(_words(check.remarks, t))]),
            b.Section(t("Not checked"), [b.Bullets(_words(check.not_checked, t))]),
        ],
    )


def _words(texts: Iterable[Text], t: Labels) -> list[str]:
    return [text.to(t.lang) for text in texts]


def _labelled(sentences: dict[str, str]) -> b.Bullets:
    return b.Bullets([f"{label}: {text}" for label, text in sentences.items()])


def _summary(check: Finetuning, t: Labels) -> b.Section:
    facts: dict[str, b.Cell] = {t("Task"): check.task}
    if not check.compares_logs:
        goal = t("not set") if check.goal is None else f"{check.goal:.4g}"
        score = t("unknown") if check.score is None else f"{check.metric} = {check.score:.4g}"
        facts[t("Version")] = check.version or t("unknown")
        facts[t("Primary metric")] = t("{score} (goal: {goal})", score=score, goal=goal)
    facts[t("Verdict")] = b.Badge(t(check.verdict), "good" if check.verdict == "pass" else "bad")
    return b.Section(t("Summary of the run"), [b.Facts(facts)])


def _describe(finding: Finding, t: Labels) -> str:
    evidence = (" " if t.lang == "en" else "").join(_words(finding.evidence, t))
    return t("{title}: {evidence}", title=finding.title.to(t.lang), evidence=evidence)


def _symptoms(check: Finetuning, t: Labels) -> b.Section:
    described = [_describe(finding, t) for finding in check.findings]
    body = b.Bullets(described, numbered=True) if described else b.Text(t("No symptom was found."))
    return b.Section(t("Symptoms found"), [body])


def _causes(check: Finetuning, t: Labels) -> b.Section:
    if not check.causes:
        return b.Section(t("Root causes"), [b.Text(t("No cause is suspected."))])
    described = [_describe(cause, t) for cause in check.causes]
    second = described[1] if described[1:] else t("Nothing else in the files stands out.")
    facts = {t("Primary cause"): described[0], t("Secondary cause"): second}
    if others := [cause.title.to(t.lang) for cause in check.causes[2:]]:
        facts[t("Also possible")] = ("; " if t.lang == "en" else "、").join(others)
    caveat = b.Text(t("These are suspected from the files. Retraining is the test."))
    return b.Section(t("Root causes"), [_labelled(facts), caveat])


def _advice(check: Finetuning, t: Labels) -> b.Section:
    blocks: list[b.Block] = [_item(rank, item, t) for rank, item in enumerate(check.advice, 1)]
    return b.Section(t("What to change"), blocks or [b.Text(t("There is no advice."))])


def _item(rank: int, advice: Advice, t: Labels) -> b.Section:
    facts = {
        t("Expected gain"): advice.gain_basis.to(t.lang),
        t("How"): (" " if t.lang == "en" else "").join(_words(advice.steps, t)),
        t("Difficulty"): t(advice.difficulty),
    }
    title = t("Priority {rank}: {title}", rank=rank, title=advice.title.to(t.lang))
    return b.Section(title, [_labelled(facts)], folded=rank > 2)


def _curves(check: Finetuning, t: Labels) -> b.Section:
    names = {"loss": t("Training loss"), "eval_loss": t("Evaluation loss")}
    axis = {"step": t("Step"), "epoch": t("Epoch")}.get(check.step_unit, t("Log entry"))
    label = t("First divergence") if check.parting else t("Turning point")
    marks = [] if check.turning_point is None else [b.Mark(check.turning_point, label)]
    losses: list[b.Series] = []
    scores: list[b.Series] = []
    for curve in check.curves:
        name = f"{t(curve.side) if curve.side else ''} {names.get(curve.name, curve.name)}".strip()
        series = b.Series(name, curve.values, curve.steps, "line" if curve.steps[1:] else "dots")
        (losses if curve.name in names else scores).append(series)
    charts: list[b.Block] = [
        b.LineChart(series, title=title, x_label=axis, marks=marks)
        for title, series in ((t("Loss"), losses), (t("Validation score"), scores))
        if series
    ]
    return b.Section(t("Learning curves"), [b.Columns(charts)] if charts else [])


def _evidence(check: Finetuning, t: Labels) -> list[b.Section]:
    return [_next_version(check, t), _classes(check, t), _suspects(check, t), _lineage(check, t)]


def _next_version(check: Finetuning, t: Labels) -> b.Section:
    blocks: list[b.Block] = []
    if offer := check.next_version:
        state = t("It was written. Retraining is the verification.")
        blocks = [
            b.Text(offer.summary.to(t.lang)),
            b.Text(state if offer.written else t("It was not written.")),
        ]
    return b.Section(t("Next version"), blocks)


def _classes(check: Finetuning, t: Labels) -> b.Section:
    blocks: list[b.Block] = []
    columns: dict[str, list[float | None]] = {
        "F1": [entry.f1 for entry in check.classes],
        t("Training rows"): [entry.train_rows for entry in check.classes],
    }
    if known := {name: c for name, c in columns.items() if any(v is not None for v in c)}:
        labels = [entry.label for entry in check.classes]
        weak = [entry.label for entry in check.classes if entry.weak]
        blocks.append(b.Bars(labels, known, title=t("Score and size of each class"), flagged=weak))
    if (matrix := check.confusion) and len(matrix.labels) <= LARGEST_MATRIX:
        blocks.append(
            b.HeatMap(
                matrix.counts,
                title=t("Confusion matrix"),
                rows=matrix.labels,
                columns=matrix.labels,
                row_label=t("True label"),
                column_label=t("Predicted label"),
                show_values=True,
            )
        )
    return b.Section(t("Classes"), [b.Columns(blocks)] if blocks else [])


def _suspects(check: Finetuning, t: Labels) -> b.Section:
    headers = [t("Line"), t("Given label"), t("Likelier label"), t("Text")]
    rows = [(r.line, r.label, r.likely, r.text) for r in check.suspect_rows[:MOST_SUSPECTS]]
    blocks: list[b.Block] = [b.Table(headers, rows, check.suspect_rows[0].file)] if rows else []
    if rest := check.suspect_rows[MOST_SUSPECTS:]:
        blocks.append(b.Text(t("{n} more", n=len(rest))))
    return b.Section(t("Suspect rows"), blocks)


def _lineage(check: Finetuning, t: Labels) -> b.Section:
    headers = [t("Version"), check.metric or t("Primary metric"), t("Changed from its parent")]
    rows = [
        (
            step.version,
            None if step.score is None else f"{step.score:.4g}",
            "; ".join(_words(step.changes, t)),
        )
        for step in check.lineage
    ]
    return b.Section(t("Lineage"), [b.Table(headers, rows)] if rows else [])
