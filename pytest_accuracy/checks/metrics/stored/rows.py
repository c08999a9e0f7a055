"""What a table's rows are, and which columns name them.

Samples are averaged, so one may make up for another. Tasks and languages are not: each is judged.
"""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from pytest_accuracy.checks.metrics.direction import higher_is_better
from pytest_accuracy.checks.metrics.stored import names
from pytest_accuracy.checks.metrics.stored.table import Table
from pytest_accuracy.numerics.thresholds import FEW_TASKS, MOST_TASKS

_FILE_NAME = re.compile(r".+\.[a-z][a-z\d]{1,3}", re.I)


@dataclass(frozen=True)
class Rows:
    kind: Literal["samples", "tasks", "unsure", "history"]
    key: Sequence[str] = ()
    """Empty where rows are paired by their position."""

    def names(self, table: Table) -> list[str]:
        if not self.key:
            return [str(row) for row in range(table.size)]
        if len(self.key) == 1:
            return table[self.key[0]].ids
        parts = zip(*(table[name].ids for name in self.key), strict=True)
        return ["/".join(filter(None, each)) for each in parts]


def long_form(table: Table) -> tuple[str, str] | None:
    """The column that names each row's metric, and the one that holds its value."""
    columns = table.columns
    texts = [name for name, column in columns.items() if not column.is_numeric]
    value = next((name for name in names.VALUE_COLUMNS if name in columns), None)
    named = next((name for name in names.METRIC_COLUMNS if name in texts), None)
    if named and value and (named != "name" or value == "value"):
        return named, value
    numeric = [
        n for n in columns if n not in texts and not names.is_bookkeeping(n) and not names.is_id(n)
    ]
    if len(numeric) != 1 or table.size > MOST_TASKS:
        return None
    # Under any header, rows that are called "accuracy" and "f1" are metrics.
    for name in texts:
        cells = set(columns[name].cells)
        metrics = sum(higher_is_better(cell) is not None and len(cell) < 30 for cell in cells)
        if len(cells) == table.size and 2 * metrics >= table.size:
            return name, numeric[0]
    return None


def widened(table: Table) -> Table:
    """One row for each sample, where the table has one for each sample and metric."""
    key = next((name for name in table.columns if names.is_id(name) and name != "index"), None)
    if not key or not (long := long_form(table)) or not _is_unique(table, [key, long[0]]):
        return table
    ids = list(dict.fromkeys(table[key].ids))
    if len(ids) in (1, table.size):
        return table
    cells: dict[str, dict[str, str]] = defaultdict(dict)
    for row, sample in enumerate(table[key].ids):
        cells[table[long[0]].cells[row]][sample] = table[long[1]].cells[row]
        for name in table.columns.keys() - {*long, "index"}:
            cells[name].setdefault(sample, table[name].cells[row])
    return Table(
        table.path, table.name, {n: [cells[n].get(i, "") for i in ids] for n in sorted(cells)}
    )


def tell_rows(before: Table, after: Table, roles: dict[str, str | None], has_answers: bool) -> Rows:
    """`roles` has the columns that may name the rows, with what the user says of each."""
    for role, kind in (("task", Rows("tasks").kind), ("id", Rows("samples").kind)):
        if stated := [name for name in roles if roles[name] == role]:
            return Rows(kind, [name for name in stated if name in before.columns])
    free = [name for name in roles if roles[name] is None and name in before.columns]
    scores = [n for n in free if before[n].is_numeric and higher_is_better(n) is not None]
    usable = [n for n in free if n not in scores and n in after.columns]
    lasting = [name for name in usable if _lasts(before, after, name)]
    # A label that has no prediction beside it is a class.
    subjects = [n for n in lasting if names.is_subject(n) or n.lower() in ("label", "labels")]
    # pandas writes the names of the rows, whatever they are, as an index.
    ids = [
        n
        for n in usable
        if names.is_id(n) and (n != "index" or all(map(str.isdecimal, before[n].ids)))
    ]
    ids.sort(key=lambda name: (name == "index", name != "id"))
    if long := long_form(before):
        repeats = [n for n in lasting if not before[n].is_numeric and n not in subjects]
        key = [n for n in subjects if n != long[0]]
        wider = [*(n for n in (*ids, *repeats) if n != long[0]), *key]
        key = key if _is_unique(before, [*key, long[0]]) else wider
        if not _is_unique(before, [*key, long[0]]) and names.CLOCKS.intersection(usable):
            return Rows("history", sorted(names.CLOCKS.intersection(usable)))
        return Rows("tasks", [*key, long[0]])

    quality = [name for name in scores if not names.is_cost(name)]
    are_binary = bool(quality) and all(
        table[name].is_binary
        for table in (before, after)
        for name in quality
        if name in table.columns
    )
    are_samples = has_answers or are_binary
    subjects = [name for name in subjects if len(before[name].distinct) > 1]
    if subjects and not are_samples and _is_unique(before, subjects):
        is_doubtful = before.size > FEW_TASKS and all(map(names.is_id, subjects))
        return Rows("unsure" if is_doubtful else "tasks", subjects)
    texts = [name for name in lasting if not before[name].is_numeric]
    counts = [
        n for n in lasting if n not in texts and not before[n].has_fractions and not are_samples
    ]
    ids = [n for n in ids if n != "index" or before[n].ids != Rows("samples").names(before)]
    key = _smallest_key(before, list(dict.fromkeys([*ids, *subjects, *texts, *counts])))
    if repeated := [n for n in ids if n.lower() == "id" and n not in key]:
        key = repeated  # Its repeats are refused later, by their line.
    are_sums = before.size <= MOST_TASKS and any(map(names.is_of_many, before.columns))
    if are_sums and not (are_samples or _clock(before, key)):
        return Rows("tasks", key)
    if any(name in ids for name in key):
        # A row for each language and seed is no sample, though a seed alone is.
        rest = [name for name in key if name not in subjects]
        is_doubtful = (
            rest != key
            and all(map(names.is_replicate, rest))
            and not are_samples
            and before.size <= MOST_TASKS
        )
        return Rows("unsure" if is_doubtful else "samples", key)
    if clock := _clock(before, key):
        return Rows("history", [clock])
    if are_samples or before.size > MOST_TASKS or any(_names_a_sample(before, n) for n in key):
        return Rows("samples", key)
    if any(name in texts or name in subjects for name in key):
        return Rows("tasks" if before.size <= FEW_TASKS else "unsure", key)
    if any(names.is_by_subject(before.full_name(name).replace("/", "_")) for name in scores):
        return Rows("tasks")
    return Rows("unsure" if before.size <= FEW_TASKS else "samples")


def _lasts(before: Table, after: Table, name: str) -> bool:
    """Whether both files hold mostly the same values, as they do in a column that names rows."""
    ours, theirs = before[name].distinct, after[name].distinct
    if names.is_subject(name) and len(ours) > 1:
        return True
    is_first = name == next(iter(before.columns)) and not before[name].is_numeric
    return ours == theirs or (is_first and 2 * len(ours & theirs) >= len(ours))


def _is_unique(table: Table, key: Sequence[str]) -> bool:
    return len(set(zip(*(table[name].ids for name in key), strict=True))) == table.size


def _smallest_key(table: Table, candidates: list[str]) -> list[str]:
    """The columns that come first are kept."""
    sizes = range(1, len(candidates) + 1)
    key = next((candidates[:n] for n in sizes if _is_unique(table, candidates[:n])), [])
    for name in key[-2::-1]:
        if _is_unique(table, fewer := [each for each in key if each != name]):
            key = fewer
    return key


def _clock(table: Table, key: Sequence[str]) -> str | None:
    clocks = names.CLOCKS.intersection(key or table.columns)
    # Keras's history has no column for the epoch, but has each score for both splits.
    twins = any(f"val_{name}" in table.columns for name in table.columns)
    return min(clocks, default="epoch" if twins and not key else None)


def _names_a_sample(table: Table, name: str) -> bool:
    return table[name].is_prose or all(map(_FILE_NAME.fullmatch, table[name].cells))
