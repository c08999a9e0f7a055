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

Judge = Callable[[str], str | None]
_NUMBER = re.compile(
    r"(?:(?<![\w)])-)?(?:\d{1,3}(?:,\d{3})+(?!\d)|\d+|(?=\.\d))(?:\.\d+)?(?:[eE][+-]?\d+)?%?"
)
_IDENTIFIER = r"[A-Za-z_][\w.-]*\w"


def _needed(case: Case, check: str, *fields: str) -> Any:
    for name in fields:
        if name in case.record:
            return case.record[name]
    raise CannotCheck(f"{case.place} has no {fields[0]!r}, which the check {check} needs. Add it.")


def _exact(case: Case) -> Judge:
    wanted = _needed(case, "exact", "expected")
    if isinstance(wanted, str):
        return lambda response: None if response == wanted else "not the expected text"

    # The file held a number or a structure, whose spelling (1.50, key order) is not known.
    def judge(response: str) -> str | None:
        given = _json(response)
        same = given == wanted and isinstance(given, bool) == isinstance(wanted, bool)
        right = response == case.expected or (same and response == response.strip())
        return None if right else "not the expected text"

    return judge


def _numeric(case: Case) -> Judge:
    wanted = parse_number(_needed(case, "numeric", "expected"), f"{case.place}, expected")
    tolerance = parse_number(case.record.get("tolerance"), f"{case.place}, tolerance") or 0.0
    if wanted is None or not math.isfinite(wanted) or not 0 <= tolerance < math.inf:
        raise CannotCheck(f"{case.place} needs a finite number, and a tolerance >= 0.")

    def judge(response: str) -> str | None:
        if not (numbers := _NUMBER.findall(response.replace("\N{MINUS SIGN}", "-"))):
            return "holds no number"
        last = numbers[-1].replace(",", "")
        value = float(last.rstrip("%"))
        values = [value, value / 100] if last.endswith("%") else [value]
        close = any(math.isclose(v, wanted, rel_tol=1e-12, abs_tol=tolerance) for v in values)
        return None if close else f"its last number is {last[:30]}"

    return judge


def _pattern(case: Case) -> Judge:
    try:
        pattern = re.compile(str(_needed(case, "pattern", "pattern", "expected")))
    except (re.error, RecursionError, OverflowError) as error:
        raise CannotCheck(f"{case.place} has an invalid pattern: {error}. Correct it.") from None
    return lambda response: None if pattern.search(response) else "does not match the pattern"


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
        raise CannotCheck(f"{case.place} has an invalid schema: {reason}. Correct it.") from None

    def judge(response: str) -> str | None:
        if (value := _json(response)) is _NOT_JSON:
            return "is not JSON"
        try:
            error = best_match(validator.iter_errors(value))
        except (Unresolvable, RecursionError):
            raise CannotCheck(
                f"{case.place} has a schema with a $ref that leads outside it, or in a circle. "
                "Put the definition under $defs."
            ) from None
        if error:
            return f"breaks the schema at {error.json_path}: {error.message[:120]}"
        wrong = case.expected is not None and value != _json(case.expected)
        return "is not the expected JSON" if wrong else None

    return judge


def _code_lines(text: str) -> list[str]:
    return [line.rstrip() for line in text.splitlines() if line.strip()]


def _indentation(case: Case) -> Judge:
    _needed(case, "indentation", "expected", "indent", "prefix")
    wanted = _code_lines(case.expected or "")
    prefix, suffix = (str(case.record.get(name, "")) for name in ("prefix", "suffix"))

    def judge(response: str) -> str | None:
        if not (lines := _code_lines(response)):
            return "holds no code"
        if wanted and [line.strip() for line in lines] != [line.strip() for line in wanted]:
            return "is not the expected code"
        needed = [_margin(line) for line in wanted] or (
            [] if case.indent is None else [case.indent]
        )
        for number, (line, margin) in enumerate(zip(lines, needed, strict=False), 1):
            if _margin(line) != margin:
                return f"line {number} is indented by {_margin(line)!r}, not {margin!r}"
        return _syntax(f"{prefix}{response.rstrip()}\n{suffix}") if prefix and not wanted else None

    return judge


def _margin(line: str) -> str:
    return line.removesuffix(line.lstrip())


def _syntax(code: str) -> str | None:
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            ast.parse(code)
    except (SyntaxError, ValueError, RecursionError, MemoryError) as error:
        return f"does not parse in its place: {getattr(error, 'msg', 'too deeply nested')}"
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
        raise CannotCheck(f"{case.place} lists no 'tools', which the check tool needs. Add them.")
    wanted = called_tools(case.expected or "")
    if case.expected is not None and not (wanted and set(wanted) <= set(case.tools)):
        raise CannotCheck(f"{case.place} expects {case.expected!r}, which is none of its tools.")

    def judge(response: str) -> str | None:
        if not (called := called_tools(response)):
            return "calls no tool"
        if unknown := [name for name in called if name not in case.tools]:
            return f"calls {unknown[0]}, which is not an allowed tool"
        return f"calls {', '.join(called)}" if wanted and called != wanted else None

    return judge


BUILT_IN: dict[str, Callable[[Case], Judge]] = {
    "exact": _exact,
    "numeric": _numeric,
    "pattern": _pattern,
    "json_schema": _json_schema,
    "indentation": _indentation,
    "tool": _tool,
}
