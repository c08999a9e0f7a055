"""The reports of one pytest run, from the mark of its start to the terminal summary."""

from __future__ import annotations

import os
import shlex
from contextlib import suppress
from pathlib import Path

import pytest
from msgspec import structs

from pytest_accuracy.errors import CannotCheck
from pytest_accuracy.plugin import github, junit, terminal
from pytest_accuracy.plugin.ledger import Ledger
from pytest_accuracy.plugin.options import OUT, language, repeated_options, runtime_flags
from pytest_accuracy.report import start_run, write_reports
from pytest_accuracy.results.report import Report
from pytest_accuracy.results.text import count

UNFINISHED = (
    "This run has not finished: it is still going, or its process was killed or crashed. "
    "The last finished run's reports, if any, are in previous/."
)


class Reporting:
    def __init__(self, config: pytest.Config) -> None:
        self._config = config
        self._page: Path | None = None
        self.ledger = Ledger()
        for outlet in (terminal, junit, github):
            config.pluginmanager.register(outlet)
        run = start_run(["pytest", *map(str, config.invocation_params.args)], config.rootpath)
        with suppress(ValueError):  # On Windows, two drives have no relative path.
            run.folder = os.path.relpath(config.invocation_params.dir, config.rootpath)
        self.report = Report(run=run, tests=[])

    def announce(self, nodeids: list[str]) -> None:
        """Writes what a killed run should leave, in the place of the last run's reports."""
        self.ledger.expect(nodeids)
        run = structs.replace(self.report.run, status="unfinished", problems=[UNFINISHED])
        # The tests are still worth running, and `finish` says what is wrong with the folder.
        with suppress(CannotCheck):
            self._write(Report(run=run, tests=self.ledger.tests(has_ended=False)))

    def finish(self, session: pytest.Session) -> None:
        report, run = self.report, self.report.run
        report.tests = self.ledger.tests(has_ended=True)
        flags = runtime_flags(self._config)
        for test in report.tests:
            test.command = shlex.join(["pytest", test.nodeid, *repeated_options(self._config)])
        verdicts = {check.verdict for test in report.tests for check in test.checks}
        if unfinished := self.ledger.unfinished():
            run.status = "interrupted"
            run.problems.append(f"The run stopped with {count(len(unfinished), 'test')} to go.")
        elif flags and not verdicts & {"pass", "fail"} and not report.blocks:
            run.problems.append(
                f"Nothing was compared, although the run was given {' '.join(flags)}. "
                "Check which tests were selected, and why any were skipped."
            )
        try:
            self._config.hook.pytest_accuracy_finished(session=session, report=report)
        except CannotCheck as error:
            run.problems.append(str(error))
        finally:
            try:
                self._page = self._write(report)
            except CannotCheck as error:
                run.problems.append(str(error))
        if run.problems and session.exitstatus == pytest.ExitCode.OK:
            session.exitstatus = pytest.ExitCode.TESTS_FAILED
        reporter = self._config.pluginmanager.getplugin("terminalreporter")
        if reporter and reporter.no_summary and run.problems:
            self.summarise(reporter)  # A run must not fail without a word.

    def _write(self, report: Report) -> Path:
        return write_reports(report, self._config.stash[OUT], language(self._config))

    def summarise(self, reporter: pytest.TerminalReporter) -> None:
        reporter.section("accuracy")
        self._config.hook.pytest_accuracy_summary(terminal=reporter, report=self.report)
        for problem in self.report.run.problems:
            reporter.line(f"ERROR: {problem}", red=True)
        if self._page:
            reporter.line(f"report: {self._page}")
