"""Notices when a run has something to report, in the process that writes the reports."""

from __future__ import annotations

from collections.abc import Generator
from typing import TYPE_CHECKING

import pytest

from pytest_accuracy.plugin.options import OUT, runtime_flags

if TYPE_CHECKING:
    from pytest_accuracy.plugin.reporting import Reporting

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
        self.reporting: Reporting | None = None
        """None for as long as the run has made no use of the plugin."""
        self._uncollected: list[pytest.CollectReport] = []

    def begin(self) -> Reporting:
        """From now on the run writes reports, even if it compares nothing."""
        if self.reporting is None:
            from pytest_accuracy.plugin.reporting import Reporting

            self.reporting = Reporting(self._config)
        return self.reporting

    def pytest_sessionstart(self) -> None:
        typed = map(str, self._config.invocation_params.args)
        if runtime_flags(self._config) or any(word.startswith("--accuracy-") for word in typed):
            self.begin().announce([])

    def pytest_accuracy_selected(self, nodeids: list[str]) -> None:
        self.begin().announce(nodeids)

    def pytest_collectreport(self, report: pytest.CollectReport) -> None:
        if report.passed:
            return
        was_reported = self._was_reported(report.nodeid)
        if was_reported:
            self.begin()  # The last run's verdicts on this file must not stand for this run's.
        if was_reported or report.failed:
            self._uncollected.append(report)

    def _was_reported(self, nodeid: str) -> bool:
        try:
            profile = (self._config.stash[OUT] / "meta/accuracy-profile.json").read_bytes()
        except OSError:
            return False
        return f'"nodeid": "{nodeid}'.encode(errors="replace") in profile

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        if hasattr(report, "accuracy_phase") or (
            self.reporting and self.reporting.ledger.expects(report.nodeid)
        ):
            test = self.begin().ledger.add(report)
            if test:
                self._config.hook.pytest_accuracy_result(test=test, teardown=report)

    # First, so that other plugins' reports can include what ours ends with.
    @pytest.hookimpl(tryfirst=True)
    def pytest_sessionfinish(self, session: pytest.Session) -> None:
        if self.reporting:
            for report in self._uncollected:
                self.reporting.ledger.add_uncollected(report)
            self.reporting.finish(session)

    @pytest.hookimpl(wrapper=True, tryfirst=True)
    def pytest_terminal_summary(self, terminalreporter: pytest.TerminalReporter) -> Generator[None]:
        yield  # The short summary goes first, so that the report's path comes last.
        if self.reporting:
            self.reporting.summarise(terminalreporter)
