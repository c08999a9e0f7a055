"""What travels on a test report from the process that ran the test to the controller."""

from __future__ import annotations

from typing import Literal

import msgspec
import pytest

from pytest_accuracy.report.storage import as_stored, pack, unpack
from pytest_accuracy.results.check import Check, Problem
from pytest_accuracy.results.report import AnyCheck


class Phase(msgspec.Struct, kw_only=True):
    """What happened in one test's setup, call or teardown."""

    checks: list[AnyCheck] = []
    problem: Problem | None = None
    """An exception that no check raised."""
    problem_verdict: Literal["fail", "error"] = "error"
    skip_reason: str | None = None
    """Pytest's own copy of it has lost its translations."""


def freeze(result: Check) -> AnyCheck:
    """A copy that is known to be serialisable, and that the test can no longer change."""
    return as_stored([result], list[AnyCheck])[0]


def encode(phase: Phase) -> str:
    # Text, because xdist ends the whole run on any value that is not of a built-in type.
    return pack(phase).decode()


def decode(text: str) -> Phase:
    return unpack(text, Phase)


def attach(phase: Phase, report: pytest.TestReport) -> None:
    vars(report)["accuracy_phase"] = encode(phase)


def detach(report: pytest.TestReport) -> Phase:
    """Takes the phase off the report, which pytest keeps until the run ends."""
    text = vars(report).pop("accuracy_phase", None)
    return decode(text) if text else Phase()
