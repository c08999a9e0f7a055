"""A step that has moved across a layer shows as a fault before that layer and one after it.

To mend either alone would be wrong advice, so they are explained together.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from itertools import chain

from pytest_accuracy.causes.code.edits import together
from pytest_accuracy.causes.code.layers import search_in
from pytest_accuracy.causes.code.search import is_in_code
from pytest_accuracy.engine.hypothesis import Finding, Hypothesis
from pytest_accuracy.engine.layer_fault import LayerFault
from pytest_accuracy.engine.prove import prove
from pytest_accuracy.numerics.dtypes import is_16_bit
from pytest_accuracy.traces.runner import Ability

MOST_CALLS = 4
CANCELS = 1.25
"""Faults belong together if mending the earlier ones makes the last this many times as large."""


def explained(
    faults: list[LayerFault], investigate: Callable[[LayerFault], list[Finding]]
) -> Iterator[list[Finding]]:
    by_scope = defaultdict(list)
    for fault in faults:
        by_scope[fault.segment.scope].append(fault)
    earlier: dict[str, list[Finding]] = {}
    for scope, own in by_scope.items():
        kind, joined = scope.module.type, _joined(own)
        if joined and earlier.get(kind) != []:
            known = [replace(each.hypothesis, seen_as=None) for each in earlier.get(kind, ())]
            if found := prove(joined, guesses=known or _reorderings(joined)):
                earlier.setdefault(kind, found)
                yield found
                continue
        apart = list(map(investigate, own))
        found = _as_one(joined, own[-1], apart) if joined else []
        earlier.setdefault(kind, found)
        yield from [found] if found else apart


def _joined(faults: list[LayerFault]) -> LayerFault | None:
    first, last = faults[0], faults[-1]
    calls = {each.boundary.slot[:2] for each in faults}
    if (
        not 1 < len(calls) <= MOST_CALLS
        or type(first) is not LayerFault
        or first.boundary.slot.end != "input"
    ):
        return None
    sites = [call.site for call, end in calls if end == "input" and call.module.name.isdigit()]
    if len(set(sites)) < len(sites):  # The turns of one loop over a list of layers.
        return None
    is_coarse = is_16_bit(last.measurement.limits.precision)  # Its logic is judged in float32.
    if is_coarse or not (last.can_experiment and last.baseline.can(Ability.TENSORS)):
        return None
    joined = LayerFault.of(last.lab, replace(last.segment, is_joined=True))
    with last.lab.contained():
        gap = last.lab.experiment(last.subject, partial(joined.measure, ()), last.seconds, cost=0)
        return replace(joined, gap=gap) if gap and gap.is_fault else None
    return None


def _reorderings(fault: LayerFault) -> Iterator[Hypothesis]:
    if search := search_in(fault):
        yield from search.reorderings()


def _edits_of_order(fault: LayerFault, order: Hypothesis) -> Iterator[Hypothesis]:
    if search := search_in(fault):
        for each in search.edits():
            yield replace(each, summary=order.summary, places=[*each.places, *order.places])


def _as_one(joined: LayerFault, last: LayerFault, apart: list[list[Finding]]) -> list[Finding]:
    standing = [each for found in apart for each in found if each.status != "refuted"]
    if order := next((f.hypothesis for f in standing if f.hypothesis.kind == "layer_order"), None):
        return prove(joined, guesses=_edits_of_order(joined, order))
    if last.error < CANCELS * joined.error or not all(is_in_code(f.hypothesis) for f in standing):
        return []

    def guesses() -> Iterator[Hypothesis]:
        if (search := search_in(joined)) is None:
            return
        if {each.status for each in standing} == {"validated"}:
            edits = together(
                list({each.hypothesis.key: each.hypothesis for each in standing}.values())
            )
            yield replace(edits, seen_as=None)
        places = [place for each in standing for place in each.hypothesis.places[:1]]
        located = (replace(each, places=[*places, *each.places]) for each in search.places())
        yield from chain(search.edits(), located)

    return prove(joined, guesses=guesses())
