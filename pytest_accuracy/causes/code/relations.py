"""Says how a guilty line's value relates to the baseline's."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass

from pytest_accuracy.causes.code.matching import Matching, Result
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
class Fit:
    sentence: str
    relation: Relation
    is_of_input: bool = False
    """It is about a value that came into the line, so a step may be missing before it."""
    result: Result | None = None
    """The target's value that it is about, if an operation of the segment made that."""


def fit_relation(fault: LayerFault, matching: Matching, blame: Blame | None) -> Fit | None:
    known = _known(fault)
    swaps = blame.swaps if blame else {}
    pairs = [(target.value, baseline.value) for target, baseline in swaps.items()]
    for pair in [*pairs[:2], (matching.wrong, Value.of(fault.expected))]:
        for subject, wrong, right, is_input in reversed(list(_aligned(matching, *pair))):
            actual, expected = wrong.read(), right.read()
            if regroups(expected.shape, actual.shape):
                expected = expected.reshape(actual.shape)
            relation = relate(expected, actual, matching.tolerance, known)
            relation = relation or _other_function(matching, wrong, right)
            if relation:
                sentence = say("causes.value_is", subject=subject, words=relation.words)
                return Fit(sentence, relation, is_input, matching.target.maker(wrong))
    return None


def _aligned(
    matching: Matching, wrong: Value, right: Value
) -> Iterator[tuple[str, Value, Value, bool]]:
    """While both sides ran the same operation, the fault is in the one operand that differs."""
    target, baseline = matching.target.maker(wrong), matching.baseline.maker(right)
    yield say("causes.its_value"), wrong, right, False
    for _ in range(DEEPEST):
        if target is None or baseline is None or not _are_alike(target, baseline):
            return
        reader = target.operation
        operands = zip(reader.inputs.values(), baseline.operation.inputs.values(), strict=False)
        differing = [(a, b) for a, b in operands if not matching.is_match(b, a.read())]
        if len(differing) != 1:
            return
        ((wrong, right),) = differing
        target = matching.target.maker(wrong, reader)
        baseline = matching.baseline.maker(right, baseline.operation)
        is_input = target is None or target.operation.place != reader.place
        yield say("causes.input_of", operation=reader.word), wrong, right, is_input


def _are_alike(target: Result, baseline: Result) -> bool:
    one, two = (each.operation.word.removesuffix("s") for each in (target, baseline))
    return one == two or {one, two} <= {"matmul", "bmm", "mm", "batchmatmul"}


def _other_function(matching: Matching, wrong: Value, right: Value) -> Relation | None:
    """Both sides apply a known function to one and the same value."""
    actual, expected, tolerance = wrong.read(), right.read(), max(matching.tolerance, 1e-6)
    if extra := function_between(expected, actual, tolerance):
        words = say("causes.extra_function", extra=extra)
        return Relation("step_extra", words, say("causes.remove_function", extra=extra), 0.0)
    inputs = (v for operation in matching.target.operations for v in operation.inputs.values())
    matched = (v for v in inputs if v.shape == wrong.shape and matching.has_match(v))
    shared = {matching.target.fingerprint(value): value for value in matched}
    for source in list(shared.values())[:4]:
        wanted = function_between(source.read(), expected, tolerance)
        if wanted and (used := function_between(source.read(), actual, tolerance)) != wanted:
            used = used or say("causes.another_function")
            words = say("causes.other_function", target=used, baseline=wanted)
            return Relation("other_function", words, say("causes.use_function", name=wanted), 0.0)
    return None


def _known(fault: LayerFault) -> dict[str, Array]:
    """The values that a forgotten term could be, nearest first."""
    scope, end = fault.segment.baseline_call, fault.boundary.match.slots[0].call
    named = {say("causes.the_input", name=name): value for name, value in scope.inputs.items()}
    named |= {say("causes.the_weight", name=w.name): w.value for w in scope.module.weights}
    before = [call for call in scope.children if end is scope or call.position < end.position]
    for call in reversed(before):
        for kind, values in (("causes.output_of", call.outputs), ("causes.fed_to", call.inputs)):
            for value in list(values.values())[:1]:
                if value not in named.values():
                    named[say(kind, layer=call.module.name)] = value
    real = [(name, value) for name, value in named.items() if is_float(value.dtype)]
    return {name: value.read() for name, value in real[:MOST_KNOWN]}
