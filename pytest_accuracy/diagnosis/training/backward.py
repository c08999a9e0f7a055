"""The loss's gradient is right, and a parameter's is not: finds the layer where backward parts."""

from __future__ import annotations

import inspect
import math
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from typing import Any

import numpy as np

from pytest_accuracy.diagnosis.training import edits, parameters
from pytest_accuracy.diagnosis.training.inquiry import Fault, Finding, Suspect
from pytest_accuracy.diagnosis.training.layers import own_codes
from pytest_accuracy.errors import CannotCheck
from pytest_accuracy.measuring.isolation import Boundary, Isolation, Key
from pytest_accuracy.measuring.measurement import Measurement
from pytest_accuracy.numerics.difference import relative_error
from pytest_accuracy.numerics.values import Value
from pytest_accuracy.pairing.calls import Call, Slot
from pytest_accuracy.results.text import figure
from pytest_accuracy.runtimes.frames import Place
from pytest_accuracy.runtimes.learning import learning
from pytest_accuracy.training.replay import as_in, flow_of
from pytest_accuracy.training.rungs import Gap
from pytest_accuracy.training.sizes import fit
from pytest_accuracy.training.step import Pass


def explain(fault: Fault) -> list[Finding]:
    for index, made in enumerate(fault.stride.original.passes):
        try:
            flow = Flow.of(fault, index) if made.cotangents else None
        except CannotCheck:  # The step runs, so it is only the replay that cannot.
            flow = None
        if flow and (guilty := flow.guilty()):
            return _explain_at(fault, flow, guilty)
    return parameters.explain(fault)


class Flow:
    """One backward pass in which every layer of the target is handed the baseline's gradient."""

    def __init__(self, fault: Fault, isolation: Isolation, made: Pass, expected: dict[Key, Value]):
        self.isolation, self.expected = isolation, expected
        self._fault, self._made = fault, made
        self.actual = self.run()
        near = fault.bench.near
        self.limit = near / 10 if near <= 1e-3 else near

    @classmethod
    def of(cls, fault: Fault, index: int) -> Flow | None:
        original, passes = fault.stride.original, fault.ours.passes
        theirs = fault.bench.course.flow(original, index)
        if index >= len(passes) or not theirs:
            return None
        with fault.inquiry.sides_at(fault.stride, index) as sides:
            if sides is None:
                return None
            measurement = Measurement(sides)
        given = original.passes[index].cotangents
        names = {each.slot.name: each.counterpart.slots[0].name for each in measurement.finals}
        cotangents = {ours: given[name] for ours, name in names.items() if name in given}
        made = replace(passes[index], arguments=(sides.args, sides.kwargs), cotangents=cotangents)
        isolation = measurement.isolation
        found = ((b.slot.key, _expected(isolation, b, theirs)) for b in measurement.having("ok"))
        return cls(fault, isolation, made, {key: value for key, value in found if value})

    def run(self) -> dict[Key, Value]:
        bench = self._fault.bench
        with as_in(bench.target, self._fault.ours.before, self._made, bench.settings.memory_mb):
            return flow_of(bench.target, self._made, bench.settings.memory_mb, self.expected)

    def gap(self, key: Key, actual: Mapping[Key, Value]) -> Gap:
        error = relative_error(self.expected[key].read(), actual[key].read())
        return Gap(key[0], error, self.limit)

    def is_stopped(self, key: Key) -> bool:
        return not self.actual[key].read().any() and bool(self.expected[key].read().any())

    def scope(self, boundary: Boundary) -> Call:
        """The paired call whose backward made this gradient."""
        call = boundary.slot.call
        start = call if boundary.slot.end == "input" else call.parent or call
        return next(each for each in start.lineage() if each in self.isolation.partners)

    def guilty(self) -> list[Boundary]:
        """From the output back: the worst fault, and those like it in other layers."""
        errors, was_stopped = {}, False
        for boundary in reversed(self.isolation.boundaries.values()):
            if (key := boundary.slot.key) in self.expected.keys() & self.actual.keys():
                # Nothing can be handed to a layer that no gradient reaches, so all before it lack one.
                is_stopped = self.is_stopped(key)
                if (gap := self.gap(key, self.actual)).is_fault and not (
                    is_stopped and was_stopped
                ):
                    errors[boundary] = math.inf if is_stopped else gap.error
                was_stopped = is_stopped
        if not errors:
            return []
        first = max(errors, key=errors.__getitem__)
        return [first] + [
            each
            for each, error in errors.items()
            if each is not first
            and self._sort(each) == self._sort(first)
            and error >= errors[first] / 100
        ]

    def _sort(self, boundary: Boundary) -> tuple[object, ...]:
        slot = boundary.slot
        return self.scope(boundary).module.type, slot.end, slot.end == "output" and slot.call.site


def _expected(isolation: Isolation, boundary: Boundary, flow: Mapping[Key, Value]) -> Value | None:
    """The baseline's gradient there, in the target's layout."""
    partner, counterpart = isolation.partners[boundary.slot.call], boundary.counterpart
    first, end = counterpart.slots[0], boundary.slot.end
    is_part = end == "input" and partner.fusion and partner.fusion.part is not None
    if is_part or first.end != end or first.call not in partner.calls:
        return None
    # Layers that the target fuses each send their own gradient to the one input.
    keys = [Slot(call, end, first.name).key for call in partner.calls]
    if not all(key in flow for key in keys):
        return None
    values = [flow[key] for key in keys]
    if end == "input" and len(values) > 1:
        values = [Value.of(np.sum([each.read() for each in values], 0))]
    slots = (Slot(replace(first.call, outputs={"": value}), "output", "") for value in values)
    return Value(counterpart.shape, values[0].dtype, replace(counterpart, slots=tuple(slots)).read)


def _explain_at(fault: Fault, flow: Flow, guilty: list[Boundary]) -> list[Finding]:
    first, keys = guilty[0], [each.slot.key for each in guilty]

    def replay() -> list[Gap]:
        actual = flow.run()
        return [flow.gap(key, actual) for key in keys]

    scope, partners = flow.scope(first), flow.isolation.partners
    subject = (
        f"the gradient at the {first.slot.end} of {first.slot.call.module.path or 'the model'}"
    )
    gaps = [flow.gap(key, flow.actual) for key in keys]
    fault = replace(fault, subject=subject, gaps=gaps, replay=replay)
    calls = [call for each in guilty for call in (flow.scope(each), each.slot.call)]
    about: dict[str, Any] = {
        "modules": list(
            dict.fromkeys(c.module.path for call in calls for c in partners[call].calls)
        ),
        "target_modules": list(dict.fromkeys(call.module.path for call in calls)),
        "domain": "model",
        "stage": "backward",
    }
    context = f"In backward, {subject} {_words(flow, keys[0])}."
    modules = list(
        dict.fromkeys(m for each in guilty for m in _own_modules(flow.scope(each), partners))
    )
    known = list(_hand_written(fault, modules, context, about))
    codes = own_codes(fault, modules)
    codes += [code for each in codes for code in _helpers(fault, each)]
    sources = [edits.stops_removed]
    if math.isinf(gaps[0].error):
        sources.append(edits.guards)
    if not flow.is_stopped(keys[0]):
        sources += [edits.stops_added, edits.slips]
    findings = fault.prove(known, edits.edits(fault, codes, sources, context, **about))
    place = (
        first.slot.call.site
        if first.slot.end == "output"
        else next(iter(scope.module.built_at), None)
    )
    measured = Suspect(
        kind="unexplained",
        mistake=("backward", scope.module.type),
        summary=f"{context} The forward pass of {scope.module.type} is right.",
        hint="Look there for a value that leaves the graph, as through NumPy or no_grad, or test "
        "its operators' gradients with accuracy.operator.",
        places=[place] if place else [],
        **about | ({"domain": "framework"} if scope.module.builtin else {}),
    )
    return fault.or_else(findings, measured)


def _words(flow: Flow, key: Key) -> str:
    expected, actual = flow.expected[key].read(), flow.actual[key].read()
    if flow.is_stopped(key):
        return "is stopped"
    if not np.isfinite(actual.astype(np.float64)).all():
        return "has the first NaN or Inf"
    if not expected.any():
        return "is not zero, as the baseline's is"
    factor, left = fit([(expected, actual)])
    if left <= flow.limit:
        return f"is {factor:.3g} times the baseline's"
    return f"is off by {figure(relative_error(expected, actual))}"


def _own_modules(scope: Call, partners: Mapping[Call, object]) -> Iterator[Any]:
    yield scope.module
    for child in scope.children:
        if child not in partners:
            yield from _own_modules(child, partners)


def _helpers(fault: Fault, code: Any) -> Iterator[Any]:
    """The plain functions of the same file that this code names."""
    module = inspect.getmodule(code)
    named = (getattr(module, name, None) for name in code.co_names)
    return (f.__code__ for f in named if inspect.isfunction(f) and f.__module__ == module.__name__)  # type: ignore[union-attr]


def _hand_written(
    fault: Fault, modules: list[Any], context: str, about: dict[str, Any]
) -> Iterator[Suspect]:
    support = learning(fault.bench.target.runtime.framework)
    functions = {m: found for m in modules if (found := support.hand_written_backward(m.native))}

    @contextmanager
    def mend() -> Iterator[None]:
        with ExitStack() as stack:
            for module in functions:
                stack.enter_context(support.without_hand_written_backward(module.native))
            yield

    for function in next(iter(functions.values()), [])[:1]:
        code, name = function.__code__, function.__qualname__.rpartition("<locals>.")[2]
        returns = (line for _, _, line in code.co_lines() if line)
        yield Suspect(
            kind="hand_written_backward",
            mistake=(name,),
            summary=f"The hand-written backward {name} is not the gradient of its forward. {context}",
            hint=f"Correct {name}, or remove it and let the framework differentiate.",
            change=f"automatic differentiation in place of {name}",
            mend=mend,
            places=[Place(code.co_filename, max(returns))],
            **about,
        )
