"""What the terminal says besides each failure: progress, and the run in a few lines."""

from __future__ import annotations

from collections import defaultdict
from contextlib import nullcontext

import pytest

from pytest_accuracy.messages import say
from pytest_accuracy.report.console import printable
from pytest_accuracy.report.overview import shared_causes, tally
from pytest_accuracy.results.report import Report
from pytest_accuracy.results.text import count

MOST_CAUSES, MOST_WARNINGS = 5, 20


def pytest_accuracy_progress(config: pytest.Config, line: str) -> None:
    terminal = config.pluginmanager.getplugin("terminalreporter")
    capture = config.pluginmanager.getplugin("capturemanager")
    if terminal:
        with capture.global_and_fixture_disabled() if capture else nullcontext():
            terminal.write(f"\n  {printable(line)} ", light=True, flush=True)


@pytest.hookimpl(tryfirst=True)
def pytest_accuracy_summary(terminal: pytest.TerminalReporter, report: Report) -> None:
    counts = [f"{number} {verdict}" for verdict, number in tally(report.tests).items()]
    if expected := sum(test.expected for test in report.tests):
        counts[-1] += say("plugin.expected_failures", expected=expected)
    verdicts = ", ".join(counts) or say("plugin.no_accuracy_test")
    terminal.line(say("plugin.run_summary", id=report.run.id, verdicts=verdicts))
    blocking = [test for test in report.tests if test.blocks and test.standing_causes]
    # One test's causes have just been printed in full.
    groups = shared_causes(blocking) if len(blocking) > 1 else []
    for group in groups[:MOST_CAUSES]:
        cause = group.cause
        parts = [count(len(group.nodeids), "test"), cause.standing, cause.domain, cause.source]
        terminal.line(printable("  " + "  ".join(filter(None, parts))), bold=True)
        terminal.line(printable(f"     {cause.summary}"))
    if groups[MOST_CAUSES:]:
        terminal.line(
            say("plugin.more_causes", causes=count(len(groups) - MOST_CAUSES, "more cause"))
        )
    _list_warnings(terminal, report)


def _list_warnings(terminal: pytest.TerminalReporter, report: Report) -> None:
    """Those of the tests that pass, since nothing else is printed about these."""
    tests_with = defaultdict(list)
    for test in (each for each in report.tests if each.verdict == "pass"):
        for warning in test.warnings:
            tests_with[warning].append(test.nodeid)
    for warning, (first, *others) in list(tests_with.items())[:MOST_WARNINGS]:
        tests = first + (say("common.and_more", number=len(others)) if others else "")
        terminal.line(printable(say("plugin.warning_in", tests=tests)), yellow=True)
        terminal.line(printable(f"     {warning}"))
    if (rest := len(tests_with) - MOST_WARNINGS) > 0:
        terminal.line(say("plugin.more_gaps", number=rest))
