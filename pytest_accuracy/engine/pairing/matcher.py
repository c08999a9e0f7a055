"""Pairs calls one by one during the isolated run.

In a free run every value after a fault differs. In the isolated run they are equal again, so the
values that pass through a module can tell which of the baseline's modules it is.

Blocks are paired by the weights that they hold. So while those are on trial only layers with
weights are paired: a wrong block would hand its layers the very inputs that confirm the guess.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from itertools import accumulate, chain, islice
from math import prod

import numpy as np

from pytest_accuracy.catalogue.layers import kind_of
from pytest_accuracy.engine.pairing.forks import Branch, first_input, weight_shapes, where_they_part
from pytest_accuracy.engine.pairing.links import Link, Links
from pytest_accuracy.engine.pairing.names import Names, is_telling
from pytest_accuracy.engine.pairing.slots import TensorMatch, agrees, tensor_matches
from pytest_accuracy.numerics.dtypes import Array
from pytest_accuracy.numerics.layouts import Fusion
from pytest_accuracy.traces.calls import Call, End
from pytest_accuracy.traces.structure import Module, Structure, Weight, role

WINDOW = 48  # How far from the last pair, in calls, a match is looked for by value.
LEAST_OVERLAP = 0.7
MOST_CONTENTS = "most contents"
"""Such a pair may end elsewhere, so only the tensors that agree are its boundaries."""
FOLDED = "folded"
"""The target's layer stands for a layer and its batch norm, and may include the activation."""
Arrays = Mapping[str, Array]


@dataclass(frozen=True)
class CallMatch:
    calls: list[Call]
    """Several where the target fuses them, or folds one into the other."""
    method: str
    fusion: Fusion | None = None

    @property
    def call(self) -> Call:
        return self.calls[0]


class Matcher:
    def __init__(
        self,
        baseline: Structure,
        calls: list[Call],
        target: Structure,
        links: Links,
        names: Names,
        near: float,
    ) -> None:
        self.call_matches: dict[Call, CallMatch] = {}
        self.corrections: list[Link] = []
        """Links that data flow shows to be right, in the place of a guess in `links`."""
        self._calls, self._links, self._names = calls, links, names
        self._near = near
        self._calls_of: dict[Module, list[Call]] = defaultdict(list)
        for call in calls:
            self._calls_of[call.module].append(call)
        self._alike: dict[object, list[Call]] = defaultdict(list)
        for call in calls[1:]:
            if call.index == 0 and call.module.weights:
                self._alike[weight_shapes(call.module)].append(call)
        self._taken: set[tuple[Call, int | None]] = set()
        self._first_free: dict[tuple[Module, int | None], int] = {}
        self._visited: set[Module] = set()
        self._cursor = 0
        has_weights = (
            bool(call.module.weights) and not any(child.module.weights for child in call.children)
            for call in calls
        )
        self._weighted = [0, *accumulate(has_weights)]
        # For each module of a side, the baseline's weights that it holds or stands for.
        self._in_baseline = _contents(baseline, lambda weight: [weight] * (weight in links.used))
        self._in_target = _contents(
            target, lambda w: links.by_target[w].sources if w in links.by_target else []
        )
        self._held = set(self._in_target.values())
        self._holders: dict[frozenset[Weight], list[Module]] = defaultdict(list)
        for module in baseline.modules[1:]:
            if self._calls_of[module]:  # A list of layers holds weights too, and is never called.
                self._holders[self._in_baseline[module]].append(module)

    def enter(self, call: Call, inputs: Arrays) -> CallMatch | None:
        call_match = self._on_entry(call, inputs)
        self._visited.add(call.module)
        return self._settle(call, call_match)

    def leave(self, call: Call, inputs: Arrays, outputs: Arrays) -> CallMatch | None:
        """A layer without weights or a shared name is known only once its output is."""
        is_open = call not in self.call_matches and not self._in_target[call.module]
        if not (is_open and outputs) or self._links.is_on_trial:
            return self.call_matches.get(call)
        candidates = [
            each
            for each in self._nearby(call)
            if not self._in_baseline[each.module] and self._agree(each, "input", inputs)
        ]
        candidates.sort(key=lambda each: kind_of(each.module) != kind_of(call.module))
        same = [each for each in candidates if self._agree(each, "output", outputs)]
        # A layer that changes nothing, such as dropout in eval mode, cannot match one that does.
        is_idle = self._is_idle(inputs, outputs)
        sizes = [array.size for array in outputs.values()]
        placed = [
            each
            for each in candidates
            if not each.children
            and not call.children
            and (
                kind_of(each.module) == kind_of(call.module)
                or not (is_idle or self._agree(each, "output", inputs) or _sizes(each) != sizes)
            )
        ]
        found = same or placed
        return self._settle(call, CallMatch(found[:1], "data flow") if found else None)

    def elsewhere(self, call: Call, end: End, actual: Array) -> TensorMatch | None:
        """The baseline's tensor with this value, for a block that starts or ends at another step.

        It may lie beyond an activation or a sum, but never beyond a layer with weights.
        """
        call_match = self.call_matches[call].calls[0 if end == "input" else -1]
        middle = call_match.position if end == "input" else _last(call_match).position
        ends: tuple[End, End] = ("input", "output")
        options = (
            each
            for near in self._calls[max(middle - WINDOW, 0) : middle + WINDOW]
            for near_end in ends
            if self._phase(near, near_end) == self._phase(call_match, end)
            for each in tensor_matches([near], near_end).values()
            if each.shape == actual.shape
        )
        found = next((each for each in options if agrees(each, actual, self._near)), None)
        return found or (self._after_last_step(call, call_match) if end == "output" else None)

    def _after_last_step(self, call: Call, call_match: Call) -> TensorMatch | None:
        """If the block has a fault, no value matches. Its last layer may still be the one that the
        baseline calls right after its own block, and then that layer's output is the match.
        """
        after = _last(call_match).position + 1
        if not call.children or after == len(self._calls) or len(call_match.outputs) != 1:
            return None
        last, following = call.children[-1], self._calls[after]
        is_same_step = kind_of(last.module) == kind_of(following.module)
        is_fed = not set(call_match.outputs.values()).isdisjoint(following.inputs.values())
        is_free = last not in self.call_matches and not self._in_baseline[following.module]
        if not (is_free and is_same_step and is_fed):
            return None
        self._settle(last, CallMatch([following], "data flow"))
        return next(iter(tensor_matches([following], "output").values()), None)

    def _phase(self, call: Call, end: End) -> int:
        """How many of the baseline's layers with weights have run by then."""
        return self._weighted[call.position if end == "input" else _last(call).position + 1]

    def _settle(self, call: Call, call_match: CallMatch | None) -> CallMatch | None:
        if call_match:
            self.call_matches[call] = call_match
            part = call_match.fusion.part if call_match.fusion else None
            self._taken.update((each, part) for each in call_match.calls)
            self._cursor = call_match.call.position
        return call_match

    def _on_entry(self, call: Call, inputs: Arrays) -> CallMatch | None:
        module = call.module
        if call.parent is None:
            return CallMatch(self._calls[:1], "root")
        if module in self._names.mapped:
            return self._pick([self._names.mapped[module]], "mapping", inputs)
        if not self._in_target[module]:
            return None if self._links.is_on_trial else self._by_name(call, inputs)
        is_layer = not any(self._in_target[child] for child in module.children)
        if module not in self._visited and (is_layer or self._links.is_on_trial):
            self._follow_data_flow(call, inputs)
        if is_layer and (own := self._own_links(module)):
            return self._by_own_weights(call, own, inputs)
        return self._by_contents(module, inputs)

    def _own_links(self, module: Module) -> list[Link]:
        return [link for link in self._links.of(module) if link.target.kind != "constant"]

    def _by_name(self, call: Call, inputs: Arrays) -> CallMatch | None:
        scope = self._scope(call)
        same = [child for child in scope.module.children if child.name == call.module.name]
        named = self._names.equal.get(call.module) or next(iter(same), None)
        if named is None or self._in_baseline[named]:
            return None
        if not is_telling(named) and kind_of(named) != kind_of(call.module):
            return None
        calls = list(islice((c for c in self._free(named) if scope in c.lineage()), WINDOW))
        # A shared activation or a shifted index: only its input says which call this is.
        if len(self._calls_of[named]) > 1 or not is_telling(named):
            fitting = list(islice((c for c in calls if self._agree(c, "input", inputs)), 1))
            calls = fitting or (calls if is_telling(named) and len(calls) == 1 else [])
        return CallMatch(calls[:1], "name") if calls else None

    def _by_own_weights(self, call: Call, own: list[Link], inputs: Arrays) -> CallMatch | None:
        link = own[0]
        if fold := link.fold:
            modules = fold.layer["weight"].owner, fold.norm["mean"].owner
            calls = [each for module in modules for each in islice(self._free(module), 1)]
            return CallMatch(calls, FOLDED) if calls[1:] else None
        owners = [source.owner for source in link.sources]
        held = frozenset().union(*(self._in_baseline[owner] for owner in owners))
        if held != self._in_target[call.module] and link.method != "data flow":
            return self._by_contents(call.module, inputs)
        if link.fusion and link.fusion.part is None:
            calls = [each for owner in owners for each in islice(self._free(owner), 1)]
            return CallMatch(calls, "fused", link.fusion) if len(calls) == len(owners) else None
        # A norm that calls its own activation ends at a later step than a plain one.
        is_block = bool(owners[0].children) != bool(call.module.children) and not link.fusion
        return self._pick(owners, "contents" if is_block else link.method, inputs, link.fusion)

    def _follow_data_flow(self, call: Call, inputs: Arrays) -> None:
        """Of the baseline's layers with these shapes that read this very input, the most alike is
        the match. If that is not the one that was guessed, the two change places.
        """
        own = self._own_links(call.module)
        guessed = {source.owner for link in own for source in link.sources}
        if len(guessed) != 1 or any(link.is_certain or link.fusion for link in own):
            return
        (guess,), scope, branches = guessed, self._scope(call), self._links.branches
        branch = branches.get(call.module, Branch())

        def preference(other: Call) -> tuple[object, ...]:
            theirs, ahead = branches.get(other.module, Branch()), other.position - self._cursor
            is_guess, has_rank = other.module is guess, branch.rank == theirs.rank
            return branch.likeness(theirs), is_guess, has_rank, ahead >= 0, -abs(ahead)

        alike = [
            each
            for each in sorted(self._alike[weight_shapes(guess)], key=preference, reverse=True)
            if each.module is guess or ((each, None) not in self._taken and scope in each.lineage())
        ]
        # After a fault no input agrees, but the guess may still be the wrong one of its fork.
        read = [first_input(each) for each in self._calls_of[guess][:1]]
        agreeing = (each for each in alike if self._agree(each, "input", inputs))
        for other in chain(agreeing, (each for each in alike if first_input(each) in read)):
            if other.module is guess or self._exchange(guess, other.module):
                return

    def _exchange(self, guess: Module, other: Module) -> bool:
        """Gives the links of each of the baseline's two layers to the other one, if it may."""
        opposite = {guess: other, other: guess}
        links = [
            k for k in self._links.by_target.values() if any(w.owner in opposite for w in k.sources)
        ]
        if any(k.is_certain or k.fusion or k.target.owner in self._visited for k in links):
            return False
        if self._links.is_on_trial and not opposite.keys() <= self._links.branches.keys():
            return False
        # Names that both sides use win, so that layers in each other's place show as a fault.
        ends = where_they_part(each.path for each in opposite)
        names = {module: end[0] for module, end in zip(opposite, ends, strict=False)}
        if all(names.get(k.sources[0].owner) in k.target.owner.path.split(".") for k in links):
            return False
        changed = []
        for link in links:
            weights = {role(each): each for each in opposite[link.sources[0].owner].weights}
            changed.append(
                self._links.between(weights[role(link.sources[0])], link.target, "data flow")
            )
        self.corrections += filter(None, changed)
        self._links = self._links.with_links(filter(None, changed))
        return True

    def _by_contents(self, module: Module, inputs: Arrays) -> CallMatch | None:
        """Pairs blocks that hold the same weights. If they are nested, the innermost are paired."""
        if self._links.is_on_trial:
            return None
        contents = self._in_target[module]
        if not (holders := self._holders.get(contents, [])):
            return self._by_most_contents(module, inputs)
        if (named := self._names.equal.get(module)) in holders:
            is_innermost = not self._is_wrapper(module)
            if is_innermost == (named is holders[-1]):
                return self._pick([named], "name and weights", inputs)
        if self._is_wrapper(module):
            return self._pick(holders[:-1], "contents", inputs)
        return self._pick(holders[-1:], "contents", inputs)

    def _is_wrapper(self, module: Module) -> bool:
        """Whether all its weights are in one layer that it calls."""
        holders = (c for c in module.children if self._in_target[c] == self._in_target[module])
        # A folded layer stands for two of the baseline's, so its parent is the one that holds both.
        holders = (c for c in holders if not any(link.fold for link in self._links.of(c)))
        return any(not _is_collection(child) or self._is_wrapper(child) for child in holders)

    def _by_most_contents(self, module: Module, inputs: Arrays) -> CallMatch | None:
        """Pairs blocks that share most weights, as when the port keeps one of them elsewhere."""
        contents = self._in_target[module]
        if self._is_wrapper(module):
            return None

        def overlap(candidate: Module) -> float:
            held = self._in_baseline[candidate]
            return len(contents & held) / len(contents | held)

        owners = {each for weight in contents for each in weight.owner.lineage() if each.parent}
        alike = [
            each
            for each in owners
            if self._in_baseline[each] not in self._held and self._calls_of[each]
        ]
        best = max(alike, key=lambda each: (overlap(each), each.position), default=None)
        if best is None or overlap(best) <= LEAST_OVERLAP:
            return None
        call_match = self._pick([best], MOST_CONTENTS, inputs)
        return call_match if call_match and self._agree(call_match.call, "input", inputs) else None

    def _pick(
        self, modules: list[Module], method: str, inputs: Arrays, fusion: Fusion | None = None
    ) -> CallMatch | None:
        part = fusion.part if fusion else None
        calls = list(islice((c for module in modules for c in self._free(module, part)), WINDOW))
        if len(calls) > 1:
            calls = next(([c] for c in calls if self._agree(c, "input", inputs)), calls)
        return CallMatch(calls[:1], method, fusion) if calls else None

    def _free(self, module: Module, part: int | None = None) -> Iterator[Call]:
        """Those that are taken at the front are passed only once, for the sake of long loops."""
        calls, first = self._calls_of[module], self._first_free.get((module, part), 0)
        while first < len(calls) and (calls[first], part) in self._taken:
            first += 1
        self._first_free[module, part] = first
        return (
            calls[at] for at in range(first, len(calls)) if (calls[at], part) not in self._taken
        )

    def _scope(self, call: Call) -> Call:
        """The match of the nearest paired caller."""
        assert call.parent is not None
        return next(
            self.call_matches[up].call for up in call.parent.lineage() if up in self.call_matches
        )

    def _nearby(self, call: Call) -> list[Call]:
        scope = self._scope(call)
        window = self._calls[max(self._cursor - WINDOW, 0) : self._cursor + WINDOW]
        free = [c for c in window if (c, None) not in self._taken and scope in c.lineage()]
        return sorted(free, key=lambda each: each.position < self._cursor)

    def _agree(self, call: Call, end: End, arrays: Arrays) -> bool:
        first = next(iter(arrays.values()), None)
        if first is None:
            return not call.values(end)
        return any(agrees(each, first, self._near) for each in tensor_matches([call], end).values())

    @staticmethod
    def _is_idle(inputs: Arrays, outputs: Arrays) -> bool:
        pairs = zip(inputs.values(), outputs.values(), strict=False)
        return any(np.array_equal(before.ravel(), after.ravel()) for before, after in pairs)


def _is_collection(module: Module) -> bool:
    return module.builtin is not None and module.type.endswith(("List", "Dict"))


def _sizes(call: Call) -> list[int]:
    return [prod(value.shape) for value in call.outputs.values()]


def _last(call: Call) -> Call:
    return _last(call.children[-1]) if call.children else call


def _contents(
    structure: Structure, stands_for: Callable[[Weight], Iterable[Weight]]
) -> dict[Module, frozenset[Weight]]:
    """For each module, the baseline's saved weights that it and its descendants hold."""
    contents: dict[Module, frozenset[Weight]] = {}
    for module in reversed(structure.modules):
        own = (each for w in module.weights for each in stands_for(w) if each.kind != "constant")
        contents[module] = frozenset(own).union(*(contents[child] for child in module.children))
    return contents
