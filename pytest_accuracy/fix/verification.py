"""Applies a patch, and keeps it only if a second run of the same tests shows that it helps."""

from __future__ import annotations

from collections.abc import Callable, Iterator

from pytest_accuracy.errors import CannotCheck, Refusal
from pytest_accuracy.fix.corrected_copy import CorrectedCopy
from pytest_accuracy.fix.patch import Patch
from pytest_accuracy.fix.runs import Recheck, Results, by_stage, rechecks
from pytest_accuracy.messages import clauses, remarked, say, sentences
from pytest_accuracy.results.causes import RootCause
from pytest_accuracy.results.check import Check
from pytest_accuracy.results.fixing import STAGES, FixAttempt, Verification, in_words
from pytest_accuracy.results.report import TestResult
from pytest_accuracy.results.text import figure

# Factors on an error that is over its limit. Independent faults add up with either sign, so
# fixing one may raise their sum a little; and other random weights give another error altogether.
UNCHANGED = 1.01
WORSE = 1.5
WORSE_ON_OTHER_DATA = 10.0
MOST_REGRESSIONS = 10


def try_out(
    attempt: FixAttempt, patch: Patch | CorrectedCopy, before: Results, rerun: Callable[[], Results]
) -> None:
    """Fills in `attempt`. `rerun` raises CannotCheck if the tests gave no results."""
    is_kept = False
    try:
        patch.apply()
        attempt.verification = verify(attempt, before, rerun())
        is_kept = not attempt.verification.regressions
        if is_kept:
            attempt.status = "applied"
        else:
            attempt.status, attempt.reason = "rolled_back", attempt.verification.regressions[0]
    except Refusal as refusal:
        attempt.status, attempt.reason = "refused", str(refusal)
    except (CannotCheck, KeyboardInterrupt) as error:
        attempt.status = "rolled_back"
        attempt.reason = str(error) or say("fix.interrupted")
        attempt.verification = Verification.without_results()
    finally:
        if not is_kept and (stuck := patch.undo()):
            attempt.status = "applied"
            attempt.reason += say("fix.not_taken_back", files=", ".join(stuck))


def verify(attempt: FixAttempt, before: Results, after: Results) -> Verification:
    checks = list(rechecks(before, after))
    retested = [after.tests[nodeid] for nodeid in attempt.tests if nodeid in after.tests]
    stages = list(by_stage(attempt, checks))
    reached = {step.rung: step.after for step in stages if step.after}
    result = Verification(
        outcome="unresolved",
        summary=say("fix.worse"),
        is_cause_left=any(c.key == attempt.signature for t in retested for c in t.standing_causes),
        ladder=stages,
        not_run=[stage for stage in STAGES if stage not in reached],
        tests_run=len(after.passed),
        regressions=list(_regressions(checks, before, after))[:MOST_REGRESSIONS],
    )
    if result.regressions:
        return result
    result.next_cause = _next_cause([*retested, *after.tests.values()])
    holds = all(reading.within_limit for reading in reached.values())
    if holds and all(test.verdict == "pass" for test in retested):
        # Equal scores do not make equal tensors.
        errors = {reading.error for stage, reading in reached.items() if stage != "evaluation"}
        result.outcome, result.bit_exact = "zero-gap", errors == {0}
        result.summary = say("fix.bit_exact") if result.bit_exact else say("fix.within_limit")
    else:
        own = [check for check in checks if check.nodeid in attempt.tests]
        known = {cause.key for test in before.tests.values() for cause in test.standing_causes}
        others = known - {attempt.signature}
        instead = [c for test in retested for c in test.standing_causes if c.key not in others]
        _judge_what_remains(result, instead, own)
    return result


def _judge_what_remains(
    result: Verification, instead: list[RootCause], checks: list[Recheck]
) -> None:
    """`instead` holds the fixed cause if it is still found, and any that are new in this run."""
    has_same_data = all(check.has_same_data for check in checks)
    # A diagnosis that was cut short may have missed the cause, so its absence proves nothing.
    stopped = next(filter(None, (c.after and c.after.diagnosis_stopped for c in checks)), None)
    pairs = [(step.before, step.after) for step in result.ladder if step.before and step.after]
    over = [(old, new) for old, new in pairs if not old.within_limit]
    fell = any(
        new.within_limit or (has_same_data and old.size > UNCHANGED * new.size) for old, new in over
    )
    rose = has_same_data and any(new.size > UNCHANGED * old.size for old, new in over)
    if (instead or stopped) and not fell:
        result.summary, result.next_cause = say("fix.no_help"), None
        reason = instead[0].summary if instead else stopped
        result.regressions = [say("fix.gap_no_smaller", reason=reason)]
        return
    result.outcome = "reduced-gap" if fell and not rose else "unresolved"
    not_found = stopped or say("fix.cause_gone")
    parts = [say("fix.cause_remains") if result.is_cause_left else not_found]
    left = [(s.rung, s.after) for s in result.ladder if s.after and not s.after.within_limit]
    for stage, reading in left[-1:]:
        result.remaining_gap = reading.error
        error, limit = figure(reading.error), ""
        if reading.limit is not None:
            limit = say("fix.against_limit", limit=figure(reading.limit))
        parts.append(say("fix.remaining_gap", stage=in_words(stage), error=error, limit=limit))
    if not has_same_data:
        parts.append(say("fix.runs_not_comparable"))
    result.summary = sentences(*parts)


def _regressions(checks: list[Recheck], before: Results, after: Results) -> Iterator[str]:
    broken = [n for n, passed in before.passed.items() if passed and not after.passed.get(n)]
    for nodeid in broken:
        yield say("fix.passed_before", nodeid=nodeid)
    for check in checks:
        if check.nodeid in broken or not _has_run(check.before):
            continue
        if not _has_run(check.after):
            test = after.tests.get(check.nodeid)
            reason = test.headline if test else say("fix.not_run")
            yield say("fix.cannot_be_checked", nodeid=check.nodeid, reason=reason)
        elif worse := next(_worsened(check), None):
            yield say("fix.in_test", nodeid=check.nodeid, worse=worse)


def _has_run(check: Check | None) -> bool:
    return check is not None and check.verdict in ("pass", "fail")


def _worsened(check: Recheck) -> Iterator[str]:
    factor = WORSE if check.has_same_data else WORSE_ON_OTHER_DATA
    for point, new in check.new.items():
        old = check.old.get(point)
        if old and not new.within_limit and (old.within_limit or new.size > factor * old.size):
            name = point.name or say("common.the_model")
            yield say("fix.error_went", name=name, old=old.describe(), new=new.describe())


def _next_cause(tests: list[TestResult]) -> str | None:
    test = next((each for each in tests if each.blocks), None)
    if test is None:
        return None
    for cause in test.standing_causes[:1]:
        return remarked(
            cause.summary, clauses([say("fix.standing", word=cause.standing), cause.source])
        )
    return say("common.colon", first=test.nodeid, second=test.headline)
