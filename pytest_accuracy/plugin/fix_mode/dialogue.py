"""What fix mode says at the terminal, and its one question."""

from __future__ import annotations

import sys

import pytest

from pytest_accuracy.messages import say
from pytest_accuracy.report.console import printable
from pytest_accuracy.results.fixing import FixAttempt, Verification, in_words
from pytest_accuracy.results.report import Report
from pytest_accuracy.results.text import count

HEADINGS = {
    "proposed": say("plugin.fix_proposed"),
    "declined": say("plugin.fix_declined"),
    "by_hand": say("plugin.fix_by_hand"),
    "refused": say("plugin.fix_refused"),
    "applied": say("plugin.fix_applied"),
    "written": say("conversion.fix_written"),
    "rolled_back": say("plugin.fix_rolled_back"),
}


def ask(terminal: pytest.TerminalReporter, attempt: FixAttempt) -> bool:
    terminal.line("")
    terminal.section(say("plugin.fix_heading"))
    terminal.line(printable(attempt.summary), bold=True)
    _show_proposal(terminal, attempt)
    question = say("plugin.ask_to_apply", files=", ".join(attempt.files))
    try:
        terminal.write(printable(question), bold=True, flush=True)
        return sys.stdin.readline().strip().lower() in ("y", "yes")
    except (KeyboardInterrupt, OSError, ValueError):  # ValueError: bytes that are no text.
        return False


def announce(config: pytest.Config, attempt: FixAttempt, tests: int) -> None:
    files = ", ".join(attempt.files)
    line = say("plugin.editing", files=files, tests=count(tests, "test"))
    config.hook.pytest_accuracy_progress(config=config, line=line)


def summarise(terminal: pytest.TerminalReporter, report: Report, *, is_fix_mode: bool) -> None:
    if is_fix_mode and report.fix:
        _show_attempt(terminal, report.fix)
    elif is_fix_mode:
        reason = say("plugin.no_known_cause") if report.blocks else say("plugin.nothing_failed")
        terminal.line(say("plugin.no_fix", reason=reason))
    elif report.fix and report.fix.diff:
        files = printable(", ".join(report.fix.files))
        terminal.line(say("plugin.fix_is_ready", files=files))


def _show_attempt(terminal: pytest.TerminalReporter, attempt: FixAttempt) -> None:
    is_kept = attempt.status == "applied"
    is_done = is_kept or attempt.status == "written"
    heading = printable(f"{HEADINGS[attempt.status]}: {attempt.summary}")
    terminal.line(heading, bold=True, green=is_done, yellow=not is_done)
    _show_proposal(terminal, attempt)
    lines = _verification(attempt.verification) if attempt.verification else []
    for line in filter(None, [*lines, attempt.reason, *attempt.next_steps]):
        terminal.line(printable(f"  {line}"))
    if is_kept:
        terminal.line(say("plugin.verdicts_are_older"))


def _show_proposal(terminal: pytest.TerminalReporter, attempt: FixAttempt) -> None:
    terminal.line(printable(say("plugin.fix_cause", cause=attempt.cause)))
    if attempt.expected_effect:
        terminal.line(printable(say("plugin.fix_expected", effect=attempt.expected_effect)))
    for line in attempt.diff.splitlines():
        terminal.line(printable(f"    {line}"), green=line[:1] == "+", red=line[:1] == "-")


def _verification(result: Verification) -> list[str]:
    lines = [f"{result.outcome}: {result.summary}"]
    for step in result.ladder:
        before, after = (
            r.describe() if r else say("plugin.not_measured") for r in (step.before, step.after)
        )
        lines.append(f"  {in_words(step.rung):<11} {before} -> {after}")
    if result.ladder and result.not_run:
        lines.append(say("plugin.not_run", stages=", ".join(map(in_words, result.not_run))))
    if result.next_cause:
        lines.append(say("plugin.next_cause", cause=result.next_cause))
    return lines
