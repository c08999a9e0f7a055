"""What a panel is made of. Panels hold plain text and numbers, and the frame draws them.

So no panel writes markup, users' text stays text, and each panel has a Markdown form for free.
"""

from __future__ import annotations

import math
import os
import re
from collections.abc import Mapping, Sequence
from dataclasses import KW_ONLY, dataclass
from typing import Literal, TypeGuard
from unicodedata import east_asian_width

from pytest_accuracy.results.causes import Figure
from pytest_accuracy.results.text import figure

Tone = Literal["good", "bad", "warn", "neutral"]


@dataclass(frozen=True)
class Badge:
    """A word with a colour and a sign."""

    text: str
    tone: Tone = "neutral"


@dataclass(frozen=True)
class Name:
    """A path, an id or a piece of code, within a table."""

    text: str


Cell = str | int | float | None | Badge | Name
CODE_SPAN = re.compile(r"(?<!`)`([^`|\n]+)`(?!`)")
"""How a sentence quotes code, as far as Markdown can show it in a table."""
QUOTED = re.compile(r"(?<!`)`([^`\n]+)(?:`(?!`)|(?<=…)$)")
"""All quoted code, also where a summary was cut short inside it."""
PHONE_WIDTH = 42
"""In characters."""


def is_finite(value: Figure) -> TypeGuard[float]:
    return value is not None and math.isfinite(value)


def show(cell: Cell) -> str:
    """Scores keep four digits; errors, which are small, keep two."""
    if isinstance(cell, Badge | Name):
        return cell.text
    if cell is None:
        return "–"
    if isinstance(cell, str):
        return cell
    if not math.isfinite(cell):
        return str(cell)
    if isinstance(cell, int) or 1000 <= abs(cell) < 1e7:
        return f"{round(cell):,}"
    return f"{cell:.4g}" if 0.01 <= abs(cell) < 1000 else figure(cell)


def _width(cell: Cell) -> int:
    """A Chinese character is two wide, and a badge has a sign and a border."""
    text = show(cell)
    return len(text) + sum(east_asian_width(c) == "W" for c in text) + 4 * isinstance(cell, Badge)


@dataclass(frozen=True)
class Text:
    text: str


@dataclass(frozen=True)
class Bullets:
    items: Sequence[str]
    numbered: bool = False


@dataclass(frozen=True)
class Facts:
    """A few headline values, each under its label."""

    values: Mapping[str, Cell]


@dataclass(frozen=True)
class Code:
    text: str
    is_diff: bool = False


@dataclass(frozen=True)
class Table:
    headers: Sequence[str]
    rows: Sequence[Sequence[Cell]]
    title: str = ""

    @classmethod
    def of(cls, rows: Sequence[Mapping[str, Cell]], title: str = "") -> Table:
        """From each row's cells by header. A column with nothing in it is left out."""
        headers = [name for name in rows[0] if any(row[name] is not None for row in rows)]
        return cls(headers, [[row[name] for name in headers] for row in rows], title)

    @property
    def is_wide(self) -> bool:
        """On a phone its rows are then shown as cards."""
        columns = zip(self.headers, *self.rows, strict=False)
        return sum(max(map(_width, column)) + 2 for column in columns) > PHONE_WIDTH


@dataclass(frozen=True)
class TextPair:
    """Two texts side by side, marked from their first difference on."""

    baseline: str
    target: str
    _: KW_ONLY
    title: str = ""
    headers: tuple[str, str] | None = None
    tone: Tone | None = "bad"
    """Of the marks. With None there are none."""

    @property
    def parts(self) -> list[tuple[str, str | None]]:
        """Each text's plain start, and the rest if it is marked. No number is cut in two."""
        texts = self.baseline, self.target
        if self.tone is None or self.baseline == self.target:
            return [(text, None) for text in texts]
        same = os.path.commonprefix(texts)  # noqa: RUF071 - These are not paths.
        if any(text[len(same) :][:1].isdigit() for text in texts):
            same = same.rstrip("0123456789")
        return [(same, text[len(same) :]) for text in texts]


@dataclass(frozen=True)
class Series:
    name: str
    y: Sequence[Figure]
    """None leaves a gap. In crosses it is drawn at the top edge, as not finite."""
    x: Sequence[float] | None = None
    """0, 1, 2 and so on, if left out."""
    style: Literal["line", "limit", "dots", "crosses"] = "line"


@dataclass(frozen=True)
class Mark:
    """A labelled upright line."""

    x: float
    label: str


@dataclass(frozen=True)
class LineChart:
    series: Sequence[Series]
    _: KW_ONLY
    title: str = ""
    x_label: str = ""
    log: bool = False
    marks: Sequence[Mark] = ()
    names: Mapping[float, str] | None = None
    """What to call an x when the reader points at it."""


@dataclass(frozen=True)
class HeatMap:
    cells: Sequence[Sequence[Figure]]
    """None is drawn hatched, as not finite."""
    _: KW_ONLY
    title: str = ""
    rows: Sequence[str] = ()
    columns: Sequence[str] = ()
    row_label: str = ""
    column_label: str = ""
    limit: float | None = None
    """Cells above it have another colour, and both colours are on a log scale."""
    show_values: bool = False

    def is_over(self, *values: Figure) -> bool:
        """Whether any of these is."""
        limit = self.limit
        return limit is not None and not all(is_finite(each) and each <= limit for each in values)


@dataclass(frozen=True)
class Bars:
    """One row for each label, and one column of bars, on a scale of its own, for each series."""

    labels: Sequence[str]
    series: Mapping[str, Sequence[Figure]]
    _: KW_ONLY
    title: str = ""
    flagged: Sequence[str] = ()
    """Labels whose rows are the trouble."""


@dataclass(frozen=True)
class Interval:
    label: str
    value: Figure
    low: Figure
    high: Figure
    """None at either end leaves it open."""
    tone: Tone = "neutral"


@dataclass(frozen=True)
class Intervals:
    rows: Sequence[Interval]
    _: KW_ONLY
    title: str = ""
    reference: float = 0.0


@dataclass(frozen=True)
class Branch:
    """One row of a tree. It follows its parent, one level deeper."""

    depth: int
    name: str
    remark: str
    cells: Sequence[Cell]
    is_wanted: bool = False
    """The tree starts opened down to this row."""
    hint: str = ""


@dataclass(frozen=True)
class Tree:
    """Collapsible and searchable."""

    headers: Sequence[str]
    branches: Sequence[Branch]


@dataclass(frozen=True)
class Columns:
    """Blocks side by side, where the screen is wide enough."""

    blocks: Sequence[Block]


@dataclass(frozen=True)
class Section:
    title: str
    blocks: Sequence[Block]
    _: KW_ONLY
    folded: bool = False
    in_markdown: bool = True


Block = (
    Text | Bullets | Facts | Code | Table | TextPair | LineChart | HeatMap | Bars | Intervals
    | Tree | Columns | Section
)  # fmt: skip
