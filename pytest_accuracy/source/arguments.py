"""Sets or adds arguments of a call, in the layout that the call has."""

from __future__ import annotations

import ast
import re
from collections.abc import Mapping, Sequence
from typing import Any

from pytest_accuracy.errors import NoSafeEdit
from pytest_accuracy.messages import say
from pytest_accuracy.source.files import File, Splice
from pytest_accuracy.source.syntax import argument, has_unpacking


def with_arguments(
    file: File, call: ast.expr, arguments: Mapping[str, str], parameters: Sequence[str]
) -> list[Splice]:
    if not isinstance(call, ast.Call):
        raise NoSafeEdit(say("source.expression_not_found", path=file.path))
    splices, added = [], []
    for name, text in arguments.items():
        ast.parse(text, mode="eval")
        if has_unpacking(call) and all(keyword.arg != name for keyword in call.keywords):
            raise NoSafeEdit(say("source.call_unpacks", name=name))
        if given := argument(call, parameters, name):
            splices.append(file.replacing(given, text))
        else:
            added.append(f"{name}{_equals_sign(file, call)}{text}")
    return splices + (_append(file, call, added) if added else [])


def _equals_sign(file: File, call: ast.Call) -> str:
    """With the spaces that the call's first keyword has around it."""
    for keyword in call.keywords[:1]:
        start = file.offset(keyword.lineno, keyword.col_offset)
        if found := re.compile(rb" *= *").search(file.data, start):
            return found[0].decode()
    return "="


def _append(file: File, call: ast.Call, added: list[str]) -> list[Splice]:
    closing = file.extent(call)[1] - 1
    given: list[Any] = [*call.args, *call.keywords]
    if not given:
        return [Splice(closing, closing, ", ".join(added))]
    last = max(given, key=lambda each: (each.lineno, each.col_offset))
    start, end = file.extent(last)
    if end > closing:  # A generator that is the only argument shares the call's brackets.
        return [Splice(start, start, "("), Splice(end, end, f", {', '.join(added)})")]
    # After the last argument come only its own closing brackets, a comma and comments.
    tail = re.sub(rb"#[^\r\n]*", lambda found: b" " * len(found[0]), file.data[end:closing])
    has_comma = b"," in tail
    after = max(tail.rfind(b")"), tail.rfind(b",")) + 1
    before = file.data[file.offset(last.lineno, 0) : start]
    if before.strip(b" \t("):
        text = f" {', '.join(added)}," if has_comma else f", {', '.join(added)}"
        return [Splice(end + after, end + after, text)]
    # One argument a line. A comment after the last one stays on that one's line.
    newline = "\r\n" if file.data[: start - len(before)].endswith(b"\r\n") else "\n"
    indent = before[: len(before) - len(before.lstrip())].decode()
    text = ",".join(f"{newline}{indent}{each}" for each in added) + "," * has_comma
    line_end = re.compile(rb"\r?\n").search(tail, after)
    comment = file.data[end + after : end + line_end.start()].decode() if line_end else ""
    stop = end + after + len(comment.encode())
    return [Splice(end + after, stop, "," * (not has_comma) + comment + text)]
