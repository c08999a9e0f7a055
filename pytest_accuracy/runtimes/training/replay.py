"""Makes a step's passes again, forward and backward, without the user's step function."""

from __future__ import annotations

import functools
import math
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Set
from contextlib import AbstractContextManager, ExitStack, contextmanager
from dataclasses import replace
from typing import Any

import numpy as np

from pytest_accuracy.errors import ModelCrashed
from pytest_accuracy.messages import say
from pytest_accuracy.numerics.dtypes import Array, is_float, rounding, widen
from pytest_accuracy.numerics.norms import norm, total_norm
from pytest_accuracy.numerics.thresholds import (
    PERTURBATION_16_BIT_ROUNDINGS,
    PERTURBATION_ROUNDINGS,
    PERTURBATIONS,
    PERTURBATIONS_FOR_ROWS,
)
from pytest_accuracy.numerics.values import Store, Value
from pytest_accuracy.runtimes.arrays import is_array
from pytest_accuracy.runtimes.autograd import OnDropout
from pytest_accuracy.runtimes.crashes import crashes_reported
from pytest_accuracy.runtimes.live.model import Model
from pytest_accuracy.runtimes.live.walk import Tensors, Walk
from pytest_accuracy.runtimes.training.state import (
    follow_rebinding,
    load,
    saved_weights,
    set_modes,
    trained_tensors,
    training_undone,
)
from pytest_accuracy.traces import tree
from pytest_accuracy.traces.calls import Call, End, Key, Slot
from pytest_accuracy.traces.steps import Floor, Pass, Shares, Step, Values


@contextmanager
def restored_to(
    model: Model,
    weights: Values,
    forward_pass: Pass,
    memory_mb: float,
    on_dropout: OnDropout = lambda _rate, tensor, _mask: tensor,
) -> Iterator[None]:
    """Gives the model the weights and modes that it had in this pass, with dropout off."""
    without_dropout = model.runtime.autograd().without_dropout(on_dropout)
    with training_undone(model, Store(memory_mb / 4)), without_dropout:
        load(model, weights)
        set_modes(model, forward_pass.training)
        yield


def parameter_gradients(
    model: Model, forward_pass: Pass, precision: str | None, taps: GradientTaps | None = None
) -> dict[str, Array]:
    """The gradient of each parameter from the pass's cotangents."""
    runtime, cotangents = model.runtime, forward_pass.cotangents
    weights = trained_tensors(model)
    native = _called(model, forward_pass)
    args, kwargs = model.to_native(forward_pass.arguments)
    given = [
        runtime.to_tensor(value.read(), forward_pass.outputs[name].dtype, model.device)
        for name, value in cotangents.items()
    ]

    def forward() -> tuple[Any, ...]:
        with ExitStack() as stack:
            stack.enter_context(runtime.in_mixed_precision(precision, model.device))
            if taps:
                stack.enter_context(taps.watching())
            outputs = tree.leaves(native(*args, **kwargs), runtime.is_tensor)
        return tuple(outputs[name] for name in cotangents)

    with (
        crashes_reported(model.side, say("runtimes.in_repeated_pass"), runtime),
        runtime.eagerly(),
        runtime.autograd().differentiating(),
    ):
        found = runtime.autograd().gradients(forward, [], list(weights.values()), given)
    follow_rebinding(model)
    return {path: runtime.to_array(each) for path, each in zip(weights, found, strict=True)}


def with_scaled_dropout(model: Model, step: Step, memory_mb: float) -> Values:
    """The outputs of the step's first pass, where each dropout halves its input.

    A dropout can be moved without effect exactly where a constant factor can, so this compares the
    places of dropouts without their masks. The result is empty if a dropout is inside a kernel, as
    in torch's LSTM.
    """
    forward_pass, runtime, halve = step.passes[0], model.runtime, _Halving()
    try:
        with (
            restored_to(model, step.before, forward_pass, memory_mb, halve),
            model.running(),
            runtime.eagerly(),
        ):
            args, kwargs = model.to_native(forward_pass.arguments)
            output = _called(model, forward_pass)(*args, **kwargs)
            outputs = tree.leaves(model.to_arrays(output), is_array)
    except ModelCrashed:  # The step runs, so it is only the replay that cannot.
        return {}
    names = forward_pass.outputs if halve.is_in_reach else ()
    return {name: Value.of(outputs[name]) for name in names if name in outputs}


def gradients_with_scaled_dropout(model: Model, step: Step, memory_mb: float) -> Shares:
    """Without dropout, a backward pass that forgets the mask is right. With this, it is not."""
    forward_pass, halve = step.passes[0], _Halving()

    def norms(*on_dropout: OnDropout) -> dict[str, float]:
        with restored_to(model, step.before, forward_pass, memory_mb, *on_dropout), model.seeded(1):
            found = parameter_gradients(model, forward_pass, forward_pass.mixed_precision)
            return {path: norm(gradient) for path, gradient in found.items()}

    plain, halved = norms(), norms(halve)
    total = math.hypot(*plain.values())
    is_known = halve.is_in_reach and total > 0 and math.isfinite(total + sum(halved.values()))
    return {path: (plain[path] / total, halved[path] / total) for path in plain if is_known}


class _Halving:
    is_in_reach = True

    def __call__(self, rate: float, tensor: Any, _mask: Any) -> Any:
        self.is_in_reach &= tensor is not None or not rate
        return tensor * 0.5 if rate and tensor is not None else tensor


def _called(model: Model, forward_pass: Pass) -> Any:
    return next(model.natives[m] for m in model.structure.modules if m.path == forward_pass.module)


def second_differences(
    model: Model,
    step: Step,
    precision: str,
    memory_mb: float,
    keep: Callable[[str, Array], Any],
    is_thorough: bool = False,
    blur: float = 0.0,
) -> tuple[list[dict[str, Any]], float]:
    """Perturbs the weights one way and the other, and takes the second difference of the gradients.

    The smooth part cancels in that difference, which leaves rounding noise and ReLUs that flip.
    For each direction this returns what `keep` makes of it, and then the factor that it needs.
    A thorough measurement takes more directions, and adds the rounding of the loss's gradient.
    """
    passes = [each for each in step.passes if each.cotangents]
    is_coarse = rounding(precision) > rounding("float32")
    roundings = PERTURBATION_16_BIT_ROUNDINGS if is_coarse else PERTURBATION_ROUNDINGS
    size = max(rounding(precision) * roundings, blur)
    saved = saved_weights(model)
    is_more_precise = rounding(model.structure.main_dtype() or precision) < rounding(precision)
    lowered = precision if is_coarse and is_more_precise else None

    def gradients(seed: int, sign: int) -> dict[str, Array]:
        generator = np.random.default_rng(seed)
        total: dict[str, Array] = {}

        def blurred(value: Value) -> Value:
            noise = rounding(precision) * generator.uniform(-1, 1, value.shape)
            return Value.of(widen(value.read()) + noise * np.abs(value.read()).max(initial=0))

        for path, value in step.before.items():
            array = value.read()
            if sign and saved[path].kind == "parameter" and is_float(value.dtype):
                array = array * (1 + sign * size * generator.uniform(-1, 1, value.shape))
            model.runtime.assign(model.tensors[saved[path]], array)
        for forward_pass in passes:
            set_modes(model, forward_pass.training)
            mixed = forward_pass.mixed_precision or lowered
            if sign and is_thorough:
                cotangents = {name: blurred(each) for name, each in forward_pass.cotangents.items()}
                forward_pass = replace(forward_pass, cotangents=cotangents)
            with model.seeded(step.number):
                for path, array in parameter_gradients(model, forward_pass, mixed).items():
                    total[path] = total.get(path, 0) + widen(array)
        return total

    with restored_to(model, {}, step.passes[0], memory_mb):
        middle, found = gradients(0, 0), []
        for seed in range(PERTURBATIONS_FOR_ROWS if is_thorough else PERTURBATIONS):
            up, down = gradients(seed, 1), gradients(seed, -1)
            found.append({p: keep(p, up[p] + down[p] - 2 * middle[p]) for p in middle})
    # The replay knows nothing of clipping or of a loss scale, so it is scaled to what arrived.
    replayed_norm = total_norm(map(Value.of, middle.values()))
    arrived = total_norm((step.gradients or step.raw).values())
    return found, arrived / replayed_norm if replayed_norm else 0.0


def measure_floors(
    model: Model, step: Step, precision: str, blur: float, memory_mb: float
) -> dict[str, Floor]:
    distances, scale = second_differences(
        model, step, precision, memory_mb, lambda _, d: norm(d), blur=blur
    )
    found = {path: [scale * each[path] for each in distances] for path in distances[0]}
    return {p: Floor(min(each), max(each)) for p, each in found.items() if np.isfinite(each).all()}


def measure_noise(model: Model, step: Step, paths: Set[str], memory_mb: float) -> dict[str, Array]:
    def keep(path: str, difference: Array) -> Array | None:
        return np.abs(difference) if path in paths else None

    found, scale = second_differences(model, step, "float32", memory_mb, keep, is_thorough=True)
    return {p: scale * np.max([each[p] for each in found], 0) for p in paths if p in found[0]}


class GradientTaps(Walk):
    """Keeps the gradient at each layer's inputs and outputs, and passes on the given one."""

    def __init__(self, model: Model, store: Store, given: Mapping[Key, Value]) -> None:
        super().__init__(model)
        self.flow: dict[Key, Value] = {}
        """The gradient at each tensor that needs one; zeros if backward never reached it."""
        self._store, self._given = store, given
        self._autograd = self.runtime.autograd()

    def watching(self) -> AbstractContextManager[None]:
        return self.runtime.intercept_calls(self._visit)

    def observe(self, call: Call, end: End, tensors: Tensors) -> Tensors:
        places, new = Counter(map(id, tensors.values())), {}
        for name, tensor in tensors.items():
            # Attention layers ask whether `query is key`, so a tensor given twice is not tapped.
            is_alone = places[id(tensor)] == 1 and self.runtime.is_tensor(tensor)
            if is_alone and self._autograd.needs_gradient(tensor):
                key, shape = Slot(call, end, name).key, tuple(tensor.shape)
                self.flow[key] = Value(shape, "float32", functools.partial(np.zeros, shape, "f4"))
                new[name] = self._autograd.tap(tensor, functools.partial(self._on_gradient, key))
        return new

    def _on_gradient(self, key: Key, gradient: Any) -> Any:
        self.flow[key], given = self._store.keep(self.array(gradient)), self._given.get(key)
        return self.runtime.like(gradient, given.read()) if given else None
