"""Pairs what two models return and write, part by part, whatever containers each one uses."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace

from pytest_accuracy.engine.pairing.links import Link
from pytest_accuracy.engine.pairing.names import RETURNED
from pytest_accuracy.engine.pairing.slots import TensorMatch, arrange
from pytest_accuracy.engine.sides import Sides
from pytest_accuracy.numerics.difference import sampled_error
from pytest_accuracy.numerics.dtypes import Array, is_float
from pytest_accuracy.numerics.summaries import (
    Summarised,
    estimated_difference,
    summarised,
    whole_of,
)
from pytest_accuracy.numerics.values import Value
from pytest_accuracy.traces.calls import Call, Slot
from pytest_accuracy.traces.effects import Effect, Part, output_with
from pytest_accuracy.traces.structure import Module, join

MOST_SEARCHED = 200
"""With more parts left than this, trying each against each by value would take too long."""


@dataclass(frozen=True)
class EffectPair:
    """One of the two is None if only the other side writes it."""

    baseline: Effect | None
    target: Effect | None
    names: Mapping[str, str] = field(default_factory=dict)
    """For each paired part of the target, the baseline's name."""
    matches: Mapping[str, TensorMatch] = field(default_factory=dict)
    """For those of them that are tensors or numbers."""
    link: Link | None = None
    """For state that is a weight of both sides."""

    @property
    def either(self) -> Effect:
        found = self.baseline or self.target
        assert found is not None
        return found

    @property
    def is_saved(self) -> bool:
        """State that a checkpoint holds is a result. Other state may be only a side's own cache."""
        weights = (self.link.target, *self.link.sources) if self.link else ()
        return bool(weights) and all(each.kind != "constant" for each in weights)


class OutputPairing:
    def __init__(
        self,
        sides: Sides,
        root: Call,
        arrays: Mapping[str, Array],
        modules: Mapping[Module, Module],
        near: float,
    ) -> None:
        """`arrays` are the target's, and `modules` has the baseline's for each of the target's."""
        self._sides, self._arrays, self._modules, self._near = sides, arrays, modules, near
        self._baseline, self._target = sides.baseline.calls[0], root

    def pairs(self) -> Iterator[EffectPair]:
        output, *written = self._baseline.effects or [output_with(self._baseline.outputs)]
        own_output, *own_written = self._target.effects or [output_with(self._arrays)]
        yield self._pair_parts(output, own_output)
        links = {link.target.path: link for link in self._sides.links.by_target.values()}
        for own in own_written:
            link = links.get(own.name) if own.kind == "state" else None
            match = next((each for each in written if self._is_match(each, own, link)), None)
            written = [each for each in written if each is not match]
            pair = self._pair_parts(match, own) if match else EffectPair(None, own)
            yield replace(pair, link=link)
        links = {link.sources[0].path: link for link in links.values()}
        for each in written:
            yield EffectPair(
                each, None, link=links.get(each.name) if each.kind == "state" else None
            )

    def _is_match(self, baseline: Effect, target: Effect, link: Link | None) -> bool:
        if baseline.kind != target.kind:
            return False
        if baseline.kind == "argument":
            is_renamed = baseline.name not in self._target.passed
            return baseline.name == target.name or (
                is_renamed and baseline.position == target.position
            )
        if link:
            return link.sources[0].path == baseline.name and not link.fusion
        module = self._modules.get(self._sides.target.structure.modules[target.position])
        is_same_name = module is not None and join(module.path, target.attribute) == baseline.name
        return is_same_name and baseline.before == target.before

    def _pair_parts(self, baseline: Effect, target: Effect) -> EffectPair:
        """By their place, then by value, and then in order: first those of one shape, then any."""
        left, unpaired = _values_of(baseline), _values_of(target)
        names: dict[str, str] = {}

        def take(accepts: Callable[[str, str], object], is_in_place: bool = False) -> None:
            places = {part.keys: name for name, part in left.items()}
            for name, part in list(unpaired.items()):
                others: Iterable[str] = (n for n, each in left.items() if not each.is_bookkeeping)
                if is_in_place:
                    others = left.keys() & {places.get(self._renamed(part))}
                elif part.is_bookkeeping or self._is_not_stored(part):
                    continue
                if (other := next((n for n in others if accepts(name, n)), None)) is not None:
                    names[name] = other
                    del left[other], unpaired[name]

        def is_same_place(name: str, other: str) -> bool:
            """Positions shift when one side returns more, so then the values must agree too."""
            steps = zip(unpaired[name].steps, left[other].steps, strict=False)
            lengths = [(a.length, b.length) for a, b in steps if a.is_position and b.is_position]
            is_as_long = all(a == b for a, b in lengths) or places_are_equal
            return is_as_long or agrees(name, other)

        def match(name: str, other: str) -> TensorMatch | None:
            return self._fitted(baseline, name, other, _is_cache(unpaired[name], left[other]))

        def agrees(name: str, other: str) -> bool:
            if "text" in (unpaired[name].kind, left[other].kind):
                return (unpaired[name].kind, unpaired[name].text) == (
                    left[other].kind,
                    left[other].text,
                )
            found = match(name, other)
            return found is not None and self._error(found, name) <= self._near

        def is_alike(name: str, other: str) -> bool:
            if (found := match(name, other)) is None:
                return unpaired[name].kind == left[other].kind in ("text", "opaque")
            return is_float(found.dtype) == is_float(self._arrays[name].dtype.name)

        places_are_equal = {p.keys for p in left.values()} == {p.keys for p in unpaired.values()}
        take(is_same_place, is_in_place=True)
        if min(len(left), len(unpaired)) <= MOST_SEARCHED:
            take(agrees)
        take(is_alike)
        counts = [sum(not p.is_bookkeeping for p in each.values()) for each in (left, unpaired)]
        if not names or counts[0] == counts[1]:
            take(lambda name, other: not names or _could_be(unpaired[name], left[other]))
        names = {name: names[name] for name in target.parts if name in names}
        return self._with_matches(EffectPair(baseline, target, names))

    def _with_matches(self, pair: EffectPair) -> EffectPair:
        """State of another shape is left unpaired, since it may be a table of another size."""
        assert pair.baseline and pair.target
        names, matches = dict(pair.names), {}
        for name, other in pair.names.items():
            if name not in self._arrays or other not in self._baseline.outputs:
                continue
            is_cache = _is_cache(pair.target.parts[name], pair.baseline.parts[other])
            if found := self._fitted(pair.baseline, name, other, is_cache):
                matches[name] = found
            elif pair.baseline.kind == "state" or (is_cache and self._windows(name, other)):
                del names[name]
            else:
                matches[name] = TensorMatch((Slot(self._baseline, "output", other),))
        return replace(pair, names=names, matches=matches)

    def _fitted(self, effect: Effect, name: str, other: str, is_cache: bool) -> TensorMatch | None:
        """None if the shapes do not fit. Only state may have another layout."""
        if name not in self._arrays or other not in self._baseline.outputs:
            return None
        match, actual = TensorMatch((Slot(self._baseline, "output", other),)), self._arrays[name]
        if match.shape == actual.shape:
            return match
        if effect.kind == "state":
            return arrange(match, actual, self._near)
        own = self._target.outputs.get(name)
        if not is_cache or (isinstance(own, Summarised) and not own.whole):
            return None
        windows = (replace(match, window=each) for each in self._windows(name, other))
        return min(windows, key=lambda each: self._error(each, name), default=None)

    def _windows(self, name: str, other: str) -> list[tuple[slice, ...]]:
        """A cache that is longer along one axis has the baseline's at its end, or at its start."""
        shape, longer = self._baseline.outputs[other].shape, self._arrays[name].shape
        axes = [at for at, (a, b) in enumerate(zip(shape, longer, strict=False)) if a != b]
        if len(shape) != len(longer) or len(axes) != 1 or not 0 < shape[axes[0]] < longer[axes[0]]:
            return []
        size, whole = shape[axes[0]], (slice(None),) * axes[0]
        return [(*whole, slice(-size, None)), (*whole, slice(size))]

    def _error(self, match: TensorMatch, name: str) -> float:
        own = self._target.outputs.get(name)
        if match.window and own and (whole := whole_of(own)):
            sides = match.slots[0].value, Value.of(match.within(whole.read()))
            return estimated_difference(summarised(sides[0]), summarised(sides[1]), True).error
        return sampled_error(match.read(), match.within(self._arrays[name]))

    def _renamed(self, part: Part) -> tuple[str, ...]:
        """The part's keys, as the user's `mapping` says that the baseline has them."""
        for theirs, own in self._sides.settings.mapping.items():
            prefix = tuple(own.removeprefix(RETURNED).split("."))
            if theirs.startswith(RETURNED) and part.keys[: len(prefix)] == prefix:
                return *theirs.removeprefix(RETURNED).split("."), *part.keys[len(prefix) :]
        return part.keys

    def _is_not_stored(self, part: Part) -> bool:
        """A recording of format 1 has no text, and of the plain numbers only some."""
        return not self._baseline.effects and part.kind != "tensor"


def _values_of(effect: Effect) -> dict[str, Part]:
    """The text in a cache names dtypes and devices, which each framework spells in its own way."""
    return {
        name: part
        for name, part in effect.parts.items()
        if part.kind in ("tensor", "number")
        or (part.kind in ("text", "opaque") and not part.is_in_cache)
    }


def _is_cache(*parts: Part) -> bool:
    """By its name or its class, or as nested tuples with keys and values for each layer."""
    is_legacy = all(
        len(p.steps) > 2
        and p.steps[-1].length in (2, 4)
        and p.steps[-1].is_position
        and p.steps[-2].is_position
        for p in parts
    )
    return is_legacy or any(part.is_in_cache for part in parts)


def _could_be(one: Part, other: Part) -> bool:
    """Two parts of other shapes are one output gone wrong, unless one of them is a cache."""
    return one.is_in_cache == other.is_in_cache
