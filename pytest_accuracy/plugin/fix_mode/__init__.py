"""--accuracy-mode and --accuracy-yes."""

from __future__ import annotations

from dataclasses import replace
from typing import TYPE_CHECKING

import pytest

from pytest_accuracy.plugin.options import OUT

if TYPE_CHECKING:
    from pytest_accuracy.checks.context import Context
    from pytest_accuracy.results.report import Report

CHECKPOINTS = "checkpoints"
OUTCOMES = pytest.StashKey["Outcomes"]()


class Outcomes:
    """Which tests passed, with accuracy checks or without: a fix must break none of them."""

    def __init__(self) -> None:
        self.passed: dict[str, bool] = {}
        self.was_stopped = False

    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        is_first = report.when == "setup"  # A flaky test's rerun starts afresh.
        so_far = is_first or self.passed.get(report.nodeid, True)
        self.passed[report.nodeid] = so_far and report.passed

    def pytest_keyboard_interrupt(self, excinfo: pytest.ExceptionInfo[BaseException]) -> None:
        # pytest and xdist raise subclasses of it to stop at --maxfail.
        self.was_stopped = excinfo.type in (KeyboardInterrupt, pytest.exit.Exception)


def pytest_addoption(parser: pytest.Parser) -> None:
    group = parser.getgroup("accuracy")
    group.addoption(
        "--accuracy-mode",
        choices=("diagnose", "fix"),
        default="diagnose",
        help="diagnose (the default) changes nothing. fix offers one edit of the target's source, "
        "makes it if you agree, and verifies it.",
    )
    group.addoption(
        "--accuracy-yes", action="store_true", help="In fix mode, agree to the edit in advance."
    )


def pytest_configure(config: pytest.Config) -> None:
    if config.getoption("accuracy_mode") == "fix" and not hasattr(config, "workerinput"):
        config.stash[OUTCOMES] = Outcomes()
        config.pluginmanager.register(config.stash[OUTCOMES])


def pytest_accuracy_context(item: pytest.Item, context: Context) -> None:
    from pytest_accuracy.runtimes.ranks import current_rank

    if item.config.getoption("accuracy_mode") == "fix" and not current_rank():
        folder = item.config.stash[OUT] / CHECKPOINTS
        context.settings = replace(context.settings, corrected_checkpoints=folder)


# Last, so that the proposal sees the report as the other features leave it.
@pytest.hookimpl(trylast=True)
def pytest_accuracy_finished(session: pytest.Session, report: Report) -> None:
    config = session.config
    outcomes = config.stash.get(OUTCOMES, None)
    has_cause = any(test.blocks and test.standing_causes for test in report.tests)
    if not (has_cause or outcomes):
        return
    from pytest_accuracy.fix.corrected_copy import discard_drafts
    from pytest_accuracy.plugin.fix_mode import steps

    try:
        if outcomes is None:
            steps.preview(config, report)
        elif has_cause:
            steps.fix(config, report, outcomes.passed, outcomes.was_stopped)
    finally:
        if outcomes:
            discard_drafts(config.stash[OUT] / CHECKPOINTS, report.tests, config.rootpath)
    _add_to_junit(config, report)


def _add_to_junit(config: pytest.Config, report: Report) -> None:
    if not (attempt := report.fix):
        return
    properties = {"status": attempt.status, "summary": attempt.summary}
    if attempt.verification:
        properties["outcome"] = attempt.verification.outcome
    # pytest's public way to a suite's properties is a fixture, and the tests are over.
    for plugin in config.pluginmanager.get_plugins():
        if type(plugin).__name__ == "LogXML":
            for name, value in properties.items():
                plugin.add_global_property(f"accuracy_fix_{name}", value)


def pytest_accuracy_summary(terminal: pytest.TerminalReporter, report: Report) -> None:
    from pytest_accuracy.plugin.fix_mode import dialogue

    dialogue.summarise(terminal, report, is_fix_mode=OUTCOMES in terminal.config.stash)
