"""What comparing two forward passes found. It does not change once it is made."""

from __future__ import annotations

import math
from collections.abc import Collection, Iterable, Mapping, Sequence, Set
from dataclasses import dataclass, field, replace
from functools import cached_property

from pytest_accuracy.engine.judging.free_run import Disturbance, FreeRun, amplify
from pytest_accuracy.engine.judging.gaps import Gap
from pytest_accuracy.engine.judging.isolation import Boundary, State, scope_of
from pytest_accuracy.engine.judging.limits import Limit, Limits
from pytest_accuracy.engine.judging.outputs import Mismatch, OutputJudge, names_of
from pytest_accuracy.engine.judging.patterns import accepting, allowance, enclosing, is_ignored
from pytest_accuracy.engine.judging.weights import has_new_nan
from pytest_accuracy.engine.pairing.matcher import CallMatch
from pytest_accuracy.engine.sides import Sides
from pytest_accuracy.errors import ModelCrashed
from pytest_accuracy.messages import say
from pytest_accuracy.numerics.dtypes import is_float
from pytest_accuracy.results.text import name_modules
from pytest_accuracy.traces.calls import Call, End, Slot, slots_of
from pytest_accuracy.traces.changes import Change
from pytest_accuracy.traces.structure import Module


@dataclass(frozen=True, eq=False)
class Measurement:
    sides: Sides
    limits: Limits
    calls: list[Call]
    """The target's."""
    call_matches: Mapping[Call, CallMatch]
    boundaries: Mapping[Slot, Boundary]
    """In the order in which the target made them."""
    fixed: Set[Slot]
    """The baseline's tensors that the target was given."""
    outputs: OutputJudge
    """All that was found of what the model returns and writes, apart from its values."""
    crash: ModelCrashed | None = None
    ties: Sequence[Module] = ()
    """The target's modules in which it was made to choose among tied scores as the baseline did."""
    own_choices: FreeRun | None = None
    """The plain run without that."""
    compiled: FreeRun | None = None
    """The plain run of an exported or compiled target, whose other runs are eager."""
    _free_runs: dict[object, FreeRun] = field(default_factory=dict, repr=False)

    def with_boundaries(self, changed: Iterable[Boundary]) -> Measurement:
        return replace(self, boundaries={**self.boundaries, **{b.slot: b for b in changed}})

    def having(self, *states: State) -> list[Boundary]:
        return [each for each in self.boundaries.values() if each.state in states]

    @cached_property
    def faults(self) -> list[Boundary]:
        return self.having("fault")

    def at(self, call: Call, end: End) -> list[Boundary]:
        found = (self.boundaries.get(slot) for slot in slots_of(call, end))
        return [boundary for boundary in found if boundary]

    def outputs_of(self, call: Call) -> list[Boundary]:
        """A dump has no entry for the model itself, so there its last layer stands in."""
        if call.parent or call.outputs or call.effects or self.sides.isolates:
            return self.at(call, "output")
        ends = [slot for slot in self.boundaries if slot.end == "output"]
        return self.at(ends[-1].call, "output") if ends else []

    @cached_property
    def finals(self) -> list[Boundary]:
        """The model's own outputs."""
        return self.outputs_of(self.calls[0])

    def scope_of(self, boundary: Boundary) -> Call:
        return scope_of(boundary.slot, self.call_matches)

    def blamed(self, boundary: Boundary) -> list[Module]:
        """The baseline's modules whose match made this tensor."""
        if (effect := boundary.match.slots[0].effect) and effect.kind == "state":
            return [self.sides.baseline.structure.modules[effect.position]]
        return [call.module for call in self.call_matches[self.scope_of(boundary)].calls]

    def blamed_paths(self, boundaries: Iterable[Boundary]) -> list[str]:
        return list(dict.fromkeys(m.path for each in boundaries for m in self.blamed(each)))

    @cached_property
    def paired_baseline_calls(self) -> set[Call]:
        return {call for each in self.call_matches.values() for call in each.calls}

    @cached_property
    def called_matches(self) -> dict[Module, Module]:
        """For a module of the target that was called and paired, the baseline's."""
        return {call.module: each.call.module for call, each in self.call_matches.items()}

    @cached_property
    def matches(self) -> dict[Module, Module]:
        """For a module of the target, the baseline's."""
        return self.sides.names.equal | self.called_matches

    def baseline_paths(self, modules: Iterable[Module]) -> list[str]:
        """For each of the target's modules, its match, or else that of the nearest parent."""
        paths = {target: baseline.path for target, baseline in self.called_matches.items()}
        nearest = (next((paths[up] for up in m.lineage() if up in paths), "") for m in modules)
        return list(dict.fromkeys(nearest))

    def names(self, boundary: Boundary) -> list[str]:
        """For `ignore` and `accept`: each module around it on either side, and an output's name."""
        scope = self.scope_of(boundary)
        calls = (*scope.lineage(), *self.call_matches[scope].call.lineage())
        names = [call.module.path for call in calls]
        for slot in (boundary.slot, boundary.match.slots[0]) if boundary.is_final else ():
            effect = slot.effect
            names += names_of(effect, effect.parts[slot.name]) if effect else enclosing(slot.name)
        return names

    def is_gross(self, boundary: Boundary) -> bool:
        """Whether it is so far off that it may be another quantity, not a wrong one."""
        is_large = boundary.error > self.limits.near or not is_float(boundary.match.dtype)
        return is_large and not boundary.is_final

    def is_absorbed(self, boundary: Boundary) -> bool:
        """An input that was left as it is, from which the call made the right output."""
        outputs = self.at(boundary.slot.call, "output")
        is_right = bool(outputs) and all(each.state == "ok" for each in outputs)
        is_real = any(is_float(each.match.dtype) for each in outputs)
        return boundary.slot.end == "input" and not boundary.replaced_as and is_right and is_real

    @cached_property
    def mismatches(self) -> list[Mismatch]:
        """The failures that are not a tensor over its limit."""
        found = list(self.outputs.mismatches)
        if broken := [link.target for link in self.sides.differing_weights if has_new_nan(link)]:
            paths = [weight.path for weight in broken]
            summary = say("outputs.weights_not_finite", weights=name_modules(paths))
            hint, module = say("outputs.reload_weights"), broken[0].owner.position
            is_met = any(each.distance.problem == "nan" for each in self.faults)
            found += [] if is_met else [Mismatch("weight_not_finite", paths, summary, hint, module)]
        return found

    @property
    def fails(self) -> bool:
        return bool(self.faults) or self.fails_at_the_end

    @property
    def fails_at_the_end(self) -> bool:
        """Going only by what the model returns and writes."""
        judged = (each for each in self.finals if each.state != "ignored")
        return not all(self.holds(each, self.free) for each in judged) or bool(self.mismatches)

    # The free run

    @property
    def plain(self) -> FreeRun:
        """The target as its user calls it, with nothing replaced."""
        if own := self.compiled or self.own_choices:
            return own
        return self._run((), (), ()) if self.sides.isolates else self.free

    @cached_property
    def free(self) -> FreeRun:
        """The free run, except for what the user has accepted or ignores."""
        if self.compiled and not (self.ties or self.has_waived_layers):
            return self.compiled
        return self.free_run(())

    @property
    def has_waived_layers(self) -> bool:
        waived = self.having("accepted", "ignored", "untrusted")
        return any(not each.is_final or each.state == "accepted" for each in waived)

    @property
    def with_faults_replaced(self) -> FreeRun:
        return self._run((), self.having("fault", "accepted", "ignored", "untrusted"), ())

    def free_run(
        self,
        corrected: Collection[Boundary],
        disturbed: Collection[Boundary] = (),
        disturb: Disturbance = amplify,
    ) -> FreeRun:
        if not self.sides.isolates:  # Nothing was replaced, so the run that was read is free.
            run = FreeRun((), self.limits)
            run.distances = {slot.key: each.distance for slot, each in self.boundaries.items()}
            return run
        waived, replaced = self.having("accepted"), self.having("ignored", "untrusted")
        if corrected or any(map(self.is_gross, self.faults)):
            # Replacing would also wipe out the error of a fault before it.
            waived, replaced = waived + self.having("ignored"), self.having("untrusted")
        return self._run([*corrected, *waived], replaced, disturbed, disturb)

    def _run(
        self,
        corrected: Collection[Boundary],
        replaced: Collection[Boundary],
        disturbed: Collection[Boundary],
        disturb: Disturbance = amplify,
    ) -> FreeRun:
        changes = corrected, replaced, disturbed
        key = disturb, *(frozenset(each.slot.key for each in change) for change in changes)
        if key not in self._free_runs:
            self.sides.settings.progress(say("engine.free_run"))
            run = FreeRun(self.boundaries.values(), self.limits, *changes, disturb)
            self._free_runs[key] = run.of(self.sides.target)
        return self._free_runs[key]

    def run_with(
        self,
        changes: Sequence[Change],
        corrected: Collection[Boundary],
        replaced: Collection[Boundary],
    ) -> FreeRun:
        """A free run of the changed target. To confirm a fix and to rank it takes only one."""
        target = self.sides.target
        chosen = (frozenset(each.slot.key for each in some) for some in (corrected, replaced))
        if (key := (tuple(target.changes), tuple(changes), *chosen)) not in self._free_runs:
            run = FreeRun(self.boundaries.values(), self.limits, corrected, replaced)
            with target.changed(changes):
                self._free_runs[key] = run.of(target)
        return self._free_runs[key]

    def free_gap(self, boundary: Boundary, run: FreeRun) -> Gap:
        """An output's error in a free run, with the limit of a free run."""
        name, found = boundary.slot.name, run.distances.get(boundary.slot.key)
        cheap = self.limits.cheap(boundary.match)
        if found is None:
            return Gap(name, math.inf, cheap)
        if not self.sides.isolates:
            is_waived = boundary.state in ("accepted", "boundary")
            return Gap(name, found.error, max(boundary.limit.value, found.error * is_waived))
        if found.allowed is None and found.error > 10 * self.limits.near and self.faults:
            # The faults explain it, so the whole baseline need not run again for a floor.
            return Gap(name, found.error, cheap)
        limit = self.limits.of(boundary.match, found, self.fixed_in_free_run)
        return Gap(name, found.error, max(limit.value, boundary.accepted_when_carried))

    @cached_property
    def fixed_in_free_run(self) -> Set[Slot]:
        waived = baseline_slots(self.having("ignored", "untrusted"))
        return frozenset({*slots_of(self.sides.baseline.calls[0], "input"), *waived})

    def holds(self, boundary: Boundary, run: FreeRun) -> bool:
        """Whether this output is within its limit in a free run."""
        found = run.distances.get(boundary.slot.key)
        is_inner = not boundary.is_final and self.sides.isolates
        if found is None or (is_inner and found.error > self.limits.near):
            return False
        return not self.free_gap(boundary, run).is_fault

    def output_error(self, run: FreeRun) -> float:
        found = [run.distances.get(b.slot.key) for b in self.finals if b.state != "ignored"]
        return max((each.error if each else math.inf for each in found), default=math.inf)


def baseline_slots(boundaries: Iterable[Boundary]) -> set[Slot]:
    return {slot for each in boundaries for slot in each.match.slots}


def judge(found: Measurement, boundary: Boundary, least: float = 0.0) -> Boundary:
    """The boundary with its limit and its state. The limit is at least `least`."""
    settings, limits = found.sides.settings, found.limits
    names = found.names(boundary) if settings.ignore or settings.accept else []
    limit = Limit(limits.cheap(boundary.match))
    if is_ignored(settings, names):
        return replace(boundary, state="ignored", limit=Limit(max(limit.value, least)))
    if (boundary.follows_other_shape or boundary.is_free) and boundary.error > limits.near:
        return replace(boundary, state="boundary", limit=limit)
    if not boundary.has_other_shape:
        limit = limits.of(boundary.match, boundary.distance, found.fixed)
    boundary = replace(boundary, limit=replace(limit, value=max(limit.value, least)))
    if not limit.is_trusted:
        return replace(boundary, state="untrusted")
    if boundary.error <= boundary.limit.value:
        return replace(boundary, state="ok")
    if boundary.error <= allowance(settings, names):
        return replace(boundary, state="accepted", accepted_as=accepting(settings, names))
    return replace(boundary, state="fault")
