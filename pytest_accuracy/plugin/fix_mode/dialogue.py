"""What fix mode says at the terminal, and its one question."""

from __future__ import annotations

import sys

import pytest

from pytest_accuracy.report.console import printable
from pytest_accuracy.results.fixing import FixAttempt, Verification, in_words
from pytest_accuracy.results.report import Report
from pytest_accuracy.results.text import count

HEADINGS = {
    "proposed": "fix proposed, not applied",
    "declined": "fix declined, not applied",
    "by_hand": "fix by hand",
    "refused": "fix refused",
    "applied": "fix applied",
    "rolled_back": "fix rolled back",
}


def ask(terminal: pytest.TerminalReporter, attempt: FixAttempt) -> bool:
    terminal.line("")
    terminal.section("accuracy fix")
    terminal.line(printable(attempt.summary), bold=True)
    _proposal(terminal, attempt)
    question = f"Apply this to {', '.join(attempt.files)} and verify it? [y/N] "
    try:
        terminal.write(printable(question), bold=True, flush=True)
        return sys.stdin.readline().strip().lower() in ("y", "yes")
    except (KeyboardInterrupt, OSError, ValueError):  # ValueError: bytes that are no text.
        return False


def announce(config: pytest.Config, attempt: FixAttempt, tests: int) -> None:
    files = ", ".join(attempt.files)
    line = f"editing {files}, then running {count(tests, 'test')} again in a fresh process"
    config.hook.pytest_accuracy_progress(config=config, line=line)


def summarise(terminal: pytest.TerminalReporter, report: Report, *, is_fix_mode: bool) -> None:
    if is_fix_mode and report.fix:
        _tell(terminal, report.fix)
    elif is_fix_mode:
        reason = "no failure has a known cause" if report.blocks else "nothing failed"
        terminal.line(f"no fix: {reason}")
    elif report.fix and report.fix.diff:
        files = printable(", ".join(report.fix.files))
        terminal.line(f"a fix for {files} is ready; --accuracy-mode=fix applies and verifies it")


def _tell(terminal: pytest.TerminalReporter, attempt: FixAttempt) -> None:
    is_kept = attempt.status == "applied"
    heading = printable(f"{HEADINGS[attempt.status]}: {attempt.summary}")
    terminal.line(heading, bold=True, green=is_kept, yellow=not is_kept)
    _proposal(terminal, attempt)
    lines = _verification(attempt.verification) if attempt.verification else []
    for line in filter(None, [*lines, attempt.reason, *attempt.next_steps]):
        terminal.line(printable(f"  {line}"))
    if is_kept:
        terminal.line("  This run's verdicts and exit status are from before the edit.")


def _proposal(terminal: pytest.TerminalReporter, attempt: FixAttempt) -> None:
    terminal.line(printable(f"  cause: {attempt.cause}"))
    if attempt.expected_effect:
        terminal.line(printable(f"  expected: {attempt.expected_effect}"))
    for line in attempt.diff.splitlines():
        terminal.line(printable(f"    {line}"), green=line[:1] == "+", red=line[:1] == "-")


def _verification(result: Verification) -> list[str]:
    lines = [f"{result.outcome}: {result.summary}"]
    for step in result.ladder:
        before, after = (r.describe() if r else "not measured" for r in (step.before, step.after))
        lines.append(f"  {in_words(step.rung):<11} {before} -> {after}")
    if result.ladder and result.not_run:
        lines.append(f"  not run: {', '.join(map(in_words, result.not_run))}")
    if result.next_cause:
        lines.append(f"next cause: {result.next_cause}")
    return lines
