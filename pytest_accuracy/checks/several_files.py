"""Two folders that hold several runs each, as one result."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from pathlib import Path
from typing import TypeVar

from pytest_accuracy.errors import CannotCheck
from pytest_accuracy.files.names import natural_order
from pytest_accuracy.messages import say, sentences
from pytest_accuracy.results.check import Check

Result = TypeVar("Result", bound=Check)


def first_that_differs(
    baselines: Mapping[str, Path],
    targets: Mapping[str, Path],
    compare: Callable[[Path, Path], Result],
    noun: str,
) -> Result:
    """Pairs by name. Every pair is compared, and the first that fails is shown in full."""
    if not baselines or not targets:
        side = "target" if baselines else "baseline"
        raise CannotCheck(say("checks.holds_none", side=side, noun=noun))
    if len(baselines) == len(targets) == 1:
        return compare(*baselines.values(), *targets.values())
    if lacking := baselines.keys() - targets.keys():
        name, others = min(lacking) or say("checks.no_step_or_rank"), ", ".join(sorted(targets)[:5])
        raise CannotCheck(say("checks.target_lacks_run", noun=noun, name=name, names=others))
    names = sorted(baselines, key=natural_order)
    results = {name: compare(baselines[name], targets[name]) for name in names}
    failed = [name for name in names if results[name].verdict != "pass"]
    shown = (failed or names)[0]
    result = results[shown]
    tally = say("checks.some_differ", failed=len(failed), total=len(names), noun=noun)
    result.headline = sentences(tally, say("common.colon", first=shown, second=result.headline))
    result.notes += [
        say("checks.differs_too", name=name, headline=results[name].headline) for name in failed[1:]
    ]
    if extra := sorted(targets.keys() - baselines.keys()):
        result.notes.append(say("common.only_target_has", extra=", ".join(extra[:5])))
    return result
