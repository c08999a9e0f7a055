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

    def begin(self) -> Reporting:
        """From now on the run writes reports, even if it compares nothing."""
        if self.reporting is None:
            from pytest_accuracy.plugin.reporting import Reporting

            self.reporting = Reporting(self._config)
        return self.reporting

    def pytest_sessionstart(self) -> None:
        if runtime_flags(self._config):
            self.begin().announce([])

    def pytest_accuracy_selected(self, nodeids: list[str]) -> None:
        self.begin().announce(nodeids)

    def pytest_collectreport(self, report: pytest.CollectReport) -> None:
        # What the file holds is unknown, but the last run's report must not stand for this one.
        if report.failed and (
            self.reporting or (self._config.stash[OUT] / "meta/accuracy-profile.json").exists()
        ):
            self.begin().ledger.add_collection_error(report)

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        if hasattr(report, "accuracy_phase") or (
            self.reporting and self.reporting.ledger.expects(report.nodeid)
        ):
            test = self.begin().ledger.add(report)
            if test:
                self._config.hook.pytest_accuracy_result(test=test, teardown=report)

    def pytest_sessionfinish(self, session: pytest.Session) -> None:
        if self.reporting:
            self.reporting.finish(session)

    @pytest.hookimpl(wrapper=True, tryfirst=True)
    def pytest_terminal_summary(self, terminalreporter: pytest.TerminalReporter) -> Generator[None]:
        yield  # The short summary goes first, so that the report's path comes last.
        if self.reporting:
            self.reporting.summarise(terminalreporter)
