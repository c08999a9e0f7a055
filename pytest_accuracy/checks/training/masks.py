"""Whether backward uses the dropout masks of its forward pass. Other stages run without them."""

from __future__ import annotations

import math
from collections.abc import Iterator

from pytest_accuracy.checks.training.lockstep import StepPair, TrainingSides
from pytest_accuracy.engine.judging.gaps import Gap
from pytest_accuracy.engine.judging.patterns import enclosing
from pytest_accuracy.messages import say
from pytest_accuracy.numerics.thresholds import HALVED_GRADIENT_SHARE, SAME_GRADIENT_SHARE


class MaskJudge:
    """For one run. Its gaps are about no single parameter, so they have no name."""

    def __init__(self, sides: TrainingSides) -> None:
        self._sides, self._has_drawn = sides, False
        self.warnings: list[str] = []

    def judge(self, pair: StepPair) -> Iterator[Gap]:
        if pair.target.redraws and not self._has_drawn:
            self._has_drawn = True
            yield self._drawn_again(pair)
        if pair.target.number == 1 and all(
            step.passes and step.passes[0].draws for step in (pair.baseline, pair.target)
        ):
            yield self._applied_again(pair)

    def _drawn_again(self, pair: StepPair) -> Gap:
        """The share of the masks in backward that are new."""
        sides = self._sides
        draws = sides.target.fresh_masks(pair.target) or []
        fresh = [draw for draw in draws if not sides.ignores(enclosing(draw.module))]
        if fresh and (own := sides.baseline.fresh_masks(pair.original)) != []:
            self.warnings.append(say("training.both_redraw" if own else "training.redraw_unknown"))
            fresh = []
        return Gap("", len(fresh) / len(pair.target.redraws), 0.0, "share")

    def _applied_again(self, pair: StepPair) -> Gap:
        """How differently the gradients answer to dropouts that halve their inputs."""
        sides, errors = self._sides, [0.0]
        baseline = sides.baseline.gradients_with_scaled_dropout(pair.original)
        has_same_outputs = any(index == 0 for index, _ in pair.outputs)
        if baseline and has_same_outputs:
            for path, (plain, halved) in sides.target.gradients_with_scaled_dropout(
                pair.target
            ).items():
                if path not in sides.matches.links or sides.ignores(sides.names(path)):
                    continue
                parts = [baseline.get(source, (0.0, 0.0)) for source in sides.matches.sources(path)]
                usual, wanted = (math.hypot(*each) for each in zip(*parts, strict=True))
                # Any other gradient is noise, or a piece of a fused one, or wrong in another way.
                if usual > sides.near and abs(plain - usual) <= SAME_GRADIENT_SHARE * usual:
                    errors.append(abs(halved - wanted) / max(usual, wanted))
        return Gap("", max(errors), HALVED_GRADIENT_SHARE + sides.near + sides.accepted_error)
