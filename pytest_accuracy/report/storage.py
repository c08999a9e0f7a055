"""report.json as it is stored."""

from __future__ import annotations

from typing import Any

import msgspec

from pytest_accuracy.results.report import Report


def plain(value: Any) -> Any:
    """For msgspec: the built-in form of a NumPy value that slipped into a result."""
    if hasattr(value, "tolist"):
        return value.tolist()
    raise TypeError(f"A result cannot hold a {type(value).__name__}.")


def to_json(value: Any) -> bytes:
    """Strict JSON: a figure that is not finite becomes null."""
    return msgspec.json.format(msgspec.json.encode(value, enc_hook=plain)) + b"\n"


def attachments(report: Report) -> dict[str, str]:
    checks = [check for test in report.tests for check in test.checks]
    return {name: text for check in checks for name, text in check.files.items()} | report.files


def encode_report(report: Report, additions: dict[str, Any]) -> bytes:
    document = msgspec.to_builtins(report, enc_hook=plain)
    for holder in _file_holders(document):
        holder["files"] = list(holder["files"])
    return to_json(document | additions)


def _file_holders(document: Any) -> list[Any]:
    return [document, *(check for test in document["tests"] for check in test.get("checks", []))]
