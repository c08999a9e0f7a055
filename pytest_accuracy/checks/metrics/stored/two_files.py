"""Reads two metric files together, and keeps an account of what was taken for what."""

from __future__ import annotations

import math
from collections.abc import Iterator
from pathlib import Path

from pytest_accuracy.checks.metrics.direction import higher_is_better, is_known
from pytest_accuracy.checks.metrics.stored import names
from pytest_accuracy.checks.metrics.stored.document import Document, read_document
from pytest_accuracy.checks.metrics.stored.metric_file import MetricFile, Samples
from pytest_accuracy.checks.metrics.stored.reading import Options, Reading
from pytest_accuracy.checks.metrics.stored.sample_rows import SampleRows
from pytest_accuracy.checks.metrics.stored.table import Table, is_blank, number_in
from pytest_accuracy.checks.metrics.stored.task_rows import read_tasks
from pytest_accuracy.checks.metrics.stored.two_tables import TwoTables
from pytest_accuracy.engine.judging.patterns import require_matches
from pytest_accuracy.errors import CannotCheck
from pytest_accuracy.files.decimal_commas import DecimalCommas
from pytest_accuracy.files.documents import parse_number
from pytest_accuracy.messages import say
from pytest_accuracy.results.text import some_of


def read_both(baseline: Path, target: Path, options: Options) -> Reading:
    before, after = both = read_document(baseline), read_document(target)
    known = [name for document in both for name in _names(document)]
    options.roles.require_matches([*known, names.POSITION])
    reading = Reading(before.harness or MetricFile(), after.harness or MetricFile())
    if before.harness:
        reading.describe(
            say("metrics.read_harness"),
            metrics=before.harness.values,
            skipped=before.harness.skipped,
        )
        theirs = after.harness.skipped if after.harness else {}
        reading.unjudged += (
            n for n, value in before.harness.skipped.items() if theirs.get(n) != value
        )
    _read_values(before, after, options, reading)
    stands_alone = len(before.tables) == 1 and not any(map(is_known, reading.baseline.values))
    for key in before.tables | after.tables:
        if key in before.tables and key in after.tables:
            _read_tables(
                TwoTables(before.tables[key], after.tables[key], options, reading), stands_alone
            )
        elif key in before.tables:
            reading.baseline.values |= _alone(before.tables[key], options, reading, stands_alone)
        else:
            reading.target.values |= _alone(after.tables[key], options, reading, False)
    metrics = [*reading.baseline.values, *reading.target.values]
    require_matches(options.settings, [*metrics, *known], "metric")
    if not reading.baseline.values and options.settings.ignore:
        raise CannotCheck(say("metrics.all_ignored", baseline=baseline))
    for document, found in ((before, reading.baseline), (after, reading.target)):
        if not found.values:
            listed = some_of(dict.fromkeys(_names(document)), 12) or say("finetuning.none")
            no_metric = say("metrics.no_metric_in_file", path=document.path, names=listed)
            raise CannotCheck(next(iter(reading.doubts), no_metric))
    return reading


def _names(document: Document) -> Iterator[str]:
    yield from document.values
    for table in document.tables.values():
        yield from table.columns
        yield from map(table.full_name, table.columns)


def _read_tables(tables: TwoTables, stands_alone: bool) -> None:
    """`stands_alone` is false where the file has scores beside this table."""
    if tables.rows.kind == "history" and stands_alone and not tables.before.name:
        column = tables.rows.key[0]
        raise CannotCheck(
            say("metrics.rows_are_not_samples", path=tables.before.path, column=column)
        )
    if tables.rows.kind == "history" or not (tables.metrics or tables.answers or stands_alone):
        tables.skip()
    elif tables.rows.kind == "tasks":
        read_tasks(tables)
    else:
        SampleRows(tables).read(stands_alone)


def _alone(
    table: Table, options: Options, reading: Reading, stands_alone: bool
) -> dict[str, float | Samples]:
    """The other file has another form, or lacks this table."""
    own = Reading()
    _read_tables(TwoTables(table, table, options, own), stands_alone)
    reading.notes += own.notes
    if not own.baseline.values:
        reading.unjudged += [table.name] if table.name else table.columns
    return own.baseline.values


def _read_values(before: Document, after: Document, options: Options, reading: Reading) -> None:
    ours, theirs = _numbers(before, options), _numbers(after, options)
    # A score that has turned into null is not finite. One that is gone is refused later.
    theirs |= {name: math.nan for name in ours if is_blank(after.values.get(name, "gone"))}
    reading.baseline.values |= ours
    reading.target.values |= theirs

    def meaning(document: Document, name: str) -> object:
        cell = document.values.get(name)
        number = None if cell is None else number_in(cell)
        return cell if number is None or math.isnan(number) else number

    others = [name for name in before.values | after.values if name not in ours | theirs]
    differing = [name for name in others if meaning(before, name) != meaning(after, name)]
    reading.unjudged += differing
    scores = [
        n for n in differing if is_known(n) or (names.is_count(n) and not names.is_setting(n))
    ]
    blank = [
        n
        for n in others
        if is_known(n) and is_blank(before.values.get(n, "gone")) and not names.is_setting(n)
    ]
    if blank := [name for name in blank if not options.role(name)]:
        reading.warnings.append(say("metrics.no_value", names=some_of(blank)))
    if scores := [name for name in scores if not options.role(name)]:
        reading.warnings.append(say("metrics.unknown_column_differs", names=some_of(scores)))
    if before.values:
        skipped = (_section(name) for name in before.values if name not in ours)
        reading.describe(say("metrics.read_values"), metrics=ours, skipped=skipped)


def _section(name: str) -> str:
    parts = name.split("/")
    return next(
        ("/".join(parts[: n + 1]) for n, part in enumerate(parts) if part in names.SETTINGS), name
    )


def _numbers(document: Document, options: Options) -> dict[str, float]:
    numbers, commas = {}, DecimalCommas(document.values.values)
    for name, cell in document.values.items():
        role = options.role(name)
        if role not in (None, "metric") or (
            not role and (names.is_setting(name) or names.is_bookkeeping(name))
        ):
            continue
        is_score = bool(role) or higher_is_better(name.rpartition("/")[2]) is not None
        number = number_in(commas.settle(cell))
        if number is None and is_score and cell.lstrip("+-.")[:1].isdigit():
            number = parse_number(cell, f"{document.path}, {name}")  # Says what is wrong with it.
        # A flag is a setting, unless it is one such as "passed".
        if number is not None and (
            cell.lower() not in ("true", "false") or (is_score and is_known(name))
        ):
            numbers[name] = number
    return numbers
