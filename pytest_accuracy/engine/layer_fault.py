"""One wrong tensor of a forward pass, as something to experiment on."""

from __future__ import annotations

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial

from pytest_accuracy.engine.downstream import left_wrong
from pytest_accuracy.engine.hypothesis import Fault, Hypothesis
from pytest_accuracy.engine.judging.gaps import Gap
from pytest_accuracy.engine.judging.isolation import Boundary
from pytest_accuracy.engine.judging.limits import Limit
from pytest_accuracy.engine.lab import Lab
from pytest_accuracy.engine.segment import Rerun, Segment
from pytest_accuracy.messages import edited, say
from pytest_accuracy.numerics.dtypes import Array
from pytest_accuracy.results.text import figure
from pytest_accuracy.traces.calls import INDEXES, Operation
from pytest_accuracy.traces.changes import Change, CheckIndices, EditSource, LoadWeights
from pytest_accuracy.traces.runner import SEED, Ability, ForwardRunner
from pytest_accuracy.traces.structure import Module, Weight, join


@dataclass(eq=False, kw_only=True)
class LayerFault(Fault):
    segment: Segment
    baseline: ForwardRunner
    target: ForwardRunner
    inner_module: str | None = None
    """The relative path of a baseline's module that the port writes as a plain function."""
    made_in: Module | None = None
    """The baseline's module that makes an input, if the cause is in the making of that input."""

    @classmethod
    def of(cls, lab: Lab, segment: Segment, gap: Gap | None = None) -> LayerFault:
        measurement, boundary = segment.measurement, segment.boundary
        sides, matches = measurement.sides, measurement.matches
        return cls(
            lab=lab,
            stage="forward",
            gap=gap or Gap("", boundary.error, boundary.limit.value),
            subject=segment.baseline_call.module.path or say("common.the_model"),
            baseline=sides.baseline,
            target=sides.target,
            pairs=[(matches[each], each) for each in segment.modules() if each in matches],
            seconds=sides.target.seconds,
            segment=segment,
        )

    def __post_init__(self) -> None:
        super().__post_init__()
        self.measurement, self.boundary = self.segment.measurement, self.segment.boundary
        self.sides = self.measurement.sides
        self.error, self.limit = self.gap.error, self.gap.limit

    @property
    def matches(self) -> Mapping[Module, Module]:
        return self.measurement.matches

    def enclosing(self) -> LayerFault | None:
        """The same fault, with the code of the enclosing paired call in its segment."""
        segment = self.segment.enclosing()
        return replace(self, segment=segment) if segment else None

    @cached_property
    def expected(self) -> Array:
        return self.boundary.match.read()

    @cached_property
    def modules(self) -> list[Module]:
        """The target's, paired or not."""
        return self.segment.modules()

    @cached_property
    def baseline_operations(self) -> list[Operation]:
        return self.segment.baseline_operations()

    def rerun(
        self, changes: Sequence[Change] = (), seed: int = SEED, traced: bool = False
    ) -> Rerun:
        """The segment with these changes and the held ones. Raises CannotCheck if it crashes."""
        with self.target.changed([*self.held, *changes]):
            rerun = self.segment.rerun(seed, traced)
        rerun.run.without_crash()
        return rerun

    def traced(self) -> Rerun:
        """A rerun with the target's operations, and no changes except the held ones."""
        if (key := ("traced", *self.held)) not in self.remembered:
            self.remembered[key] = self.rerun(traced=True)
        return self.remembered[key]

    @property
    def can_experiment(self) -> bool:
        return self.target.can(Ability.CHANGE)

    def measure(self, changes: Sequence[Change]) -> Gap | None:
        expected: Array | None = self.expected
        if on_baseline := [each for each in changes if each.side == "baseline"]:
            match = self.boundary.match
            # Undone before the target runs, since both sides may follow one process-wide setting.
            with self.baseline.changed(on_baseline):
                expected = self.baseline.value_again(match.slots[0], self.measurement.fixed)
            if match.layout and expected is not None:
                expected = match.layout.apply(expected)
        with self.target.changed([each for each in changes if each.side == "target"]):
            actual = self.segment.rerun().result
        if expected is None or actual is None:
            return None
        return self._gap(expected, actual)

    def measure_all(
        self, faults: Sequence[LayerFault], changes: Sequence[Change]
    ) -> dict[LayerFault, Gap]:
        """One rerun of its segment for these faults of the same call, of which it is the last."""
        slots = {each.boundary.slot for each in faults}
        with self.target.changed(changes):
            made = Rerun(self.segment, earlier=slots).on_the_way
        reached = (each for each in faults if each.boundary.slot in made)
        return {each: each._gap(each.expected, made[each.boundary.slot].read()) for each in reached}

    def _gap(self, expected: Array, actual: Array) -> Gap:
        limits, match = self.measurement.limits, self.boundary.match
        whole = self.boundary.limit.of_whole
        found = limits.distance(match, actual, expected, slices=whole is not None)
        limit = self.limit if found.allowed is None else found.allowed
        if whole is not None:
            fixed = (
                self.measurement.fixed_in_free_run
                if self.segment.is_free
                else self.measurement.fixed
            )
            limit = limits.with_slices(Limit(whole), match, found, fixed).value
        return Gap("", found.error, limit)

    @cached_property
    def is_reproducible(self) -> bool:
        """A segment may be right when it runs alone, and then any change would seem to fix it."""
        control = self.lab.experiment(self.subject, lambda: self.measure(()), self.seconds, cost=0)
        return control is None or control.is_fault

    def _is_proven(self, changes: Sequence[Change]) -> bool:
        """Whether these changes have fixed another fault of this diagnosis."""
        proven = (each for each in self.lab.findings if each.status == "validated")
        return any(each.hypothesis.changes is changes for each in proven)

    def guards(self, changes: Sequence[Change]) -> Sequence[Change]:
        if self._is_proven(changes):
            return ()
        guards: list[Change] = [CheckIndices()] if self._takes_indices else []
        if any(isinstance(each, EditSource) for each in changes):
            # An edit could make the code write into a weight, which this puts back.
            guards.append(LoadWeights({weight: weight.value for weight in self._weights_in_reach}))
        return guards

    @cached_property
    def _weights_in_reach(self) -> list[Weight]:
        """Those of the user's own modules, and any other that their code reads."""
        operations = (each for each in self.traced().operations if not each.module.builtin)
        read = {value for each in operations for value in each.inputs.values()}
        own = (weight for each in self.modules if not each.builtin for weight in each.weights)
        return list(
            dict.fromkeys([*own, *(w for w in self.target.structure.weights if w.value in read)])
        )

    @cached_property
    def _takes_indices(self) -> bool:
        return any(
            INDEXES.search(each.name) and any("int" in v.dtype for v in each.inputs.values())
            for each in self.traced().operations
        )

    def spoils_others(self, changes: Sequence[Change]) -> bool:
        """An edit can be right for one iteration or layer, and wrong for the others."""
        is_edit = all(isinstance(each, EditSource) and each.is_fix for each in changes)
        if self._is_proven(changes) or not is_edit:
            return False
        whole = [
            each for each in (*self.held, *changes, *self.guards(changes)) if not each.is_local
        ]
        check = partial(left_wrong, self.measurement, whole, self.boundaries)
        return (
            self.lab.experiment(self.subject, lambda: not check(), self.seconds, cost=0) is not True
        )

    @property
    def boundaries(self) -> list[Boundary]:
        """The wrong tensors that it stands for."""
        measurement, segment = self.measurement, self.segment
        joined = (
            each for each in measurement.faults if measurement.scope_of(each) is segment.scope
        )
        return list(joined) if segment.is_joined else [self.boundary]

    def located(self, hypothesis: Hypothesis) -> tuple[list[str], list[str]]:
        scope, module = self.segment.scope.module, hypothesis.module
        blamed = self.measurement.blamed(self.boundary)
        if module is not None and module is not scope:
            links = self.sides.links.of(module) if hypothesis.stage == "weights" else []
            match = self.measurement.matches.get(module)
            blamed = [match] if match else [link.sources[0].owner for link in links[:1]] or blamed
        elif self.inner_module and hypothesis.stage in (None, "forward"):
            wanted = {join(each.path, self.inner_module) for each in blamed}
            blamed += [each for outer in blamed for each in outer.walk() if each.path in wanted]
        if self.made_in and hypothesis.seen_as:
            blamed = [self.made_in, *blamed]
        return [each.path for each in blamed], [(module or scope).path]

    def running_modules(self) -> Iterable[Module]:
        return {call.module for call in self.measurement.calls}

    def error_in_words(self) -> str:
        if problem := self.boundary.distance.problem:
            return say("engine.another_shape" if problem == "shape" else "engine.nan_or_inf")
        return super().error_in_words()

    def tested(self, change: str, after: Gap) -> str:
        if not self.boundary.distance.problem or not math.isfinite(after.error):
            return super().tested(change, after)
        return say(
            "engine.problem_ends",
            subject=self.subject,
            problem=self.error_in_words(),
            change=change,
            now=figure(after.error),
            limit=figure(after.limit),
        )

    def measured(self) -> list[str]:
        return [self._describe_tensor()]

    def _describe_tensor(self) -> str:
        slot, match = self.boundary.slot, self.boundary.match
        module = match.slots[0].call.module.path or say("common.the_model_first")
        name = say("engine.tensor_of", module=module, end=slot.end, name=slot.name)
        name = edited(name, str.rstrip)
        found = self.boundary.distance.difference
        if found.problem == "shape":
            shape = (self.boundary.actual or slot.value).shape
            return say("engine.shape_differs", name=name, shape=shape, baseline_shape=match.shape)
        if part := self.boundary.limit.worst_slice:
            error, limit = figure(part.error), figure(part.limit)
            return say("engine.slice_off_by", name=name, index=part.name, error=error, limit=limit)
        error, limit = figure(self.error), figure(self.limit)
        if found.index is None:  # A summary has no elements.
            if found.problem:
                return say("engine.not_finite", name=name)
            return say("engine.off_by", name=name, error=error, limit=limit)
        index = list(found.index)
        worst = say("engine.element", actual=found.actual, expected=found.expected, index=index)
        if found.problem:
            return say("engine.first_not_finite", name=name, worst=worst)
        return say("engine.off_by_with_worst", name=name, error=error, limit=limit, worst=worst)
