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


class WeightMatches:
    """For each of the target's saved weights, by path, the baseline's that it stands for."""

    def __init__(self, links: Links) -> None:
        self.links: dict[str, Link] = {}
        self.plain_tensors: set[str] = set()
        """The target's plain tensors that stand for parameters. They are followed like buffers."""
        for target, link in links.by_target.items():
            if target.kind == "constant" and all(s.kind == "parameter" for s in link.sources):
                self.plain_tensors.add(target.path)
            is_saved = all(weight.kind != "constant" for weight in (target, *link.sources))
            if is_saved or target.path in self.plain_tensors:
                self.links.setdefault(_path(target), link)

    def sources(self, path: str) -> list[str]:
        return [_path(source) for source in self.links[path].sources]

    def values(self, baseline: Mapping[str, Value]) -> Values:
        found = {}
        for path, link in self.links.items():
            if all(source in baseline for source in self.sources(path)):
                sources = [replace(each, value=baseline[_path(each)]) for each in link.sources]
                read = replace(link, sources=sources).expected
                found[path] = Value(link.target.value.shape, sources[0].value.dtype, read)
        return found

    def step(self, baseline: Step) -> Step:
        rules = {
            # The state is kept as norms, which cannot be split or joined like a fused weight.
            path: replace(rule, state={}) if link.fusion else rule
            for path, link in self.links.items()
            if (rule := baseline.rules.get(self.sources(path)[0]))
        }
        return replace(
            baseline,
            before=self.values(baseline.before),
            after=self.values(baseline.after),
            raw=self.values(baseline.raw),
            gradients=self.values(baseline.gradients),
            rules=rules,
        )

    def floors(self, baseline: Mapping[str, Floor]) -> dict[str, Floor]:
        parts = {p: [baseline[s] for s in self.sources(p) if s in baseline] for p in self.links}
        return {
            path: Floor(math.hypot(*(f.noise for f in each)), math.hypot(*(f.kink for f in each)))
            for path, each in parts.items()
        }
