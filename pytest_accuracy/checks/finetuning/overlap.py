"""How much of two logs was really compared. A pass needs enough, and says what it left out."""

from __future__ import annotations

from collections.abc import Collection, Iterable

import numpy as np

from pytest_accuracy.checks.finetuning.divergence import Aligned
from pytest_accuracy.checks.finetuning.logs.log import Floats, Log
from pytest_accuracy.checks.finetuning.phrases import listing
from pytest_accuracy.errors import CannotCheck
from pytest_accuracy.messages import say
from pytest_accuracy.numerics.thresholds import (
    ENOUGH_POINTS,
    FEWEST_LOSSES,
    LEAST_OVERLAP,
    LOSS_SHARE,
)


def require_enough_in_common(baseline: Log, target: Log, pair: Aligned) -> None:
    ours, theirs, common = baseline[pair.name].steps, target[pair.name].steps, pair.steps
    sparser = min(len(ours), len(theirs))
    if len(common) < max(FEWEST_LOSSES, min(LEAST_OVERLAP * sparser, ENOUGH_POINTS)):
        raise CannotCheck(
            say(
                "finetuning.too_few_common",
                common=len(common),
                baseline=len(ours),
                target=len(theirs),
            )
        )
    # A resumed run's log starts late and is whole. One that ends early may have crashed.
    last = max(ours[-1], theirs[-1])
    if common[-1] - common[0] < LEAST_OVERLAP * (last - common[0]) * (1 - 1 / len(common)):
        raise CannotCheck(
            say(
                "finetuning.ends_too_early",
                baseline=baseline.when(ours[-1]),
                target=target.when(theirs[-1]),
                until=common[-1],
            )
        )
    # Two runs do not restart alike by accident, so these are passes that the steps do not count.
    restart_alike = len(baseline.replaced) == len(target.replaced) >= sparser / 2
    if restart_alike and _differ(baseline.replaced, target.replaced, LOSS_SHARE):
        raise CannotCheck(
            say("finetuning.several_passes", path=target.path, losses=len(target.replaced))
        )


def reservations(
    baseline: Log, target: Log, pairs: list[Aligned], names: Iterable[str]
) -> list[str]:
    """`names` are the series that should have been compared."""
    ours, theirs = baseline[pairs[0].name].steps, target[pairs[0].name].steps
    found = []
    interval = max(np.diff(steps).max(initial=0) for steps in (ours, theirs))
    if abs(ours[-1] - theirs[-1]) >= max(interval, 1e-9):
        ends = {"baseline": baseline.when(ours[-1]), "target": target.when(theirs[-1])}
        found.append(say("finetuning.divergence.lengths", **ends))
    if abs(ours[0] - theirs[0]) > interval:
        starts = {"baseline": baseline.when(ours[0]), "target": target.when(theirs[0])}
        found.append(say("finetuning.divergence.starts", **starts))
    if _differ(baseline.replaced, target.replaced):
        found.append(say("finetuning.common.restarted"))
    if unmatched := [name for name in names if all(name != pair.name for pair in pairs)]:
        found.append(say("finetuning.divergence.unmatched", names=listing(unmatched)))
    ended = [
        pair.name
        for pair in pairs[1:]
        if (steps := baseline[pair.name].steps)[steps <= theirs[-1]].max(initial=0)
        > target[pair.name].steps[-1]
    ]
    return found + ([say("finetuning.divergence.stops", names=listing(ended))] if ended else [])


def differing_unjudged(baseline: Log, target: Log, judged: Collection[str]) -> list[str]:
    """Under the files' own names."""

    def unjudged(log: Log) -> dict[str, Floats]:
        others = (name for name in log.series if name not in judged and name != "epoch")
        return log.skipped | {log.sources.get(name, name): log[name].values for name in others}

    ours, theirs = unjudged(baseline), unjudged(target)
    return [
        name
        for name in ours | theirs
        if name not in ours or name not in theirs or _differ(ours[name], theirs[name])
    ]


def _differ(ours: Floats, theirs: Floats, share: float = 0.0) -> bool:
    return len(ours) != len(theirs) or not np.allclose(theirs, ours, share, 0, equal_nan=True)
