"""Under weights="copy" or "random": the copy would be right in another order, or transposed.

That may be how the port stores its weights, or a wiring fault in its code. Only the user knows,
so it fails, with the `mapping` that accepts it.
"""

from __future__ import annotations

import json
import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from itertools import islice, permutations
from math import gcd

from pytest_accuracy.diagnosis.case import Case
from pytest_accuracy.diagnosis.hypothesis import Hypothesis
from pytest_accuracy.numerics.values import Store
from pytest_accuracy.pairing.links import Link
from pytest_accuracy.runtimes.structure import Module

MOST_ORDERS = 24


def guesses(case: Case) -> Iterator[Hypothesis]:
    if case.sides.settings.weights == "check" or case.stretch.is_free:
        return
    ran = {call.module for call in case.stretch.scope.children if not call.children}
    modules = list(dict.fromkeys([*case.modules, *sorted(ran, key=lambda each: each.position)]))
    yield from _transposed(case)
    yield from _fused(case, modules)
    yield from _reordered(case, modules)


def _transposed(case: Case) -> Iterator[Hypothesis]:
    for link in (link for module in case.modules for link in case.sides.links.of(module)):
        shape = case.sides.links.shape(link.target)
        if len(shape) == 2 and shape[0] == shape[1] and not link.fusion:
            mapping = {link.sources[0].path: f"{link.target.path}.T"}
            turned = replace(link, turn_sources=not link.turn_sources)
            yield _hypothesis(
                case, "transposed", f"{link.target.name} transposed", [turned], mapping
            )


def _fused(case: Case, modules: list[Module]) -> Iterator[Hypothesis]:
    links = case.sides.links
    by_whole = defaultdict(list)
    for link in (link for module in modules for link in links.of(module) if link.fusion):
        by_whole[link.target if len(link.sources) > 1 else link.sources[0]].append(link)
    by_owner = defaultdict(list)
    for whole, found in by_whole.items():
        parts = found[0].sources if len(found[0].sources) > 1 else [each.target for each in found]
        by_owner[whole.owner].append((whole, parts, found[0]))
    for fusions in by_owner.values():
        whole, parts, link = fusions[0]
        assert link.fusion is not None
        natural, common = tuple(range(len(parts))), gcd(*link.fusion.sizes)
        options = [(order, 1) for order in islice(permutations(natural), 1, MOST_ORDERS)]
        options += [(natural, groups) for groups in range(2, common + 1) if common % groups == 0]
        for order, groups in options:
            changed = []
            for each, pieces, _ in fusions:
                pieces = [pieces[index] for index in order]
                sides = (pieces, [each]) if whole is link.target else ([each], pieces)
                changed += links.fused(*sides, "fused", groups)
            suffix = "" if groups == 1 else f"/{groups}"
            entries = [
                (parts[index].owner.path, f"{whole.owner.path}[{place}{suffix}]")
                for place, index in enumerate(order)
            ]
            mapping = dict(entries) if whole is link.target else {b: a for a, b in entries}
            names = ", ".join(parts[index].owner.name for index in order)
            how = f"interleaved in {groups} groups" if groups > 1 else f"in the order {names}"
            yield _hypothesis(
                case, "fused_order", f"{whole.owner.name}'s rows {how}", changed, mapping
            )


def _reordered(case: Case, modules: list[Module]) -> Iterator[Hypothesis]:
    links = case.sides.links
    alike = defaultdict(list)
    for module in modules:
        own = links.of(module)
        if own and not any(link.is_certain or link.fusion for link in own):
            alike[module.parent, own[0].target.value.shape].append(
                (own[0].sources[0].owner, module)
            )
    for pairs in alike.values():
        for order in islice(permutations(pairs), 1, MOST_ORDERS):
            moved = [(new[0], old[1]) for new, old in zip(order, pairs, strict=True) if new != old]
            changed = [link for pair in moved for link in links.by_role(*pair, "structure")]
            how = ", ".join(f"{theirs.name} in {ours.name}" for theirs, ours in moved)
            mapping = {theirs.path: ours.path for theirs, ours in moved}
            yield _hypothesis(case, "order", f"another order ({how})", changed, mapping)


def _hypothesis(
    case: Case, kind: str, how: str, links: list[Link], mapping: dict[str, str]
) -> Hypothesis:
    general = dict(_for_every_layer(*entry) for entry in mapping.items())
    entries = json.dumps(general if len(general) == len(mapping) else mapping, ensure_ascii=False)
    return Hypothesis(
        kind=f"wiring_{kind}",
        mistake=(how,),
        domain="checkpoint",
        stage="weights",
        summary=f"The target agrees only with {how}. Either it stores its weights so, "
        "or its code has them swapped or transposed.",
        hint=f"If the port means to store them so, accept it with mapping={entries}",
        change=how,
        mend=lambda: case.target.with_weights(
            ((link.target, link.expected()) for link in links), Store(case.sides.settings.memory_mb)
        ),
        frees_children=True,
        places=links[0].target.owner.built_at[:1],
    )


def _for_every_layer(theirs: str, ours: str) -> tuple[str, str]:
    """Stars the first index that both paths share."""
    indices = [re.search(r"(?<![^.])\d+(?=\.)", path) for path in (theirs, ours)]
    if not (indices[0] and indices[1] and indices[0][0] == indices[1][0]):
        return theirs, ours
    first, second = (f"{at.string[: at.start()]}*{at.string[at.end() :]}" for at in indices if at)
    return first, second
