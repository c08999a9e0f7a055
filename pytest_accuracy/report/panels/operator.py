"""An operator's cells and gaps, and the run's matrix of operator by dtype."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Sequence

from pytest_accuracy.report.blocks import Badge, Block, Facts, Name, Section, Table, Tone
from pytest_accuracy.report.findings import measure
from pytest_accuracy.report.labels import Labels
from pytest_accuracy.results.operators import (
    WORST_FIRST,
    Cell,
    CellStatus,
    Gap,
    Nearer,
    OperatorParity,
    agreed,
)
from pytest_accuracy.results.report import Report
from pytest_accuracy.results.text import figure

TONES: dict[str, Tone] = {"pass": "good", "known_gap": "warn", "fail": "bad", "skip": "neutral"}
FIRST_DTYPES = ("float32", "float16", "bfloat16", "float64")
MOST_UNFOLDED = 30
Row = dict[str, Badge | Name | str | int | None]


def _word(status: CellStatus, t: Labels) -> str:
    words = {
        "pass": t("agrees"),
        "known_gap": t("known gap"),
        "fail": t("differs"),
        "skip": t("skipped"),
    }
    return words[status]


def _size(value: float | None) -> str | None:
    return None if value is None else figure(value)


def sections(check: OperatorParity, t: Labels) -> list[Section]:
    if check.verdict in ("skip", "error"):
        return []
    worst_first = sorted(check.cells, key=lambda cell: WORST_FIRST.index(cell.status))
    cells = [_row(cell, t) for cell in worst_first]
    gaps = [_gap_row(cell, gap, t) for cell in check.cells for gap in cell.gaps]
    return [Section(t("Operators"), [Table.of(rows) for rows in (cells, gaps) if rows])]


def _row(cell: Cell, t: Labels) -> Row:
    """Medians over all cases say nothing of a gap in a few, so each gap has its own figures."""
    nearer = agreed(gap.nearer for gap in cell.gaps) if cell.gaps else cell.nearer
    return {
        t("Operator"): Name(f"{cell.operator} {cell.form}".strip()),
        "dtype": cell.dtype,
        t("Result"): Badge(_word(cell.status, t), TONES[cell.status]),
        t("Cases"): cell.cases,
        t("Largest error"): _size(cell.error),
        t("Baseline from float64"): None if cell.gaps else _size(cell.baseline_error),
        t("Target from float64"): None if cell.gaps else _size(cell.target_error),
        t("Nearer the truth"): _side(nearer, t),
        t("Remark"): cell.reason,
    }


def _gap_row(cell: Cell, gap: Gap, t: Labels) -> Row:
    return {
        t("Gap"): Name(f"{cell.operator}/{cell.dtype}/{gap.label}"),
        t("Size"): _size(gap.size),
        t("Measure"): measure(gap.unit if gap.kind == "values" else "share", t),
        t("Known size"): _size(gap.known_size),
        t("Baseline from float64"): _size(gap.baseline_error),
        t("Target from float64"): _size(gap.target_error),
        t("Nearer the truth"): _side(gap.nearer, t),
        t("Closed by"): gap.fix,
    }


def _side(nearer: Nearer | None, t: Labels) -> str | None:
    return {"baseline": t("Baseline"), "target": t("Target")}.get(nearer or "")


def overview(report: Report, t: Labels) -> list[Section]:
    checks = (c for test in report.tests for c in test.checks if isinstance(c, OperatorParity))
    rows: dict[str, list[Cell]] = defaultdict(list)
    for check in checks:
        for cell in check.cells:
            name = f"{cell.operator} ({cell.form})" if check.from_catalogue else cell.operator
            rows[name].append(cell)
    if not rows:
        return []
    cells = [cell for own in rows.values() for cell in own]
    counts = Counter(cell.status for cell in cells)
    blocks: list[Block] = [Facts({_word(status, t): counts[status] for status in WORST_FIRST})]
    if len(rows) <= MOST_UNFOLDED:
        blocks.append(_matrix(rows, t))
    else:
        if failing := {n: own for n, own in rows.items() if any(c.status == "fail" for c in own)}:
            blocks.append(_matrix(failing, t))
        blocks.append(
            Section(t("All operators"), [_matrix(rows, t)], folded=True, in_markdown=False)
        )
    if gone := [
        [Name(f"{c.operator}-{c.form}-{c.dtype}"), Name(label)]
        for c in cells
        for label in c.vanished
    ]:
        blocks.append(Table([t("Operator"), t("Gap")], gone, t("Known gaps that have vanished")))
    return [Section(t("Operators by dtype"), blocks)]


def _matrix(rows: dict[str, list[Cell]], t: Labels) -> Table:
    present = {cell.dtype for own in rows.values() for cell in own}
    dtypes = [*(d for d in FIRST_DTYPES if d in present), *sorted(present - {*FIRST_DTYPES})]
    body = [
        [Name(name), *(_badge([c for c in rows[name] if c.dtype == d], t) for d in dtypes)]
        for name in sorted(rows, key=str.lower)
    ]
    return Table([t("Operator"), *dtypes], body)


def _badge(cells: Sequence[Cell], t: Labels) -> Badge | None:
    if not cells:
        return None
    worst = min(cells, key=lambda cell: WORST_FIRST.index(cell.status))
    sizes = [gap.size for gap in worst.gaps if gap.kind == "values" and gap.inputs != "empty"]
    text = f"{_word(worst.status, t)} {_size(max(sizes, default=None)) or ''}"
    return Badge(text.strip(), TONES[worst.status])
