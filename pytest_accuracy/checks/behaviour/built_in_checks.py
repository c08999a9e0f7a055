"""The built-in checks. Each makes a judge for one case, which says why a response fails."""

from __future__ import annotations

import ast
import functools
import json
import math
import re
import warnings
from collections.abc import Callable
from typing import Any

from pytest_accuracy.checks.behaviour.cases import Case, name_of
from pytest_accuracy.errors import CannotCheck
from pytest_accuracy.files.documents import parse_number
from pytest_accuracy.messages import say

Judge = Callable[[str], str | None]
_NUMBER = re.compile(
    r"(?:(?<![\w)])-)?(?:\d{1,3}(?:,\d{3})+(?!\d)|\d+|(?=\.\d))(?:\.\d+)?(?:[eE][+-]?\d+)?%?"
)
_IDENTIFIER = r"[A-Za-z_][\w.-]*\w"


def _needed(case: Case, check: str, *fields: str) -> Any:
    for name in fields:
        if name in case.record:
            return case.record[name]
    raise CannotCheck(say("behaviour.field_needed", place=case.place, field=fields[0], check=check))


def _exact(case: Case) -> Judge:
    wanted = _needed(case, "exact", "expected")
    if isinstance(wanted, str):
        return lambda response: None if response == wanted else say("behaviour.other_text")

    # The file held a number or a structure, whose spelling (1.50, key order) is not known.
    def judge(response: str) -> str | None:
        given = _json(response)
        same = given == wanted and isinstance(given, bool) == isinstance(wanted, bool)
        right = response == case.expected or (same and response == response.strip())
        return None if right else say("behaviour.other_text")

    return judge


def _numeric(case: Case) -> Judge:
    wanted = parse_number(_needed(case, "numeric", "expected"), case.place + ", expected")
    tolerance = parse_number(case.record.get("tolerance"), case.place + ", tolerance") or 0.0
    if wanted is None or not math.isfinite(wanted) or not 0 <= tolerance < math.inf:
        raise CannotCheck(say("behaviour.bad_number_case", place=case.place))

    def judge(response: str) -> str | None:
        if not (numbers := _NUMBER.findall(response.replace("\N{MINUS SIGN}", "-"))):
            return say("behaviour.no_number")
        last = numbers[-1].replace(",", "")
        value = float(last.rstrip("%"))
        values = [value, value / 100] if last.endswith("%") else [value]
        close = any(math.isclose(v, wanted, rel_tol=1e-12, abs_tol=tolerance) for v in values)
        return None if close else say("behaviour.last_number", last=last[:30])

    return judge


def _pattern(case: Case) -> Judge:
    try:
        pattern = re.compile(str(_needed(case, "pattern", "pattern", "expected")))
    except (re.error, RecursionError, OverflowError) as error:
        raise CannotCheck(say("behaviour.bad_pattern", place=case.place, error=error)) from None
    return lambda response: None if pattern.search(response) else say("behaviour.no_match")


_NOT_JSON = object()


def _json(text: str) -> Any:
    try:
        # Python reads NaN and Infinity, which are not JSON; int() refuses them.
        return json.loads(text, parse_constant=int)
    except (ValueError, RecursionError):
        return _NOT_JSON


@functools.lru_cache(maxsize=256)
def _validator(schema_text: str) -> Any:
    from jsonschema.validators import validator_for
    from referencing import Registry

    schema = json.loads(schema_text)
    kind = validator_for(schema)
    kind.check_schema(schema)
    return kind(schema, registry=Registry())  # An empty registry fetches no remote reference.


def _json_schema(case: Case) -> Judge:
    from jsonschema.exceptions import SchemaError, best_match
    from referencing.exceptions import Unresolvable

    schema = _needed(case, "json_schema", "schema")
    try:
        validator = _validator(schema if isinstance(schema, str) else json.dumps(schema))
    except (SchemaError, ValueError, TypeError, RecursionError) as error:
        reason = getattr(error, "message", error)
        raise CannotCheck(say("behaviour.bad_schema", place=case.place, reason=reason)) from None

    def judge(response: str) -> str | None:
        if (value := _json(response)) is _NOT_JSON:
            return say("behaviour.not_json")
        try:
            error = best_match(validator.iter_errors(value))
        except (Unresolvable, RecursionError):
            raise CannotCheck(say("behaviour.bad_reference", place=case.place)) from None
        if error:
            return say(
                "behaviour.breaks_schema", json_path=error.json_path, message=error.message[:120]
            )
        wrong = case.expected is not None and value != _json(case.expected)
        return say("behaviour.other_json") if wrong else None

    return judge


def _code_lines(text: str) -> list[str]:
    return [line.rstrip() for line in text.splitlines() if line.strip()]


def _indentation(case: Case) -> Judge:
    _needed(case, "indentation", "expected", "indent", "prefix")
    wanted = _code_lines(case.expected or "")
    needed = [_indent_of(line) for line in wanted] or ([] if case.indent is None else [case.indent])
    prefix, suffix = (str(case.record.get(name, "")) for name in ("prefix", "suffix"))

    def judge(response: str) -> str | None:
        if not (lines := _code_lines(response)):
            return say("behaviour.no_code")
        if wanted and [line.strip() for line in lines] != [line.strip() for line in wanted]:
            return say("behaviour.other_code")
        for number, (line, indent) in enumerate(zip(lines, needed, strict=False), 1):
            if _indent_of(line) != indent:
                return say(
                    "behaviour.wrong_indent",
                    number=number,
                    actual=_indent_of(line),
                    expected=indent,
                )
        return _syntax(f"{prefix}{response.rstrip()}\n{suffix}") if prefix and not wanted else None

    return judge


def _indent_of(line: str) -> str:
    return line.removesuffix(line.lstrip())


def _syntax(code: str) -> str | None:
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            ast.parse(code)
    except (SyntaxError, ValueError, RecursionError, MemoryError) as error:
        reason = getattr(error, "msg", say("behaviour.too_deep"))
        return say("behaviour.does_not_parse", reason=reason)
    return None


def called_tools(response: str) -> list[str]:
    """The names in JSON calls, in `name(...)` calls, or a name alone."""
    blocks = re.findall(r"<tool_call>(.*?)</tool_call>", response, re.DOTALL) or [response]
    names = []
    for block in blocks:
        value = _json(block)
        if isinstance(value, dict):
            value = value.get("tool_calls", [value])
        if isinstance(value, list):
            names += [name for name in map(name_of, value) if isinstance(name, str)]
        else:
            start = rf"^[ \t\[]*({_IDENTIFIER})\(|\),\s*({_IDENTIFIER})\("
            calls = ["".join(found) for found in re.findall(start, block, re.MULTILINE)]
            names += calls or re.findall(rf"\A{_IDENTIFIER}\Z", block.strip())
    return names


def _tool(case: Case) -> Judge:
    if not case.tools:
        raise CannotCheck(say("behaviour.no_tools_listed", place=case.place))
    wanted = called_tools(case.expected or "")
    if case.expected is not None and not (wanted and set(wanted) <= set(case.tools)):
        raise CannotCheck(
            say("behaviour.unknown_expected_tool", place=case.place, expected=case.expected)
        )

    def judge(response: str) -> str | None:
        if not (called := called_tools(response)):
            return say("behaviour.calls_no_tool")
        if unknown := [name for name in called if name not in case.tools]:
            return say("behaviour.calls_forbidden_tool", tool=unknown[0])
        if wanted and called != wanted:
            return say("behaviour.calls_other_tool", called=", ".join(called))
        return None

    return judge


BUILT_IN: dict[str, Callable[[Case], Judge]] = {
    "exact": _exact,
    "numeric": _numeric,
    "pattern": _pattern,
    "json_schema": _json_schema,
    "indentation": _indentation,
    "tool": _tool,
}
