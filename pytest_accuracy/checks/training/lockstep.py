"""The isolated run: the target follows the baseline step by step.

It is handed the baseline's weights before a step, its outputs before the loss, and its gradients
before an update. So each rung shows its own error, and chaos has no time to grow.
"""

from __future__ import annotations

from collections.abc import Callable, Generator, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from pytest_accuracy.checks.training.weights import Counterparts
from pytest_accuracy.engine.judging.gaps import near
from pytest_accuracy.engine.judging.patterns import enclosing, is_ignored
from pytest_accuracy.engine.pairing.slots import match_slots, tensor_matches
from pytest_accuracy.messages import say
from pytest_accuracy.numerics.dtypes import Array, is_16_bit
from pytest_accuracy.settings import Settings
from pytest_accuracy.traces.calls import Call
from pytest_accuracy.traces.changes import Change
from pytest_accuracy.traces.steps import Pass, Step, Values
from pytest_accuracy.traces.training import Guide, TrainingRunner


@dataclass
class Bench:
    """Both sides, paired."""

    baseline: TrainingRunner
    target: TrainingRunner
    twins: Counterparts
    settings: Settings
    precision: str
    """The narrower of the types that the sides compute in."""
    accepted_error: float = 0.0
    """Of the gaps in the forward pass that the user accepts."""
    from_backward: bool = False
    """Hand over the gradients as backward makes them, not as the optimizer takes them."""

    @property
    def is_16_bit(self) -> bool:
        return is_16_bit(self.precision)

    @property
    def near(self) -> float:
        """Within this, two values are the same value."""
        return near(self.precision)

    @property
    def faint(self) -> float:
        """Within this, a law that was fitted to gradients holds."""
        return self.near if self.is_16_bit else self.near / 10

    def names(self, path: str) -> list[str]:
        """What a pattern may call a weight of the target: each module around it, on either side."""
        return [name for each in (path, *self.twins.sources(path)) for name in enclosing(each)]

    def ignores(self, names: Sequence[str]) -> bool:
        return is_ignored(self.settings, names)


@dataclass(frozen=True, eq=False)
class ReweighOutputs(Change):
    """Changes the gradient that the loss sends back to the model's outputs."""

    reweigh: Callable[[Step, int, Array], Array]
    """From the baseline's step, a pass's index and that gradient."""
    output: str | None = None
    """The target's output that it is about; None for all."""


@dataclass(frozen=True, eq=False)
class TreatGradients(Change):
    """Gives the optimizer other gradients, made from the target's step."""

    treat: Callable[[Step], Values]


@dataclass(frozen=True, eq=False)
class SetRates(Change):
    rates: Sequence[Mapping[str, float]]
    """For each step, each parameter's learning rate."""


@dataclass
class Stride:
    """One step of both sides."""

    original: Step
    theirs: Step
    """The baseline's, in the target's terms."""
    ours: Step
    outputs: dict[tuple[int, str], str]
    """For a pass's index and one of the target's outputs, the name of the baseline's."""
    from_backward: bool


def follow(bench: Bench, steps: Iterable[Step]) -> Generator[Stride]:
    with bench.target.training() as trainer:
        for original in steps:
            bench.settings.progress(say("training.training_step", number=original.number))
            theirs = bench.twins.step(original)
            guide = _Follower(bench, theirs)
            ours = trainer.step(original.number, guide)
            yield Stride(original, theirs, ours, guide.matched, guide.from_backward)


def match_outputs(theirs: Pass, arrays: Mapping[str, Array], near: float) -> dict[str, str]:
    module: Any = None
    expected = tensor_matches([Call(module, 0, 0, None, outputs=theirs.outputs)], "output")
    matched = match_slots(arrays, expected, near, is_final=True)
    return {
        name: each.slots[0].name
        for name, each in matched.items()
        if each.shape == arrays[name].shape
    }


class _Follower(Guide):
    def __init__(self, bench: Bench, theirs: Step) -> None:
        self._bench, self._theirs, self.weights = bench, theirs, theirs.before
        self._changes = bench.target.changes
        self.matched: dict[tuple[int, str], str] = {}
        self.from_backward = bench.from_backward or bool(theirs.raw and not theirs.rules)

    def outputs(self, index: int, arrays: dict[str, Array]) -> Mapping[str, Array]:
        if index >= len(self._theirs.passes):
            return {}
        made = self._theirs.passes[index]
        names = match_outputs(made, arrays, self._bench.near)
        self.matched |= {(index, ours): theirs for ours, theirs in names.items()}
        return {ours: made.outputs[theirs].read() for ours, theirs in names.items()}

    def cotangent(self, index: int, name: str, array: Array) -> Array | None:
        change = self._last(ReweighOutputs)
        is_changed = change and change.output in (None, name)
        return change.reweigh(self._theirs, index, array) if is_changed else None

    def rates(self) -> Mapping[str, float]:
        change = self._last(SetRates)
        return change.rates[self._theirs.number - 1] if change else {}

    def _last(self, kind: type[Change]) -> Any:
        return next((each for each in reversed(self._changes) if isinstance(each, kind)), None)

    def raw(self, path: str, array: Array, is_first: bool) -> Array | None:
        if not self.from_backward or path not in self._theirs.raw:
            return None
        return self._theirs.raw[path].read() if is_first else np.zeros_like(array)

    def gradients(self, step: Step) -> Mapping[str, Array]:
        theirs = self._theirs
        if change := self._last(TreatGradients):
            step.gradients |= change.treat(step)
        if self.from_backward:
            return {}
        unused = (p for p in theirs.rules if p in step.gradients and p not in theirs.gradients)
        given = {path: np.zeros(step.gradients[path].shape) for path in unused}
        return given | {path: value.read() for path, value in theirs.gradients.items()}
