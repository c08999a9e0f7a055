"""The ladder of a training check, both sides' curves, and the error by step and parameter."""

from __future__ import annotations

from pytest_accuracy.report.blocks import (
    Badge,
    Block,
    Cell,
    Columns,
    HeatMap,
    LineChart,
    Mark,
    Name,
    Section,
    Series,
    Table,
)
from pytest_accuracy.report.labels import Labels
from pytest_accuracy.report.panels import compare
from pytest_accuracy.results.text import figure
from pytest_accuracy.results.training import Curves, ErrorMap, Rung, RungName, Training


def sections(check: Training, t: Labels) -> list[Section]:
    if not check.rungs:
        return []
    headers = [t("Stage of the step"), t("Outcome"), t("Step"), t("Where"), t("Error"), t("Limit")]
    first = check.first_divergence
    marks = [Mark(first.step, t("First divergence"))] if first and first.step else []
    blocks: list[Block] = [
        Table(headers, [_row(rung, t) for rung in check.rungs]),
        Columns(
            [
                _chart(t("Loss"), check.loss, marks, t),
                _chart(t("Gradient norm at the optimizer"), check.gradient_norm, marks, t),
            ]
        ),
    ]
    failing = {rung.name for rung in check.rungs if not rung.holds}
    for each in check.error_maps:
        title = t("{stage}: error as a multiple of its limit", stage=_names(t)[each.rung])
        blocks.append(
            Section(title, [_map(each, t)], folded=each.rung not in failing, in_markdown=False)
        )
    layers = compare.sections(check.comparison, t) if check.comparison else []
    return [Section(t("Training, step by step"), blocks), *layers]


def _names(t: Labels) -> dict[RungName, str]:
    return {
        "forward": t("Batch and forward pass"),
        "dropout": t("Dropout rates"),
        "loss": t("Loss"),
        "parameters": t("Trained parameters"),
        "gradients": t("Gradients"),
        "update": t("Updates"),
        "buffers": t("Running statistics"),
        "state": t("Optimizer state"),
        "run": t("Free run"),
    }


def _row(rung: Rung, t: Labels) -> list[Cell]:
    outcome = Badge(t("holds"), "good") if rung.holds else Badge(t("diverges"), "bad")
    if rung.holds and not rung.error:
        return [_names(t)[rung.name], outcome, None, None, "0", None]
    where = Name(rung.where) if rung.where else None
    return [_names(t)[rung.name], outcome, rung.step, where, figure(rung.error), figure(rung.limit)]


def _chart(title: str, curves: Curves, marks: list[Mark], t: Labels) -> LineChart:
    # Dots on a line: where the sides agree, two lines would hide each other.
    series = [
        Series(t("Baseline"), curves.baseline, range(1, len(curves.baseline) + 1)),
        Series(t("Target"), curves.target, range(1, len(curves.target) + 1), "dots"),
    ]
    return LineChart(series, title=title, x_label=t("Step"), marks=marks)


def _map(errors: ErrorMap, t: Labels) -> HeatMap:
    return HeatMap(
        errors.cells,
        rows=errors.parameters,
        columns=[str(step) for step in errors.steps],
        column_label=t("Step"),
        log=True,
    )
