"""An operator's cells and gaps, and the run's matrix of operator by dtype."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Sequence

from pytest_accuracy.report.blocks import Badge, Block, Facts, Name, Section, Table, Tone
from pytest_accuracy.report.labels import Labels
from pytest_accuracy.results.operators import WORST_FIRST, Cell, CellStatus, OperatorParity
from pytest_accuracy.results.report import Report
from pytest_accuracy.results.text import figure

TONES: dict[str, Tone] = {"pass": "good", "known_gap": "warn", "fail": "bad", "skip": "neutral"}
FIRST_DTYPES = ("float32", "float16", "bfloat16", "float64")
MOST_UNFOLDED = 30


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
    headers = [t("Operator"), "dtype", t("Result"), t("Cases"), t("Largest error")]
    headers += [t("Baseline from float64"), t("Target from float64")]
    headers += [t("Nearer the truth"), t("Remark")]
    worst_first = sorted(check.cells, key=lambda cell: WORST_FIRST.index(cell.status))
    cells = Table(headers, [_row(cell, t) for cell in worst_first])
    gaps = [
        [
            Name(f"{cell.operator}/{cell.dtype}/{gap.label}"),
            _size(gap.size),
            _size(gap.known_size),
            gap.fix,
        ]
        for cell in check.cells
        for gap in cell.gaps
    ]
    headers = [t("Gap"), t("Size"), t("Known size"), t("Closed by")]
    return [Section(t("Operators"), [cells, *([Table(headers, gaps)] if gaps else [])])]


def _row(cell: Cell, t: Labels) -> list[Badge | Name | str | int | None]:
    name = Name(f"{cell.operator} {cell.form}".strip())
    result = Badge(_word(cell.status, t), TONES[cell.status])
    errors = map(_size, (cell.error, cell.baseline_error, cell.target_error))
    nearer = {"baseline": t("Baseline"), "target": t("Target")}.get(cell.nearer or "")
    return [name, cell.dtype, result, cell.cases, *errors, nearer, cell.reason]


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
