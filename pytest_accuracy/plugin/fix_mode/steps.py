"""Fix mode on the controller: it proposes an edit, asks, and tries the edit out."""

from __future__ import annotations

import shlex
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial

import pytest

from pytest_accuracy.errors import CannotCheck
from pytest_accuracy.fix.corrected_copy import CorrectedCopy
from pytest_accuracy.fix.patch import Patch
from pytest_accuracy.fix.proposal import propose
from pytest_accuracy.fix.runs import Results
from pytest_accuracy.fix.verification import try_out
from pytest_accuracy.messages import say
from pytest_accuracy.plugin.fix_mode import dialogue
from pytest_accuracy.plugin.fix_mode.rerun import rerun
from pytest_accuracy.plugin.options import OUT, shown
from pytest_accuracy.plugin.reporting.controller import CONTROLLER
from pytest_accuracy.report.overview import shared_causes
from pytest_accuracy.results.causes import CorrectedCheckpoint
from pytest_accuracy.results.fixing import PATCH, FixAttempt
from pytest_accuracy.results.report import Report
from pytest_accuracy.results.text import count, name_modules
from pytest_accuracy.runtimes.ranks import current_rank


def preview(config: pytest.Config, report: Report) -> None:
    """Diagnose mode shows the diff that fix mode would offer, or why it would refuse."""
    attempt, patch = _proposal(config, report)
    if attempt.status != "by_hand":
        report.fix = attempt
    if patch:
        attempt.next_steps = [say("plugin.use_fix_mode")]


def fix(config: pytest.Config, report: Report, passed: dict[str, bool], was_stopped: bool) -> None:
    attempt, patch = _proposal(config, report)
    report.fix = attempt
    if patch is None:
        if (checkpoint := _checkpoint_for(attempt, report)) and not was_stopped:
            _try_copy(
                config, report, CorrectedCopy(checkpoint, report.tests, config.rootpath), passed
            )
        return
    path = shlex.quote(shown(config.stash[OUT] / PATCH, config.rootpath))
    if was_stopped:
        attempt.reason = say("plugin.interrupted")
    elif current_rank():
        attempt.reason = say("plugin.ranks_share_source")
    else:
        _prepare_for_a_kill(config, path)
        if _has_consent(config, attempt):
            dialogue.announce(config, attempt, len(passed))
            before = Results({test.nodeid: test for test in report.tests}, passed)
            try_out(attempt, patch, before, partial(rerun, config, list(passed), report.files))
    attempt.next_steps = list(_next_steps(attempt, report, path))


def _checkpoint_for(attempt: FixAttempt, report: Report) -> CorrectedCheckpoint | None:
    tests = (test for test in report.tests if test.nodeid in attempt.tests)
    causes = (c for test in tests for c in test.standing_causes if c.key == attempt.signature)
    return next((c.fix.checkpoint for c in causes if c.fix and c.fix.checkpoint), None)


def _try_copy(
    config: pytest.Config, report: Report, copy: CorrectedCopy, passed: dict[str, bool]
) -> None:
    """It needs no consent, since it only adds a file to the output folder."""
    attempt, checkpoint = report.fix, copy.checkpoint
    assert attempt is not None
    hint, by_hand = attempt.summary, attempt.next_steps
    attempt.tests, attempt.reason = [n for n in attempt.tests if n in copy.with_cause], ""
    line = say("conversion.verifying", path=checkpoint.path, tests=count(len(passed), "test"))
    config.hook.pytest_accuracy_progress(config=config, line=line)
    before = Results({test.nodeid: test for test in report.tests}, passed)
    try_out(attempt, copy, before, partial(rerun, config, list(passed), report.files, copy))
    if attempt.status != "applied":
        attempt.next_steps = [say("conversion.copy_deleted"), *by_hand]
        return
    attempt.status, attempt.files = "written", [checkpoint.path]
    attempt.summary, attempt.expected_effect = say("conversion.use_copy", path=checkpoint.path), ""
    attempt.next_steps = [
        say("conversion.copy_corrects", weights=name_modules(checkpoint.weights)),
        say("conversion.load_copy", loading=checkpoint.loading),
        say("conversion.fix_converter", hint=hint),
    ]


def _prepare_for_a_kill(config: pytest.Config, patch: str) -> None:
    """The patch and the diagnosis reach the disk before any source is changed."""
    problem = say("plugin.fix_unfinished", patch=patch)
    try:
        config.stash[CONTROLLER].begin().write_unfinished(problem)
    except CannotCheck as error:
        raise CannotCheck(say("plugin.no_patch")) from error


def _proposal(config: pytest.Config, report: Report) -> tuple[FixAttempt, Patch | None]:
    """For the cause that the reports list first."""
    failing = {test.nodeid: test for test in report.tests if test.blocks}
    top = shared_causes(list(failing.values()))[0]
    attempt, patch = propose(top.cause, [failing[each] for each in top.nodeids], config.rootpath)
    if patch:
        report.files[PATCH] = patch.diff
    return attempt, patch


def _has_consent(config: pytest.Config, attempt: FixAttempt) -> bool:
    if config.getoption("accuracy_yes"):
        return True
    with _real_input(config):
        terminal = config.pluginmanager.getplugin("terminalreporter")
        if not (terminal and sys.stdin and sys.stdin.isatty()):
            attempt.reason = say("plugin.no_terminal")
            return False
        if dialogue.ask(terminal, attempt):
            return True
    attempt.status, attempt.reason = "declined", say("plugin.declined")
    return False


@contextmanager
def _real_input(config: pytest.Config) -> Iterator[None]:
    capture = config.pluginmanager.getplugin("capturemanager")
    if capture:
        capture.suspend_global_capture(in_=True)
    try:
        yield
    finally:
        if capture:
            # Between tests the output is not captured, and the input is.
            capture.resume_global_capture()
            capture.suspend_global_capture()


def _next_steps(attempt: FixAttempt, report: Report, patch: str) -> Iterator[str]:
    verification = attempt.verification
    if attempt.status == "refused":
        return
    if attempt.status != "applied":
        yield say("plugin.apply_yourself", patch=patch)
        return
    if verification and verification.next_cause:
        yield say("plugin.one_fix_a_run")
    command = next(test.command for test in report.tests if test.nodeid == attempt.tests[0])
    yield say("plugin.confirm_fix", command=command)
    yield say("plugin.undo_fix", patch=patch)
