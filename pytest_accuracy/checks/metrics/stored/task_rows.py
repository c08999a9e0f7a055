"""A table with a row for each task, language or metric: every cell is a score of its own."""

from __future__ import annotations

from pytest_accuracy.checks.metrics.direction import higher_is_better, is_known
from pytest_accuracy.checks.metrics.stored import names
from pytest_accuracy.checks.metrics.stored.rows import long_form
from pytest_accuracy.checks.metrics.stored.table import is_blank
from pytest_accuracy.checks.metrics.stored.two_tables import TwoTables, or_nan
from pytest_accuracy.errors import CannotCheck
from pytest_accuracy.messages import say
from pytest_accuracy.results.text import some_of


def read_tasks(tables: TwoTables) -> None:
    before, after, reading = tables.before, tables.after, tables.reading
    tables.require(tables.rows.key)
    long = long_form(before)
    columns = [long[1]] if long and long[0] in tables.rows.key else tables.metrics
    is_long = bool(long and columns == [long[1]])
    ours, theirs = tables.positions(before), tables.positions(after)
    judged, skipped = [], []
    for column in columns:
        for task, row in ours.items():
            name = before.full_name(task, "" if is_long else column)
            if not task:
                raise CannotCheck(say("metrics.metric_without_name", place=before.place(row)))
            other = theirs.get(task) if column in after.columns else None
            is_number = before[column].numbers[row] is not None
            is_score = higher_is_better(name) is not None and not is_blank(
                before[column].cells[row]
            )
            is_bookkeeping = (
                is_long and names.is_bookkeeping(name) and not tables.options.role(name)
            )
            if is_bookkeeping or not (is_number or is_score):
                skipped.append(name)
                if other is None or before[column].values[row] != after[column].values[other]:
                    reading.unjudged.append(name)
                continue
            judged.append(name)
            reading.baseline.values[name] = or_nan(before.score(column, row))
            if other is not None:
                reading.target.values[name] = or_nan(after.score(column, other))
    if blank := [name for name in skipped if is_known(name) and not tables.options.role(name)]:
        reading.warnings.append(say("metrics.no_value", names=some_of(blank)))
    reading.unjudged += (before.full_name(task) for task in theirs if task not in ours)
    used = {*columns, *tables.rows.key}
    pairs = [(row, theirs[task]) for task, row in ours.items() if task in theirs]
    reading.unjudged += (name for name in tables.differing(pairs) if name not in used)
    reading.describe(
        say("metrics.read_tasks", rows=before.size, key=tables.key_text()),
        metrics=judged if is_long else columns,
        skipped=[*(name for name in before.columns if name not in used), *skipped],
    )
