"""Moves a failing input back towards the example. What is left is what wakes the fault."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import replace

from pytest_accuracy.checks.exploration.trials import Trials
from pytest_accuracy.checks.variations.variation import BATCH, Size, Variation
from pytest_accuracy.engine.lab import Lab
from pytest_accuracy.messages import say

FACTORS = (2, 5, 10, 30, 100)
Embed = Callable[[Variation], Variation]
"""Gives the whole case, from its last call or from the one before that."""


class Shrinker:
    def __init__(self, trials: Trials, failing: Variation) -> None:
        self._trials = trials
        self.smallest = failing
        self.facts: list[str] = []
        """Sentences on where it turns from right to wrong."""
        self.reproducible = failing
        """If it fails as well, the same with values that need nothing of the example's."""

    def shrink(self, lab: Lab) -> None:
        self._lab = lab
        self._take(replace(self.smallest, earlier=None))
        self._simplify(lambda each: each, self.smallest)
        if earlier := self.smallest.earlier:
            last = self.smallest
            self._simplify(lambda each: replace(last, earlier=each), earlier)
        self.facts = list(self._facts())
        case = self.smallest
        earlier = case.earlier and replace(case.earlier, seed=case.earlier.seed + 2)
        if self._fails(fresh := replace(case, seed=case.seed + 2, earlier=earlier)):
            self.reproducible = fresh

    def _fails(self, case: Variation) -> bool:
        if case == Variation() or not self._lab.has_time_to_search():
            return False
        return self._trials.of(case).fails

    def _take(self, case: Variation) -> bool:
        if fails := self._fails(case):
            self.smallest = self.reproducible = case
        return fails

    def _simplify(self, embed: Embed, call: Variation) -> None:
        def take(simpler: Variation) -> bool:
            nonlocal call
            if is_taken := simpler != call and self._take(embed(simpler)):
                call = simpler
            return is_taken

        take(replace(call, padding=None))
        if not take(replace(call, factor=1)):
            any(take(replace(call, factor=each)) for each in FACTORS if each < call.factor)
        # The batch is last, since a long input was tried alone to keep it small.
        for size, wrong in sorted(call.sizes, key=lambda each: each[0].name == BATCH):
            right = wrong if take(call.at(size, size.usual)) else size.usual
            step = 1 if wrong > right else -1
            while abs(wrong - right) > 1:  # Short steps first, since short inputs cost least.
                tried = (
                    right + step if abs(2 * step) <= abs(wrong - right) else (right + wrong) // 2
                )
                if take(call.at(size, tried)):
                    wrong = tried
                else:
                    right, step = tried, 2 * step

    def _passes(self, case: Variation) -> bool:
        trial = self._trials.done.get(case)
        return case == Variation() or (trial is not None and trial.outcome == "pass")

    def _facts(self) -> Iterator[str]:
        case = self.smallest
        if case.earlier:
            yield say("exploration.only_after", earlier=str(case.earlier))
        for size, wrong in case.sizes:
            yield from self._edge(size, wrong)
        if case.padding and self._passes(replace(case, padding=None)):
            yield say("exploration.right_unpadded")
        lower = [
            f for f in (1, *FACTORS) if f < case.factor and self._passes(replace(case, factor=f))
        ]
        if lower:
            yield say("exploration.right_at_scale", right=lower[-1], wrong=case.factor)

    def _edge(self, size: Size, wrong: int) -> Iterator[str]:
        case, step = self.smallest, 1 if wrong > size.usual else -1
        nearer = range(wrong - step, size.usual - step, -step)
        if (right := next((n for n in nearer if self._passes(case.at(size, n))), None)) is None:
            return
        beyond = wrong + step
        if beyond and self._fails(case.at(size, beyond)) and step > 0 and right == wrong - 1:
            yield say("exploration.right_up_to", name=size.name, right=right, wrong=wrong)
        elif beyond and self._passes(case.at(size, beyond)):
            yield say(
                "exploration.right_around", name=size.name, right=right, wrong=wrong, beyond=beyond
            )
        else:
            yield say("exploration.right_at", name=size.name, right=right, wrong=wrong)
