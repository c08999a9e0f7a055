"""What the terminal says besides each failure: progress, and the run in a few lines."""

from __future__ import annotations

import json
from collections import defaultdict
from collections.abc import Iterable
from contextlib import nullcontext

import numpy as np
import pytest

from pytest_accuracy.messages import say
from pytest_accuracy.plugin.options import default_settings
from pytest_accuracy.report.console import printable
from pytest_accuracy.report.overview import shared_causes, tally
from pytest_accuracy.results.causes import largest_entries
from pytest_accuracy.results.conversion import Conversion
from pytest_accuracy.results.report import Report
from pytest_accuracy.results.text import count, some_of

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
        terminal.line(printable("     " + say("pages.in_tests", tests=some_of(group.nodeids, 3))))
    if groups[MOST_CAUSES:]:
        terminal.line(
            say("plugin.more_causes", causes=count(len(groups) - MOST_CAUSES, "more cause"))
        )
    for check in (check for test in report.tests for check in test.checks):
        if isinstance(check, Conversion) and check.path:
            terminal.line(
                printable(say("conversion.converted", path=check.path, loading=check.loading))
            )
    _list_warnings(terminal, report)
    _list_borrowed(terminal, report)


def _list_warnings(terminal: pytest.TerminalReporter, report: Report) -> None:
    """Those of the tests that pass, since nothing else is printed about these."""
    tests_with = defaultdict(list)
    for test in (each for each in report.tests if each.verdict == "pass"):
        borrowed = {_borrowed(check.borrowed) for check in test.checks}
        for warning in (each for each in test.warnings if each not in borrowed):
            tests_with[warning].append(test.nodeid)
    for warning, (first, *others) in list(tests_with.items())[:MOST_WARNINGS]:
        tests = first + (say("common.and_more", number=len(others)) if others else "")
        terminal.line(printable(say("plugin.warning_in", tests=tests)), yellow=True)
        terminal.line(printable(f"     {warning}"))
    if (rest := len(tests_with) - MOST_WARNINGS) > 0:
        terminal.line(say("plugin.more_gaps", number=rest))


def _borrowed(names: Iterable[str]) -> str:
    return say("warnings.borrowed", names=", ".join(names))


def _list_borrowed(terminal: pytest.TerminalReporter, report: Report) -> None:
    """In one warning, since each test of a library has a list of its own."""
    tests = [test for test in report.tests if any(check.borrowed for check in test.checks)]
    if tests:
        names = {name for test in tests for check in test.checks for name in check.borrowed}
        terminal.line(say("plugin.warning_in", tests=count(len(tests), "test")), yellow=True)
        terminal.line(printable(f"     {_borrowed(sorted(names))}"))


def offer_accept(terminal: pytest.TerminalReporter, report: Report) -> None:
    """If the only causes are coarse kernels: the configuration line that accepts them all."""
    checks = (check for test in report.tests if test.blocks for check in test.checks)
    causes = [cause for each in checks for cause in each.root_causes if cause.status != "refuted"]
    if causes and all(cause.accept for cause in causes):
        configured = default_settings(terminal.config).accept
        entries = largest_entries([configured, *(cause.accept for cause in causes)])
        listed = [f"{name} = {_short(size)}" for name, size in entries.items()]
        terminal.line(say("plugin.accept_all"))
        terminal.line(printable(f"accuracy_accept = {json.dumps(listed)}"), bold=True)


def _short(size: float) -> str:
    return np.format_float_scientific(size, trim="-", exp_digits=1)
