"""Notices when a run has something to report, in the process that writes the reports."""

from __future__ import annotations

from collections.abc import Generator
from typing import TYPE_CHECKING

import pytest

from pytest_accuracy.plugin.options import OUT, runtime_flags, shown
from pytest_accuracy.plugin.reporting import earlier_report

if TYPE_CHECKING:
    from pytest_accuracy.plugin.reporting.run_reports import RunReports

CONTROLLER = pytest.StashKey["Controller"]()


def pytest_configure(config: pytest.Config) -> None:
    only_lists = ("collectonly", "setuponly", "setupplan", "showfixtures", "show_fixtures_per_test")
    if not hasattr(config, "workerinput") and not any(
        config.getoption(name, False) for name in (*only_lists, "cacheshow")
    ):
        config.stash[CONTROLLER] = Controller(config)
        config.pluginmanager.register(config.stash[CONTROLLER])


class Controller:
    def __init__(self, config: pytest.Config) -> None:
        self._config = config
        self.reports: RunReports | None = None
        """None for as long as the run has made no use of the plugin."""
        self._uncollected: list[pytest.CollectReport] = []
        self._has_run_a_test = False

    def begin(self) -> RunReports:
        """From now on the run writes reports, even if it compares nothing."""
        if self.reports is None:
            from pytest_accuracy.plugin.reporting.run_reports import RunReports

            self.reports = RunReports(self._config)
        return self.reports

    def pytest_sessionstart(self) -> None:
        typed = map(str, self._config.invocation_params.args)
        if runtime_flags(self._config) or any(word.startswith("--accuracy-") for word in typed):
            self.begin().announce([])

    def pytest_accuracy_selected(self, nodeids: list[str]) -> None:
        self.begin().announce(nodeids)

    def pytest_accuracy_diagnosing(self, nodeid: str, worker: object, phase: str) -> None:
        self.begin().add_undiagnosed(nodeid, worker, phase)

    def pytest_collectreport(self, report: pytest.CollectReport) -> None:
        if report.passed:
            return
        was_reported = earlier_report.has_tests_of(report.nodeid, self._config.stash[OUT])
        if was_reported:
            self.begin()  # The last run's verdicts on this file must not stand for this run's.
        if was_reported or report.failed:
            self._uncollected.append(report)

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        self._has_run_a_test = True
        if hasattr(report, "accuracy_phase") or (
            self.reports and self.reports.ledger.expects(report.nodeid)
        ):
            test = self.begin().add(report)
            if test:
                self._config.hook.pytest_accuracy_result(test=test, teardown=report)

    # First, so that other plugins' reports can include our final results.
    @pytest.hookimpl(tryfirst=True)
    def pytest_sessionfinish(self, session: pytest.Session) -> None:
        if not self._has_run_a_test and earlier_report.is_in(self._config.stash[OUT]):
            self.begin()  # The run may have been meant for those tests.
        if self.reports:
            for report in self._uncollected:
                self.reports.ledger.add_uncollected(report)
            self.reports.finish(session, has_run_a_test=self._has_run_a_test)

    @pytest.hookimpl(wrapper=True, tryfirst=True)
    def pytest_terminal_summary(self, terminalreporter: pytest.TerminalReporter) -> Generator[None]:
        yield  # The short summary goes first, so that the report's path comes last.
        if self.reports:
            self.reports.summarise(terminalreporter)
        elif earlier_report.is_in(out := self._config.stash[OUT]):
            folder = shown(out, self._config.invocation_params.dir)
            terminalreporter.line(f"No accuracy test ran: the reports in {folder}/ are older.")
