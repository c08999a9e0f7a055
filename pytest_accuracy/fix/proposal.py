"""One cause as one fix: a patch, or else the steps to take by hand."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path

from pytest_accuracy.errors import NoSafeEdit
from pytest_accuracy.fix.patch import Patch
from pytest_accuracy.messages import listed, say, sentences
from pytest_accuracy.results.causes import Edit, RootCause
from pytest_accuracy.results.comparison import Comparison
from pytest_accuracy.results.fixing import FixAttempt
from pytest_accuracy.results.report import TestResult
from pytest_accuracy.results.text import count, figure

MOST_NAMED = 24


def propose(
    cause: RootCause, tests: Sequence[TestResult], root: Path
) -> tuple[FixAttempt, Patch | None]:
    """`tests` are those that have the cause. Nothing is written."""
    # A test's own list keeps one check's edits only, and other inputs may reach other lines.
    found = [
        each
        for test in tests
        for check in test.checks
        for each in check.root_causes
        if each.key == cause.key and each.status == cause.status
    ]
    attempt = FixAttempt(
        status="proposed",
        summary=cause.fix.hint if cause.fix else say("fix.no_change_known"),
        cause=cause.summary,
        signature=cause.key,
        tests=[test.nodeid for test in tests],
        expected_effect=_expected_effect(cause, tests[0]),
    )
    try:
        patch = Patch(_edits(cause, found), root)
    except NoSafeEdit as error:
        attempt.status, attempt.reason = error.status, str(error)
        attempt.next_steps = [*_by_hand(attempt.summary, found), *_run_again(tests[0])]
        return attempt, None
    attempt.diff, attempt.files = patch.diff, [change.name for change in patch.changes]
    return attempt, patch


def _edits(cause: RootCause, found: list[RootCause]) -> list[Edit]:
    if cause.status != "validated":
        raise NoSafeEdit(say("fix.not_validated"))
    edits = [edit for each in found if each.fix for edit in each.fix.edits]
    if not edits and cause.domain == "checkpoint":
        raise NoSafeEdit(say("fix.fault_in_weights"))
    if not edits:
        raise NoSafeEdit(say("fix.no_safe_edit"))
    wanted: dict[object, object] = {}
    for edit in edits:
        change = edit.arguments, edit.new
        if wanted.setdefault((edit.file, edit.span), change) != change:
            raise NoSafeEdit(say("fix.edits_conflict", file=edit.file, line=edit.line))
    return edits


def _expected_effect(cause: RootCause, test: TestResult) -> str:
    if cause.status != "validated":
        return ""
    parts = cause.checks[:1]
    if others := len(test.standing_causes) - 1:
        parts.append(say("fix.still_fails", causes=count(others, "other cause")))
    else:
        for check in test.checks:
            if isinstance(check, Comparison) and check.remaining_gap is not None and check.outputs:
                errors = [output.error for output in check.outputs if output.error is not None]
                now = max(errors) if len(errors) == len(check.outputs) else None
                after = figure(check.remaining_gap)
                parts.append(say("fix.expected_error", now=figure(now), after=after))
                break
    return sentences(*parts)


def _by_hand(hint: str, found: list[RootCause]) -> list[str]:
    places = _listed([place for each in found for place in each.sources])
    modules = _listed(
        [path or say("common.the_model") for each in found for path in each.target_modules]
    )
    first = found[0]
    if first.domain != "checkpoint":
        if places:
            return [say("fix.at_places", places=places, hint=hint)]
        return [say("fix.in_modules", modules=modules, hint=hint) if modules else hint]
    return [
        say("fix.correct_weights", modules=modules or say("fix.the_weights"), hint=hint),
        say("fix.save_checkpoint"),
        *(
            say("fix.check_copy", name=each.name, baseline=each.baseline, target=each.target)
            for each in first.values[:1]
        ),
    ]


def _listed(names: list[str]) -> str:
    names = list(dict.fromkeys(names))
    rest = len(names) - MOST_NAMED
    return listed(names[:MOST_NAMED]) + (say("common.and_more", number=rest) if rest > 0 else "")


def _run_again(test: TestResult) -> list[str]:
    return [say("fix.then_run", command=test.command)] if test.command else []
