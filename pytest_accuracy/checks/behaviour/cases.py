"""Reads cases from a file or from records."""

from __future__ import annotations

import json
import os
import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from difflib import get_close_matches
from itertools import islice
from pathlib import Path
from typing import Any

from pytest_accuracy.errors import CannotCheck
from pytest_accuracy.files import documents
from pytest_accuracy.messages import say

MOST_CASES = 100_000
_SYNONYMS = {
    "prompt": ("input", "question"),
    "expected": ("answer", "output"),
    "tags": ("tag",),
    "check": ("checks",),
    "tools": ("allowed_tools",),
}
_FIELDS = (
    "id", "prompt", "expected", "tags", "check", "tools", "pattern", "schema", "tolerance",
    "indent", "prefix", "suffix",
)  # fmt: skip


@dataclass(frozen=True, kw_only=True, eq=False)
class Case:
    id: str
    place: str
    """Where it was read, for errors."""
    prompt: str
    expected: str | None = None
    indent: str | None = None
    """What the first line of code must start with."""
    tags: tuple[str, ...] = ()
    checks: tuple[str, ...] = ()
    tools: tuple[str, ...] = ()
    record: Mapping[str, Any] = field(default_factory=dict)
    """Every field, the user's own too."""


def read_cases(source: Any, root: Path) -> list[Case]:
    """From a file's path, or from the records themselves."""
    if isinstance(source, str | os.PathLike):
        path = Path(source)
        records = _read_file(path if path.exists() else root / path)
    elif isinstance(source, Iterable) and not isinstance(source, Mapping):
        records = ((say("behaviour.case_number", number=n), r) for n, r in enumerate(source, 1))
    else:
        raise CannotCheck(say("behaviour.bad_cases"))
    cases: dict[str, Case] = {}
    for number, (place, record) in enumerate(islice(records, MOST_CASES + 1), 1):
        case = _case(record, place, number)
        if cases.setdefault(case.id, case) is not case:
            raise CannotCheck(say("behaviour.repeated_id", place=place, id=case.id))
    if not cases:
        raise CannotCheck(say("behaviour.no_cases"))
    if len(cases) > MOST_CASES:
        raise CannotCheck(say("behaviour.too_many_cases", most_cases=MOST_CASES))
    return list(cases.values())


def _read_file(path: Path) -> Iterator[tuple[str, Any]]:
    suffix = path.suffix.lower()
    if suffix == ".jsonl":
        rows = documents.read_jsonl(path)
        return ((say("common.at_line", path=path, line=line), row) for line, row in rows)
    if suffix in (".csv", ".tsv"):
        rows = documents.read_csv(path)
        return (_from_cells(say("common.at_line", path=path, line=n), row) for n, row in rows)
    if suffix not in (".json", ".yaml", ".yml"):
        raise CannotCheck(say("behaviour.not_a_case_file", path=path))
    document = documents.read_json(path) if suffix == ".json" else documents.read_yaml(path)
    records = document.get("cases") if isinstance(document, Mapping) else document
    if not isinstance(records, list):
        raise CannotCheck(say("behaviour.no_case_list", path=path))
    return ((say("behaviour.at_case", path=path, number=n), r) for n, r in enumerate(records, 1))


def _from_cells(place: str, cells: dict[str, str]) -> tuple[str, Any]:
    record = {name: cell for name, cell in cells.items() if cell}
    about_code = "indentation" in record.get("check", "").lower()
    if {"prefix", "suffix"} & set(record) or (about_code and "indent" not in record):
        raise CannotCheck(say("behaviour.csv_loses_spaces", place=place))
    return place, record


def _case(raw: Any, place: str, number: int) -> Case:
    if not isinstance(raw, Mapping):
        raise CannotCheck(say("behaviour.not_a_case", place=place))
    record = {_field_name(key): value for key, value in raw.items() if value is not None}
    for name, synonyms in _SYNONYMS.items():
        if name not in record and (found := next((s for s in synonyms if s in record), None)):
            record[name] = record.pop(found)
    # A misspelt field would quietly weaken the case.
    for key in record.keys() - set(_FIELDS):
        near = get_close_matches(key, _FIELDS, 1, cutoff=0.8)
        if near and near[0] not in record:
            raise CannotCheck(say("behaviour.unknown_field", place=place, field=key, near=near[0]))
    prompt = record.get("prompt")
    if not isinstance(prompt, str) or not prompt.strip():
        raise CannotCheck(say("behaviour.no_prompt", place=place, fields=", ".join(record)))
    record["id"] = str(record.get("id", number))
    expected, indent = _text(record.get("expected")), _indent(record.get("indent"), place)
    return Case(
        id=record["id"],
        place=place,
        prompt=prompt,
        expected=expected if indent is None or not expected else indent + expected.lstrip(),
        indent=indent,
        tags=_names(record.get("tags")),
        checks=_names(record.get("check")),
        tools=_names(record.get("tools")),
        record=record,
    )


def _field_name(key: Any) -> str:
    name = str(key).strip().lower()
    known = name in _FIELDS or any(name in synonyms for synonyms in _SYNONYMS.values())
    return name if known else str(key)


def _indent(value: Any, place: str) -> str | None:
    if (spaces := documents.parse_number(value, place + ", indent")) is None:
        return None
    if spaces not in range(200):
        raise CannotCheck(say("behaviour.bad_indent", place=place))
    return " " * int(spaces)


def _text(value: Any) -> str | None:
    if isinstance(value, bool | dict | list):
        return json.dumps(value, ensure_ascii=False, default=str)
    return None if value is None else str(value)


def _names(value: Any) -> tuple[str, ...]:
    """A list, or text such as "dates; weekday". A tool may be a definition with a name."""
    if value is None:
        return ()
    items = value if isinstance(value, list | tuple) else re.split(r"[,;|]", str(value))
    return tuple(filter(None, (str(name_of(item) or "").strip(" '\"[]") for item in items)))


def name_of(tool: Any) -> Any:
    """The name in a tool's definition or call, however deep the vendor's form nests it."""
    while isinstance(tool, Mapping):
        keys = ("function", "function_call", "tool", "tool_name", "name", "action")
        tool = next((tool[key] for key in keys if key in tool), None)
    return tool
