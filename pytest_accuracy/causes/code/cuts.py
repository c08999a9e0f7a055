"""Finds the target's earliest steps that close the gap once they have the baseline's values.

Such a set of steps is a cut. All that follows it is right, so the fault lies at it or before it.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cache, partial
from itertools import islice, product

from pytest_accuracy.causes.code.candidates import MOST_CANDIDATES, Wanted, candidates
from pytest_accuracy.causes.code.difference import Difference
from pytest_accuracy.engine.prove import closes
from pytest_accuracy.messages import say
from pytest_accuracy.numerics.values import Value
from pytest_accuracy.traces.changes import SubstituteValues
from pytest_accuracy.traces.expressions import Step

Cut = dict[Step, Wanted]
MOST_AT_A_JOIN = 20
MOST_AMONG_AGREED = 30
MOST_MOVES = 12


class CutSearch:
    def __init__(self, difference: Difference, most: int) -> None:
        self._difference, self._region, self._left = difference, difference.target, most
        self._candidates = cache(partial(candidates, difference))
        self._changes: dict[frozenset[tuple[Step, Wanted]], SubstituteValues] = {}
        source = next((each.end for each in difference.baselines), None)
        end = self._region.end
        while end.origin and end.origin.site and end.origin in self._region:
            end = end.origin
        self.last: Cut = {end: Wanted(Value.of(difference.code.right), source)}

    def change(self, cut: Cut) -> SubstituteValues:
        if (key := frozenset(cut.items())) not in self._changes:
            values = {step: wanted.value for step, wanted in cut.items()}
            self._changes[key] = SubstituteValues(values, label=say("causes.baselines_values"))
        return self._changes[key]

    def cuts(self, attends_otherwise: bool) -> list[Cut]:
        """The one to blame first. The last is always the wrong value itself."""
        masks = [step for step in self._region.before(self.last)[::-1] if self._is_mask(step)]
        # A wrong mask is quick to find, and the steps that use it are then of no interest.
        suspect = self._in_turn(masks[:2]) if attends_otherwise else ()
        start = next(filter(self._closes, suspect), self.last)
        earliest = self._narrowed(start, {})
        self._left = max(self._left, MOST_AMONG_AGREED + 2 * MOST_MOVES)
        # A step that is missing after a value is missing where that value is used.
        makers, agreed = {step.maker for step in earliest}, self._among_agreed(earliest)
        same = [cut for cut in agreed if all(step.maker in makers for step in cut)]
        found = [*(cut for cut in agreed if cut not in same), earliest, *same, self.last]
        return [cut for at, cut in enumerate(found) if cut not in found[:at]]

    def _closes(self, cut: Cut) -> bool:
        is_new = frozenset(cut.items()) not in self._changes
        if is_new and self._left <= 0:
            return False
        self._left -= is_new
        return closes(self._difference.fault.attempt([self.change(cut)], is_guess=True))

    def _narrowed(self, cut: Cut, held: Cut) -> Cut:
        """`cut` and `held` close the gap together."""
        cut = next((each for each in self._earlier(cut) if self._closes(held | each)), cut)
        if len({step.site for step in cut}) == 1:
            split = (each for step in cut for each in self._branches(step, cut))
            cut = next((each for each in split if self._closes(held | each)), cut)
        if len({step.site for step in cut}) > 1:
            cut = dict(cut)
            for step in list(cut):
                own = {step: cut.pop(step)}
                if not (cut and self._closes(held | cut)):  # Or else it is innocent.
                    cut |= self._narrowed(own, held | cut)
        return cut

    def _earlier(self, cut: Cut) -> Iterator[Cut]:
        """A helper may be wrong each time that it runs, so all its steps are replaced together.

        So are the values that one statement makes, such as a cosine and a sine.
        """
        region, makers = self._region, {step.maker for step in cut}
        steps = [s for s in region.before(cut) if s in region and s.maker not in makers]
        inner = {part for step in steps if not step.origin for part in step.arguments()}
        groups: dict[object, list[Step]] = defaultdict(list)
        for step in filter(_is_replaceable, steps):
            groups[step.site].append(step)
        for step in (each for each in steps if each.site and not each.origin and each not in inner):
            groups[step.site and step.site.statement].append(step)
        for key, group in sorted(groups.items(), key=lambda each: region.depths[each[1][0]]):
            options = {step: found for step in group if (found := self._candidates(step))}
            is_move = not group[0].origin and region.moved_from(group[0])
            if options and (key is group[0].site or len({step.site for step in options}) > 1):
                yield from [_in_order(options)] if len(options) > 1 else []
                for rank in range(1 if is_move else 2):
                    yield {
                        step: found[min(rank, len(found) - 1)] for step, found in options.items()
                    }

    def _branches(self, step: Step, cut: Cut) -> Iterator[Cut]:
        """Where the step joins values that are each wrong, as the queries and the keys may be."""
        joined = [step]
        while len(joined) == 1:
            joined = [each for each in joined[0].inputs() if each in self._region]
        steps = [each for each in joined if each.site and self._candidates(each)][:3]
        others = {each: wanted for each, wanted in cut.items() if each is not step}
        # One of them may be right, and only computed in another way than the baseline's.
        options = [[*self._candidates(each)[:3], None] for each in steps]
        choices = sorted(product(*(range(len(each)) for each in options)), key=sum)
        chosen = (
            {s: w for s, o, at in zip(steps, options, c, strict=True) if (w := o[at])}
            for c in choices
        )
        return islice((others | each for each in chosen if len(each) > 1), MOST_AT_A_JOIN)

    def _among_agreed(self, cut: Cut) -> list[Cut]:
        """A step may be missing after a value that agrees, or have put it in the wrong order."""
        agreed = [step for step in self._region.before(cut)[::-1] if step not in self._region]
        agreed.sort(key=lambda step: self._is_mask(step) != any(map(self._is_mask, cut)))
        tries = islice(self._in_turn(agreed), MOST_AMONG_AGREED * (len(cut) == 1))
        found = list(islice(filter(self._closes, tries), 1))
        for use in found[0] if found else ():
            steps = {each.site: each for each in filter(_is_replaceable, self._region.moves(use))}
            for step in islice(steps.values(), MOST_MOVES):
                found += islice(filter(self._closes, self._in_turn([step])), 1)
        at_fault = [each for each in found[:0:-1] if self._is_to_blame(*next(iter(each.items())))]
        return [*at_fault, *found]

    def _is_to_blame(self, step: Step, wanted: Wanted) -> bool:
        """Whether a step whose value agrees is to blame, and not the one that uses it."""
        agreement, own = self._difference.agreement, step.value
        if own is None or agreement.is_mask(own):
            return bool(step.operands)
        steps = (each for each in self._difference.computation.steps if each.value)
        operands = (each for user in steps if user.frame == step.frame for each in user.arguments())
        if (
            len({each.site for each in operands if each.origin is step}) > 1
        ):  # Mended where it is made, it is right for all.
            return True
        is_moved = self._region.moved_from(step) and agreement.is_shuffled(own, wanted.value)
        return bool(is_moved) and not self._difference.in_baseline.has_exactly(own)

    def _in_turn(self, steps: Iterable[Step]) -> Iterator[Cut]:
        for rank, step in product(range(MOST_CANDIDATES), [each for each in steps if each.site]):
            yield from ({step: each} for each in self._candidates(step)[rank : rank + 1])

    def _is_mask(self, step: Step) -> bool:
        return self._difference.agreement.is_mask(step.value)


def _in_order(options: dict[Step, list[Wanted]]) -> Cut:
    """Each step with another of the baseline's values, as early as each side makes them."""
    cut: Cut = {}
    for step, found in options.items():
        free = [e for e in found if e.source not in {taken.source for taken in cut.values()}]
        cut[step] = min(free or found, key=lambda each: each.source.position if each.source else 0)
    return cut


def _is_replaceable(step: Step) -> bool:
    """A value is replaced where it is made. An item of a tuple is replaced where it is used."""
    return step.site is not None and (step.origin is None or step.origin.site is None)
