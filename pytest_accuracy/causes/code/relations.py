"""Says how a guilty line's value relates to the baseline's."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass

from pytest_accuracy.causes.code.matching import Result, Twins
from pytest_accuracy.causes.code.substitution import Blame
from pytest_accuracy.engine.layer_fault import LayerFault
from pytest_accuracy.messages import say
from pytest_accuracy.numerics.dtypes import Array, is_float
from pytest_accuracy.numerics.layouts import regroups
from pytest_accuracy.numerics.relations import Relation, function_between, relate
from pytest_accuracy.numerics.values import Value

MOST_KNOWN = 16
DEEPEST = 4


@dataclass(frozen=True)
class Account:
    sentence: str
    relation: Relation
    is_of_input: bool = False
    """It is about a value that came into the line, so a step may be missing before it."""
    result: Result | None = None
    """The target's value that it is about, if an operation of the segment made that."""


def account(fault: LayerFault, twins: Twins, blame: Blame | None) -> Account | None:
    known = _known(fault)
    pairs = [(ours.value, theirs.value) for ours, theirs in (blame.swaps if blame else {}).items()]
    for ours, theirs in [*pairs[:2], (twins.wrong, Value.of(fault.expected))]:
        chain = list(_aligned(twins, ours, theirs))
        for subject, wrong, right, is_input in reversed(chain):
            actual, expected = wrong.read(), right.read()
            if regroups(expected.shape, actual.shape):
                expected = expected.reshape(actual.shape)
            relation = relate(expected, actual, twins.tolerance, known)
            relation = relation or _other_function(twins, wrong, right)
            if relation:
                return Account(
                    say("causes.value_is", subject=subject, words=relation.words),
                    relation,
                    is_input,
                    twins.ours.maker(wrong),
                )
    return None


def _aligned(twins: Twins, ours: Value, theirs: Value) -> Iterator[tuple[str, Value, Value, bool]]:
    """While both sides ran the same operation, the fault is in the one operand that differs."""
    mine, other = twins.ours.maker(ours), twins.theirs.maker(theirs)
    yield say("causes.its_value"), ours, theirs, False
    for _ in range(DEEPEST):
        if mine is None or other is None or not _are_alike(mine, other):
            return
        operands = zip(
            mine.operation.inputs.values(), other.operation.inputs.values(), strict=False
        )
        differing = [(a, b) for a, b in operands if not twins.are_twins(b, a.read())]
        if len(differing) != 1:
            return
        word, (ours, theirs) = mine.operation.word, differing[0]
        place = mine.operation.place
        mine = twins.ours.maker(ours, mine.operation)
        other = twins.theirs.maker(theirs, other.operation)
        yield (
            say("causes.input_of", word=word),
            ours,
            theirs,
            mine is None or mine.operation.place != place,
        )


def _are_alike(mine: Result, other: Result) -> bool:
    one, two = (each.operation.word.removesuffix("s") for each in (mine, other))
    return one == two or {one, two} <= {"matmul", "bmm", "mm", "batchmatmul"}


def _other_function(twins: Twins, wrong: Value, right: Value) -> Relation | None:
    """Both sides apply a known function to one and the same value."""
    actual, expected, tolerance = wrong.read(), right.read(), max(twins.tolerance, 1e-6)
    if extra := function_between(expected, actual, tolerance):
        words = say("causes.extra_function", extra=extra)
        return Relation("step_extra", words, say("causes.remove_function", extra=extra), 0.0)
    inputs = (v for operation in twins.ours.operations for v in operation.inputs.values())
    shared = {
        twins.ours.print_of(v): v for v in inputs if v.shape == wrong.shape and twins.has_twin(v)
    }
    for source in list(shared.values())[:4]:
        theirs = function_between(source.read(), expected, tolerance)
        if theirs and (ours := function_between(source.read(), actual, tolerance)) != theirs:
            words = say(
                "causes.other_function",
                target=ours or say("causes.another_function"),
                baseline=theirs,
            )
            return Relation(
                "other_function", words, say("causes.use_function", baseline=theirs), 0.0
            )
    return None


def _known(fault: LayerFault) -> dict[str, Array]:
    """The values that a forgotten term could be, nearest first."""
    scope, end = fault.segment.call_matches[0], fault.boundary.match.slots[0].call
    named = {say("causes.the_input", name=name): value for name, value in scope.inputs.items()}
    named |= {
        say("causes.the_weight", name=weight.name): weight.value for weight in scope.module.weights
    }
    before = [call for call in scope.children if end is scope or call.position < end.position]
    for call in reversed(before):
        for word, values in (("output", call.outputs), ("input", call.inputs)):
            for value in list(values.values())[:1]:
                if value not in named.values():
                    named[f"{call.module.name}'s {word}"] = value
    real = [(name, value) for name, value in named.items() if is_float(value.dtype)]
    return {name: value.read() for name, value in real[:MOST_KNOWN]}
