"""The panels for what every kind of check has. The page and the Markdown both draw them."""

from __future__ import annotations

from collections.abc import Iterator, Mapping

from pytest_accuracy.report import blocks as b
from pytest_accuracy.report.labels import Labels
from pytest_accuracy.results.causes import COUNTS, Experiment, Figure, RootCause, Unit
from pytest_accuracy.results.check import Check, Environment
from pytest_accuracy.results.report import Report, TestResult
from pytest_accuracy.results.text import figure, name_modules

LONGEST_SCRIPT = 20_000


def problem(test: TestResult, t: Labels) -> list[b.Section]:
    if not (found := test.problem):
        return []
    blocks: list[b.Block] = [] if found.message == test.headline else [b.Text(found.message)]
    where = {t("Side"): found.side and t(found.side), t("Layer"): found.module}
    if known := {label: b.Name(value) for label, value in where.items() if value}:
        blocks.append(b.Facts(known))
    if found.traceback:
        blocks.append(b.Code(found.traceback.rstrip()))
    return [b.Section(t("What went wrong"), blocks)] if blocks else []


def diagnosis_stopped(test: TestResult, t: Labels) -> list[b.Section]:
    reasons = dict.fromkeys(filter(None, (check.diagnosis_stopped for check in test.checks)))
    return [b.Section(t("The diagnosis is incomplete"), [*map(b.Text, reasons)])] if reasons else []


def warnings(test: TestResult, t: Labels) -> list[b.Section]:
    return [b.Section(t("Warnings"), [b.Bullets(test.warnings)])] if test.warnings else []


def symptoms(test: TestResult, t: Labels) -> list[b.Section]:
    lines = [
        f"{t(symptom.kind)}: {line}" if line else t(symptom.kind)
        for symptom in test.symptoms
        for line in symptom.evidence or [""]
    ]
    return [b.Section(t("Symptoms"), [b.Bullets(list(dict.fromkeys(lines)))])] if lines else []


def next_actions(test: TestResult, t: Labels) -> list[b.Section]:
    actions = b.Bullets(test.next_actions, numbered=True)
    return [b.Section(t("Next actions"), [actions])] if test.next_actions else []


def evidence(cause: RootCause, files: Mapping[str, str], t: Labels) -> list[b.Section]:
    """All that stands behind a cause, for the reader who wants more than its summary."""
    facts: dict[str, b.Cell] = {t("Confidence"): cause.confidence, t("Stage"): t(cause.stage)}
    if cause.output_gap is not None:
        facts[t("Output error from this alone")] = cause.output_gap
    if cause.target_modules and cause.target_modules != cause.modules:
        facts[t("In the target")] = b.Name(name_modules(cause.target_modules))
    if cause.baseline_source and not cause.computation:
        facts[t("The baseline's line")] = b.Name(cause.baseline_source)
    if cause.places[1:]:
        facts[t("Every line")] = b.Name(", ".join(cause.places))
    blocks: list[b.Block] = [b.Facts(facts)]
    if cause.evidence or cause.checks:
        blocks.append(b.Bullets(list(dict.fromkeys(cause.evidence + cause.checks))))
    if cause.experiments:
        blocks.append(b.Table.of([_experiment(each, t) for each in cause.experiments]))
    if cause.triage:
        blocks.append(_triage(cause, t))
    if cause.repro and cause.repro in files:
        title = t("Repro script: {path}", path=cause.repro)
        script = files[cause.repro]
        shown = script if len(script) <= LONGEST_SCRIPT else script[:LONGEST_SCRIPT] + "\n…"
        blocks.append(b.Section(title, [b.Code(shown)], folded=True, in_markdown=False))
    has_proof = bool(cause.excerpt or cause.values or cause.experiments)
    return [b.Section(t("Evidence and checks"), blocks, folded=has_proof)]


def measure(unit: Unit | None, t: Labels) -> str:
    """What the figures of a gap are."""
    return {
        None: t("Relative error"),
        "samples": t("Samples that are worse than in the baseline"),
        "score": t("Score lost, summed over the samples"),
        "tokens": t("Tokens from the first wrong one on"),
        "cases": t("Failing cases"),
        "transfers": t("Transfers to another device"),
        "share": t("Share that differs"),
        "flag": t("Whether the two sides agree"),
    }[unit]


def amount(value: Figure, unit: Unit | None, t: Labels) -> str:
    if not b.is_finite(value):
        return t("not finite")
    if unit == "flag":
        return t("differs") if value else t("agrees")
    return b.show(round(value)) if unit in COUNTS else figure(value)


def _experiment(found: Experiment, t: Labels) -> dict[str, b.Cell]:
    return {
        t("Experiment"): found.change,
        t("Before"): amount(found.before, found.unit, t),
        t("After"): amount(found.after, found.unit, t),
        t("Limit"): None if found.limit is None else amount(found.limit, found.unit, t),
        t("Measure"): measure(found.unit, t),
    }


def _triage(cause: RootCause, t: Labels) -> b.Table:
    steps = {
        "arguments": t("Arguments and defaults"),
        "repro": t("One-operator repro"),
        "mint": t("Direct mint replacement"),
        "rewrite": t("Rewrite from smaller operators"),
    }
    outcomes = {
        "closed": b.Badge(t("gap closed"), "good"),
        "open": b.Badge(t("gap still open"), "bad"),
        "untested": b.Badge(t("untested"), "warn"),
        "not_needed": b.Badge(t("not needed")),
    }
    rows = [(steps[step.step], outcomes[step.outcome], step.detail) for step in cause.triage]
    return b.Table([t("Operator triage"), t("Outcome"), t("Detail")], rows)


def footnotes(check: Check, t: Labels) -> Iterator[b.Section]:
    if check.accepted:
        headers = [t("Pattern"), t("Layers"), t("Error"), t("Allowed")]
        rows = [
            (b.Name(gap.pattern), b.Name(name_modules(gap.modules)), gap.error, gap.allowed)
            for gap in check.accepted
        ]
        yield b.Section(t("Accepted gaps"), [b.Table(headers, rows)])
    if notes := [note for note in check.notes if note not in check.warnings]:
        yield b.Section(t("Notes"), [b.Bullets(notes)])
    if check.baseline or check.target:
        yield b.Section(t("Environments"), [_environments(check, t)], folded=True)


def _environments(check: Check, t: Labels) -> b.Table:
    baseline, target = (_describe(side, t) for side in (check.baseline, check.target))
    rows: list[list[str | b.Name | b.Badge]] = []
    for label in baseline | target:
        values = baseline.get(label), target.get(label)
        differs = all(values) and values[0] != values[1]
        mark = b.Badge(t("differs")) if differs else ""
        rows.append([label, *(b.Name(value or "–") for value in values), mark])
    return b.Table(["", t("Baseline"), t("Target"), ""], rows)


def _describe(side: Environment | None, t: Labels) -> dict[str, str]:
    if side is None:
        return {}
    facts = {
        t("Runtime"): side.runtime,
        t("Model"): side.model,
        t("Devices"): ", ".join(side.devices),
        t("Data types"): ", ".join(side.dtypes),
        t("Seed"): "" if side.seed is None else str(side.seed),
        **side.versions,
        **side.switches,
        t("Hash of the weights"): side.weights_hash,
        t("Hash of the inputs"): side.inputs_hash,
    }
    return {label: value for label, value in facts.items() if value}


def runs(report: Report, t: Labels) -> b.Section:
    blocks: list[b.Block] = []
    for run in report.shards or [report.run]:
        commit = run.git_commit and run.git_commit[:12]
        if commit and run.git_dirty:
            commit = t("{commit}, with changes", commit=commit)
        facts = {t("Run"): run.id, t("Started"): run.started, t("Commit"): commit, **run.versions}
        if known := {label: b.Name(value) for label, value in facts.items() if value}:
            blocks += [b.Facts(known), b.Code(run.command)]
    return b.Section(t("About this run"), blocks, folded=True)
