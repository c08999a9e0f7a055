"""The hooks through which the plugin's own modules talk. They are not a public interface."""

from __future__ import annotations

from typing import TYPE_CHECKING

import pytest

if TYPE_CHECKING:
    from pytest_accuracy.checks.context import Context
    from pytest_accuracy.results.report import Report, TestResult


@pytest.hookspec
def pytest_accuracy_selected(nodeids: list[str]) -> None:
    """These tests use the marker or the fixture, and are about to run."""


@pytest.hookspec
def pytest_accuracy_context(item: pytest.Item, context: Context) -> None:
    """Where the test runs: change its context, before its first check."""


@pytest.hookspec
def pytest_accuracy_progress(config: pytest.Config, line: str) -> None:
    """A long check reports its progress."""


@pytest.hookspec
def pytest_accuracy_diagnosing(nodeid: str, worker: object, phase: str) -> None:
    """A check has failed and is about to be diagnosed. `phase` is a `transport.Phase`, encoded."""


@pytest.hookspec
def pytest_accuracy_result(test: TestResult, teardown: pytest.TestReport) -> None:
    """On the controller: a test has ended, and other plugins have yet to see its last report."""


@pytest.hookspec
def pytest_accuracy_finished(session: pytest.Session, report: Report) -> None:
    """On the controller, after the tests and before the reports are written: change `report`."""


@pytest.hookspec
def pytest_accuracy_summary(terminal: pytest.TerminalReporter, report: Report) -> None:
    """On the controller: add lines to the terminal summary, above the report's path."""
