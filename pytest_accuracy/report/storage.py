"""report.json as it is stored: strict JSON, with the paths of attached files and not their text."""

from __future__ import annotations

import json
from collections.abc import Iterable
from pathlib import Path
from typing import Any, TypeVar

import msgspec
from msgspec import structs

from pytest_accuracy.errors import CannotCheck
from pytest_accuracy.files.atomic import inside
from pytest_accuracy.files.documents import read_json, read_text
from pytest_accuracy.messages import say
from pytest_accuracy.messages.translations import (
    Translations,
    split_translations,
    with_translations,
)
from pytest_accuracy.report import first_release
from pytest_accuracy.report.json_summaries import digest
from pytest_accuracy.results.report import FORMAT, Report, TestResult

T = TypeVar("T")


def as_stored(value: Any, kind: type[T]) -> T:
    """A copy as a reader of the file would get it: built-in types only, and None for NaN."""
    return unpack(pack(value), kind)


def pack(value: Any) -> bytes:
    """As JSON, with the translations of its messages."""
    parts = split_translations(value)
    try:
        return msgspec.json.encode(parts, enc_hook=_as_builtin)
    except UnicodeEncodeError:
        # Half of a surrogate pair, as in a sample that was cut inside an emoji, becomes "?".
        text = json.dumps(msgspec.to_builtins(parts, enc_hook=_as_builtin), ensure_ascii=False)
        return msgspec.json.encode(json.loads(text.encode(errors="replace")))


def unpack(data: bytes | str, kind: type[T]) -> T:
    value, translations = msgspec.json.decode(data, type=tuple[msgspec.Raw, Translations])
    return with_translations(msgspec.json.decode(value, type=kind), translations)


def _as_builtin(value: Any) -> Any:
    if isinstance(value, str):  # A message.
        return str(value)
    if hasattr(value, "tolist"):
        return value.tolist()
    raise TypeError(f"A result cannot hold a {type(value).__name__}.")


def to_json(value: Any) -> bytes:
    """A figure that is not finite becomes null."""
    return msgspec.json.format(msgspec.json.encode(value, enc_hook=_as_builtin)) + b"\n"


def attachments(tests: Iterable[TestResult]) -> dict[str, str]:
    checks = [check for test in tests for check in test.checks]
    return {name: text for check in checks for name, text in check.files.items()}


def report_document(report: Report, artifacts: list[str]) -> dict[str, Any]:
    """Each test has its own translations, since an unfinished report grows test by test."""
    rest, translations = split_translations(structs.replace(report, tests=[]))
    document: dict[str, Any] = msgspec.to_builtins(rest)
    document["tests"] = [_test_entry(test) for test in report.tests]
    for holder in _holders_of_files(document):
        holder["files"] = list(holder["files"])
    return document | {"artifacts": artifacts, "translations": translations}


def _test_entry(test: TestResult) -> dict[str, Any]:
    test, translations = split_translations(test)
    return {**msgspec.to_builtins(test), **digest(test), "translations": translations}


def read_report(path: Path) -> Report:
    """Takes report.json or its folder. Attached files that still lie beside it are read too."""
    path = path / "report.json" if path.is_dir() else path
    document = read_json(path)
    if not isinstance(document, dict) or not {"format", "tests"} <= document.keys():
        raise CannotCheck(say("report.not_a_report", path=path))
    if isinstance(document["format"], int) and document["format"] != FORMAT:
        raise CannotCheck(
            say("report.other_format", path=path, found=document["format"], format=FORMAT)
        )
    try:
        for holder in _holders_of_files(document):
            files = {name: inside(path.parent, name) for name in holder.get("files", ())}
            holder["files"] = {name: read_text(at) for name, at in files.items() if at.is_file()}
        report = as_stored(document, Report)
        tests = list(map(_with_own_translations, report.tests, document["tests"]))
        report = with_translations(structs.replace(report, tests=[]), _translations(document))
        return structs.replace(report, tests=tests)
    except (msgspec.MsgspecError, ValueError, TypeError, OSError) as error:
        raise CannotCheck(say("report.damaged", path=path, error=error)) from None


def _with_own_translations(test: TestResult, entry: dict[str, Any]) -> TestResult:
    return with_translations(test, _translations(entry) or first_release.translations_of(test))


def _translations(holder: dict[str, Any]) -> Translations:
    return as_stored(holder.get("translations", {}), Translations)


def _holders_of_files(document: dict[str, Any]) -> list[dict[str, Any]]:
    """The report and its checks. Anything malformed is left for the decoder to report."""
    tests = [test for test in document["tests"] if isinstance(test, dict)]
    checks = [check for test in tests for check in test.get("checks", [])]
    return [document, *(check for check in checks if isinstance(check, dict))]
