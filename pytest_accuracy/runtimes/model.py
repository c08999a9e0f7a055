"""A user's model together with its runtime: run it, and leave it as it was."""

from __future__ import annotations

import os
import random
import sys
import traceback
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from typing import Any

import numpy as np

from pytest_accuracy.errors import CannotCheck, ModelCrashed
from pytest_accuracy.numerics.dtypes import Array, is_float
from pytest_accuracy.numerics.values import Store, Value, digest
from pytest_accuracy.results.check import Environment
from pytest_accuracy.runtimes import registry, tree
from pytest_accuracy.runtimes.base import Runtime
from pytest_accuracy.runtimes.frames import is_users
from pytest_accuracy.runtimes.structure import Module, Structure, Weight, describe
from pytest_accuracy.settings import Side

SEED = 0
LARGEST_RUNNING_STATE = 1 << 20  # Larger than this, a buffer is taken for a frozen weight.


def is_array(value: Any) -> bool:
    """A NumPy array, or a tensor of any framework."""
    if isinstance(value, (*tree.SCALARS, tuple, list, dict)):
        return False
    return isinstance(value, np.ndarray) or registry.of_tensor(value) is not None


def as_array(value: Any) -> Array:
    adapter = registry.of_tensor(value)
    return adapter().to_array(value) if adapter else np.asarray(value)


@contextmanager
def crashes_reported(
    side: Side, doing: str, runtime: Runtime | None = None, where: Callable[[], str | None] = str
) -> Iterator[None]:
    """Turns an exception in the user's code into ModelCrashed, with only their traceback."""
    try:
        yield
        if runtime:
            runtime.synchronize()
    except CannotCheck:
        raise
    except Exception as error:
        if runtime:
            with suppress(Exception):
                runtime.synchronize()
        module = where() or None
        place = f" in {module}" if module else ""
        first_line = str(error).strip().partition("\n")[0][:300]
        reason = _explain(error, runtime) or f"{type(error).__name__}: {first_line}"
        raise ModelCrashed(
            f"The {side} crashed{place} {doing}. {reason}",
            side=side,
            module=module,
            traceback=_users_traceback(error),
        ) from error


def _explain(error: Exception, runtime: Runtime | None) -> str | None:
    if isinstance(error, ModuleNotFoundError) and error.name in registry.frameworks():
        return f"{error.name} is not installed. Install it, or this plugin's `{error.name}` extra."
    return runtime.explain(error) if runtime else None


def _users_traceback(error: Exception) -> str:
    frames = [pair for pair in traceback.walk_tb(error.__traceback__) if is_users(pair[0])]
    lines = traceback.StackSummary.extract(frames).format()
    message = "".join(traceback.format_exception_only(error)).partition("\n\n-----")[0]
    return "".join(["Traceback (most recent call last):\n", *lines, message])


class Model:
    def __init__(self, runtime: Runtime, native: Any, side: Side) -> None:
        self.runtime = runtime
        self.native = native
        self.side = side
        self.input_dtype: str | None = None
        """Where it is set, floating inputs are cast to it."""
        self.look()

    def look(self) -> None:
        """Describes the model as it is now: the user may change it between two checks."""
        self.structure: Structure = describe(self.runtime, self.native)
        self.modules_by_id = {id(module.native): module for module in self.structure.modules}
        parameters = [weight for weight in self.structure.weights if weight.kind == "parameter"]
        self.parameter_ids = {id(weight.tensor) for weight in parameters}
        self.device = self.runtime.device or next((weight.device for weight in parameters), None)

    def source_files(self) -> set[str]:
        """Where its classes are defined, and where its layers were built."""
        modules = self.structure.modules
        homes = {base.__module__ for m in modules for base in type(m.native).__mro__}
        files = {getattr(sys.modules.get(home), "__file__", None) for home in homes}
        built = {place.file for module in modules for place in module.built_at}
        return built | {os.path.abspath(file) for file in files if file}

    def environment(self, inputs: Iterable[Value] = ()) -> Environment:
        weights = self.structure.weights
        found = self.runtime.environment()
        found.model, found.seed = self.structure.root.type, SEED
        found.devices = sorted({weight.device for weight in weights}) or found.devices[:1]
        found.dtypes = sorted({w.value.dtype for w in weights if is_float(w.value.dtype)})
        found.weights_hash = digest(w.value for w in weights if w.kind == "parameter")
        found.inputs_hash = digest(inputs)
        return found

    def to_native(self, values: Any) -> Any:
        """Fresh tensors of this model's framework, in place of any arrays or tensors."""

        def convert(_name: str, value: Any) -> Any:
            array = as_array(value)
            if array.dtype.kind in "OSU":
                return value
            dtype = self.input_dtype if is_float(array.dtype.name) else None
            return self.runtime.to_tensor(array, dtype, self.device)

        return tree.rebuild(tree.detach(values, is_array), is_array, convert, objects=True)

    def to_arrays(self, values: Any) -> Any:
        runtime = self.runtime
        return tree.rebuild(values, runtime.is_tensor, lambda _, t: runtime.to_array(t).copy())

    def run(self, /, *args: Any, **kwargs: Any) -> Any:
        """A plain forward pass, compiled if the model is, with NumPy arrays in its output."""
        with self.running():
            args, kwargs = self.to_native((args, kwargs))
            return self.to_arrays(self.native(*args, **kwargs))

    @contextmanager
    def running(
        self, part: Module | None = None, seed: int = SEED, where: Callable[[], str | None] = str
    ) -> Iterator[None]:
        """Around a forward pass of the model or a part of it, which then leaves no trace."""
        with (
            self._state_restored(part or self.structure.root),
            self.seeded(seed),
            self.runtime.without_gradients(),
            crashes_reported(self.side, "on these inputs", self.runtime, where),
        ):
            yield

    @contextmanager
    def seeded(self, seed: int) -> Iterator[None]:
        with ExitStack() as stack:
            stack.callback(random.setstate, random.getstate())
            stack.callback(np.random.set_state, np.random.get_state())
            random.seed(seed)
            np.random.seed(seed)
            stack.enter_context(self.runtime.seeded(seed))
            yield

    @contextmanager
    def _state_restored(self, part: Module) -> Iterator[None]:
        """Undoes running statistics, and what layers cache on themselves."""
        modules = list(part.walk())
        registries = [(r, dict(r)) for m in modules for r in self.runtime.registries(m.native)]
        buffers = [
            (weight, weight.value.read().copy())
            for module in modules
            for weight in module.weights
            if weight.kind != "parameter" and np.prod(weight.value.shape) <= LARGEST_RUNNING_STATE
        ]
        try:
            yield
        finally:
            for live, before in registries:
                for name in live.keys() - before.keys():
                    del live[name]
                live.update(before)
            for weight, array in buffers:
                if weight.value.read().tobytes() != array.tobytes():
                    self.runtime.assign(weight.tensor, array)

    @contextmanager
    def with_weights(self, arrays: Iterable[tuple[Weight, Array]], store: Store) -> Iterator[None]:
        """Overwrites weights for the block. `store` keeps the old ones, large ones on disk."""
        with ExitStack() as stack:
            for weight, array in arrays:
                old = store.keep(weight.value.read())
                stack.callback(lambda w=weight, v=old: self.runtime.assign(w.tensor, v.read()))  # type: ignore[misc]
                self.runtime.assign(weight.tensor, array)
            yield

    @contextmanager
    def as_dtype(self, dtype: str | None) -> Iterator[None]:
        """Casts the saved floating weights, and the inputs, for the block."""
        if dtype is None:
            yield
            return
        with ExitStack() as stack:
            stack.callback(vars(self).update, dict(vars(self)))
            for weight in self.structure.weights:
                value = weight.value
                if is_float(value.dtype) and weight.kind != "constant" and not weight.tied_to:
                    cast = self.runtime.to_tensor(value.read(), dtype, weight.device)
                    old = self.runtime.swap(weight.tensor, cast)
                    stack.callback(self.runtime.swap, weight.tensor, old)
            self.input_dtype = dtype
            self.look()
            yield
