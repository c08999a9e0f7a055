"""Judges all that a call returns and writes, apart from the values of its tensors and numbers.

That is text, keys, the number and the order of items, and what only one of the sides writes.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import pairwise, takewhile
from typing import NamedTuple

from pytest_accuracy.engine.judging.patterns import enclosing, is_ignored
from pytest_accuracy.engine.judging.scratch import is_scratch
from pytest_accuracy.engine.pairing.names import RETURNED
from pytest_accuracy.engine.pairing.outputs import EffectPair
from pytest_accuracy.engine.sides import Sides
from pytest_accuracy.messages import listed, say
from pytest_accuracy.numerics.dtypes import is_float
from pytest_accuracy.settings import Side
from pytest_accuracy.traces.calls import Call
from pytest_accuracy.traces.effects import Effect, Part, Step
from pytest_accuracy.traces.runner import Ability, Observer


@dataclass(frozen=True)
class Mismatch:
    """A failure that no error measures."""

    kind: str
    names: list[str]
    summary: str
    hint: str
    module: int = 0
    """The position of the target's module that is to blame."""


class _Returned(NamedTuple):
    """One side of a paired effect."""

    side: Side
    effect: Effect
    root: Call
    paired: set[str]


class OutputJudge:
    def __init__(self, sides: Sides, root: Call, pairs: Iterable[EffectPair], near: float) -> None:
        self.mismatches: list[Mismatch] = []
        self.warnings: list[str] = []
        self.own_state: list[EffectPair] = []
        """State that could not be compared, and that no checkpoint holds."""
        self.texts = 0
        """How many were compared."""
        self._sides, self._near = sides, near
        self._roots: dict[Side, Call] = {"baseline": sides.baseline.calls[0], "target": root}
        # Otherwise it is a dump, or a recording of format 1.
        self._is_all_stored = all(each.effects for each in self._roots.values())
        for pair in pairs:
            if is_ignored(sides.settings, enclosing(pair.either.name)):
                continue
            if pair.baseline and pair.target:
                self._judge_parts(pair, pair.baseline, pair.target)
            else:
                self._judge_one_sided(pair, "baseline" if pair.baseline else "target")

    def _fail(self, kind: str, names: list[str], summary: str, hint: str, module: int = 0) -> None:
        if all(each.summary != summary for each in self.mismatches):
            self.mismatches.append(Mismatch(kind, names, summary, hint, module))

    def _judge_one_sided(self, pair: EffectPair, side: Side) -> None:
        effect, root = pair.either, self._roots[side]
        summary = say("outputs.only_one_writes", side=side, name=effect.label)
        hint = say("outputs.write_alike", name=effect.name)
        if effect.kind == "state" and self._is_layers_counter(effect, side):
            return
        if not self._is_all_stored:
            self.warnings.append(say("warnings.never_stored", names=effect.label))
        elif pair.link and pair.is_saved:
            self._fail(
                "one_sided_write", [effect.label], summary, hint, pair.link.target.owner.position
            )
        elif effect.kind == "state":
            self.own_state.append(pair)
        elif is_scratch(getattr(self._sides, side), root, effect, self._near):
            self.warnings.append(say("warnings.overwritten_input", side=side, name=effect.name))
        else:
            self._fail("one_sided_write", [effect.label], summary, hint)

    def _is_layers_counter(self, effect: Effect, side: Side) -> bool:
        """Such as the `num_batches_tracked` of torch's BatchNorm, which no port needs."""
        module = getattr(self._sides, side).structure.modules[effect.position]
        value = self._roots[side].outputs.get(effect.label)
        return bool(module.builtin and value and not value.shape and not is_float(value.dtype))

    def _judge_parts(self, pair: EffectPair, baseline: Effect, target: Effect) -> None:
        judged = {
            n: o
            for n, o in pair.names.items()
            if not self._is_ignored(baseline.parts[o], baseline)
            and not self._is_ignored(target.parts[n], target)
        }
        for name, other in judged.items():
            if name not in pair.matches:
                self._judge_plain(other, baseline.parts[other], target.parts[name], target)
        one = _Returned("baseline", baseline, self._roots["baseline"], set(pair.names.values()))
        other_side = _Returned("target", target, self._roots["target"], set(pair.names))
        if baseline.kind == "state":
            if any(self._unpaired(each) for each in (one, other_side)):
                self.own_state.append(pair)
            return
        before = len(self.mismatches)
        self._judge_unpaired(one, other_side)
        self._judge_unpaired(other_side, one)
        if len(self.mismatches) == before:
            parts = [(baseline.parts[o], target.parts[n]) for n, o in judged.items()]
            self._judge_keys(parts)
            self._judge_order(baseline, parts)
        if longer := [
            name for name, match in pair.matches.items() if match.window and name in judged
        ]:
            shapes = self._roots["target"].outputs[longer[0]].shape, pair.matches[longer[0]].shape
            names = _listed(longer)
            self.warnings.append(
                say("warnings.longer_cache", names=names, target=shapes[0], baseline=shapes[1])
            )

    def _judge_plain(self, name: str, expected: Part, actual: Part, effect: Effect) -> None:
        shown = name or say("forward.output")
        if expected.kind == actual.kind == "opaque":
            if not expected.is_bookkeeping and effect.kind != "state":
                self.warnings.append(say("warnings.opaque", name=shown, type=expected.text))
        elif (expected.kind, expected.text) == (actual.kind, actual.text):
            self.texts += 1
        elif self._varies(name, expected):
            self.warnings.append(say("warnings.varies", names=shown))
        else:
            wanted, found = _described(expected, actual), _described(actual, expected)
            summary = say("outputs.other_value", name=shown, target=found, baseline=wanted)
            module = effect.position if effect.kind == "state" else 0
            self._fail("other_text", [name], summary, say("outputs.same_value", name=name), module)

    def _varies(self, name: str, part: Part) -> bool:
        """Whether the baseline itself gives other text in another run, such as a time or an id."""
        if not self._sides.baseline.can(Ability.RERUN):
            return False
        effects = self._sides.baseline.run(Observer()).without_crash().calls[0].effects
        return not any(each.parts.get(name) == part for each in effects)

    def _is_ignored(self, part: Part, effect: Effect) -> bool:
        return is_ignored(self._sides.settings, names_of(effect, part))

    def _unpaired(self, own: _Returned) -> dict[str, Part]:
        return {
            name: part
            for name, part in own.effect.parts.items()
            if name not in own.paired and part.kind not in ("none", "empty")
            if not (part.is_bookkeeping or self._is_ignored(part, own.effect))
        }

    def _judge_unpaired(self, own: _Returned, other: _Returned) -> None:
        unpaired = self._unpaired(own)
        if own.side == "target" and not self._is_all_stored:
            if new := [
                name
                for name, part in unpaired.items()
                if part.kind != "tensor"
                or (part.steps[-1:] and part.steps[-1].container == "object")
            ]:
                self.warnings.append(say("warnings.never_stored", names=_listed(new)))
            unpaired = {name: part for name, part in unpaired.items() if name not in new}
        items = _Items(own, other)
        # Whoever has named the outputs of an ONNX file has chosen which of them it has.
        is_chosen = self._sides.target.structure.framework == "onnx" and not any(
            step.is_position for part in other.effect.parts.values() for step in part.steps[:1]
        )
        wrong = [
            name
            for name, part in unpaired.items()
            if items.is_one_of_many(name)
            or _comes_too_early(part, own)
            or (own.side == "baseline" and _is_expected(part, other) and not is_chosen)
        ]
        if wrong and own.side == "baseline":
            names = list(
                dict.fromkeys(
                    ".".join(filter(None, [own.effect.name, *unpaired[n].keys])) for n in wrong
                )
            )
            summary = say("outputs.missing", outputs=_listed(wrong))
            self._fail(
                "missing_outputs", wrong, summary, say("outputs.return_too", outputs=names[:3])
            )
        elif wrong:
            summary = say("outputs.more_items", outputs=_listed(wrong))
            self._fail("extra_outputs", wrong, summary, say("outputs.same_items"))
        if rest := [name for name in unpaired if name not in wrong]:
            self.warnings.append(
                say("warnings.one_sided_output", side=own.side, outputs=_listed(rest))
            )

    def _judge_keys(self, pairs: list[tuple[Part, Part]]) -> None:
        """Another key fails in the same kind of container, where one caller serves both."""
        mapping = self._sides.settings.mapping
        for expected, actual in pairs:
            if (depth := _first_other_key(expected, actual)) is None:
                continue
            wanted, found = (".".join(part.keys[: depth + 1]) for part in (expected, actual))
            if any(RETURNED + name in mapping for name in enclosing(".".join(expected.keys))):
                continue
            summary = say("outputs.other_key", baseline=wanted, target=found)
            hint = say("outputs.same_key", mapping={RETURNED + wanted: RETURNED + found})
            step, own_step = expected.steps[depth], actual.steps[depth]
            if self._is_all_stored and step.container == own_step.container:
                self._fail("other_key", [wanted], summary, hint)
            else:
                self.warnings.append(summary)

    def _judge_order(self, baseline: Effect, pairs: list[tuple[Part, Part]]) -> None:
        order = ", ".join(dict.fromkeys(part.keys[0] for part, _ in pairs if part.steps))
        swaps = list(_swaps(pairs, [part.keys for part in baseline.parts.values()]))
        if any(theirs.is_ordered and own.is_ordered for theirs, own in swaps):
            summary, hint = say("outputs.other_order", order=order), say("causes.return_in_order")
            self._fail("swapped_outputs", [], summary, hint)
        elif swaps:
            self.warnings.append(say("warnings.tuple_reordered", order=order))


def names_of(effect: Effect, part: Part) -> list[str]:
    """For `ignore` and `accept`: the part's own name, and that of each container around it."""
    return enclosing(".".join(filter(None, [effect.name, *part.keys])))


class _Items:
    """Tells one more item of a collection, such as a detection or a layer of a cache, from an
    output of another kind that only one side returns.
    """

    def __init__(self, own: _Returned, other: _Returned) -> None:
        self._own = own
        parts = own.effect.parts
        forms: dict[str, set[object]] = {}
        for name, part in parts.items():
            forms.setdefault("".join(part.keys[:1]), set()).add(self._form(name, from_top=True))
        # The outputs in a tuple are one collection only if they are containers, and all alike.
        is_uniform = len({frozenset(each) for each in forms.values()}) == 1
        self._from_top = any(
            p.steps and (p.steps[0].container == "list" or (is_uniform and p.steps[1:]))
            for p in parts.values()
        )
        self._paired = {self._form(name, self._from_top) for name in own.paired}
        self._empty = {
            p.keys for p in other.effect.parts.values() if (p.kind, p.text) == ("empty", "list")
        }

    def is_one_of_many(self, name: str) -> bool:
        keys = self._own.effect.parts[name].keys
        is_empty_there = any(keys[:end] in self._empty for end in range(len(keys) + 1))
        return is_empty_there or self._form(name, self._from_top) in self._paired

    def _form(self, name: str, from_top: bool) -> object:
        """Its place without the positions in it, and its number of axes."""
        part, value = self._own.effect.parts[name], self._own.root.outputs.get(name)
        keys = tuple(
            "*" if step.key.isdigit() and (depth or from_top) else step.key
            for depth, step in enumerate(part.steps)
        )
        return keys, value and len(value.shape)


def _comes_too_early(part: Part, own: _Returned) -> bool:
    """An item of a tuple that stands before a paired one, and so moves it."""
    if not (part.steps and part.steps[0].is_position):
        return False
    positions = {
        int(p.keys[0])
        for n, p in own.effect.parts.items()
        if n in own.paired and p.steps and p.keys[0].isdigit()
    }
    return int(part.keys[0]) not in positions and int(part.keys[0]) < max(positions, default=0)


def _is_expected(part: Part, target: _Returned) -> bool:
    """Where both sides return the same kind of container, the target must have all but a cache."""
    firsts = [each.steps[0] for each in (part, *target.effect.parts.values()) if each.steps]
    is_same_kind = (
        len(firsts) > 1 and bool(part.steps) and firsts[0].is_position == firsts[1].is_position
    )
    is_attribute = part.kind != "tensor" and any(step.container == "object" for step in part.steps)
    return is_same_kind and not (part.is_in_cache or is_attribute or part.kind == "opaque")


def _first_other_key(expected: Part, actual: Part) -> int | None:
    """The depth at which the two are found under different keys, in containers with keys."""
    if expected.is_in_cache or actual.is_in_cache:
        return None
    for depth, (one, other) in enumerate(zip(expected.steps, actual.steps, strict=False)):
        if one.is_position != other.is_position:
            break
        if not one.is_position and one.key != other.key:
            return depth
    return None


def _swaps(
    pairs: list[tuple[Part, Part]], order: list[tuple[str, ...]]
) -> Iterator[tuple[Step, Step]]:
    """Each side's container in which two parts stand the other way round, unless both have keys."""
    rank = {keys: at for at, keys in enumerate(order)}
    for (first, own_first), (second, own_second) in pairwise(pairs):
        if rank[first.keys] > rank[second.keys]:
            theirs, own = _fork(first, second), _fork(own_first, own_second)
            is_cache = first.is_in_cache and second.is_in_cache and not theirs.is_ordered
            if (theirs.is_ordered or own.is_ordered) and not is_cache:
                yield theirs, own
    for expected, actual in pairs:  # A None may have changed places with a tensor.
        for theirs, own in zip(expected.steps[:1], actual.steps[:1], strict=False):
            if (
                theirs.is_position
                and own.is_position
                and theirs.length == own.length
                and theirs.key != own.key
                and len(expected.steps) == len(actual.steps)
            ):
                yield theirs, own


def _fork(one: Part, other: Part) -> Step:
    """The step out of the innermost container that holds both."""
    steps = zip(one.steps, other.steps, strict=False)
    return next((a for a, b in steps if a.key != b.key), Step("dict", ""))


def _described(part: Part, other: Part) -> str:
    """Long text is shown from just before the place where it differs from the other."""
    if part.kind != "text":
        return say("outputs.a_value", kind=part.text or part.kind)
    same = takewhile(bool, map(str.__eq__, part.text, other.text))
    start = max(sum(same) - 20, 0)
    return repr(("..." if start else "") + part.text[start : start + 60])


def _listed(names: list[str]) -> str:
    first = listed(name or say("forward.its_tensor") for name in names[:3])
    return first + (say("common.and_more", number=len(names) - 3) if names[3:] else "")
