"""The edits to try for a fault, with the smallest and the best founded first."""

from __future__ import annotations

import ast
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from functools import cache, partial
from itertools import islice

from pytest_accuracy.causes.code.callers import other_arguments
from pytest_accuracy.causes.code.candidates import Wanted, candidates
from pytest_accuracy.causes.code.constants import solved_constants
from pytest_accuracy.causes.code.cuts import Cut
from pytest_accuracy.causes.code.difference import Difference
from pytest_accuracy.causes.code.reach import Reach
from pytest_accuracy.causes.code.rearranging import (
    Edits,
    exchanged_lines,
    moved_layers,
    reordered,
    slips,
)
from pytest_accuracy.causes.code.repairs import Repairs, Tier, statements_of
from pytest_accuracy.causes.code.shortcuts import shortcuts, with_one_more_argument
from pytest_accuracy.causes.code.spelling import Speller
from pytest_accuracy.source.mutations import Mutation, Mutator
from pytest_accuracy.source.syntax import replaced
from pytest_accuracy.traces.expressions import Step

Source = Callable[[Step, Wanted], Iterable[Edits]]
MOST_CUTS = 4
MOST_SPOTS = 4
MOST_FROM_A_SOURCE = 12
ANOTHER_LINE = 12
LONGEST_EDIT = 320
"""In characters. A longer one would be harder to read than the two computations."""


class Proposals:
    def __init__(
        self, difference: Difference, cuts: list[Cut], repairs: Repairs, most: int
    ) -> None:
        """`most` bounds the blind edits, each of which takes a run."""
        self._difference, self._repairs, self._most = difference, repairs, most
        self._cuts = [*cuts[:-1][: MOST_CUTS - 1], cuts[-1], *_first_turns(difference, cuts[0])]
        self._reach = cache(partial(Reach, difference))
        self._suspects = difference.target.before(
            {step for cut in cuts[:-1] or cuts for step in cut}
        )

    def small(self) -> Iterator[Edits]:
        """Those that keep the user's own code."""
        solved = list(self._at_cuts(self._solved))
        yield from (edits for edits in solved if edits[0][1].kind == "argument")
        yield from self._at_cuts(self._mutated)
        yield from solved
        yield from self._at_cuts(self._reordered)
        yield from slips(self._difference, self._suspects)
        yield from islice(other_arguments(self._difference, self._suspects), self._most)

    def large(self) -> Iterator[Edits]:
        yield from self._blind(Mutator.likely)
        derived = [*self._at_cuts(self._derived), *self._at_cuts(self._usual)]
        yield from sorted(derived, key=self._cost)
        yield from self._blind(Mutator.unlikely)

    def reorderings(self) -> Iterator[Edits]:
        yield from self._at_cuts(self._reordered)
        yield from self._at_cuts(lambda step, _wanted: moved_layers(step))

    def _at_cuts(self, source: Source) -> Iterator[Edits]:
        """Each step of a cut needs an edit. Lines that are alike give theirs in the same order."""
        for cut in self._cuts:
            firsts = {step.site: step for step in reversed(cut)}.values()
            each_step = [islice(source(step, cut[step]), MOST_FROM_A_SOURCE) for step in firsts]
            for together in zip(*each_step, strict=False):
                edits = {
                    mutation.old: (step, mutation) for each in together for step, mutation in each
                }
                yield sorted(edits.values(), key=lambda each: each[0].position)

    def _cost(self, edits: Edits) -> int:
        """How much code is new. An edit on another line than the one to blame counts for more."""
        blamed, total = {step.place for step in self._cuts[0]}, 0
        for step, mutation in edits:
            old = set(ast.walk(mutation.old))
            total += sum(isinstance(n, ast.expr) and n not in old for n in ast.walk(mutation.new))
            total += ANOTHER_LINE * (step.place not in blamed)
        return total

    def _spots(self, step: Step) -> list[Step]:
        """Where the step's value can be written over: at it, and where it is handed on."""
        region = self._difference.target
        later = (s for s in region.steps if s.maker is step.maker and s.position > step.position)
        return [each for each in (step, *later) if each.is_editable][:MOST_SPOTS]

    def _mutated(self, step: Step, wanted: Wanted) -> Iterator[Edits]:
        for spot in self._spots(step)[:1]:
            gives = partial(self._reach(spot).gives, wanted=wanted.value)
            for each in self._repairs.of_expression(spot):
                if gives(replaced(spot.node, {each.old: each.new})):
                    yield [(spot, each)]

    def _solved(self, step: Step, wanted: Wanted) -> Iterator[Edits]:
        for spot in self._spots(step)[:1]:
            yield from solved_constants(self._reach(spot), wanted.value)

    def _reordered(self, step: Step, _wanted: Wanted) -> Iterator[Edits]:
        yield from exchanged_lines(self._difference, step)
        yield from (edits for spot in self._spots(step) for edits in reordered(spot))

    def _derived(self, step: Step, wanted: Wanted) -> Iterator[Edits]:
        is_same, value = self._difference.agreement.is_rearranged, wanted.value
        alike = [s for s in self._difference.wanted if s.value and is_same(s.value, value)]
        # The first of the source's steps with this value, and the first of the operations.
        sources = list({each.frame < 0: each for each in reversed(alike)}.values())[::-1]
        sources = [
            _outermost(self._difference, s) for s in sources or filter(None, [wanted.source])
        ]
        for spot in self._spots(step):
            found = map(partial(Speller(self._reach(spot)).expression, wanted=value), sources)
            short = (new for new in found if new and len(ast.unparse(new)) <= LONGEST_EDIT)
            yield from ([(spot, Mutation(spot.node, new, "derived"))] for new in islice(short, 1))

    def _usual(self, step: Step, wanted: Wanted) -> Iterator[Edits]:
        for spot in self._spots(step)[:2]:
            reach, scope = self._reach(spot), self._repairs.scope(spot)
            numbers = self._repairs.clues.numbers
            forms = list(shortcuts(reach, wanted.value, numbers))
            if scope and isinstance(spot.node, ast.Call):
                forms += with_one_more_argument(reach, scope.signature(spot.node) or {}, numbers)
            found = (new for new in forms if reach.gives(new, wanted.value))
            yield from ([(spot, Mutation(spot.node, new, "derived"))] for new in islice(found, 2))

    def _blind(self, tier: Tier) -> Iterator[Edits]:
        """The same edit is also made at once in statements that differ only in their names."""
        alike = defaultdict(list)
        for step in statements_of(self._difference, self._suspects):
            assert step.site is not None
            alike[tuple(type(each) for each in ast.walk(step.site.statement))].append(step)

        def edits() -> Iterator[Edits]:
            for steps in alike.values():
                found = [[(s, each) for each in self._repairs.of_statement(s, tier)] for s in steps]
                yield from map(list, zip(*found, strict=False)) if found[1:] else ()
                yield from ([each] for own in found for each in own)

        return islice(edits(), self._most)


def _first_turns(difference: Difference, cut: Cut) -> list[Cut]:
    """A loop's last turn closes the gap, but only its first wrong turn has right inputs."""
    site, known = next(iter(cut)).maker.site, difference.in_baseline
    turns = [each for each in difference.computation.steps if site and each.site is site]
    first = next((at for at, e in enumerate(turns) if e.value and not known.has(e.value)), 0)
    # The turn before may only seem right, if the baseline has its value and goes on from there.
    suspects = [e for e in turns[: first + 1][::-1][:2] if e.value and e not in cut and turns[1:]]
    return [{e: wanted} for e in suspects for wanted in candidates(difference, e)[:MOST_CUTS]]


def _outermost(difference: Difference, source: Step) -> Step:
    """The last call that returned the step's value: a layer or helper that the target may have."""
    steps = (step for region in difference.baselines for step in region.steps)
    calls = [step for step in steps if step.maker is source and isinstance(step.node, ast.Call)]
    return calls[-1] if calls else source
