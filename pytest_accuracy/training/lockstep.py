"""The isolated run: the target follows the baseline step by step.

It is handed the baseline's weights before a step, its outputs before the loss, and its gradients
before an update. So each rung shows its own error, and chaos has no time to grow.
"""

from __future__ import annotations

from collections.abc import Callable, Generator, Iterable, Mapping
from dataclasses import dataclass
from fnmatch import fnmatchcase
from typing import Any

import numpy as np

from pytest_accuracy.numerics.dtypes import Array, rounding
from pytest_accuracy.pairing.calls import Call
from pytest_accuracy.pairing.slots import counterparts, match_slots
from pytest_accuracy.runtimes.learning import Held
from pytest_accuracy.runtimes.model import Model
from pytest_accuracy.settings import Settings
from pytest_accuracy.training.counterparts import Counterparts
from pytest_accuracy.training.course import Course
from pytest_accuracy.training.recipe import Recipe
from pytest_accuracy.training.step import Pass, Step, Values
from pytest_accuracy.training.trainer import Trainer, training
from pytest_accuracy.training.watch import Guide


@dataclass
class Bench:
    """Both sides, paired. An experiment may set the fields from `recipe` on."""

    course: Course
    target: Model
    twins: Counterparts
    settings: Settings
    precision: str
    """The narrower of the types that the sides compute in."""
    recipe: Recipe
    accepted_error: float = 0.0
    """Of the gaps in the forward pass that the user accepts."""
    at: int = 0
    """The step that is running."""
    from_backward: bool = False
    """Hand over the gradients as backward makes them, not as the optimizer takes them."""
    reweigh: Callable[[Step, int, str, Array], Array | None] | None = None
    """Changes the gradient that comes back to a pass's output, given by index and name."""
    treat: Callable[[Step, Step], Values] | None = None
    """From the baseline's step and the target's: other gradients for the optimizer."""
    rates: Callable[[Step], Mapping[str, float]] | None = None
    """From the baseline's step: other learning rates."""

    @property
    def is_16_bit(self) -> bool:
        return rounding(self.precision) > rounding("float32")

    @property
    def near(self) -> float:
        """Within this, two values are the same value."""
        return max(1e-3, 16 * rounding(self.precision))

    @property
    def faint(self) -> float:
        """Within this, a law that was fitted to gradients holds."""
        return self.near if self.is_16_bit else self.near / 10

    def names(self, path: str) -> list[str]:
        """What a pattern may call a weight of the target: each module around it, on either side."""
        paths = (each.split(".") for each in (path, *self.twins.sources(path)))
        return [".".join(parts[:end]) for parts in paths for end in range(1, len(parts) + 1)]

    def ignores(self, names: Iterable[str]) -> bool:
        return any(fnmatchcase(name, each) for name in names for each in self.settings.ignore)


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
    trainer: Trainer


def follow(bench: Bench, steps: Iterable[Step]) -> Generator[Stride]:
    with training(bench.target, bench.recipe, bench.settings.memory_mb) as trainer:
        for original in steps:
            bench.settings.progress(f"training step {original.number}")
            bench.at, theirs = original.number, bench.twins.step(original)
            guide = _Follower(bench, theirs)
            trainer.load(theirs.before)
            ours = trainer.step(original.number, guide)
            yield Stride(original, theirs, ours, guide.matched, guide.from_backward, trainer)


def match_outputs(theirs: Pass, arrays: Mapping[str, Array], near: float) -> dict[str, str]:
    module: Any = None
    expected = counterparts([Call(module, 0, 0, None, outputs=theirs.outputs)], "output")
    matched = match_slots(arrays, expected, near, is_final=True)
    return {
        name: each.slots[0].name
        for name, each in matched.items()
        if each.shape == arrays[name].shape
    }


class _Follower(Guide):
    def __init__(self, bench: Bench, theirs: Step) -> None:
        self._bench, self._theirs = bench, theirs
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
        reweigh = self._bench.reweigh
        return reweigh(self._theirs, index, name, array) if reweigh else None

    def raw(self, path: str, array: Array, is_first: bool) -> Array | None:
        if not self.from_backward or path not in self._theirs.raw:
            return None
        return self._theirs.raw[path].read() if is_first else np.zeros_like(array)

    def update(self, step: Step, held: Mapping[str, Held]) -> Mapping[str, Array]:
        bench, theirs = self._bench, self._theirs
        if bench.treat:
            step.gradients |= bench.treat(theirs, step)
        for path, rate in (bench.rates(theirs) if bench.rates else {}).items():
            if path in held:
                held[path].settings["lr"] = rate
        if self.from_backward:
            return {}
        unused = (p for p in theirs.rules if p in step.gradients and p not in theirs.gradients)
        given = {path: np.zeros(step.gradients[path].shape) for path in unused}
        given |= {path: value.read() for path, value in theirs.gradients.items()}
        return {path: array for path, array in given.items() if path in held}
