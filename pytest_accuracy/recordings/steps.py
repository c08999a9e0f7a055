"""What a recording of a short training run holds. Weights go by the baseline's paths."""

from __future__ import annotations

from typing import Any

from msgspec import Struct

from pytest_accuracy.recordings.forward import Forward
from pytest_accuracy.recordings.pool import Index
from pytest_accuracy.recordings.structure import StoredPlace
from pytest_accuracy.traces.calls import End

Numbers = dict[str, Index]


class StoredDraw(Struct, omit_defaults=True):
    rate: float
    module: str


class StoredPass(Struct, omit_defaults=True):
    module: str = ""
    training: list[str] = []
    mixed_precision: str | None = None
    outputs: Numbers = {}
    cotangents: Numbers = {}
    draws: list[StoredDraw] = []


class StoredUse(Struct, omit_defaults=True):
    name: str
    place: StoredPlace
    settings: dict[str, Any] = {}
    tensors: Numbers = {}


class StoredRule(Struct, omit_defaults=True):
    optimizer: str
    settings: dict[str, Any] = {}
    state: dict[str, Any] = {}


class StoredStep(Struct, omit_defaults=True):
    loss: Any
    batch: Numbers = {}
    before: Numbers = {}
    after: Numbers = {}
    passes: list[StoredPass] = []
    raw: Numbers = {}
    gradients: Numbers = {}
    rules: dict[str, StoredRule] = {}
    updates: int = 0
    uses: list[StoredUse] = []
    floors: dict[str, tuple[float, float]] = {}
    """Of each gradient: the noise, and the noise with a kink crossed."""
    fresh_masks: list[StoredDraw] | None = None
    """The dropouts in backward that draw new masks. An older recording does not say."""


class StoredFlow(Struct):
    """The gradient at one tensor of one call."""

    module: str
    call: Index
    end: End
    name: str
    value: Index


class Steps(Struct, omit_defaults=True):
    forward: Forward
    """The first step's first pass. It has no calls if the step runs only a part of the model."""
    opening: StoredPass
    precision: str
    batches: Index
    steps: list[StoredStep]
    """One for each batch, up to the first whose loss is not finite."""
    flow: list[StoredFlow] = []
    """Of that same pass."""
    with_scaled_dropout: Numbers = {}
    """That pass's outputs, where each dropout halves its input."""
    gradients_with_scaled_dropout: dict[str, tuple[float, float]] = {}
    """The norms of its gradients without dropout and with that one, as shares of the whole."""
    drift: list[Any] = []
    """The losses of a run whose weights were moved by one rounding before each step."""

    def results(self) -> Any:
        """Without line numbers and floors, which move while the results stay."""
        steps = [(s.loss, s.batch, s.after, s.passes, s.gradients, s.rules) for s in self.steps]
        return self.forward.results(), steps
