"""The reports of one pytest run, from its start to the terminal summary."""

from __future__ import annotations

import os
import shlex
import threading
from contextlib import suppress
from pathlib import Path

import pytest
from msgspec import structs

from pytest_accuracy.errors import CannotCheck
from pytest_accuracy.messages import say
from pytest_accuracy.plugin.checking.transport import decode
from pytest_accuracy.plugin.options import OUT, language, repeated_options, runtime_flags
from pytest_accuracy.plugin.outlets import github, junit, terminal
from pytest_accuracy.plugin.reporting.ledger import Ledger
from pytest_accuracy.plugin.workers import without_group
from pytest_accuracy.report import start_run, write_reports
from pytest_accuracy.report.console import printable
from pytest_accuracy.report.unfinished import UnfinishedReports
from pytest_accuracy.results.report import Report, Run, TestResult
from pytest_accuracy.results.text import count


class RunReports:
    def __init__(self, config: pytest.Config) -> None:
        self._config = config
        self._page: Path | None = None
        self.ledger = Ledger()
        self._unfinished: UnfinishedReports | None = None
        """None once they cannot be written."""
        self._lock = threading.Lock()
        """A verdict from an xdist worker comes in on another thread than its test's reports."""
        for outlet in (terminal, junit, github):
            config.pluginmanager.register(outlet)
        run = start_run(["pytest", *map(str, config.invocation_params.args)], config.rootpath)
        with suppress(ValueError):  # On Windows, two drives have no relative path.
            run.folder = os.path.relpath(config.invocation_params.dir, config.rootpath)
        self.report = Report(run=run, tests=[])

    def announce(self, nodeids: list[str]) -> None:
        """Takes the place of the last run's reports, before any test runs."""
        self.ledger.expect(nodeids)
        self._write_so_far()

    def add(self, report: pytest.TestReport) -> TestResult | None:
        """Returns the test's entry once it has ended."""
        with self._lock:
            test = self.ledger.add(report)
            # A failure is written at once, since the process may still die in the teardown.
            if report.when == "teardown" or not report.passed:
                self._update(report.nodeid)
            return test

    def add_undiagnosed(self, nodeid: str, worker: object, phase: str) -> None:
        with self._lock:
            self.ledger.add_undiagnosed(nodeid, worker, decode(phase))
            self._update(nodeid)

    def _write_so_far(self) -> None:
        run = self._unfinished_run(say("plugin.run_unfinished"))
        tests, self._unfinished = self.ledger.tests(has_ended=False), None
        self._add_commands(tests)
        # The tests are still worth running, and `finish` says what is wrong with the folder.
        with suppress(CannotCheck):
            out, lang = self._config.stash[OUT], language(self._config)
            self._unfinished = UnfinishedReports(run, tests, out, lang)

    def _update(self, nodeid: str) -> None:
        test = self.ledger.entry(nodeid)
        self._add_commands([test] if test else [])
        if self._unfinished and test and test.checks and not self._unfinished.has_results:
            self._write_so_far()  # From now on the next run must keep these reports in previous/.
        if self._unfinished:
            try:
                self._unfinished.put(nodeid, test)
            except CannotCheck:
                self._unfinished = None

    def write_unfinished(self, problem: str) -> None:
        """Writes what the run should leave if it is killed from now on. Raises CannotCheck."""
        self._write(structs.replace(self.report, run=self._unfinished_run(problem)))

    def _unfinished_run(self, problem: str) -> Run:
        return structs.replace(self.report.run, status="unfinished", problems=[problem])

    def finish(self, session: pytest.Session, *, has_run_a_test: bool) -> None:
        report, run = self.report, self.report.run
        with self._lock:
            report.tests, self._unfinished = self.ledger.tests(has_ended=True), None
        flags = runtime_flags(self._config)
        self._add_commands(report.tests)
        verdicts = {check.verdict for test in report.tests for check in test.checks}
        if unfinished := self.ledger.unfinished():
            run.status = "interrupted"
            run.problems.append(say("plugin.run_stopped", tests=count(len(unfinished), "test")))
        elif flags and not verdicts & {"pass", "fail"} and not report.blocks:
            run.problems.append(say("plugin.nothing_compared", flags=" ".join(flags)))
        elif not has_run_a_test and not report.blocks:
            run.problems.append(say("report.nothing_ran"))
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

    def _add_commands(self, tests: list[TestResult]) -> None:
        options = repeated_options(self._config)
        for test in tests:
            test.command = shlex.join(["pytest", without_group(test.nodeid), *options])

    def _write(self, report: Report) -> Path:
        return write_reports(report, self._config.stash[OUT], language(self._config))

    def summarise(self, reporter: pytest.TerminalReporter) -> None:
        reporter.section("accuracy")
        self._config.hook.pytest_accuracy_summary(terminal=reporter, report=self.report)
        for problem in self.report.run.problems:
            reporter.line(printable(f"ERROR: {problem}"), red=True)
        if self._page:
            reporter.line(say("plugin.report_path", path=self._page))
        terminal.offer_accept(reporter, self.report)
