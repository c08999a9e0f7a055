"""A mistake in a loop is a fault in every iteration. One is diagnosed, and the rest confirmed.

To rerun the loop up to each of them would take a time that grows with the square of its length.
"""

from __future__ import annotations

from collections.abc import Callable
from functools import partial

from pytest_accuracy.engine.hypothesis import Finding
from pytest_accuracy.engine.judging.gaps import Gap
from pytest_accuracy.engine.layer_fault import LayerFault
from pytest_accuracy.engine.prove import changes_of, closes, proven
from pytest_accuracy.traces.changes import Change

FEW_FAULTS = 4
"""So many are investigated one by one."""
MOST_TRIES = 4


def in_turn(
    faults: list[LayerFault], investigate: Callable[[LayerFault], list[Finding]]
) -> list[list[Finding]]:
    """The findings for each fault of one call.

    A fix that serves earlier iterations too replaces theirs: the first, whose state is still all
    zeros, can be mended in ways that are wrong for the others.
    """
    found: dict[LayerFault, list[Finding]] = {}
    tries = 0
    for fault in (each for each in faults if each not in found):
        findings = found[fault] = investigate(fault)
        fixes = [each for each in findings if _serves_the_whole_call(each, fault)]
        if fixes and len(faults) > FEW_FAULTS and tries < MOST_TRIES:
            tries += 1
            closed = _closed_by(fixes, faults)
            found |= {each: closed[each] for each in closed if each is not fault}
    return [found[each] for each in faults]


def _serves_the_whole_call(finding: Finding, fault: LayerFault) -> bool:
    is_general = not any(c.is_local or c.side == "baseline" for c in finding.hypothesis.changes)
    tested = finding.hypothesis.seen_as or fault
    is_here = isinstance(tested, LayerFault) and tested.segment.scope is fault.segment.scope
    return finding.status == "validated" and is_general and is_here


def _closed_by(fixes: list[Finding], faults: list[LayerFault]) -> dict[LayerFault, list[Finding]]:
    last, hypotheses = faults[-1], [each.hypothesis for each in fixes]
    lab = last.lab

    def gaps(changes: list[Change]) -> dict[LayerFault, Gap]:
        run = partial(last.measure_all, faults, changes)
        return lab.experiment(last.subject, run, last.seconds) or {}

    with lab.contained():
        closed = {each: gap for each, gap in gaps(changes_of(hypotheses)).items() if closes(gap)}
        # As for any fix, the fault must show in a rerun without it.
        control = gaps([]) if len(closed) > 1 else {}
        shown = (each for each in closed if each in control and control[each].is_fault)
        return {each: [proven(h, each, closed[each]) for h in hypotheses] for each in shown}
    return {}
