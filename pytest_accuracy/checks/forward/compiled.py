"""A target that is right when it runs eagerly, and wrong when it runs compiled.

The eager target stands in for the baseline here, so this works beside a recorded baseline too.
"""

from __future__ import annotations

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import islice

import numpy as np

from pytest_accuracy.checks.forward import rows
from pytest_accuracy.checks.forward.diagnosis import Inspection
from pytest_accuracy.engine.conclude import conclude
from pytest_accuracy.engine.hypothesis import Fault, Finding, Hypothesis
from pytest_accuracy.engine.judging.free_run import FreeRun
from pytest_accuracy.engine.judging.gaps import Distance, Gap
from pytest_accuracy.engine.judging.limits import Limit, Limits
from pytest_accuracy.engine.judging.measurement import Measurement
from pytest_accuracy.engine.judging.patterns import enclosing, is_ignored
from pytest_accuracy.engine.lab import Lab
from pytest_accuracy.engine.pairing.slots import TensorMatch
from pytest_accuracy.engine.prove import prove
from pytest_accuracy.errors import ModelCrashed
from pytest_accuracy.messages import edited, say
from pytest_accuracy.numerics.difference import relative_error
from pytest_accuracy.numerics.dtypes import Array
from pytest_accuracy.results.causes import RootCause
from pytest_accuracy.results.check import AcceptedGap, Symptom
from pytest_accuracy.results.text import figure
from pytest_accuracy.runtimes import borrowing
from pytest_accuracy.runtimes.crashes import lacks_kernel
from pytest_accuracy.traces.calls import Call, Slot, slots_of
from pytest_accuracy.traces.changes import Change
from pytest_accuracy.traces.code import Place
from pytest_accuracy.traces.runner import ForwardRunner

ACCEPT = "compiled"
LARGEST_ACCEPTABLE = 0.01
MOST_COMPILED_CALLS = 24  # One compilation may take minutes.


def inspect(measurement: Measurement) -> Inspection:
    sides = measurement.sides
    if not sides.target.is_compiled:
        return Inspection()
    with sides.target.in_dtype(None, sides.store) as eager:
        compiled = _Compiled(measurement, eager)
    root = eager.calls[0]
    try:
        whole = compiled.trial(root) if root in compiled.calls else None
    except ModelCrashed as crash:
        if not (borrowing.is_on() and lacks_kernel(crash)):
            raise
        return Inspection(warnings=[say("warnings.compiled_untested")])
    if whole is None:
        return Inspection()
    if not compiled.is_real_run_judged:
        return _judged(measurement, compiled, whole, whole.differs)
    real = with_compiled_run(measurement, compiled.outputs)
    differs = whole.differs if measurement.fails else real.fails_at_the_end
    return _judged(measurement, compiled, whole, differs)._replace(outputs=list(rows.outputs(real)))


def with_compiled_run(measurement: Measurement, outputs: Mapping[str, Array]) -> Measurement:
    """What the call writes is left as the eager run wrote it."""
    run = FreeRun((), measurement.limits)
    run.distances = dict(measurement.plain.distances)
    outputs = _named_as(measurement.calls[0], outputs)
    for each in (b for b in measurement.finals if not b.slot.is_written):
        actual = outputs.get(each.slot.name, np.empty((0, 0)))
        run.distances[each.slot.key] = measurement.limits.distance(each.match, actual)
    return replace(measurement, compiled=run)


def _named_as(call: Call, outputs: Mapping[str, Array]) -> dict[str, Array]:
    """A graph may return a tuple in the place of another container."""
    names = [slot.name for slot in slots_of(call, "output") if not slot.is_written]
    if outputs.keys() != set(names) and len(outputs) == len(names):
        return dict(zip(names, outputs.values(), strict=True)) | dict(outputs)
    return dict(outputs)


def _judged(
    measurement: Measurement, compiled: _Compiled, whole: _Trial, differs: bool
) -> Inspection:
    sides = measurement.sides
    name, error = compiled.calls[whole.call].compiler, whole.distance.error
    output, distance = whole.describe_output(), whole.describe_distance()
    told = say("forward.under_compiler", compiler=name, output=output, distance=distance)
    if not whole.limit.is_trusted:
        return Inspection([say("forward.compiled_run_is_random", compiler=name)])
    if not differs:
        if compiled.is_graph and compiled.is_real_run_judged:
            return Inspection([say("exports.compared_by_node", runtime=name)])
        return Inspection([say("forward.compared_eagerly", text=told)])
    if error <= (allowed := sides.settings.accept.get(ACCEPT, 0)):
        paths = measurement.baseline_paths(each.call.module for each in compiled.innermost(whole))
        gap = AcceptedGap(pattern=ACCEPT, modules=paths, error=error, allowed=allowed)
        return Inspection(accepted=[gap])

    def explain(lab: Lab) -> list[RootCause]:
        culprits = [whole]
        with lab.contained():
            culprits = compiled.innermost(whole)
        findings = (each for trial in culprits for each in compiled.prove(lab, trial, whole))
        return conclude(findings, lambda *_: error if math.isfinite(error) else None)

    return Inspection(symptom=Symptom(kind="wrong_output", evidence=[told]), explain=explain)


@dataclass(frozen=True)
class _Trial:
    """One call run compiled on its eager inputs, and the worst of its outputs."""

    call: Call
    output: str
    distance: Distance
    limit: Limit

    @property
    def differs(self) -> bool:
        return self.limit.is_trusted and self.distance.error > self.limit.value

    def describe_output(self) -> str:
        return edited(say("forward.output_named", output=self.output), str.rstrip)

    def describe_distance(self) -> str:
        found = self.distance.difference
        if found.problem == "shape":
            return say("forward.compiled_output_missing")
        if found.problem:
            return say("forward.compiled_value", actual=found.actual, expected=found.expected)
        error, limit = figure(found.error), figure(self.limit.value)
        return say("forward.compiled_error", error=error, limit=limit)


@dataclass(eq=False, kw_only=True)
class _CompiledFault(Fault):
    target: ForwardRunner
    slot: Slot

    def measure(self, changes: Sequence[Change]) -> Gap | None:
        """A runner's own reruns are eager, so there is nothing to apply."""
        fixed = frozenset(slots_of(self.slot.call, "input"))
        if (again := self.target.value_again(self.slot, fixed)) is None:
            return None
        return replace(self.gap, error=relative_error(self.slot.value.read(), again))


class _Compiled:
    def __init__(self, measurement: Measurement, eager: ForwardRunner) -> None:
        self._measurement, self._eager = measurement, eager
        self._settings = measurement.sides.settings
        precision = measurement.limits.target_precision
        tolerance, budget = self._settings.tolerance, self._settings.output_budget
        self._limits = Limits(eager, tolerance, precision, precision, budget=budget)
        self.calls = eager.compiled_calls()
        self._tried: set[Call] = set()
        self.outputs: dict[str, Array] = {}
        """Of the whole model."""
        self.is_graph = eager.structure.root.is_graph
        is_wanted = self.is_graph or self._settings.output_budget is not None
        self.is_real_run_judged = (
            is_wanted and measurement.sides.isolates and not measurement.has_waived_layers
        ) and not measurement.ties
        """Against the baseline, where otherwise it is held to the eager run."""

    def trial(self, call: Call) -> _Trial | None:
        path = call.module.path or say("forward.the_target")
        self._settings.progress(say("forward.running_compiled", path=path))
        outputs, trials = _named_as(call, self._eager.run_compiled(call)), []
        self.outputs = self.outputs if call.parent else outputs
        fixed = frozenset(slots_of(call, "input"))
        for slot in slots_of(call, "output"):
            if call.parent or not (
                slot.is_written or is_ignored(self._settings, enclosing(slot.name))
            ):
                actual = outputs.get(slot.name, np.empty((0, 0)))
                found = self._limits.distance(TensorMatch((slot,)), actual)
                limit = self._limits.of(TensorMatch((slot,)), found, fixed)
                trials.append(_Trial(call, slot.name, found, limit))
        return max(trials, key=lambda each: (each.differs, each.distance.error), default=None)

    def innermost(self, trial: _Trial) -> list[_Trial]:
        """The innermost calls that still differ. One call of each module type is tried first."""
        if self._eager.has_collectives:
            return [trial]
        children = [call for call in trial.call.children if call in self.calls]
        firsts = {call.module.type: call for call in reversed(children)}.values()
        found = list(self._differing(sorted(firsts, key=lambda call: call.position)))
        if not found:
            found = list(islice(self._differing([c for c in children if c not in firsts]), 1))
        return [inner for each in found for inner in self.innermost(each)] or [trial]

    def _differing(self, calls: list[Call]) -> Iterator[_Trial]:
        for call in calls:
            if len(self._tried) >= MOST_COMPILED_CALLS:
                return
            self._tried.add(call)
            try:
                trial = self.trial(call)
            except ModelCrashed:  # Not every part compiles on its own.
                continue
            if trial and trial.differs:
                yield trial

    def prove(self, lab: Lab, trial: _Trial, whole: _Trial) -> list[Finding]:
        call, module = trial.call, trial.call.module
        inner = [child for child in call.children if child in self.calls]
        output, distance = whole.describe_output(), whole.describe_distance()
        evidence = [say("forward.models_output", output=output, distance=distance)]
        if inner:
            tried = len(self._tried.intersection(inner))
            evidence.append(say("forward.compiled_alone", calls=len(inner), tried=tried))
        hint = say(
            "exports.turn_off_optimisations" if self.is_graph else "forward.keep_out_of_graph"
        )
        if whole.distance.error < LARGEST_ACCEPTABLE:
            allowed = figure(1.5 * whole.distance.error)
            hint += say("forward.accept_compiled", name=ACCEPT, allowed=allowed)
        place = next(iter(module.built_at), call.site)
        if forward := self._eager.code_of(module).forward:
            place = Place(forward.file, forward.line)
        place = self.calls[call].entered_at or place
        compiler, distance = self.calls[call].compiler, trial.describe_distance()
        hypothesis = Hypothesis(
            kind="compiled",
            mistake=(module.type, place),
            domain="framework",
            summary=say(
                "forward.compiled_by", compiler=compiler, type=module.type, distance=distance
            ),
            hint=hint,
            changes=[Change(label=say("forward.eager_mode"), is_fix=not self.is_graph)],
            is_certain=True,
            modules=self._measurement.baseline_paths([module]),
            target_modules=[module.path],
            places=[place] if place else [],
            evidence=evidence,
        )
        fault = _CompiledFault(
            lab=lab,
            stage="forward",
            gap=Gap("", trial.distance.error, trial.limit.value),
            subject=module.path or say("common.the_model"),
            target=self._eager,
            slot=Slot(call, "output", trial.output),
            seconds=self._eager.seconds,
        )
        return prove(fault, [hypothesis])
