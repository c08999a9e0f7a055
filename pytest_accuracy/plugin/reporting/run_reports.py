"""The reports of one pytest run, from the mark of its start to the terminal summary."""

from __future__ import annotations

import os
import shlex
from contextlib import suppress
from pathlib import Path

import pytest
from msgspec import structs

from pytest_accuracy.errors import CannotCheck
from pytest_accuracy.plugin.options import OUT, language, repeated_options, runtime_flags
from pytest_accuracy.plugin.outlets import github, junit, terminal
from pytest_accuracy.plugin.reporting.ledger import Ledger
from pytest_accuracy.plugin.workers import without_group
from pytest_accuracy.report import NOTHING_RAN, start_run, write_reports
from pytest_accuracy.report.console import printable
from pytest_accuracy.results.report import Report
from pytest_accuracy.results.text import count

UNFINISHED = (
    "This run has not finished: it is still going, or its process was killed or crashed. "
    "The last results, if any, are in previous/."
)


class RunReports:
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
        """Takes the place of the last run's reports, before any test runs."""
        self.ledger.expect(nodeids)
        self.report.tests = self.ledger.tests(has_ended=False)
        # The tests are still worth running, and `finish` says what is wrong with the folder.
        with suppress(CannotCheck):
            self.write_unfinished(UNFINISHED)

    def write_unfinished(self, problem: str) -> None:
        """Writes what the run should leave if it is killed from now on. Raises CannotCheck."""
        run = structs.replace(self.report.run, status="unfinished", problems=[problem])
        self._write(structs.replace(self.report, run=run))

    def finish(self, session: pytest.Session, *, has_run_a_test: bool) -> None:
        report, run = self.report, self.report.run
        report.tests = self.ledger.tests(has_ended=True)
        flags, options = runtime_flags(self._config), repeated_options(self._config)
        for test in report.tests:
            test.command = shlex.join(["pytest", without_group(test.nodeid), *options])
        verdicts = {check.verdict for test in report.tests for check in test.checks}
        if unfinished := self.ledger.unfinished():
            run.status = "interrupted"
            run.problems.append(f"The run stopped with {count(len(unfinished), 'test')} to go.")
        elif flags and not verdicts & {"pass", "fail"} and not report.blocks:
            run.problems.append(
                f"Nothing was compared, although the run was given {' '.join(flags)}. "
                "Check which tests were selected, and why any were skipped."
            )
        elif not has_run_a_test and not report.blocks:
            run.problems.append(NOTHING_RAN)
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
            reporter.line(printable(f"ERROR: {problem}"), red=True)
        if self._page:
            reporter.line(f"report: {self._page}")
