"""Judges a pair of models: which boundaries are faults, and whether the free run holds."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Set
from dataclasses import replace
from fnmatch import fnmatchcase

from pytest_accuracy.errors import CannotCheck, ModelCrashed
from pytest_accuracy.measuring.carry import Carry, Disturbance, amplify
from pytest_accuracy.measuring.elsewhere import Elsewhere
from pytest_accuracy.measuring.isolation import Boundary, Isolation, Key, Policy, State
from pytest_accuracy.measuring.limits import Limit, Limits, precision_of
from pytest_accuracy.measuring.side_calls import side_calls
from pytest_accuracy.measuring.sides import Sides
from pytest_accuracy.numerics.dtypes import is_float
from pytest_accuracy.pairing.calls import Call, Slot
from pytest_accuracy.pairing.matcher import Matcher
from pytest_accuracy.runtimes.structure import Module

MOST_ISOLATED_RUNS = 8


class Measurement:
    def __init__(self, sides: Sides, known_to_agree: Set[Key] = frozenset()) -> None:
        """A boundary that is `known_to_agree` in float32 is the same on both sides, so it is never
        freed. A 16-bit measurement would free any gap that fades below its coarse limits.
        """
        self.sides, self._known_to_agree = sides, known_to_agree
        baseline = sides.baseline
        precision = precision_of(baseline.structure, baseline.calls)
        target_precision = sides.target.structure.main_dtype() or precision
        self.limits = Limits(baseline, sides.settings.tolerance, precision, target_precision)
        self._policy = Policy()
        self._crash: ModelCrashed | None = None
        self._runs: dict[object, Carry] = {}
        self._isolate()
        if (
            mixed := precision_of(sides.target.structure, self.isolation.calls)
        ) != target_precision:
            self.limits.target_precision = mixed
            self._isolate()
        self._settle()

    def having(self, *states: State) -> list[Boundary]:
        return [each for each in self.isolation.boundaries.values() if each.state in states]

    @property
    def faults(self) -> list[Boundary]:
        return self.having("fault")

    @property
    def finals(self) -> list[Boundary]:
        """The model's own outputs."""
        return self.isolation.at(self.isolation.calls[0], "output")

    @property
    def free(self) -> Carry:
        """The free run, but for what the user has accepted or ignores."""
        return self.carry(())

    def carry(
        self,
        mended: Collection[Boundary],
        disturbed: Collection[Boundary] = (),
        disturb: Disturbance = amplify,
    ) -> Carry:
        waived, replaced = self.having("accepted"), self.having("ignored", "untrusted")
        if mended or any(map(self.is_gross, self.faults)):
            # Replacing would also wipe out the error of a fault before it.
            waived, replaced = waived + self.having("ignored"), self.having("untrusted")
        changes = [*mended, *waived], replaced, disturbed
        key = disturb, *(frozenset(each.slot.key for each in change) for change in changes)
        if key not in self._runs:
            self.sides.settings.progress("free run of the target")
            inputs = self.sides.args, self.sides.kwargs
            self._runs[key] = Carry(self.isolation, self.limits, *inputs, *changes, disturb)
        return self._runs[key]

    @property
    def missing_outputs(self) -> list[str]:
        """What the baseline returns and the target does not, in the same kind of container."""
        theirs, ours = self.sides.baseline.calls[0].outputs, self.isolation.calls[0].outputs
        containers = {name[:1].isdigit() if name else None for name in (*theirs, *ours)}
        compared = {each.counterpart.slots[0].name for each in self.finals}
        optional = ["*cache*", "past_key*", *self.sides.settings.ignore]
        return [
            name
            for name in (theirs if len(containers) == 1 else ())
            if name not in compared and not any(fnmatchcase(name, each) for each in optional)
        ]

    def free_limit(self, boundary: Boundary, run: Carry) -> Limit:
        gap = run.gaps[boundary.slot.key]
        if gap.allowed is None and gap.error > 10 * self.limits.near and self.faults:
            # The faults explain it, so the whole baseline need not run again for a floor.
            return Limit(self.limits.cheap(boundary.counterpart))
        waived = self.having("ignored", "untrusted")
        root = self.sides.baseline.calls[0]
        fixed = {Slot(root, "input", name) for name in root.inputs} | _slots(waived)
        return self.limits.of(boundary.counterpart, gap, frozenset(fixed))

    def holds(self, boundary: Boundary, run: Carry) -> bool:
        """Whether this output is within its limit in a free run."""
        gap = run.gaps.get(boundary.slot.key)
        if gap is None or (gap.error > self.limits.near and not boundary.is_final):
            return False
        return gap.error <= self.free_limit(boundary, run).value

    def output_gap(self, run: Carry) -> float:
        gaps = [run.gaps.get(each.slot.key) for each in self.finals]
        return max((gap.error if gap else float("inf") for gap in gaps), default=float("inf"))

    def is_gross(self, boundary: Boundary) -> bool:
        """Another quantity altogether. A faint error that fades later on is still an error."""
        is_large = boundary.error > self.limits.near or not is_float(boundary.counterpart.dtype)
        return is_large and not boundary.is_final

    def blamed(self, boundary: Boundary) -> list[Module]:
        """The baseline's modules whose counterpart made this tensor."""
        scope = self.isolation.scope_of(boundary)
        return [call.module for call in self.isolation.partners[scope].calls]

    def matches(self, pattern: str, boundary: Boundary) -> bool:
        """Whether it lies in a module of that name on either side, or is such an output."""
        scope = self.isolation.scope_of(boundary)
        names = [each.module.path for each in scope.lineage()]
        names += [each.module.path for each in self.isolation.partners[scope].call.lineage()]
        if boundary.is_final:
            names += [boundary.slot.name, boundary.counterpart.slots[0].name]
        return any(name and fnmatchcase(name, pattern) for name in names)

    def _settle(self) -> None:
        """Frees the boundaries that are only drawn elsewhere, until none is left."""
        for _ in range(MOST_ISOLATED_RUNS):
            policy = self._next_policy()
            if policy == self._policy:
                break
            self._policy = policy
            self._isolate()
        has_parted = any(each.gap.difference.problem == "shape" for each in self.faults)
        # Once shapes have parted, a crash further on is that fault's doing.
        if (crash := self.free.crash or self._crash) and not has_parted:
            raise crash
        self._require_comparison()
        for boundary in side_calls(self.isolation, self.limits):
            theirs = boundary.counterpart.slots[0].call
            self.fixed |= {Slot(theirs, "input", name) for name in theirs.inputs}
            boundary.state = self._judge(boundary)

    def _next_policy(self) -> Policy:
        policy = self._policy
        if harmless := Elsewhere(self).find(policy.free | self._known_to_agree):
            return replace(policy, free=policy.free | {each.slot.key for each in harmless})
        if any(
            each.gap.difference.problem == "shape" and not each.is_final for each in self.faults
        ):
            policy = replace(policy, force_shapes=True)
        if self._crash and policy == self._policy:
            return replace(policy, gentle=True)
        return policy

    def _isolate(self) -> None:
        sides = self.sides
        sides.settings.progress("isolated run of the target")
        baseline, target = sides.baseline, sides.target
        matcher = Matcher(
            baseline.structure,
            baseline.calls,
            target.structure,
            sides.links,
            sides.names,
            self.limits.near,
            sides.load,
        )
        self.isolation = Isolation(target, sides.store, matcher, self.limits, self._policy)
        self._crash = None
        try:
            self.isolation.first(sides.args, sides.kwargs)
        except ModelCrashed as crash:
            if not self.isolation.calls:
                raise
            self._crash = crash
        boundaries = self.isolation.boundaries.values()
        self.fixed = frozenset(_slots(each for each in boundaries if each.handed_as))
        for boundary in boundaries:
            boundary.state = self._judge(boundary)
        for boundary in self.faults:
            if boundary.is_free and self.isolation.is_absorbed(boundary):
                boundary.state = "boundary"

    def _judge(self, boundary: Boundary) -> State:
        settings = self.sides.settings
        if any(self.matches(pattern, boundary) for pattern in settings.ignore):
            return "ignored"
        if boundary.is_knock_on or boundary.is_free:
            boundary.limit = Limit(self.limits.cheap(boundary.counterpart))
            return "boundary" if boundary.error > self.limits.near else self._by_limit(boundary)
        return self._by_limit(boundary)

    def _by_limit(self, boundary: Boundary) -> State:
        if boundary.gap.difference.problem == "shape":
            boundary.limit = Limit(self.limits.cheap(boundary.counterpart))
        else:
            boundary.limit = self.limits.of(boundary.counterpart, boundary.gap, self.fixed)
        if not boundary.limit.is_trusted:
            return "untrusted"
        if boundary.error <= boundary.limit.value:
            return "ok"
        accept = self.sides.settings.accept
        allowed = (accept[pattern] for pattern in accept if self.matches(pattern, boundary))
        return "accepted" if boundary.error <= max(allowed, default=0) else "fault"

    def _require_comparison(self) -> None:
        sides = (self.sides.baseline.calls, self.isolation.calls)
        for side, calls in zip(("baseline", "target"), sides, strict=True):
            if len(calls) == 1 and _has_hidden_layers(calls[0]):
                raise CannotCheck(
                    f"No layer of the {side} was captured, though it has some: it runs as one "
                    "compiled graph, or calls them by `forward` or `construct`. Give the test the "
                    "eager model, and call layers as `layer(x)`."
                )
        judged = [each for each in self.finals if each.state != "ignored"]
        if not self.faults and not any(0 not in each.counterpart.shape for each in judged):
            theirs, ours = ([n or "a tensor" for n in calls[0].outputs] for calls in sides)
            raise CannotCheck(
                f"No output was compared: the baseline returns {theirs or 'no tensor'} and the "
                f"target {ours or 'no tensor'}. Make both return their results as tensors that "
                "are not empty, and do not ignore them all."
            )


def _slots(boundaries: Iterable[Boundary]) -> set[Slot]:
    return {slot for each in boundaries for slot in each.counterpart.slots}


def _has_hidden_layers(root: Call) -> bool:
    """A framework's own layer may use a child's weights without calling it."""
    return bool(root.module.children) and (not root.module.builtin or "Script" in root.module.type)
