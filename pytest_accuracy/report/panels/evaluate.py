"""Both models on a dataset: scores, confusion matrices, flipped samples and their layers."""

from __future__ import annotations

from pytest_accuracy.report.blocks import Cell, Columns, HeatMap, Section, Table
from pytest_accuracy.report.labels import Labels
from pytest_accuracy.report.panels import compare, metric
from pytest_accuracy.results.evaluation import Confusion, Evaluation, Flip


def sections(check: Evaluation, t: Labels) -> list[Section]:
    found = metric.sections(check, t)
    if check.confusion:
        found.append(_confusion(check.confusion, t))
    if check.flips:
        found.append(_flips(check.flips, t))
    return found + (compare.sections(check.comparison, t) if check.comparison else [])


def _confusion(confusion: Confusion, t: Labels) -> Section:
    maps = [
        HeatMap(
            cells,
            title=side,
            rows=confusion.classes,
            columns=confusion.classes,
            row_label=t("True class"),
            column_label=t("Predicted class"),
            show_values=True,
        )
        for side, cells in ((t("Baseline"), confusion.baseline), (t("Target"), confusion.target))
        if cells
    ]
    return Section(t("Confusion matrices"), [Columns(maps)])


def _flips(flips: list[Flip], t: Labels) -> Section:
    rows: list[dict[str, Cell]] = [
        {
            t("Sample"): flip.sample,
            t("Label"): flip.label,
            t("The target's label"): flip.target_label,
            t("Baseline"): flip.baseline,
            t("Target"): flip.target,
            t("Input"): flip.input or None,
        }
        for flip in flips
    ]
    return Section(t("Worst samples"), [Table.of(rows)])
