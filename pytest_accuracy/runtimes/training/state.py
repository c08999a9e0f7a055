"""A model's weights and modes in training, and how to leave them as they were."""

from __future__ import annotations

from collections.abc import Container, Iterator, Mapping
from contextlib import contextmanager
from typing import Any

from pytest_accuracy.errors import CannotCheck
from pytest_accuracy.messages import say
from pytest_accuracy.numerics.values import Store, Value
from pytest_accuracy.runtimes.live.model import Model
from pytest_accuracy.runtimes.live.state import state_restored
from pytest_accuracy.traces.structure import Module, Weight


def follow_rebinding(model: Model) -> None:
    """`self.mean = 0.9 * self.mean + ...` makes a new tensor. Its value goes into the old one."""
    runtime, moves = model.runtime, []
    for module in (each for each in model.structure.modules if each.weights):
        live = {name: tensor for name, tensor, _ in runtime.own_weights(model.natives[module])}
        for weight in module.weights:
            if weight.kind != "buffer" and weight.path not in model.followed:
                continue
            new = live.get(weight.name)
            is_new = new is not model.tensors[weight] and runtime.is_tensor(new)
            if is_new and runtime.to_array(new).shape == weight.value.shape:
                moves.append((weight, runtime.to_array(new).copy()))
    for weight, array in moves:  # Only now, since one may hold another's old tensor.
        runtime.assign(model.tensors[weight], array)
        setattr(model.natives[weight.owner], weight.name, model.tensors[weight])


def saved_weights(model: Model) -> dict[str, Weight]:
    weights = (each for each in model.structure.weights if not each.tied_to)
    return {w.path: w for w in weights if w.kind != "constant" or w.path in model.followed}


def trained_tensors(model: Model) -> dict[str, Any]:
    tensors = {path: model.tensors[weight] for path, weight in saved_weights(model).items()}
    return {path: each for path, each in tensors.items() if getattr(each, "requires_grad", False)}


def load(model: Model, values: Mapping[str, Value]) -> None:
    saved = saved_weights(model)
    for path, value in values.items():
        model.runtime.assign(model.tensors[saved[path]], value.read())


def in_training_mode(model: Model) -> list[str]:
    return [module.path for module in model.structure.modules if _is_training(model, module)]


def _is_training(model: Model, module: Module) -> bool:
    return getattr(model.natives[module], "training", False)  # A frozen module has no mode.


def set_modes(model: Model, training: list[str]) -> None:
    wanted = set(training)
    for module in model.structure.modules:  # A parent sets its children too, so it goes first.
        if _is_training(model, module) != (module.path in wanted):
            model.runtime.set_mode(model.natives[module], module.path in wanted)


def _set_trained(model: Model, paths: Container[str]) -> None:
    now = trained_tensors(model)
    for path, weight in saved_weights(model).items():
        if (path in now) != (path in paths):
            model.tensors[weight].requires_grad = path in paths


@contextmanager
def flags_set(model: Model, training: list[str], trained: Container[str]) -> Iterator[None]:
    """In the block, only these modules are in training mode and these weights need gradients."""
    modes, weights = in_training_mode(model), trained_tensors(model)
    try:
        set_modes(model, training)
        _set_trained(model, trained)
        yield
    finally:
        set_modes(model, modes)
        _set_trained(model, weights)


@contextmanager
def training_undone(model: Model, store: Store) -> Iterator[None]:
    """Restores weights, buffers, modes, gradients, `requires_grad`, and the layers' attributes."""
    weights = model.structure.weights
    if any(each.grid for each in weights):
        raise CannotCheck(say("quantisation.cannot_train", side=model.side))
    parameters = [model.tensors[w] for w in weights if w.kind == "parameter" and not w.tied_to]
    with (
        state_restored(model, model.structure.root, store),
        flags_set(model, in_training_mode(model), trained_tensors(model)),
        model.runtime.autograd().without_old_gradients(parameters),
    ):
        yield
