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

from pytest_accuracy.causes.registry import register
from pytest_accuracy.engine.hypothesis import Hypothesis, once_per_fault
from pytest_accuracy.engine.layer_fault import LayerFault
from pytest_accuracy.engine.pairing.links import Link, loading
from pytest_accuracy.messages import say
from pytest_accuracy.traces.structure import Module

MOST_ORDERS = 24


@register("guess", order=30, only=LayerFault)
def guesses(fault: LayerFault) -> Iterator[Hypothesis]:
    if fault.sides.settings.weights == "check" or fault.segment.is_free:
        return
    ran = {call.module for call in fault.segment.scope.children if not call.children}
    modules = list(dict.fromkeys([*fault.modules, *sorted(ran, key=lambda each: each.position)]))
    yield from _transposed(fault)
    yield from _fused(fault, modules)
    yield from _reordered(fault, modules)


def _transposed(fault: LayerFault) -> Iterator[Hypothesis]:
    for link in (link for module in fault.modules for link in fault.sides.links.of(module)):
        shape = fault.sides.links.shape(link.target)
        if len(shape) == 2 and shape[0] == shape[1] and not link.fusion:
            mapping = {link.sources[0].path: f"{link.target.path}.T"}
            how = say("causes.transposed", name=link.target.name)
            yield _hypothesis(fault, "transposed", how, [link.transposed()], mapping)


def _fused(fault: LayerFault, modules: list[Module]) -> Iterator[Hypothesis]:
    links = fault.sides.links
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
            how = say("causes.rows_in_order", name=whole.owner.name, parts=names)
            if groups > 1:
                how = say("causes.rows_interleaved", name=whole.owner.name, groups=groups)
            yield _hypothesis(fault, "fused_order", how, changed, mapping)


def _reordered(fault: LayerFault, modules: list[Module]) -> Iterator[Hypothesis]:
    links = fault.sides.links
    alike = defaultdict(list)
    for module in modules:
        own = links.of(module)
        if own and not any(link.is_certain or link.fusion for link in own):
            pair = own[0].sources[0].owner, module
            alike[module.parent, own[0].target.value.shape].append(pair)
    for pairs in alike.values():
        for order in islice(permutations(pairs), 1, MOST_ORDERS):
            moved = [(new[0], old[1]) for new, old in zip(order, pairs, strict=True) if new != old]
            changed = [link for pair in moved for link in links.by_role(*pair, "structure")]
            places = (say("causes.part_in", baseline=b.name, target=t.name) for b, t in moved)
            how = say("causes.another_order", places=", ".join(places))
            mapping = {baseline.path: target.path for baseline, target in moved}
            yield _hypothesis(fault, "order", how, changed, mapping)


def _hypothesis(
    fault: LayerFault, kind: str, how: str, links: list[Link], mapping: dict[str, str]
) -> Hypothesis:
    general = dict(_for_every_layer(*entry) for entry in mapping.items())
    entries = json.dumps(general if len(general) == len(mapping) else mapping, ensure_ascii=False)
    return Hypothesis(
        kind=f"wiring_{kind}",
        mistake=(how,),
        domain="checkpoint",
        stage="weights",
        summary=say("causes.layout_differs", how=how),
        hint=say("causes.accept_layout", entries=entries),
        changes=[loading(links, how)],
        seen_as=_with_children(fault),
        places=links[0].target.owner.built_at[:1],
    )


def _for_every_layer(baseline: str, target: str) -> tuple[str, str]:
    """Puts `*` in the place of the first layer number, if both paths have the same one."""
    indices = [re.search(r"(?<![^.])\d+(?=\.)", path) for path in (baseline, target)]
    if not (indices[0] and indices[1] and indices[0][0] == indices[1][0]):
        return baseline, target
    first, second = (f"{at.string[: at.start()]}*{at.string[at.end() :]}" for at in indices if at)
    return first, second


@once_per_fault
def _with_children(fault: LayerFault) -> LayerFault:
    """Other weights reach into the segment's children, so those must run too."""
    return replace(fault, segment=replace(fault.segment, is_free=True))
