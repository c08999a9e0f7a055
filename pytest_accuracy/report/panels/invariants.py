"""The rules that a model was held to, where it has no baseline."""

from __future__ import annotations

from pytest_accuracy.report import blocks as b
from pytest_accuracy.report.labels import Labels
from pytest_accuracy.results.invariants import Invariants

TONES: dict[str, b.Tone] = {"pass": "good", "fail": "bad", "skip": "neutral"}


def sections(check: Invariants, t: Labels) -> list[b.Section]:
    rows: list[list[b.Cell]] = [
        [b.Name(e.name), b.Badge(t(e.outcome), TONES[e.outcome]), e.error, e.limit, e.detail]
        for e in check.rules
    ]
    table = b.Table([t("Rule"), t("Result"), t("Error"), t("Limit"), t("Detail")], rows)
    caveat = b.Text(t("There is no baseline: the model was compared only with itself."))
    return [b.Section(t("Rules"), [caveat, table])] if rows else []
