"""Bounded readers of the text files that users hand us: JSON, JSON Lines, YAML and CSV.

Every refusal is a CannotCheck that names the file and the line. A syntax error never quotes the
file's content, which may hold credentials.
"""

from __future__ import annotations

import csv
import json
import re
import unicodedata
from collections import Counter
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from itertools import chain, islice
from pathlib import Path
from typing import Any, TextIO

from pytest_accuracy.errors import CannotCheck
from pytest_accuracy.messages import say

# Sizes count characters. Streamed files may be of any length; only their lines are bounded.
LARGEST_JSON = 256 * 2**20
LARGEST_YAML = 2**20
LONGEST_LINE = 16 * 2**20
DEEPEST = 64
MOST_YAML_VALUES = 200_000
"""Counted with every alias expanded."""
CHARACTERS_IN_A_VALUE = 100
"""An alias of a long text counts as that many values."""
LINES_ABOVE_HEADER = 20

NO_VALUE = {"", "-", "n/a", "na", "null", "none"}
# One number as str() writes a tensor, or with its spread: "tensor(0.5)", "[0.5]", "0.5 ± 0.1".
_DRESSED = re.compile(
    r"(?:\w+\.)*(?:tensor|array|float\d*)\(\[*([^\s,\[\]()]+)\]*(?:, *\w+=.*)?\)|\[([^\s,\[\]]+)\]|"
    r"([^\s±]+) *(?:±|\+/?-) *[\d.,]+%?",
    re.I,
)


@contextmanager
def _opened(path: Path) -> Iterator[TextIO]:
    try:
        # Opening a pipe or a device could block for ever.
        if path.exists() and not path.is_file():
            raise CannotCheck(say("common.not_a_file", path=path))
        with path.open(encoding="utf-8-sig") as file:
            yield file
    except UnicodeDecodeError:
        raise CannotCheck(say("files.not_utf8", path=path)) from None
    except OSError as error:
        raise CannotCheck(say("common.cannot_read", path=path, reason=error.strerror)) from None


def read_text(path: Path, most: int = LARGEST_JSON) -> str:
    with _opened(path) as file:
        # No character takes more than four bytes, so a huge file is refused unread.
        if path.stat().st_size > 4 * most or len(text := file.read(most + 1)) > most:
            raise CannotCheck(say("files.too_long", path=path, most=most))
    return text


def read_lines(path: Path) -> Iterator[tuple[int, str]]:
    """Streams (line number, line with its end)."""
    with _opened(path) as file:
        for number, line in enumerate(iter(lambda: file.readline(LONGEST_LINE + 1), ""), 1):
            if len(line) > LONGEST_LINE:
                raise CannotCheck(
                    say("files.line_too_long", path=path, number=number, most=LONGEST_LINE)
                )
            yield number, line


def count_lines(path: Path) -> int:
    with _opened(path) as file:
        return 1 + sum(block.count("\n") for block in iter(lambda: file.read(2**20), ""))


def is_json_lines(path: Path) -> bool:
    """Many programs write one record a line to a file that they call .json."""
    if path.suffix.lower() != ".json":
        return path.suffix.lower() in (".jsonl", ".ndjson")
    with _opened(path) as file:
        first, second = (file.readline(LONGEST_LINE).rstrip() for _ in range(2))
    return first[:1] + first[-1:] + second[:1] == "{}{"


def leaves(record: Mapping[Any, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    """The values of nested mappings, under their keys joined by "/"."""
    for key, value in record.items():
        if isinstance(value, dict):
            yield from leaves(value, f"{prefix}{key}/")
        else:
            yield f"{prefix}{key}", value


def read_json(path: Path) -> Any:
    """Bare NaN and Infinity are accepted, since trainers write them."""
    text = read_text(path)
    if not text.strip():
        raise CannotCheck(say("files.empty", path=path))
    return _parse_json(text, path, 1, say("files.fix_json"))


def read_jsonl(path: Path) -> Iterator[tuple[int, Any]]:
    """Streams (line number, value), past blank lines."""
    for number, line in read_lines(path):
        if line.strip():
            yield number, _parse_json(line.rstrip(), path, number, say("files.fix_json_lines"))


def _parse_json(text: str, path: Path, first_line: int, advice: str) -> Any:
    try:
        value = json.loads(text)
    except json.JSONDecodeError as error:
        place = say("files.at_column", line=first_line + error.lineno - 1, column=error.colno)
        raise CannotCheck(
            say("files.bad_json", path=path, place=place, reason=error.msg, advice=advice)
        ) from None
    except RecursionError:
        raise _too_deep(path) from None
    except ValueError:
        raise CannotCheck(say("files.huge_number", path=path)) from None
    return _within_depth(value, path)


def _within_depth(value: Any, path: Path) -> Any:
    level = [value]
    for _ in range(DEEPEST + 1):
        containers = [item for item in level if isinstance(item, dict | list)]
        if not containers:
            return value
        level = list(chain(*(c.values() if isinstance(c, dict) else c for c in containers)))
    raise _too_deep(path)


def _too_deep(path: Path) -> CannotCheck:
    return CannotCheck(say("files.too_deep", path=path, deepest=DEEPEST))


def read_yaml(path: Path) -> Any:
    """Plain data, or None for an empty file.

    Scalars are read as people mean them: `1e-5` is a number, while `no`, `2025-01-07` and `007`
    are text.
    """
    import yaml

    from pytest_accuracy.files.plain_yaml import PlainLoader

    # Text copied from a web page has no-break spaces, which YAML does not take for spaces.
    text = read_text(path, LARGEST_YAML).replace("\N{NO-BREAK SPACE}", " ")
    try:
        _bound_yaml(yaml.parse(text, PlainLoader), path)
        return _within_depth(yaml.load(text, PlainLoader), path)  # Aliases add levels.
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line + 1 if error.problem_mark else 1
        # PyYAML quotes a stray tag or alias, and a password that starts with ! or * is one.
        problem = (error.problem or "").replace("character '\\t'", "a tab")
        problem = re.sub(r"'[^']{2,}'", "here", problem)
        raise CannotCheck(say("files.bad_yaml", path=path, line=line, problem=problem)) from None
    except (yaml.YAMLError, ValueError, LookupError, AttributeError):  # As for `!!bool maybe`.
        raise CannotCheck(say("files.forbidden_in_yaml", path=path)) from None


def _bound_yaml(events: Iterator[Any], path: Path) -> None:
    """Counts what the document would expand to, before anything is built."""
    import yaml

    total = 0
    sizes: dict[str | None, int] = {}
    unfinished: list[tuple[str | None, int]] = []
    for event in events:
        if isinstance(event, yaml.CollectionStartEvent):
            # An alias inside its own anchor expands without end.
            sizes[event.anchor] = MOST_YAML_VALUES
            unfinished.append((event.anchor, total))
        elif isinstance(event, yaml.CollectionEndEvent):
            anchor, start = unfinished.pop()
            sizes[anchor] = total - start
        elif isinstance(event, yaml.ScalarEvent):
            sizes[event.anchor] = 1 + len(event.value) // CHARACTERS_IN_A_VALUE
        total += sizes.get(event.anchor, 1) if isinstance(event, yaml.AliasEvent) else 1
        if len(unfinished) > DEEPEST:
            raise _too_deep(path)
        if total > MOST_YAML_VALUES:
            raise CannotCheck(say("files.too_many_values", path=path, most=MOST_YAML_VALUES))


def column_name(text: str) -> str:
    return "_".join(text.lower().split())


def read_csv(path: Path, unnamed: str = "") -> Iterator[tuple[int, dict[str, str]]]:
    """Streams (line number, cells by column), past title rows and empty rows.

    Commas, semicolons or tabs separate. Column names come in lower case with `_` for spaces, so
    "Eval Loss" is "eval_loss". Cells are stripped text; `parse_number` reads one as a number.
    A first column without a name, as pandas writes its index, is called `unnamed` or left out.
    """
    try:
        separator, header_line = _find_header(path)
        rows = _rows(path, separator)
        header = next((cells for number, cells in rows if number == header_line), [])
        names = list(map(column_name, header))
        if names and not names[0] and unnamed not in names:
            names[0] = unnamed
        if twice := [name for name, times in Counter(names).items() if name and times > 1]:
            raise CannotCheck(say("files.column_repeated", path=path, name=twice[0]))
        for number, cells in rows:
            if any(cells[len(names) :]):
                row = say("files.cell_count", line=number, cells=len(cells), columns=len(names))
                raise CannotCheck(say("files.bad_row", path=path, row=row, separator=separator))
            cells += [""] * (len(names) - len(cells))
            yield number, {name: cell for name, cell in zip(names, cells, strict=False) if name}
    except csv.Error as error:
        raise CannotCheck(say("files.bad_csv", path=path, error=error)) from None


def _rows(path: Path, separator: str) -> Iterator[tuple[int, list[str]]]:
    def lines() -> Iterator[str]:
        yield from (line for _, line in read_lines(path))
        # Left alone, the reader would take the rest of the file for one cell.
        if reader.line_num > last_row_end:
            raise csv.Error(say("files.open_quote", line=last_row_end + 1))

    last_row_end = 0
    reader = csv.reader(lines(), delimiter=separator, skipinitialspace=True)
    for row in reader:
        last_row_end = reader.line_num
        if any(cells := [cell.strip() for cell in row]):
            yield reader.line_num, cells


def _find_header(path: Path) -> tuple[str, int]:
    """The separator, and the line of the first row that is as full as most rows below it."""
    found = []
    for separator in ",;\t":
        rows: list[tuple[int, list[str]]] = []
        with suppress(csv.Error):  # With the wrong separator, quotes stand in the wrong places.
            rows.extend(islice(_rows(path, separator), LINES_ABOVE_HEADER + 1))
        filled = [sum(map(bool, cells)) for _, cells in rows]
        for index, (number, cells) in enumerate(rows):
            below = sorted(filled[index + 1 :]) or [0]
            # Title rows are narrower than the table, and split by no separator of its own.
            named = filled[index] + (not cells[0])
            if (filled[index] > 1 or named == len(cells) == 2) and named >= below[len(below) // 2]:
                found.append((number, -filled[index], separator))
                break
    if found:
        number, _, separator = min(found)
        return separator, number
    for number, _ in _rows(path, ","):
        return ",", number
    raise CannotCheck(say("files.empty_csv", path=path))


def parse_number(value: object, place: str) -> float | None:
    """A number, also one stored as text; None for a blank or "n/a". NaN and inf are numbers.

    `place` starts the error, as in "log.csv, line 3, column loss".
    """
    if value is None:
        return None
    text = unicodedata.normalize("NFKC", str(value)).strip().replace("\N{MINUS SIGN}", "-")
    if dressed := _DRESSED.fullmatch(text):
        text = next(filter(None, dressed.groups()))
    if text.lower() in NO_VALUE:
        return None
    digits = re.sub(r"(?<=\d) (?=\d{3})", "", text.removesuffix("%"))
    if re.fullmatch(r"[+-]?[1-9]\d{0,2},\d{3}", digits):
        raise CannotCheck(say("files.ambiguous_comma", place=place, text=text))
    if re.fullmatch(r"[+-]?[1-9]\d{0,2}(,\d{3})+(\.\d+)?", digits):
        digits = digits.replace(",", "")
    if re.fullmatch(r"[+-]?[1-9]\d{0,2}(\.\d{3})+,\d+", digits):
        digits = digits.replace(".", "")
    try:
        return float(digits.replace(",", ".")) / (100 if text.endswith("%") else 1)
    except ValueError:
        raise CannotCheck(say("files.not_a_number", place=place, text=text[:40])) from None
