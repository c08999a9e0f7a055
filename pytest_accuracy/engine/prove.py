"""The one experiment loop. It alone says that a cause is validated.

A cause is validated when its changes were made, the fault was measured again, and it was then
within its limit, with nothing else made wrong. If a change is not the fix that the user is told to
make, closing the gap proves only the place, and the cause stays suspected.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping

from pytest_accuracy.engine.hypothesis import Fault, Finding, Hypothesis
from pytest_accuracy.engine.judging.gaps import Gap
from pytest_accuracy.results.causes import Status
from pytest_accuracy.traces.changes import Change

HARMLESS = 1.01
"""A change does no harm if the error grows by no more than this factor."""
HELPS = 0.5
"""A change that does not close the gap is still suspected if it leaves less than this share."""


def prove(
    fault: Fault,
    differences: Iterable[Hypothesis] = (),
    guesses: Iterable[Hypothesis] = (),
    otherwise: Callable[[str | None], Hypothesis] | None = None,
) -> list[Finding]:
    """`differences` really differ between the sides, so each gets a status.

    `guesses` are tried in turn and forgotten, until one closes the gap or is an observation.
    If no cause stands, `otherwise` describes the fault. It is told what stopped the search.
    """
    alone: dict[Hypothesis, Gap | None] = {}
    found: list[Finding] = []
    with fault.lab.contained() as obstacle:
        fault.lab.require_time()
        for each in differences:
            alone[each] = None
        found = _among_differences(fault, alone) or _by_guessing(fault, alone, guesses)
    rest = [each for each in alone if all(each is not other.hypothesis for other in found)]
    is_solved = is_proven(found)
    found += [Finding(h, fault, _status(fault, h, alone[h], is_solved), alone[h]) for h in rest]
    if otherwise and not any(each.status != "refuted" for each in found):
        found.insert(0, Finding(otherwise(obstacle.reason), fault))
    fault.lab.findings += found
    return found


def closes(gap: Gap | None) -> bool:
    return gap is not None and not gap.is_fault


def is_proven(findings: Iterable[Finding]) -> bool:
    """Whether an experiment closed the gap, with a fix or without."""
    return any(each.proof for each in findings)


def proven(hypothesis: Hypothesis, fault: Fault, after: Gap | None) -> Finding:
    """For a hypothesis whose changes closed the gap."""
    if all(change.is_fix for change in hypothesis.changes):
        return Finding(hypothesis, fault, "validated", after, proof="fix")
    return Finding(hypothesis, fault, "suspected", after, proof="place")


def changes_of(hypotheses: Iterable[Hypothesis]) -> list[Change]:
    return [change for each in hypotheses for change in each.changes]


def _among_differences(fault: Fault, alone: dict[Hypothesis, Gap | None]) -> list[Finding]:
    """Tries them all together first, since a segment may have several faults. Fills in `alone`."""
    testable = [each for each in alone if each.changes]
    needed, after = _together(fault, testable)
    for each in testable:
        alone[each] = None if each in needed else fault.attempt(each.changes)
    if not needed:  # One of them may do harm, and so hide that the others close the gap.
        enough = [each for each in testable if closes(alone[each])][:1]
        needed, after = _together(fault, enough or _harmless(fault, alone))
    return [proven(each, fault, after) for each in needed]


def _together(fault: Fault, hypotheses: list[Hypothesis]) -> tuple[list[Hypothesis], Gap | None]:
    """If their changes close the gap, those of them that are needed for that, and the gap left."""
    after = fault.attempt(changes_of(hypotheses)) if hypotheses else None
    return _fewest(fault, hypotheses, [], after) if closes(after) else ([], None)


def _harmless(fault: Fault, alone: Mapping[Hypothesis, Gap | None]) -> list[Hypothesis]:
    return [h for h, gap in alone.items() if gap and gap.error <= HARMLESS * fault.gap.error]


def _by_guessing(
    fault: Fault, alone: Mapping[Hypothesis, Gap | None], guesses: Iterable[Hypothesis]
) -> list[Finding]:
    # There may be two faults, so each difference that does no harm stays fixed during the search.
    held = _harmless(fault, alone)
    before, fault.held = fault.held, (*fault.held, *changes_of(held))
    try:
        guess = next((each for each in guesses if _ends_search(fault, each)), None)
        if guess is None or not guess.changes:
            return [Finding(guess, fault)] if guess else []
        tested = guess.seen_as or fault
        after = tested.attempt(guess.changes)
    finally:
        fault.held = before
    tested.held = before
    needed, after = _fewest(tested, held, [guess], after)
    return [proven(each, fault, after) for each in (guess, *needed)]


def _ends_search(fault: Fault, guess: Hypothesis) -> bool:
    if not guess.changes:
        return True
    tested = guess.seen_as or fault
    after = tested.attempt(guess.changes, is_guess=True)
    return closes(after) and not tested.spoils_others(guess.changes)


def _fewest(
    fault: Fault, candidates: list[Hypothesis], given: list[Hypothesis], after: Gap | None
) -> tuple[list[Hypothesis], Gap | None]:
    """The candidates and `given` close the gap together. Drops the needless candidates."""
    kept = list(candidates)
    for key in dict.fromkeys(each.key for each in candidates):
        others = [each for each in kept if each.key != key]
        if (others or given) and closes(without := fault.attempt(changes_of(others + given))):
            kept, after = others, without
    return kept, after


def _status(fault: Fault, hypothesis: Hypothesis, after: Gap | None, is_solved: bool) -> Status:
    """For a difference that was not needed to close the gap."""
    if hypothesis.is_certain or (after is None and fault.target.unreplayed):
        return "suspected"
    helps = after is None or after.error < HELPS * fault.gap.error
    return "suspected" if helps and not is_solved else "refuted"
