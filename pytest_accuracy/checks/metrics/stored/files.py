"""Reads metric files: named numbers, or a table with one row for each sample."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from itertools import islice
from pathlib import Path
from typing import Any

from pytest_accuracy.checks.metrics.direction import higher_is_better
from pytest_accuracy.checks.metrics.stored import lm_eval
from pytest_accuracy.checks.metrics.stored.metric_file import MOST_ROWS, MetricFile, Samples
from pytest_accuracy.errors import CannotCheck
from pytest_accuracy.files import documents
from pytest_accuracy.messages import say

_TABLES = {".jsonl": documents.read_jsonl, ".csv": documents.read_csv, ".tsv": documents.read_csv}
SUFFIXES = (".json", ".yaml", ".yml", *_TABLES)
Rows = list[tuple[str, Mapping[str, Any]]]
"""Each row with its place, for errors."""

_ID_COLUMNS = ("id", "sample_id", "doc_id", "example_id", "idx", "index", "sample")
_NAME_COLUMNS = ("metric", "name", "metric_name", "key")
_VALUE_COLUMNS = ("value", "score", "result")
_SUBJECT_COLUMNS = ("task", "dataset", "benchmark", "split", "class")
_CLOCK_COLUMNS = {"epoch", "step", "global_step"}
# Numbers that describe the run or the data, and say nothing of quality.
_BOOKKEEPING = re.compile(
    r"(.*_)?(epochs?|steps?|seed|version|time|timestamp|date|runtime|seconds?|size|support|flos|"
    r"lr|learning_rate|stderr|std|label|prediction|pred|threshold|length|len)"
)
_COUNTS = re.compile(r"(.*_)?(samples|count)|n|(num|n)_.*")
_SUMMARY_ROWS = ("total", "sum", "average", "mean", "overall")
_NOT_RESULTS = ("config", "configs", "args", "hyperparameters", "params")


def read_metrics(path: Path) -> MetricFile:
    suffix = path.suffix.lower()
    if suffix not in SUFFIXES:
        raise CannotCheck(say("metrics.not_a_metric_file", path=path, suffixes=", ".join(SUFFIXES)))
    if suffix in _TABLES:
        lines = _TABLES[suffix](path)
        rows = ((say("common.at_line", path=path, line=line), row) for line, row in lines)
        found = _from_rows(rows, path)
    else:
        document = documents.read_json(path) if suffix == ".json" else documents.read_yaml(path)
        if lm_eval.is_results(document):
            found = lm_eval.read_results(document, path)
        elif isinstance(document, list):
            entries = enumerate(document, 1)
            rows = ((say("metrics.at_entry", path=path, entry=n), row) for n, row in entries)
            found = _from_rows(rows, path)
        else:
            found = _from_tree(document, path)
    if not found.values:
        raise CannotCheck(say("metrics.no_metric_in_file", path=path))
    return found


def is_one_row(path: Path) -> bool:
    read = _TABLES.get(path.suffix.lower())
    try:
        return read is not None and len(list(islice(read(path), 2))) == 1
    except CannotCheck:
        return False


def _is_metric(name: str) -> bool:
    last = re.split(r"[/.]", name.lower())[-1]
    if _COUNTS.fullmatch(last):
        return higher_is_better(last) is not None  # As error_count is.
    return not _BOOKKEEPING.fullmatch(last)


def _number(value: Any, name: str, place: str) -> float | None:
    """None if it is not a number. A malformed number under a metric's name is an error."""
    if isinstance(value, bool | int | float):
        with suppress(OverflowError):
            return float(value)
    if not isinstance(value, str):
        return None
    if value.lower() in ("true", "false"):
        return float(value.lower() == "true")
    try:
        return documents.parse_number(value, f"{place}, {name}")
    except CannotCheck:
        if higher_is_better(name.rpartition("/")[2]) is not None and re.search(r"\d", value):
            raise
        return None


def _from_tree(document: Any, path: Path) -> MetricFile:
    found = MetricFile()
    for name, value in _leaves(document, ""):
        if not _is_metric(name):
            continue
        if isinstance(value, list):
            found.values |= _from_list(name, value, path)
        elif type(value) is not bool and (number := _number(value, name, str(path))) is not None:
            found.values[name] = number
    return found


def _from_list(name: str, items: list[Any], path: Path) -> Mapping[str, float | Samples]:
    """A score for each sample, or a table under a name."""
    places = [
        say("metrics.at_named_entry", path=path, name=name, entry=n)
        for n in range(1, len(items) + 1)
    ]
    if items and all(isinstance(item, Mapping) for item in items):
        if any(_CLOCK_COLUMNS & item.keys() for item in items):
            return {}  # A history beside the final scores.
        table = _from_rows(zip(places, items, strict=True), path)
        return {f"{name}/{column}": value for column, value in table.values.items()}
    numbers = [_number(item, name, str(path)) for item in items]
    if all(number is None for number in numbers):
        return {}
    return {name: _samples(name, numbers, places, None, {})}


def _leaves(node: Any, name: str) -> Iterator[tuple[str, Any]]:
    if isinstance(node, Mapping):
        for key, value in node.items():
            if key not in _NOT_RESULTS:
                yield from _leaves(value, f"{name}/{key}" if name else str(key))
    elif name:
        yield name, node


def _from_rows(source: Iterable[tuple[str, Any]], path: Path) -> MetricFile:
    rows: Rows = []
    for place, row in islice(source, MOST_ROWS + 1):
        if not isinstance(row, Mapping):
            raise CannotCheck(say("metrics.not_a_record", place=place))
        rows.append(
            (place, lm_eval.slim(row) if lm_eval.is_sample(row) else dict(_leaves(row, "")))
        )
    if len(rows) > MOST_ROWS:
        raise CannotCheck(say("metrics.too_many_rows", path=path, most_rows=MOST_ROWS))
    if rows and lm_eval.is_sample(rows[0][1]):
        return lm_eval.read_samples(rows, "")
    columns = list(dict.fromkeys(name for _, row in rows for name in row))
    key, name, value = (
        next((column for column in choices if column in columns), None)
        for choices in (_ID_COLUMNS, _NAME_COLUMNS, _VALUE_COLUMNS)
    )
    if name and value and not key and (name != "name" or value == "value"):
        subjects = [column for column in _SUBJECT_COLUMNS if column in columns]
        return _named_rows(rows, [*subjects, name], value)
    if len(rows) == 1:
        return _from_tree(rows[0][1], path)
    if not key and (clock := _CLOCK_COLUMNS & set(columns)):
        raise CannotCheck(say("metrics.rows_are_not_samples", path=path, column=min(clock)))
    if key and str(rows[-1][1].get(key)).lower() in _SUMMARY_ROWS:
        rows.pop()
    return _sample_rows(rows, columns, key)


def _named_rows(rows: Rows, naming: list[str], column: str) -> MetricFile:
    found = MetricFile()
    for place, row in rows:
        name = "/".join(str(row[part]) for part in naming if row.get(part) not in (None, ""))
        if not name:
            raise CannotCheck(say("metrics.metric_without_name", place=place))
        if name in found.values:
            raise CannotCheck(say("metrics.metric_repeated", place=place, name=name))
        if _is_metric(name) and (number := _number(row.get(column), name, place)) is not None:
            found.values[name] = number
    return found


def _sample_rows(rows: Rows, columns: list[str], key: str | None) -> MetricFile:
    places = [place for place, _ in rows]
    numbers: dict[str, list[float | None]] = {}
    slices = {}
    for name in columns:
        if name == key:
            continue
        column = [_number(row.get(name), name, place) for place, row in rows]
        # A text column, such as the answers, may hold a number here and there.
        is_numeric = 2 * column.count(None) < len(column) or (
            higher_is_better(name) is not None and column.count(None) < len(column)
        )
        if is_numeric and _is_metric(name):
            numbers[name] = column
        else:
            labels = [str(row.get(name, "")) for _, row in rows]
            if 2 * len(set(labels)) <= len(labels) and not name.startswith("pred"):
                slices[name] = labels
    # A column such as a confidence is no score, and must not stand in for the predictions.
    is_scored = any(higher_is_better(name) is not None for name in numbers)
    if not is_scored and "label" in columns and "prediction" in columns:
        numbers = _scored_predictions(rows)
    ids = [str(row.get(key)) for _, row in rows] if key else None
    found = MetricFile()
    subject = next((c for c in _SUBJECT_COLUMNS if c in columns and c not in slices), None)
    for name, column in numbers.items():
        if subject and not key:  # One row for each task: those are metrics, not samples.
            cells = [(p, {**row, "metric": name, "value": row.get(name)}) for p, row in rows]
            found.values |= _named_rows(list(cells), [subject, "metric"], "value").values
        else:
            found.values[name] = _samples(name, column, places, ids, slices)
    return found


def _scored_predictions(rows: Rows) -> dict[str, list[float | None]]:
    """Right or wrong for classes, and the absolute error for numbers with a fraction."""
    right: list[float | None] = []
    errors: list[float | None] = []
    has_fractions = False
    for place, row in rows:
        label, guess = (_number(row.get(name), name, place) for name in ("label", "prediction"))
        if label is None or guess is None:
            right.append(float(row.get("label") == row.get("prediction")))
            errors.append(None)
        else:
            right.append(float(label == guess))
            errors.append(abs(label - guess))
            has_fractions |= label % 1 > 0 or guess % 1 > 0
    return {"mae": errors} if has_fractions else {"accuracy": right}


def _samples(
    name: str,
    numbers: list[float | None],
    places: list[str],
    ids: list[str] | None,
    slices: dict[str, list[str]],
) -> Samples:
    samples = Samples(slices=slices)
    for position, (place, number) in enumerate(zip(places, numbers, strict=True)):
        if number is None:
            raise CannotCheck(say("metrics.sample_without_score", place=place, name=name))
        samples.add(ids[position] if ids else str(position), number, place)
    return samples
