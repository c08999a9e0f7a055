"""Logs of printed lines. Any line counts that names a loss or an evaluation's score.

Lines of any other kind are passed over, since these files hold whatever else the job printed.
"""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator, Mapping
from pathlib import Path

import numpy as np

from pytest_accuracy.checks.finetuning.logs.lines import NUMBER, Values, cleaned, read_line
from pytest_accuracy.checks.finetuning.logs.log import Record
from pytest_accuracy.checks.finetuning.logs.names import CLOCKS, STEPS, Naming, is_held_out, is_loss
from pytest_accuracy.checks.metrics.direction import is_known
from pytest_accuracy.files.documents import read_lines

_BAR = re.compile(r"\d+%\|[^|]*\| *(\d+)/(\d+) \[[^\]]*\]")
# Reading takes time, which long lines of warnings and paths are not worth.
SHORT_LINE = 100
_WORTH_READING = re.compile(r"loss|epoch|step|iter|val|test|dev|number of nan")
_CELL = re.compile(rf"{NUMBER}%?|(\d+)/\d+|[\d.]+[a-z]{{1,2}}|\d+(:\d\d)+|no log|", re.I)


def read_console(path: Path, naming: Naming) -> Iterator[Record]:
    steps = _steps_from_bars(path)
    last_of_bar: Record | None = None
    for number, values, is_bar in _records(path, naming):
        if number in steps and not any(naming(key) in STEPS for key in values):
            values["step"] = steps[number]
        # A bar is drawn again and again at one place, at first with the loss of the step before.
        if last_of_bar and not (
            is_bar and _place(last_of_bar[1], naming) == _place(values, naming)
        ):
            yield last_of_bar
        last_of_bar = (number, values) if is_bar else None
        if not is_bar:
            yield number, values
    if last_of_bar:
        yield last_of_bar


def _place(values: Mapping[str, object], naming: Naming) -> Values:
    return {key: value for key, value in values.items() if naming(key) in CLOCKS}


def _records(path: Path, naming: Naming) -> Iterator[tuple[int, Values, bool]]:
    epoch: Values = {}
    step: Values = {}
    header: list[str] = []
    is_stated = "loss" in naming.roles or "eval_loss" in naming.roles
    for number, whole_line in read_lines(path):
        line = cleaned(whole_line)
        if not (
            header or is_stated or len(line) < SHORT_LINE or _WORTH_READING.search(line.lower())
        ):
            continue
        # What is printed while a bar is shown lands behind it, and has nothing to do with it.
        if (bar := _BAR.search(line)) and "loss" in line[bar.end() :].lower():
            line, bar = line[bar.end() :], None
        values = _row_of_table(line, header) or read_line(line)
        names = {name: key for key in values if (name := naming(key))}
        header = header if values else _header(line, naming) or header
        if "epoch" in names and names["epoch"] != "epochs":
            epoch = {"epoch": values[names["epoch"]]}
        if "nan_steps" in names or any(is_loss(n) or is_known(n) for n in names):
            if not any(not is_held_out(name) for name in names if is_loss(name)):
                values.pop("position", None)  # It counts the evaluation's batches.
            has_step = any(naming(key) in STEPS for key in values)
            yield (
                number,
                values | ({} if has_step else step) | ({} if "epoch" in names else epoch),
                bool(bar),
            )
            step = {}
        elif len(re.findall(r"[^\W\d]{2,}", line)) <= 2 and names.keys() & STEPS[:-1]:
            step = _place(values, naming)  # A heading, with the loss on the lines below.


def _cells(line: str) -> list[str]:
    line = re.sub("^[|│]|[|│]$", "", line.strip())
    separator = next((mark for mark in ("|", "│", "\t", ";", ",") if mark in line), None)
    return [cell.strip() for cell in line.split(separator)]


def _header(line: str, naming: Naming) -> list[str]:
    """The names above a printed table."""
    if len(line) > 400 or "loss" not in line.lower():
        return []
    for cells in (re.split(r" {2,}", line.lstrip("# ")), _cells(line.lstrip("# "))):
        names = [naming(cell) or "" for cell in cells]
        if any(map(is_loss, names)) and any(name in CLOCKS for name in names):
            return cells
    return []


def _row_of_table(line: str, header: list[str]) -> Values:
    if not header:
        return {}
    cells = _cells(re.split(r": +\d+%", line)[0])
    found = [_CELL.fullmatch(cell) for cell in cells]
    if len(cells) != len(header) or not all(found) or not any(cells):
        return {}
    return {key: cell[1] or cell[0] for key, cell in zip(header, found, strict=True) if cell}


def _steps_from_bars(path: Path) -> dict[int, float]:
    """The Trainer prints no step beside its loss, but its progress bar has it. By line number."""
    lines: list[int] = []
    before: list[tuple[int, int]] = []
    after: list[tuple[int, int] | None] = []
    last = None
    for number, line in read_lines(path):
        if "%|" in line and (bar := _BAR.search(cleaned(line))):
            last = int(bar[1]), int(bar[2])
            if after and after[-1] is None:
                after[-1] = last
        if last and "'loss':" in line:
            lines.append(number)
            before.append(last)
            after.append(None)
    if not lines:
        return {}
    # Evaluation and loading have bars of their own.
    total = Counter(bar[1] for bar in before).most_common(1)[0][0]
    drawn, redrawn = (
        np.array([bar[0] if bar and bar[1] == total else np.nan for bar in bars])
        for bars in (before, after)
    )
    # A bar lags behind a fast run, until printing the loss draws it anew.
    # Where it is not drawn anew, the next bar is already that of the next loss.
    intervals = np.diff(redrawn)
    is_next = len(lines) > 1 and (redrawn[:-1] == drawn[1:]).all() and drawn[0] >= intervals[0]
    if len(lines) > 1 and (intervals > 0).all() and not is_next:
        return dict(zip(lines, redrawn.tolist(), strict=True))
    # Where the two streams were buffered apart, the bars say nothing of the losses.
    is_in_step = 2 * (np.diff(drawn) > 0).sum() >= len(lines) - 1
    return {
        n: step for n, step in zip(lines, drawn.tolist(), strict=True) if is_in_step and step >= 0
    }
