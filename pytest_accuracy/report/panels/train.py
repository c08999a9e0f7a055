"""The stages of a training check, both sides' curves, and the error by step and parameter."""

from __future__ import annotations

from pytest_accuracy.report import blocks as b
from pytest_accuracy.report.labels import Labels
from pytest_accuracy.report.panels import compare
from pytest_accuracy.results.text import figure
from pytest_accuracy.results.training import Curves, ErrorMap, Rung, RungName, Training


def sections(check: Training, t: Labels) -> list[b.Section]:
    if not check.rungs:
        return []
    headers = [t("Stage of the step"), t("Outcome"), t("Step"), t("Where"), t("Error"), t("Limit")]
    first = check.first_divergence
    marks = [b.Mark(first.step, t("First divergence"))] if first and first.step else []
    loss = _chart(t("Loss"), check.loss, marks, t)
    norm = _chart(t("Gradient norm at the optimizer"), check.gradient_norm, marks, t)
    rows = [_row(stage, t) for stage in check.rungs]
    blocks: list[b.Block] = [b.Table(headers, rows), b.Columns([loss, norm])]
    failing = {stage.name for stage in check.rungs if not stage.holds}
    for each in check.error_maps:
        title = t("{stage}: error as a multiple of its limit", stage=_names(t)[each.rung])
        blocks.append(
            b.Section(title, [_map(each, t)], folded=each.rung not in failing, in_markdown=False)
        )
    layers = compare.sections(check.comparison, t) if check.comparison else []
    return [b.Section(t("Training, step by step"), blocks), *layers]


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


def _row(stage: Rung, t: Labels) -> list[b.Cell]:
    name = _names(t)[stage.name]
    outcome = b.Badge(t("holds"), "good") if stage.holds else b.Badge(t("diverges"), "bad")
    if stage.holds and not stage.error:
        return [name, outcome, None, None, "0", None]
    where = b.Name(stage.where) if stage.where else None
    if stage.unit:
        return [name, outcome, stage.step, where, None, None]
    return [name, outcome, stage.step, where, figure(stage.error), figure(stage.limit)]


def _chart(title: str, curves: Curves, marks: list[b.Mark], t: Labels) -> b.LineChart:
    # Dots on a line: where the sides agree, two lines would hide each other.
    series = [
        b.Series(t("Baseline"), curves.baseline, range(1, len(curves.baseline) + 1)),
        b.Series(t("Target"), curves.target, range(1, len(curves.target) + 1), "dots"),
    ]
    return b.LineChart(series, title=title, x_label=t("Step"), marks=marks)


def _map(errors: ErrorMap, t: Labels) -> b.HeatMap:
    rows, cells = list(errors.parameters), list(errors.cells)
    if errors.others:
        rows.append(t("The largest of {n} others", n=errors.others))
        cells.append(errors.other_cells)
    steps = [
        f"{first}–{last}" if last > first else str(first)
        for first, last in zip(errors.steps, errors.last_steps or errors.steps, strict=True)
    ]
    return b.HeatMap(cells, rows=rows, columns=steps, column_label=t("Step"), limit=1)
