"""The checkpoint that was written, and where each of its tensors comes from."""

from __future__ import annotations

from pytest_accuracy.report import blocks as b
from pytest_accuracy.report.labels import Labels
from pytest_accuracy.report.panels import compare
from pytest_accuracy.results.conversion import Conversion


def sections(check: Conversion, t: Labels) -> list[b.Section]:
    found = []
    if check.path and check.loading:
        rows: list[list[b.Cell]] = [
            [
                b.Name(each.name),
                b.Name(", ".join(each.sources)) if each.sources else t("the target's own values"),
                ", ".join(each.steps),
            ]
            for each in check.weights
        ]
        table = b.Table([t("Name in the checkpoint"), t("Made from"), t("Conversion")], rows)
        tensors = b.Section(t("Tensors of the checkpoint"), [table], folded=True)
        found.append(b.Section(t("Converted checkpoint"), [b.Code(check.loading), tensors]))
    return found + (compare.sections(check.comparison, t) if check.comparison else [])
