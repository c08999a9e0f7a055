"""Two folders that hold several runs each, as one result."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from pathlib import Path
from typing import TypeVar

from pytest_accuracy.errors import CannotCheck
from pytest_accuracy.files.names import natural_order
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
        raise CannotCheck(f"The {'target' if baselines else 'baseline'} holds no {noun}.")
    if len(baselines) == len(targets) == 1:
        return compare(*baselines.values(), *targets.values())
    if lacking := baselines.keys() - targets.keys():
        raise CannotCheck(
            f"The target has no {noun} {min(lacking) or 'without a step or a rank'}; it has "
            f"{', '.join(sorted(targets)[:5])}. Give folders of the same runs, or name one of each."
        )
    names = sorted(baselines, key=natural_order)
    results = {name: compare(baselines[name], targets[name]) for name in names}
    failed = [name for name in names if results[name].verdict != "pass"]
    shown = (failed or names)[0]
    result = results[shown]
    result.headline = f"{len(failed)} of {len(names)} {noun}s differ. {shown}: {result.headline}"
    result.notes += [f"{name} differs too: {results[name].headline}." for name in failed[1:]]
    if extra := sorted(targets.keys() - baselines.keys()):
        result.notes.append(f"Only the target has {', '.join(extra[:5])}.")
    return result
