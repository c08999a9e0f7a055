"""What differs between two sides before any arithmetic: versions, settings, arguments, weights."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass

from pytest_accuracy.catalogue import layers
from pytest_accuracy.diagnosis.causes.weights import ROUNDINGS, differs
from pytest_accuracy.numerics.difference import relative_error
from pytest_accuracy.numerics.dtypes import narrowest, rounding
from pytest_accuracy.pairing.links import Link, Links
from pytest_accuracy.pairing.structural import is_saved
from pytest_accuracy.recordings.summaries import Summarised, estimated_difference, summarised
from pytest_accuracy.results.check import Environment
from pytest_accuracy.results.text import figure, name_modules
from pytest_accuracy.runtimes.structure import Module, Structure

ROUGH_STATISTICS = 1e-4


@dataclass(frozen=True)
class Setting:
    """An argument, an attribute or the mode of a module, as each side has it."""

    type: str
    name: str
    baseline: str
    target: str


def of_environment(before: Environment, now: Environment) -> Iterator[str]:
    """Only what both have: two frameworks' own versions and switches say nothing of each other."""
    if before.runtime.partition(":")[0] != now.runtime.partition(":")[0]:
        return
    for old, new in ((before.versions, now.versions), (before.switches, now.switches)):
        for name in old:
            if new.get(name, old[name]) != old[name]:
                yield f"{name} was {old[name]} and is now {new[name]}."
    for name, then, present in (
        ("The device", before.devices, now.devices),
        ("The weights' dtype", before.dtypes, now.dtypes),
    ):
        if then and present and then != present:
            yield f"{name} was {', '.join(then)} and is now {', '.join(present)}."


def differing_settings(pairs: Mapping[Module, Module]) -> dict[Setting, list[Module]]:
    """`pairs` gives the baseline's module for each of the target's, which the result lists."""
    found = defaultdict(list)
    for ours, theirs in pairs.items():
        if ours.training != theirs.training and not ours.children:
            found[Setting("", "training", str(theirs.training), str(ours.training))].append(ours)
        if layers.kind_of(ours) == layers.kind_of(theirs):
            for name, (old, new) in layers.differing_arguments(theirs, ours).items():
                if repr(old) != repr(new):
                    found[Setting(ours.type, name, repr(old), repr(new))].append(ours)
    return found


def weight_gap(link: Link) -> float:
    """0 for a weight that is the baseline's but for rounding, or whose summary cannot tell."""
    ours, theirs = link.target.value, link.sources[0].value
    if not isinstance(ours, Summarised) and not isinstance(theirs, Summarised):
        return relative_error(link.expected(), ours.read()) if differs(link) else 0.0
    if link.fusion:
        return 0.0
    expected, actual = summarised(theirs), summarised(ours)
    error = estimated_difference(expected, actual, link.turn_sources == link.turn_target).error
    is_rough = expected.summary.sketch is None or actual.summary.sketch is None
    # A sketch may double a distance.
    limit = 2 * ROUNDINGS * rounding(narrowest(ours.dtype, theirs.dtype))
    return error if error > max(limit, ROUGH_STATISTICS * is_rough) else 0.0


def of_modules(pairs: Mapping[Module, Module]) -> Iterator[str]:
    for setting, modules in differing_settings(pairs).items():
        yield (
            f"{setting.name} was {setting.baseline} and is now {setting.target} in "
            f"{name_modules(pairs[module].path for module in modules)}."
        )
    retyped = defaultdict(list)
    for ours, theirs in pairs.items():
        if layers.kind_of(ours) != layers.kind_of(theirs):
            retyped[theirs.type, ours.type].append(theirs.path)
    for (old, new), paths in retyped.items():
        yield f"The class was {old} and is now {new} for {name_modules(paths)}."


def of_weights(before: Structure, now: Structure, links: Links) -> Iterator[str]:
    gaps = {link.target.path: weight_gap(link) for link in links.by_target.values()}
    if moved := [path for path, gap in gaps.items() if gap]:
        yield f"The weights {name_modules(moved)} moved, by up to {figure(max(gaps.values()))}."
    for structure, words in ((before, "gone"), (now, "new")):
        if alone := [w.path for w in structure.weights if is_saved(w) and w not in links]:
            yield f"The weights {name_modules(alone)} are {words}."


def of_sources(recorded: Mapping[str, str], now: Mapping[str, str]) -> Iterable[str]:
    edited = [name for name in recorded if now.get(name, recorded[name]) != recorded[name]]
    return [f"The source in {', '.join(edited[:5])} was edited."] if edited else []
