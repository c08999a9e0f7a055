"""One test that uses the marker or the fixture: it reads its settings and sends its results."""

from __future__ import annotations

import time
from dataclasses import replace
from typing import Any

import pytest

from pytest_accuracy.checks.accuracy import Accuracy, AccuracyError
from pytest_accuracy.checks.context import Context
from pytest_accuracy.errors import CannotCheck
from pytest_accuracy.messages import say
from pytest_accuracy.messages.translations import with_translations
from pytest_accuracy.plugin.checking.marker import KEYWORDS_ONLY
from pytest_accuracy.plugin.checking.transport import Phase, attach, encode, freeze
from pytest_accuracy.plugin.options import default_settings
from pytest_accuracy.report.console import printable
from pytest_accuracy.results.check import Check, Problem
from pytest_accuracy.results.report import AnyCheck
from pytest_accuracy.results.text import describe
from pytest_accuracy.settings import Settings

PROGRESS_SECONDS = 10.0
LONGEST_TRACEBACK = 20_000


class CheckedTest:
    def __init__(self, item: pytest.Item) -> None:
        self._item = item
        self._unsent: list[AnyCheck] = []
        self._undiagnosed: AnyCheck | None = None
        """The failed check that is being diagnosed."""
        self._has_checked = False
        self._started = self._last_progress = time.monotonic()

    def accuracy(self, request: pytest.FixtureRequest) -> Accuracy:
        def fixture(name: str) -> Any:
            try:
                return request.getfixturevalue(name)
            except pytest.FixtureLookupError as error:
                if error.argname != name:
                    raise  # The fixture exists, but one that it depends on does not.
                return None

        context = Context(self._settings(), report=self._collect, fixture=fixture)
        self._item.config.hook.pytest_accuracy_context(item=self._item, context=context)
        return Accuracy._within(context)

    def _settings(self) -> Settings:
        settings = default_settings(self._item.config)
        try:
            for marker in reversed(list(self._item.iter_markers("accuracy"))):
                if marker.args:
                    raise CannotCheck(KEYWORDS_ONLY)
                settings = settings.using(**marker.kwargs)
        except CannotCheck as error:
            raise pytest.fail.Exception(str(error), pytrace=False) from None
        return replace(
            settings,
            test_id=self._item.nodeid,
            progress=self._progress,
            store_verdict=self._store_verdict,
        )

    def _store_verdict(self, result: Check) -> None:
        self._undiagnosed = freeze(result)
        self._undiagnosed.diagnosis_stopped = say("plugin.diagnosis_cut_short")
        phase = encode(Phase(checks=[*self._unsent, self._undiagnosed]))
        hook = self._item.config.hook
        hook.pytest_accuracy_diagnosing(nodeid=self._item.nodeid, worker=None, phase=phase)

    def _collect(self, result: Check) -> None:
        __tracebackhide__ = True
        self._unsent.append(freeze(result))
        self._has_checked, self._undiagnosed = True, None
        if result.verdict == "skip":
            pytest.skip(result.headline)

    def _progress(self, step: str) -> None:
        now = time.monotonic()
        if now - self._last_progress >= PROGRESS_SECONDS:
            self._last_progress = now
            line = f"{self._item.nodeid}: {step} ({now - self._started:.0f} s)"
            config = self._item.config
            config.hook.pytest_accuracy_progress(config=config, line=line)

    def require_a_check(self) -> None:
        if not self._has_checked:
            pytest.fail(say("plugin.no_check"), pytrace=False)

    def annotate(self, report: pytest.TestReport, call: pytest.CallInfo[None]) -> None:
        phase, raised = Phase(checks=self._unsent), call.excinfo
        if self._undiagnosed:  # An exception, such as pytest-timeout's, ended its diagnosis.
            phase.checks.append(self._undiagnosed)
            phase.problem_verdict = "fail"
            if raised and report.skipped and not hasattr(report, "wasxfail"):
                report.outcome = "failed"
                report.longrepr = f"{describe(self._undiagnosed)}\n{raised.exconly()}"
        self._unsent, self._undiagnosed = [], None
        if raised and isinstance(raised.value, AccuracyError):
            # One that `Accuracy()` raised, and not the fixture, has not been collected.
            result = freeze(with_translations(raised.value.result, raised.value._translations))
            if result not in phase.checks:
                phase.checks.append(result)
            if report.failed and not self._item.config.getoption("fulltrace", False):
                report.longrepr = _without_traceback(raised)
        elif raised and (report.failed or hasattr(report, "wasxfail")):
            phase.problem = _problem(raised, report)
            if isinstance(raised.value, AssertionError) and self._has_checked:
                phase.problem_verdict = "fail"
        elif raised and isinstance(raised.value, pytest.skip.Exception):
            phase.skip_reason = raised.value.msg
        attach(phase, report)


def _without_traceback(raised: pytest.ExceptionInfo[BaseException]) -> Any:
    text = printable(str(raised.value))
    plain = pytest.ExceptionInfo.from_exception(AssertionError(text).with_traceback(raised.tb))
    shown = plain.getrepr(style="value")
    if shown.reprcrash:
        # The short summary and JUnit's message take this; the type's name would crowd it out.
        shown.reprcrash.message = text.partition("\n")[0]
    return shown


def _problem(raised: pytest.ExceptionInfo[BaseException], report: pytest.TestReport) -> Problem:
    if isinstance(raised.value, pytest.fail.Exception):
        return Problem(message=str(raised.value))
    first_line = raised.exconly(tryshort=True).partition("\n")[0]
    message = say("plugin.raised_in_phase", phase=report.when, error=first_line)
    if report.when == "call":
        message = say("plugin.raised_outside_check", error=first_line)
    return Problem(message=message, traceback=report.longreprtext[-LONGEST_TRACEBACK:])
