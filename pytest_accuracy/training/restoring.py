"""A model's weights and modes, and how to leave them as they were."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np

from pytest_accuracy.numerics.values import Store
from pytest_accuracy.runtimes.functions import support
from pytest_accuracy.runtimes.learning import learning
from pytest_accuracy.runtimes.model import Model
from pytest_accuracy.runtimes.structure import Weight


def saved_weights(model: Model) -> dict[str, Weight]:
    weights = model.structure.weights
    return {w.path: w for w in weights if w.kind != "constant" and not w.tied_to}


def follow_rebinding(model: Model) -> None:
    """`self.mean = 0.9 * self.mean + ...` makes a new tensor. Its value goes into the old one."""
    runtime, moves = model.runtime, []
    for module in (each for each in model.structure.modules if each.weights):
        live = {name: tensor for name, tensor, _ in runtime.own_weights(module.native)}
        for weight in (each for each in module.weights if each.kind == "buffer"):
            new = live.get(weight.name)
            is_new = new is not weight.tensor and runtime.is_tensor(new)
            if is_new and runtime.to_array(new).shape == weight.value.shape:
                moves.append((weight, runtime.to_array(new).copy()))
    for weight, array in moves:  # Only now, since one may hold another's old tensor.
        runtime.assign(weight.tensor, array)
        setattr(weight.owner.native, weight.name, weight.tensor)


@contextmanager
def left_as_it_was(model: Model, store: Store) -> Iterator[None]:
    """Undoes training: weights, buffers, modes, gradients, and what layers keep on themselves."""
    runtime, modules = model.runtime, model.structure.modules
    weights = [weight for weight in model.structure.weights if not weight.tied_to]
    kept = [(weight, store.keep(weight.value.read())) for weight in weights]
    registries = [(r, dict(r)) for module in modules for r in runtime.registries(module.native)]
    modes = {module: module.native.training for module in modules}
    parameters = [weight.tensor for weight in weights if weight.kind == "parameter"]
    try:
        with learning(runtime.framework).without_old_gradients(parameters):
            yield
    finally:
        set_modes(model, [module.path for module in modules if modes[module]])
        for live, before in registries:
            live.clear()
            live.update(before)
        for weight, value in kept:
            if not np.array_equal(weight.value.read(), value.read()):
                runtime.assign(weight.tensor, value.read())


def set_modes(model: Model, training: list[str]) -> None:
    wanted = set(training)
    for module in model.structure.modules:  # A parent sets its children too, so it goes first.
        if module.native.training != (module.path in wanted):
            support(model.runtime.framework).set_mode(module.native, module.path in wanted)
