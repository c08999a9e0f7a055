"""Takes a metric file apart into named values and tables, without deciding what they mean."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from itertools import chain, islice
from pathlib import Path
from typing import Any

from pytest_accuracy.checks.metrics.stored import lm_eval
from pytest_accuracy.checks.metrics.stored.metric_file import MOST_ROWS, MetricFile
from pytest_accuracy.checks.metrics.stored.names import is_setting
from pytest_accuracy.checks.metrics.stored.table import Table, as_cell, number_in
from pytest_accuracy.errors import CannotCheck
from pytest_accuracy.files import documents
from pytest_accuracy.messages import say

SUFFIXES = (".json", ".yaml", ".yml", ".jsonl", ".csv", ".tsv")
_NAMED_LINE = re.compile(r"\s*([^\W\d][\w /@.-]{0,60}?)\s*[:=]\s*([^\s:=]+)\s*")
MOST_NAMED_LINES = 1000
Rows = Iterator[tuple[int, Any]]


@dataclass
class Document:
    path: Path
    values: dict[str, str] = field(default_factory=dict)
    """Each as the text of a cell."""
    tables: dict[tuple[str, str], Table] = field(default_factory=dict)
    """By the key that holds it and, where lists side by side make the table, its first list."""
    harness: MetricFile | None = None
    """lm-evaluation-harness says itself what its files hold."""


def is_metric_file(path: Path) -> bool:
    return path.is_file() and (path.suffix.lower() in SUFFIXES or bool(_named_lines(path)))


def is_summary(path: Path) -> bool:
    """One row, or one line for each name."""
    try:
        if not path.is_file() or path.suffix.lower() not in SUFFIXES:
            return path.is_file() and bool(_named_lines(path))
        rows = _rows(path)
        return rows is not None and len(list(islice(rows, 2))) == 1
    except CannotCheck:
        return False


def read_document(path: Path) -> Document:
    document = Document(path)
    if (rows := _rows(path)) is not None:
        _refuse_too_many_rows(path)
        _add_rows(document, "", rows, has_lines=True)
    elif path.suffix.lower() in SUFFIXES:
        is_json = path.suffix.lower() == ".json"
        content = documents.read_json(path) if is_json else documents.read_yaml(path)
        if lm_eval.is_results(content):
            document.harness = lm_eval.read_results(content, path)
        elif isinstance(content, list):
            _add_rows(document, "", enumerate(content, 1), has_lines=False)
        else:
            _add_tree(document, content, "")
    elif not (named := _named_lines(path)):
        raise CannotCheck(say("metrics.not_a_metric_file", path=path, suffixes=", ".join(SUFFIXES)))
    else:
        document.values = named
    return document


def _rows(path: Path) -> Rows | None:
    if path.suffix.lower() in (".csv", ".tsv"):
        return documents.read_csv(path, unnamed="index")
    return documents.read_jsonl(path) if documents.is_json_lines(path) else None


def _refuse_too_many_rows(path: Path) -> None:
    """Counting lines takes a fraction of the time that reading them as rows does."""
    if path.is_file() and documents.count_lines(path) > MOST_ROWS + 1:
        is_csv = path.suffix.lower() in (".csv", ".tsv")
        lines = documents.read_lines(path)
        # A quoted cell may span lines: a row ends where the quotes so far pair up.
        rows = quotes = 0
        for _, line in lines:
            quotes += is_csv and line.count('"')
            rows += not (quotes % 2 or line.isspace())
            if rows > MOST_ROWS + is_csv:
                raise _too_many_rows(path)


def _too_many_rows(path: Path) -> CannotCheck:
    return CannotCheck(say("metrics.too_many_rows", path=path, most_rows=MOST_ROWS))


def _named_lines(path: Path) -> dict[str, str]:
    """A text file of nothing but "name = value", each name once, as eval_results.txt is."""
    values: dict[str, str] = {}
    try:
        for number, line in documents.read_lines(path):
            if line.strip(" \t\n*=-") and not line.startswith(("#", "*")):
                named = _NAMED_LINE.fullmatch(line[:200])
                if not named or named[1] in values or number > MOST_NAMED_LINES:
                    return {}
                values[named[1]] = named[2]
    except CannotCheck:
        return {}
    return values


def _add_rows(document: Document, name: str, rows: Rows, has_lines: bool) -> None:
    path, head = document.path, list(islice(rows, 2))
    rows = chain(head, rows)
    keys = list(head[0][1]) if head and isinstance(head[0][1], dict) else []
    if has_lines and keys and 2 * sum(number_in(key) is not None for key in keys) >= len(keys):
        raise CannotCheck(say("metrics.no_header", path=path, names=", ".join(keys[:8])))
    if head and not name and lm_eval.is_sample(head[0][1]):
        document.harness = lm_eval.read_samples(rows, path, "")
    elif len(head) == 1 and not name and isinstance(head[0][1], Mapping):
        _add_tree(document, head[0][1], "")
    elif head:
        document.tables[name, ""] = _table(path, name, rows, has_lines)


def _table(path: Path, name: str, rows: Iterable[tuple[int, Any]], has_lines: bool) -> Table:
    columns: dict[str, list[str]] = defaultdict(list)
    lines: list[int] = []
    for line, row in rows:
        if not isinstance(row, dict):
            at_line = say("common.at_line", path=path, line=line)
            place = at_line if has_lines else say("metrics.at_entry", path=path, entry=line)
            raise CannotCheck(say("metrics.not_a_record", place=place))
        for key, value in documents.leaves(row):
            cells = columns[key]
            if len(cells) < len(lines):
                cells += [""] * (len(lines) - len(cells))
            cells[len(lines) :] = [as_cell(value)]
        lines.append(line)
        if len(lines) > MOST_ROWS:
            raise _too_many_rows(path)
    for cells in columns.values():
        cells += [""] * (len(lines) - len(cells))
    if not any(columns["index"]):  # An empty column before the table.
        del columns["index"]
    return Table(path, name, dict(columns), lines if has_lines else ())


def _add_tree(document: Document, node: Any, name: str) -> None:
    lists: dict[int, dict[str, list[str]]] = defaultdict(dict)
    for key, value in node.items() if isinstance(node, Mapping) else ():
        full_name = f"{name}/{key}" if name else str(key)
        is_list = isinstance(value, list) and value and not is_setting(full_name)
        if isinstance(value, Mapping):
            _add_tree(document, value, full_name)
        elif is_list and all(isinstance(item, Mapping) for item in value):
            _add_rows(document, full_name, enumerate(value, 1), has_lines=False)
        elif is_list and len(value) > 1:
            lists[len(value)][str(key)] = list(map(as_cell, value))
        else:
            document.values[full_name] = as_cell(value[0] if is_list else value)
    for columns in lists.values():
        document.tables[name, min(columns)] = Table(document.path, name, columns)
