"""Pairs the weights that share neither a name nor a value, by shapes and by the order of use.

It is a first guess, which data flow corrects during the isolated run. It never looks at whether
the outputs agree, since the assignment that makes them agree can hide a wiring fault.
"""

from __future__ import annotations

from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from itertools import chain
from math import prod

from pytest_accuracy.engine.pairing.forks import where_they_part, word_of
from pytest_accuracy.engine.pairing.links import Links
from pytest_accuracy.numerics.dtypes import is_float
from pytest_accuracy.numerics.layouts import Shape
from pytest_accuracy.results.text import LAYER_NUMBER
from pytest_accuracy.traces.calls import Call
from pytest_accuracy.traces.structure import Module, Structure, Weight, is_saved, join, role

MOST_FUSED = 6


@dataclass(eq=False)
class Unit:
    """One layer's weights by role: a module's, or one loose parameter."""

    owner: Module
    name: str
    weights: dict[str, Weight]
    shape: Shape
    source: object = None
    """Equal for siblings that read the same input."""
    position: int = 0
    is_table: bool = False
    """It looks up ids, as an embedding does, so it is never fused with a layer that multiplies."""

    @property
    def family(self) -> Module | None:
        return self.owner if self.name != self.owner.name else self.owner.parent

    @property
    def path(self) -> str:
        return join(self.family.path if self.family else "", self.name)

    @property
    def word(self) -> str:
        return word_of(self.name)


def link_by_structure(
    baseline: Structure,
    baseline_calls: list[Call],
    target: Structure,
    target_calls: list[Call],
    links: Links,
    is_loaded: bool,
) -> None:
    sides = _units(baseline, baseline_calls, links), _units(target, target_calls, links)
    if is_loaded:
        _link_fused_by_value(sides, links)
    # Over the whole model the shapes may add up, though each side fuses in another block.
    for block in _blocks_of_other_shapes(sides, links):
        _link_fused(block, links)

    def exact(unit: Unit) -> object:
        return tuple(sorted((part, each.value.shape) for part, each in unit.weights.items()))

    def shape(unit: Unit) -> object:
        return unit.shape, len(unit.shape) < 2 and len(unit.weights) > 1

    for key in (exact, shape):
        _link_in_order(sides, key, links, equal_counts=True)
    _link_fused(sides, links)
    for key in (exact, shape):
        _link_in_order(sides, key, links, equal_counts=True)
    _link_in_order(sides, shape, links, equal_counts=False)
    singles = tuple(
        [
            Unit(unit.owner, each.name, {"weight": each}, links.shape(each), None, unit.position)
            for unit in units
            for each in unit.weights.values()
        ]
        for units in sides
    )
    _link_in_order(singles, lambda unit: tuple(sorted(unit.shape)), links, equal_counts=True)


def _units(structure: Structure, calls: list[Call], links: Links) -> list[Unit]:
    first_call = {call.module: call for call in reversed(calls)}
    grouped: dict[tuple[Module, str], dict[str, Weight]] = defaultdict(dict)
    for weight in filter(is_saved, structure.weights):
        stem, part = role(weight)
        grouped[weight.owner, stem][part] = weight
    units = []
    starts: dict[object, int] = {}
    for (owner, stem), weights in grouped.items():
        called: Module | None = owner
        while called is not None and called not in first_call:
            called = called.parent
        call = first_call.get(called) if called else None
        main = weights.get("weight") or next(iter(weights.values()))
        unit = Unit(owner, stem or owner.name, weights, links.shape(main))
        if call and called is owner and not stem and call.inputs:
            unit.source = (owner.parent, next(iter(call.inputs.values())))
            unit.is_table = not any(is_float(each.dtype) for each in call.inputs.values())
        # Siblings with one input may be called in any order, so they go by their definition.
        start = call.position if call else len(calls)
        starts[unit.source or unit] = min(start, starts.get(unit.source or unit, start))
        units.append(unit)
    units.sort(key=lambda unit: (starts[unit.source or unit], unit.owner.position))
    for position, unit in enumerate(units):
        unit.position = position
    return units


def _blocks_of_other_shapes(
    sides: tuple[list[Unit], ...], links: Links
) -> Iterator[tuple[list[Unit], ...]]:
    """Pairs of families whose matrices are as large in all, and are divided in another way. They
    go together as their paired layers do, or else in the order of use.
    """
    families: tuple[dict[Module | None, list[Unit]], ...] = defaultdict(list), defaultdict(list)
    for side, units in enumerate(sides):
        for unit in (each for each in units if len(each.shape) > 1):
            families[side][unit.family].append(unit)
    by_size: dict[int, tuple[list[Module | None], ...]] = defaultdict(lambda: ([], []))
    for side, members in enumerate(families):
        for family, units in members.items():
            by_size[sum(prod(unit.shape) for unit in units)][side].append(family)
    kin = {k.target.owner.parent: k.sources[0].owner.parent for k in links.by_target.values()}
    for sources, targets in by_size.values():
        in_order = dict(zip(targets, sources, strict=True)) if len(sources) == len(targets) else {}
        for target, source in (in_order | {t: kin[t] for t in targets if t in kin}).items():
            block = families[0][source], families[1][target]
            counts = [Counter(unit.shape for unit in units) for units in block]
            if source in sources and counts[0] != counts[1]:
                yield tuple(
                    [unit for unit in units if counts[0][unit.shape] != counts[1][unit.shape]]
                    for units in block
                )


def _is_free(unit: Unit, links: Links) -> bool:
    return not any(weight in links for weight in unit.weights.values())


def _link_in_order(
    sides: tuple[list[Unit], ...], key: Callable[[Unit], object], links: Links, equal_counts: bool
) -> None:
    groups: dict[object, tuple[list[Unit], list[Unit]]] = defaultdict(lambda: ([], []))
    for side, units in enumerate(sides):
        for unit in units:
            if _is_free(unit, links):
                groups[key(unit)][side].append(unit)
    for sources, targets in groups.values():
        if len(sources) != len(targets):
            if equal_counts or not sources or not targets:
                continue
            sources, targets = _nearest(sources, targets, sides, links)
        for source, unit in zip(
            _by_numbers(_by_names(sources, targets), targets), targets, strict=True
        ):
            for part in unit.weights.keys() & source.weights.keys():
                if link := links.between(source.weights[part], unit.weights[part], "structure"):
                    links.add(link)


def _nearest(
    sources: list[Unit], targets: list[Unit], sides: tuple[list[Unit], ...], links: Links
) -> tuple[list[Unit], list[Unit]]:
    """One side has more units. Keeps those of them that lie nearest to the other side's, where a
    unit's place is the number of paired units before it.
    """
    anchors = [[unit.position for unit in units if not _is_free(unit, links)] for units in sides]
    places = [
        [bisect_left(anchors[side], unit.position) for unit in units]
        for side, units in enumerate((sources, targets))
    ]
    many = int(len(targets) > len(sources))
    chosen: list[int] = []
    for done, place in enumerate(places[1 - many]):
        last = len(places[many]) - (len(places[1 - many]) - done)
        options = range(chosen[-1] + 1 if chosen else 0, last + 1)
        chosen.append(min(options, key=lambda index: abs(places[many][index] - place)))
    if many:
        return sources, [targets[index] for index in chosen]
    return [sources[index] for index in chosen], targets


def _by_names(sources: list[Unit], targets: list[Unit]) -> list[Unit]:
    """Reorders layers to which both sides give the same names, within a block or all over. Two that
    the port uses in each other's place then show as a fault.
    """
    result = list(sources)
    blocks = defaultdict(list)
    for index, (source, unit) in enumerate(zip(sources, targets, strict=True)):
        blocks[source.family, unit.family].append(index)
    for indices in (*blocks.values(), range(len(targets))):
        theirs, ours = (
            list(map(tuple, where_they_part(units[index].path for index in indices)))
            for units in (sources, targets)
        )
        if ours and sorted(set(theirs)) == sorted(ours):
            named = dict(zip(theirs, indices, strict=True))
            for index, name in zip(indices, ours, strict=True):
                result[index] = sources[named[name]]
    return result


def _by_numbers(sources: list[Unit], targets: list[Unit]) -> list[Unit]:
    """Reorders layers that both sides number alike, such as experts that run in any order."""
    result, series = list(sources), defaultdict(list)
    for index, pair in enumerate(zip(sources, targets, strict=True)):
        series[tuple(LAYER_NUMBER.sub("*", unit.path) for unit in pair)].append(index)
    for indices in series.values():
        theirs, ours = (
            {tuple(LAYER_NUMBER.findall(units[index].path)): index for index in indices}
            for units in (sources, targets)
        )
        if theirs.keys() == ours.keys() and len(ours) == len(indices):
            for numbers, index in ours.items():
                result[index] = sources[theirs[numbers]]
    return result


def _link_fused_by_value(sides: tuple[list[Unit], ...], links: Links) -> None:
    """The rows of a loaded fused matrix show which matrices it joins, and in which order."""

    def row(unit: Unit, index: int) -> bytes:
        weight = unit.weights["weight"]
        matrix = weight.value.read().squeeze()
        return (matrix.T if links.is_transposed(weight) else matrix)[index].tobytes()

    for side in (1, 0):
        wholes, others = (
            [u for u in sides[s] if _is_free(u, links) and u.shape[1:] and "weight" in u.weights]
            for s in (side, 1 - side)
        )
        starts = {row(unit, 0): unit for unit in others if unit.shape[0]}
        for whole in wholes:
            parts, filled = [], 0
            while filled < whole.shape[0] and (part := starts.get(row(whole, filled))):
                parts.append(part)
                filled += part.shape[0]
            if filled == whole.shape[0] and len(set(parts)) == len(parts) > 1:
                _link_run(whole, _in_named_order(whole, parts), side == 1, links)


def _link_fused(sides: tuple[list[Unit], ...], links: Links) -> None:
    def is_free(run: list[Unit]) -> bool:
        return all(_is_free(unit, links) for unit in run)

    # Where two siblings are paired already, so are their families.
    kin = defaultdict(list)
    for link in links.by_target.values():
        target, baseline = link.target.owner.parent, link.sources[0].owner.parent
        kin[target].append(baseline)
        kin[baseline].append(target)
    for side in (1, 0):
        wholes, others = ([u for u in sides[s] if _is_free(u, links)] for s in (side, 1 - side))
        surplus = Counter(unit.shape for unit in wholes)
        surplus.subtract(unit.shape for unit in others)
        runs: dict[object, list[list[Unit]]] = defaultdict(list)
        for run in _runs(others):
            shape = (sum(unit.shape[0] for unit in run), *run[0].shape[1:])
            runs[shape].append(run)
            runs[shape, run[0].family].append(run)
        for whole in wholes:
            related = (run for family in kin[whole.family] for run in runs[whole.shape, family])
            free = filter(is_free, chain(related, runs[whole.shape]))
            first = next((run for run in free if run[0].is_table == whole.is_table), None)
            if first and surplus[whole.shape] > 0:
                surplus[whole.shape] -= 1
                # Its name may spell siblings that are not called one after the other.
                siblings = (
                    u
                    for u in others
                    if u.family is first[0].family and u.shape[1:] == whole.shape[1:]
                )
                spelled = [unit for unit in siblings if unit.word and unit.word in whole.word]
                fits = len(spelled) > 1 and sum(unit.shape[0] for unit in spelled) == whole.shape[0]
                options = filter(is_free, [*runs[whole.shape, first[0].family], *[spelled] * fits])
                parts = max(options, key=partial(_suits, whole))
                _link_run(whole, _in_named_order(whole, parts), side == 1, links)


def _suits(whole: Unit, run: list[Unit]) -> tuple[bool, bool]:
    """Whether the fused name spells these, as "to_kv" does, and whether they share an input."""
    is_spelled = all(unit.word and unit.word in whole.word for unit in run)
    return is_spelled, len({unit.source or unit for unit in run}) == 1


def _runs(units: list[Unit]) -> Iterator[list[Unit]]:
    """Neighbouring siblings that could be one fused layer, in the order of use."""
    families = defaultdict(list)
    for unit in units:
        if len(unit.shape) >= 2:
            families[unit.family, unit.shape[1:]].append(unit)
    for members in families.values():
        for start in range(len(members)):
            for stop in range(start + 2, min(len(members), start + MOST_FUSED) + 1):
                yield members[start:stop]


def _in_named_order(whole: Unit, run: list[Unit]) -> list[Unit]:
    """A fused layer's name may spell its order, as "qkv" and "gate_up_proj" do."""
    name = "qkv" if {unit.word for unit in run} <= set("qkv") else whole.word
    if all(unit.word and unit.word in whole.word for unit in run):
        name = whole.word
    if all(unit.word and unit.word in name for unit in run):
        return sorted(run, key=lambda unit: name.index(unit.word))
    return run


def _link_run(whole: Unit, run: list[Unit], is_target: bool, links: Links) -> None:
    for part, weight in whole.weights.items():
        pieces = [unit.weights[part] for unit in run if part in unit.weights]
        if sum(prod(piece.value.shape) for piece in pieces) == prod(weight.value.shape):
            sides = (pieces, [weight]) if is_target else ([weight], pieces)
            for link in links.fused(*sides, "fused"):
                links.add(link)
