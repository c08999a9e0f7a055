"""The isolated run: the target follows the baseline step by step.

It is handed the baseline's weights before a step, its outputs before the loss, and its gradients
before an update. So each stage shows its own error, and rounding errors cannot build up.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Generator, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from pytest_accuracy.checks.training.weights import WeightMatches
from pytest_accuracy.engine.judging.gaps import near
from pytest_accuracy.engine.judging.patterns import enclosing, is_ignored
from pytest_accuracy.engine.pairing.slots import match_slots, tensor_matches
from pytest_accuracy.messages import say
from pytest_accuracy.numerics.dtypes import Array, is_16_bit
from pytest_accuracy.settings import Settings
from pytest_accuracy.traces.calls import Call
from pytest_accuracy.traces.changes import Change
from pytest_accuracy.traces.steps import Step
from pytest_accuracy.traces.training import Guide, TrainingRunner


@dataclass
class TrainingSides:
    """Both sides' runners, with their weights matched."""

    baseline: TrainingRunner
    target: TrainingRunner
    matches: WeightMatches
    settings: Settings
    precision: str
    """The least precise of the dtypes that the sides compute in."""
    accepted_error: float = 0.0
    """The largest gap in the forward pass that the user accepts."""
    from_backward: bool = False
    """Hand over the gradients as backward makes them, not as the optimizer takes them."""
    backwards: dict[tuple[int, str], int] = field(default_factory=dict)
    """By step and parameter, how many backward passes the target made when it first ran."""

    @property
    def is_16_bit(self) -> bool:
        return is_16_bit(self.precision)

    @property
    def near(self) -> float:
        """Within this, two values are the same value."""
        return near(self.precision)

    @property
    def fit_limit(self) -> float:
        """A relation that was fitted to gradients holds if its residual is within this."""
        return self.near if self.is_16_bit else self.near / 10

    def names(self, path: str) -> list[str]:
        """What a pattern may call a weight of the target: each module around it, on either side."""
        return [name for each in (path, *self.matches.sources(path)) for name in enclosing(each)]

    def ignores(self, names: Sequence[str]) -> bool:
        return is_ignored(self.settings, names)


@dataclass(frozen=True, eq=False)
class ReweighOutputs(Change):
    """Changes the gradient that the loss sends back to the model's outputs."""

    reweigh: Callable[[Step, int, Array], Array]
    """Takes the baseline's step, a pass's index and that gradient, and returns the new one."""
    output: str | None = None
    """The target's output that it is about; None for all."""
    is_fix: bool = field(default=False, kw_only=True)


@dataclass(frozen=True, eq=False)
class SetRates(Change):
    rates: Sequence[Mapping[str, float]]
    """For each step, each parameter's learning rate."""
    is_fix: bool = field(default=False, kw_only=True)


@dataclass
class StepPair:
    """One step of both sides."""

    original: Step
    """The baseline's step, under the baseline's own paths."""
    baseline: Step
    """The same step, with the target's paths and layouts."""
    target: Step
    outputs: dict[tuple[int, str], str]
    """For a pass's index and one of the target's outputs, the name of the baseline's."""
    from_backward: bool


def follow(sides: TrainingSides, steps: Iterable[Step]) -> Generator[StepPair]:
    with sides.target.training() as trainer:
        for original in steps:
            sides.settings.progress(say("training.training_step", number=original.number))
            baseline = sides.matches.step(original)
            guide = _Follower(sides, baseline)
            target = trainer.step(original.number, guide)
            sides.backwards.update({**guide.backwards, **sides.backwards})
            yield StepPair(original, baseline, target, guide.matched, guide.from_backward)


class _Follower(Guide):
    """Hands the target the baseline's values, and applies the changes defined above."""

    def __init__(self, sides: TrainingSides, baseline: Step) -> None:
        self._sides, self._baseline, self.weights = sides, baseline, baseline.before
        self._changes = sides.target.changes
        self.matched: dict[tuple[int, str], str] = {}
        self.backwards: Counter[tuple[int, str]] = Counter()
        self.from_backward = sides.from_backward or bool(baseline.raw and not baseline.rules)

    def outputs(self, index: int, arrays: dict[str, Array]) -> Mapping[str, Array]:
        if index >= len(self._baseline.passes):
            return {}
        outputs = self._baseline.passes[index].outputs
        no_module: Any = None
        expected = tensor_matches([Call(no_module, 0, 0, None, outputs=outputs)], "output")
        given = {}
        for name, match in match_slots(arrays, expected, self._sides.near, is_final=True).items():
            if match.shape == arrays[name].shape:
                self.matched[index, name] = match.slots[0].name
                given[name] = outputs[match.slots[0].name].read()
        return given

    def cotangent(self, index: int, name: str, array: Array) -> Array | None:
        change = self._last(ReweighOutputs)
        is_changed = change and change.output in (None, name)
        return change.reweigh(self._baseline, index, array) if is_changed else None

    def rates(self) -> Mapping[str, float]:
        change = self._last(SetRates)
        return change.rates[self._baseline.number - 1] if change else {}

    def _last(self, kind: type[Change]) -> Any:
        return next((each for each in reversed(self._changes) if isinstance(each, kind)), None)

    def raw(self, path: str, array: Array, so_far: Array | None) -> Array | None:
        """The last backward pass makes up the baseline's sum. The earlier ones stay as they are,
        since the step may act on them, as by clipping after each.
        """
        self.backwards[key := (self._baseline.number, path)] += 1
        left = self._sides.backwards.get(key, 1) - self.backwards[key]
        if not self.from_backward or path not in self._baseline.raw or left > 0:
            return None
        wanted = self._baseline.raw[path].read()
        return np.zeros_like(array) if left else wanted if so_far is None else wanted - so_far

    def gradients(self, step: Step) -> Mapping[str, Array]:
        baseline = self._baseline
        if self.from_backward:
            return {}
        unused = (p for p in baseline.rules if p in step.gradients and p not in baseline.gradients)
        given = {path: np.zeros(step.gradients[path].shape) for path in unused}
        return given | {path: value.read() for path, value in baseline.gradients.items()}
