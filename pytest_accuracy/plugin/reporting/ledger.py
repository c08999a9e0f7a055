"""Turns pytest's reports, in whatever order they come, into one entry for each test."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable

import pytest

from pytest_accuracy.messages import say
from pytest_accuracy.plugin.checking.transport import Phase, detach
from pytest_accuracy.results.check import Problem
from pytest_accuracy.results.report import WORST_FIRST, TestResult, summarise

Phases = list[tuple[pytest.TestReport, Phase]]


class Ledger:
    def __init__(self) -> None:
        self._entries: dict[str, TestResult | None] = {}
        """In the order of collection. None until the test has ended."""
        self._running: dict[tuple[str, object], Phases] = defaultdict(list)
        """By test and worker, since with `--dist each` every worker runs every test."""
        self._undiagnosed: dict[tuple[str, object], Phase] = {}
        """The checks of a phase that has not ended. The last one is being diagnosed."""

    def expect(self, nodeids: Iterable[str]) -> None:
        for nodeid in nodeids:
            self._entries.setdefault(nodeid, None)

    def expects(self, nodeid: str) -> bool:
        return nodeid in self._entries

    def add(self, report: pytest.TestReport) -> TestResult | None:
        """Returns the test's entry once it has ended."""
        worker = getattr(report, "node", None)
        key = (report.nodeid, worker)
        if report.when == "setup":
            self._running.pop(key, None)  # A rerun replaces the attempt before it.
        has_died, phase = not hasattr(report, "accuracy_phase"), detach(report)
        # A verdict can overtake the report of its test's setup, which comes by another channel.
        is_overtaken = report.when == "setup" and report.passed
        if (sent := None if is_overtaken else self._undiagnosed.pop(key, None)) and has_died:
            problem = _unraised_failure(report)
            phase = Phase(checks=sent.checks, problem=problem, problem_verdict="fail")
        self._running[key].append((report, phase))
        if report.when != "teardown":
            return None
        entry = _judge(self._running.pop(key))
        if entry is None:
            self._entries.pop(report.nodeid, None)
            return None
        earlier = self._entries.get(report.nodeid)
        # A pass on one worker must not hide a failure on another.
        if entry.blocks or not (worker and earlier and earlier.blocks):
            self._entries[report.nodeid] = entry
        return entry

    def add_undiagnosed(self, nodeid: str, worker: object, phase: Phase) -> None:
        self._entries.setdefault(nodeid, None)
        self._undiagnosed[nodeid, worker] = phase

    def entry(self, nodeid: str) -> TestResult | None:
        """The entry as it stands now; None for a test that does not use the plugin."""
        if nodeid not in self._entries:
            return None
        return self._entries[nodeid] or self._unfinished_entry(nodeid, has_ended=False)

    def add_uncollected(self, report: pytest.CollectReport) -> None:
        entry = TestResult(nodeid=report.nodeid, verdict="skip", skip_reason=_skip_reason(report))
        if report.failed:
            entry.verdict = "error"
            entry.problem = Problem(
                message=say("plugin.collection_failed"), traceback=report.longreprtext
            )
        self._entries[report.nodeid] = entry

    def unfinished(self) -> list[str]:
        return [nodeid for nodeid, entry in self._entries.items() if entry is None]

    def tests(self, *, has_ended: bool) -> list[TestResult]:
        return [
            entry or self._unfinished_entry(nodeid, has_ended)
            for nodeid, entry in self._entries.items()
        ]

    def _unfinished_entry(self, nodeid: str, has_ended: bool) -> TestResult:
        begun = [p for key, pairs in self._running.items() if key[0] == nodeid for _, p in pairs]
        failed = [phase for key, phase in self._undiagnosed.items() if key[0] == nodeid]
        if has_ended and not begun + failed:
            reason = say("plugin.stopped_before")
            return TestResult(nodeid=nodeid, verdict="skip", skip_reason=reason)
        entry = summarise(nodeid, [check for phase in begun + failed for check in phase.checks])
        entry.verdict = "fail" if entry.verdict == "fail" else "error"
        entry.problem = Problem(message=say("plugin.test_unfinished"))
        return entry


def _unraised_failure(report: pytest.TestReport) -> Problem:
    return Problem(message=getattr(report, "accuracy_crashed", report.longreprtext))


def _skip_reason(report: pytest.TestReport | pytest.CollectReport) -> str | None:
    if report.skipped and isinstance(report.longrepr, tuple | list):
        return report.longrepr[2].removeprefix("Skipped: ") or "Skipped"
    return None


def _judge(phases: Phases) -> TestResult | None:
    reports = [report for report, _ in phases]
    entry = summarise(reports[0].nodeid, [check for _, phase in phases for check in phase.checks])
    verdicts = [check.verdict for check in entry.checks]
    for report, phase in phases:
        if phase.problem:
            verdicts.append(phase.problem_verdict)
            entry.problem = entry.problem or phase.problem
        elif report.failed and not {"fail", "error"} & set(verdicts):
            # Nothing was raised: a worker died, or a strict xfail passed.
            verdicts.append("error")
            entry.problem = _unraised_failure(report)
        elif reason := _skip_reason(report):
            verdicts.append("skip")
            entry.skip_reason = phase.skip_reason or reason
    if not verdicts:
        return None  # It took the fixture, without the marker, and had no use for it.
    entry.verdict = min(verdicts, key=WORST_FIRST.index)
    entry.expected = entry.blocks and not any(report.failed for report in reports)
    file, line, _ = reports[0].location
    entry.location = file if line is None else f"{file}:{line + 1}"
    return entry
