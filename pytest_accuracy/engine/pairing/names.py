"""Pairs by name: the user's `mapping`, and paths that are equal but for a wrapper's prefix."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from difflib import get_close_matches

from pytest_accuracy.engine.pairing.links import Link, Links
from pytest_accuracy.errors import CannotCheck
from pytest_accuracy.messages import say
from pytest_accuracy.traces.structure import Module, Structure, Weight, join, role

# "qkv[1]" is the second part of a fused layer, "qkv[1/12]" the same within each of 12 heads.
SUFFIX = re.compile(r"(?P<path>.*?)(?P<T>\.T)?(?:\[(?P<part>\d+)(?:/(?P<groups>[1-9]\d*))?\])?")
Named = Module | Weight
RETURNED = "return."
"""An entry of `mapping` that starts so pairs two outputs, such as "return.logits"."""


@dataclass
class Names:
    """For a module of the target, the baseline's."""

    mapped: dict[Module, Module] = field(default_factory=dict)
    equal: dict[Module, Module] = field(default_factory=dict)


def is_telling(module: Module) -> bool:
    """An index in a Sequential says little, since one more layer in the port shifts them all."""
    return not module.name.isdigit()


def pair_names(
    baseline: Structure, target: Structure, mapping: Mapping[str, str], links: Links
) -> Names:
    """Also adds the weight links that `mapping` states."""
    names = Names()
    fusions: dict[Named, list[tuple[int, int, Named]]] = defaultdict(list)
    for key, value in mapping.items():
        if key.startswith(RETURNED):
            continue
        left, right = SUFFIX.fullmatch(key), SUFFIX.fullmatch(value)
        assert left and right
        for source, own in _matches(key, value, left["path"], right["path"], baseline, target):
            if left["part"] or right["part"]:
                suffix, whole, part = (left, source, own) if left["part"] else (right, own, source)
                fusions[whole].append((int(suffix["part"]), int(suffix["groups"] or 1), part))
            else:
                _map(source, own, bool(left["T"] or right["T"]), names, links)
    in_baseline = {*baseline.modules, *baseline.weights} if fusions else set()
    for whole, parts in fusions.items():
        _map_fused(whole, sorted(parts, key=lambda part: part[0]), whole in in_baseline, links)
    _pair_equal_paths(baseline, target, names)
    return names


def _matches(
    key: str, value: str, left: str, right: str, baseline: Structure, target: Structure
) -> list[tuple[Named, Named]]:
    if left.count("*") != right.count("*"):
        raise CannotCheck(say("engine.mapping_stars", key=key, value=value))
    pattern = re.compile("(.*)".join(map(re.escape, left.split("*"))))
    sources, targets = _by_path(baseline), _by_path(target)
    found, wanted = [], []
    for path, named in sources.items():
        if match := pattern.fullmatch(path):
            pieces = zip(right.split("*"), (*match.groups(), ""), strict=True)
            wanted.append("".join(fixed + filled for fixed, filled in pieces))
            if type(targets.get(wanted[-1])) is type(named):
                found.append((named, targets[wanted[-1]]))
    if found:
        return found
    side, path, known = ("target", wanted[0], targets) if wanted else ("baseline", left, sources)
    near = ", ".join(get_close_matches(path, known, 3, 0.4) or list(known)[1:4])
    raise CannotCheck(
        say("engine.mapping_matches_nothing", key=key, value=value, side=side, path=path, near=near)
    )


def _by_path(structure: Structure) -> dict[str, Named]:
    named: list[Named] = [*structure.modules, *structure.weights]
    return {each.path: each for each in named}


def _map(baseline: Named, target: Named, transpose: bool, names: Names, links: Links) -> None:
    found: list[Link] = []
    if isinstance(baseline, Module) and isinstance(target, Module):
        names.mapped[target] = baseline
        found = links.by_role(baseline, target, "mapping")
    elif isinstance(baseline, Weight) and isinstance(target, Weight):
        if (link := links.between(baseline, target, "mapping")) is None:
            first, second = (f"{each.path} {each.value.shape}" for each in (baseline, target))
            raise CannotCheck(say("engine.mapping_shapes", baseline=first, target=second))
        found = [link]
    for link in found:
        link.is_certain = True
        link.transpose_sources |= transpose and len(links.shape(link.target)) == 2
        links.add(link)


def _map_fused(
    whole: Named, parts: list[tuple[int, int, Named]], is_baseline: bool, links: Links
) -> None:
    for weight in whole.weights if isinstance(whole, Module) else [whole]:
        pieces = [each for _, _, part in parts for each in _in_role(part, weight)]
        sides = ([weight], pieces) if is_baseline else (pieces, [weight])
        found = links.fused(*sides, "mapping", parts[0][1]) if len(pieces) > 1 else []
        if not found or not all(link.fits() for link in found):
            path, shape = weight.path, weight.value.shape
            paths = ", ".join(part.path for _, _, part in parts)
            raise CannotCheck(say("engine.mapping_rows", path=path, shape=shape, parts=paths))
        for link in found:
            link.is_certain = True
            links.add(link)


def _in_role(part: Named, like: Weight) -> list[Weight]:
    if isinstance(part, Weight):
        return [part]
    return [weight for weight in part.weights if role(weight)[1] == role(like)[1]]


def _pair_equal_paths(baseline: Structure, target: Structure, names: Names) -> None:
    starts = [(inner, target.root) for inner in _wrapped(baseline.root)]
    starts += [(baseline.root, inner) for inner in _wrapped(target.root)]
    best = max(starts, key=lambda start: sum(1 for _ in _alike(*start)))
    for start in [(baseline.root, target.root), best, *((b, t) for t, b in names.mapped.items())]:
        names.equal.update(_alike(*start))
    taken = set(names.mapped.values())
    names.equal = {t: b for t, b in names.equal.items() if t not in names.mapped and b not in taken}


def _wrapped(root: Module) -> list[Module]:
    """The root, and what it may be a wrapper of."""
    return [root, *root.children[:8], *(m for c in root.children[:2] for m in c.children[:2])]


def _alike(baseline: Module, target: Module) -> Iterator[tuple[Module, Module]]:
    by_path = {module.path: module for module in baseline.walk()}
    for module in target.walk():
        path = join(baseline.path, module.path.removeprefix(target.path).lstrip("."))
        if module is not target and path in by_path:
            yield module, by_path[path]
