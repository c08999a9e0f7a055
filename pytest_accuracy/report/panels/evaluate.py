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
    has_text = any(flip.input for flip in flips)
    headers = [t("Sample"), t("Label"), t("Baseline"), t("Target"), *[t("Input")] * has_text]
    rows: list[list[Cell]] = [
        [flip.sample, flip.label, flip.baseline, flip.target, *[flip.input] * has_text]
        for flip in flips
    ]
    return Section(t("Worst samples"), [Table(headers, rows)])
