"""The inputs that were derived from an example: what wakes a fault, or what was covered."""

from __future__ import annotations

from pytest_accuracy.report import blocks as b
from pytest_accuracy.report.labels import Labels
from pytest_accuracy.report.panels import compare
from pytest_accuracy.results.exploration import Exploration

TONES: dict[str, b.Tone] = {"pass": "good", "fail": "bad", "crash": "bad"}


def sections(check: Exploration, t: Labels) -> list[b.Section]:
    found = []
    if check.reproduce:
        blocks: list[b.Block] = [*map(b.Text, check.wakes), b.Code(check.reproduce)]
        found.append(b.Section(t("What wakes the fault"), blocks))
    if check.cases:
        found.append(b.Section(t("Derived inputs"), _cases(check, t)))
    if check.unreached:
        rows: list[list[b.Cell]] = [
            [b.Name(e.source), b.Name(e.condition), t("true") if e.is_else else t("false")]
            for e in check.unreached
        ]
        table = b.Table([t("Source"), t("Condition"), t("It was always")], rows)
        found.append(b.Section(t("Branches that no input reached"), [table]))
    return found + (compare.sections(check.comparison, t) if check.comparison else [])


def _cases(check: Exploration, t: Labels) -> list[b.Block]:
    rows: list[list[b.Cell]] = [
        [e.inputs, b.Badge(t(e.outcome), TONES.get(e.outcome, "neutral")), e.error, e.reason]
        for e in check.cases
    ]
    table = b.Table([t("Input"), t("Result"), t("Error"), t("Remark")], rows)
    sizes = {name: ", ".join(map(str, numbers)) for name, numbers in check.sizes.items()}
    return [b.Facts(sizes), table] if sizes else [table]
