"""The baseline's step in the target's terms: its paths, its layouts, its fused weights."""

from __future__ import annotations

import math
from collections.abc import Mapping
from dataclasses import replace

from pytest_accuracy.engine.pairing.links import Link, Links
from pytest_accuracy.numerics.values import Value
from pytest_accuracy.traces.steps import Floor, Step, Values
from pytest_accuracy.traces.structure import Weight


def _path(weight: Weight) -> str:
    return (weight.tied_to or weight).path


class Counterparts:
    def __init__(self, links: Links) -> None:
        self.links: dict[str, Link] = {}
        self.plain_tensors: set[str] = set()
        """The target's that stand for parameters. They are followed like buffers."""
        for target, link in links.by_target.items():
            if target.kind == "constant" and all(s.kind == "parameter" for s in link.sources):
                self.plain_tensors.add(target.path)
            is_saved = all(weight.kind != "constant" for weight in (target, *link.sources))
            if is_saved or target.path in self.plain_tensors:
                self.links.setdefault(_path(target), link)

    def sources(self, path: str) -> list[str]:
        return [_path(source) for source in self.links[path].sources]

    def values(self, theirs: Mapping[str, Value]) -> Values:
        found = {}
        for path, link in self.links.items():
            if all(source in theirs for source in self.sources(path)):
                sources = [replace(each, value=theirs[_path(each)]) for each in link.sources]
                read = replace(link, sources=sources).expected
                found[path] = Value(link.target.value.shape, sources[0].value.dtype, read)
        return found

    def step(self, theirs: Step) -> Step:
        rules = {
            # A norm cannot be cut or joined as its tensor is.
            path: replace(rule, state={}) if link.fusion else rule
            for path, link in self.links.items()
            if (rule := theirs.rules.get(self.sources(path)[0]))
        }
        return replace(
            theirs,
            before=self.values(theirs.before),
            after=self.values(theirs.after),
            raw=self.values(theirs.raw),
            gradients=self.values(theirs.gradients),
            rules=rules,
        )

    def floors(self, theirs: Mapping[str, Floor]) -> dict[str, Floor]:
        parts = {
            path: [theirs[s] for s in self.sources(path) if s in theirs] for path in self.links
        }
        return {
            path: Floor(math.hypot(*(f.noise for f in each)), math.hypot(*(f.kink for f in each)))
            for path, each in parts.items()
        }
