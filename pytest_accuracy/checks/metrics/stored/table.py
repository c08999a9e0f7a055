"""A table as its file has it: columns of text, and the numbers that can be read from them."""

from __future__ import annotations

import json
import math
import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from pytest_accuracy.checks.metrics.direction import higher_is_better
from pytest_accuracy.errors import CannotCheck
from pytest_accuracy.files.decimal_commas import DecimalCommas
from pytest_accuracy.files.documents import NO_VALUE, parse_number
from pytest_accuracy.messages import say

_TRUTHS = {"true": 1.0, "false": 0.0}
_YES_OR_NO = {"yes": 1.0, "no": 0.0, "pass": 1.0, "fail": 0.0, "passed": 1.0, "failed": 0.0}
_WHOLE = re.compile(r"(?<=\d)[.,]0+$")


def as_cell(value: Any) -> str:
    if value is None or isinstance(value, str):
        return (value or "").strip()
    return repr(value) if type(value) in (int, float) else json.dumps(value, default=str)


def is_blank(cell: str) -> bool:
    return cell.lower() in NO_VALUE


def number_in(cell: str) -> float | None:
    """None for a blank, and for text."""
    try:
        return float(cell)
    except ValueError:
        if not any(map(str.isdigit, cell[:16])) or len(cell) > 80:
            return _TRUTHS.get(cell.lower())
    try:
        return parse_number(cell, "")
    except CannotCheck:
        return None


@dataclass(eq=False)
class Column:
    name: str
    cells: list[str]
    commas: DecimalCommas

    @cached_property
    def _number_of(self) -> dict[str, float | None]:
        distinct = set(self.cells)
        if higher_is_better(self.name) is not None:
            words = {cell: _YES_OR_NO.get(cell.lower()) for cell in distinct}
            if all(number is not None or is_blank(cell) for cell, number in words.items()):
                return words
        return {cell: number_in(self.commas.settle(cell)) for cell in distinct}

    @cached_property
    def numbers(self) -> list[float | None]:
        return [self._number_of[cell] for cell in self.cells]

    @cached_property
    def values(self) -> list[float | str]:
        """What the cells mean, so that 1, 1.0 and True are equal."""
        meant = {
            cell: cell if number is None or math.isnan(number) else number
            for cell, number in self._number_of.items()
        }
        return [meant[cell] for cell in self.cells]

    @cached_property
    def ids(self) -> list[str]:
        """A spreadsheet or pandas may turn the id 1 into 1.0. The ids 1.1 and 1.10 stay two."""
        return [
            _WHOLE.sub("", cell) if cell[-1:] == "0" and self._number_of[cell] is not None else cell
            for cell in self.cells
        ]

    @cached_property
    def distinct(self) -> set[float | str]:
        return set(self.values)

    @cached_property
    def is_numeric(self) -> bool:
        """A text column, such as the answers, may hold a number here and there."""
        if higher_is_better(self.name) is not None:
            # One malformed score must be refused, not make its column text.
            return (
                any(
                    number is not None or re.match(r"[-+]?\.?\d", cell)
                    for cell, number in self._number_of.items()
                )
                and not self.is_prose
            )
        numbers = len(self.cells) - self.numbers.count(None)
        return 2 * numbers > sum(not is_blank(cell) for cell in self.cells)

    @property
    def is_prose(self) -> bool:
        return 2 * sum(cell.count(" ") > 2 for cell in self.cells) > len(self.cells)

    @property
    def is_binary(self) -> bool:
        return all(number in (0, 1, None) for number in self._number_of.values())

    @cached_property
    def has_fractions(self) -> bool:
        return self.is_numeric and any(n and n % 1 > 0 for n in self._number_of.values())


class Table:
    def __init__(
        self, path: Path, name: str, columns: dict[str, list[str]], lines: Sequence[int] = ()
    ) -> None:
        """`name` is the key that it lies under; `lines` is empty for a JSON or YAML list."""
        self.path, self.name, self._lines = path, name, lines
        commas = DecimalCommas(lambda: (cell for cells in columns.values() for cell in cells))
        self.columns = {key: Column(key, cells, commas) for key, cells in columns.items()}
        self.size = len(next(iter(columns.values()), []))

    def __getitem__(self, name: str) -> Column:
        return self.columns[name]

    def full_name(self, *parts: str) -> str:
        return "/".join(filter(None, (self.name, *parts)))

    def place(self, row: int) -> str:
        if self._lines:
            return say("common.at_line", path=self.path, line=self._lines[row])
        if self.name:
            return say("metrics.at_named_entry", path=self.path, name=self.name, entry=row + 1)
        return say("metrics.at_entry", path=self.path, entry=row + 1)

    def score(self, name: str, row: int) -> float | None:
        """None for a blank. Text where a score belongs is an error."""
        column = self.columns[name]
        if (number := column.numbers[row]) is not None or is_blank(column.cells[row]):
            return number
        return parse_number(column.cells[row], self.place(row) + f", {name}")

    def without_last_row(self) -> Table:
        columns = {name: column.cells[:-1] for name, column in self.columns.items()}
        return Table(self.path, self.name, columns, self._lines)
