"""A user's model with its runtime. It alone knows the framework's object for a module or weight."""

from __future__ import annotations

import copy
import os
import random
import sys
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path
from types import CodeType
from typing import Any, TypeVar
from weakref import WeakKeyDictionary

import numpy as np

from pytest_accuracy.catalogue import devices
from pytest_accuracy.errors import CannotChange, CannotCheck
from pytest_accuracy.messages import say
from pytest_accuracy.numerics.dtypes import Array, is_float
from pytest_accuracy.numerics.values import Store, Value, digest
from pytest_accuracy.results.check import Environment
from pytest_accuracy.runtimes import construction
from pytest_accuracy.runtimes.arrays import as_array, as_arrays, is_array
from pytest_accuracy.runtimes.base import Runtime
from pytest_accuracy.runtimes.crashes import crashes_reported, our_own_code
from pytest_accuracy.runtimes.live.describing import callee_of, describe
from pytest_accuracy.runtimes.live.state import Snapshot, Writes, state_restored
from pytest_accuracy.runtimes.packages import versions_of_files
from pytest_accuracy.settings import Side
from pytest_accuracy.source.files import Sources
from pytest_accuracy.source.frames import is_users_class
from pytest_accuracy.source.syntax import start_of
from pytest_accuracy.traces import tree
from pytest_accuracy.traces.calls import Call
from pytest_accuracy.traces.changes import Change, LoadWeights
from pytest_accuracy.traces.code import Callee, Definition
from pytest_accuracy.traces.runner import SEED
from pytest_accuracy.traces.structure import Module, Weight
from pytest_accuracy.traces.switches import Platform, Switch

AnyChange = TypeVar("AnyChange", bound=Change)


class Model:
    def __init__(self, runtime: Runtime, native: Any, side: Side) -> None:
        self.runtime = runtime
        self.native = native
        self.side = side
        self.input_dtype: str | None = None
        """Where it is set, floating inputs are cast to it."""
        self.earlier_dtypes: tuple[dict[str, str], ...] = ()
        """For each cast that holds now, what each weight's dtype was before it."""
        self.changes: tuple[Change, ...] = ()
        """Those that are applied now."""
        self.ties: Sequence[Change] = ()
        """What made it choose among tied scores as the baseline did, in the current check."""
        self.natives: dict[Module, Any] = {}
        self.tensors: dict[Weight, Any] = {}
        self.codes: dict[Definition, CodeType] = {}
        self.namespaces: dict[str, dict[str, Any]] = {}
        """The globals of each file that has run while the model was built again."""
        self.callees: dict[Callee, Any] = {}
        self.templates: WeakKeyDictionary[Call, Any] = WeakKeyDictionary()
        self.followed: set[str] = set()
        """Plain tensors that stand for parameters, which training follows as it does buffers."""
        self.enters_at_forward = True
        """Whether an overridden `__call__` of the model counts as its caller's code."""
        self.shows_writes = False
        """Whether the arguments and the state that a call writes are among its outputs."""
        self.shows_layers = True
        """Otherwise a run stops only at the model's own call, which is quicker and keeps less."""
        self.writes = Writes()
        self.sources = Sources(Path())
        self._definitions: dict[tuple[str, CodeType], Definition] = {}
        self._callees: dict[Any, Callee] = {}
        self.describe()

    def describe(self) -> None:
        """Describes the model as it is now: the user may change it between two checks."""
        self.structure, natives, tensors = describe(self.runtime, self.native)
        self.natives |= natives
        self.tensors |= tensors
        self.modules_by_id = {id(native): module for module, native in natives.items()}
        parameters = [weight for weight in tensors if weight.kind == "parameter"]
        self.parameter_ids = {id(tensors[weight]) for weight in parameters}
        self.device = self.runtime.device or next((weight.device for weight in parameters), None)

    def definition(self, code: CodeType) -> Definition:
        """The first code with this definition is the one that an edit replaces."""
        if (found := self._definitions.get(key := (code.co_filename, code))) is None:
            lines = [line for _, _, line in code.co_lines() if line]
            first, file = code.co_firstlineno, os.path.abspath(code.co_filename)
            start = start_of(code) if code.co_name == "<lambda>" else None
            found = Definition(file, first, code.co_name, max(lines, default=first), start)
            self._definitions[key] = found
            self.codes.setdefault(found, code)
        return found

    def callee(self, function: Any) -> Callee:
        if (found := self._callees.get(function)) is None:
            found = self._callees[function] = callee_of(function)
        self.callees[found] = function
        return found

    def changes_of(self, kind: type[AnyChange]) -> list[AnyChange]:
        return [change for change in self.changes if isinstance(change, kind)]

    def overrides_call(self, module: Module) -> bool:
        classes = type(self.natives[module]).__mro__
        return any("__call__" in vars(each) for each in classes[:-1] if is_users_class(each))

    def is_same_object(self, other: Model) -> bool:
        return self.native is other.native

    def copied(self) -> Any:
        with construction.watching():
            return copy.deepcopy(self.native)

    @contextmanager
    def placed(self) -> Iterator[None]:
        """On its runtime's device, for the block."""
        with self.runtime.unqueued(), self.runtime.place(self.native):
            if self.runtime.device:  # It may have moved.
                self.describe()
            yield

    def source_files(self, callers: int | None = None) -> set[str]:
        """Where its classes are defined, and its layers built, up to so many callers out."""
        modules = self.structure.modules
        homes = {base.__module__ for m in modules for base in type(self.natives[m]).__mro__}
        files = {getattr(sys.modules.get(home), "__file__", None) for home in homes}
        built = {place.file for module in modules for place in module.built_at[:callers]}
        return built | {os.path.abspath(file) for file in files if file}

    @property
    def is_offloaded(self) -> bool:
        return any(self.runtime.is_offloaded(self.tensors[w]) for w in self.structure.weights)

    def platform(self) -> Platform:
        return self.runtime.platform(self.device)

    def switches(self) -> list[Switch]:
        return self.runtime.shortcuts(self.device or self.runtime.devices()[0])

    def environment(self, inputs: Iterable[Value] = ()) -> Environment:
        weights = self.structure.weights
        found = self.runtime.environment()
        found.versions = versions_of_files(self.source_files(callers=1)) | found.versions
        found.model, found.seed = self.structure.root.type, SEED
        used = {weight.device for weight in weights} | {self.device or ""}
        found.devices = sorted(used - {""}) or found.devices[:1]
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
            tensor = self.runtime.to_tensor(array, dtype, self.device)
            return (
                self.runtime.layout_like(value)(tensor) if self.runtime.is_tensor(value) else tensor
            )

        return tree.rebuild(tree.detach(values, is_array), is_array, convert, objects=True)

    def to_arrays(self, values: Any) -> Any:
        """A function may return the tensors of any framework."""
        runtime = self.runtime
        own = tree.rebuild(values, runtime.is_tensor, lambda _, t: runtime.to_array(t).copy())
        return as_arrays(own) if self.structure.root.is_function else own

    def run(self, args: Sequence[Any], kwargs: Mapping[str, Any], seed: int = SEED) -> Any:
        """A plain forward pass, compiled if the model is, with NumPy arrays in its output."""
        with self.running(seed=seed):
            args, kwargs = self.to_native((args, kwargs))
            output = self.native(*args, **kwargs)
            self.runtime.synchronize()
            with our_own_code():
                return self.to_arrays(output)

    @contextmanager
    def running(
        self, part: Module | None = None, seed: int = SEED, where: Callable[[], str | None] = str
    ) -> Iterator[Snapshot]:
        """Around a forward pass of the model or a part of it, which then leaves no trace."""
        with (
            state_restored(self, part or self.structure.root) as snapshot,
            self._called(seed, where),
        ):
            yield snapshot

    @contextmanager
    def _called(self, seed: int = SEED, where: Callable[[], str | None] = str) -> Iterator[None]:
        with (
            self.seeded(seed),
            self.runtime.without_gradients(),
            crashes_reported(self.side, say("runtimes.on_these_inputs"), self.runtime, where),
        ):
            yield

    def advance(self, args: Sequence[Any], kwargs: Mapping[str, Any]) -> None:
        """A plain forward pass whose changes to the model's state stay."""
        with self._called():
            args, kwargs = self.to_native((args, kwargs))
            self.native(*args, **kwargs)

    def advanced(self, args: Sequence[Any], kwargs: Mapping[str, Any]) -> list[tuple[Any, Array]]:
        """As `advance`. It returns each weight that the call wrote, with its new value."""
        snapshot = Snapshot(self, self.structure.root)
        self.advance(args, kwargs)
        changed = snapshot.changed({})
        tensors = (self.tensors[w] for w in self.structure.weights if (w.owner, w.name) in changed)
        return [(tensor, self.runtime.to_array(tensor).copy()) for tensor in tensors]

    def overwrite(self, tensor: Any, array: Array) -> None:
        """Sets one of its tensors. A forward pass may have given that another shape or dtype."""
        if (tuple(tensor.shape), self.runtime.dtype_of(tensor)) == (array.shape, array.dtype.name):
            self.runtime.assign(tensor, array)
        else:
            device = self.runtime.device_of(tensor)
            self.runtime.swap(tensor, self.runtime.to_tensor(array, None, device))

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
    def with_weights(self, change: LoadWeights, store: Store) -> Iterator[None]:
        """Overwrites weights for the block. `store` keeps the old ones, large ones on disk."""
        runtime = self.runtime
        with ExitStack() as stack:
            for weight, value in change.values.items():
                tensor = self.tensors[weight]
                if weight.grid:
                    old = store.keep(weight.value.read())
                    tensor.write(value.read())
                    stack.callback(lambda t=tensor, v=old: t.write(v.read()))  # type: ignore[misc]
                elif (
                    change.with_dtype or runtime.is_expanded(tensor) or runtime.is_offloaded(tensor)
                ):
                    dtype = None if change.with_dtype else weight.value.dtype
                    new = runtime.to_tensor(value.read(), dtype, weight.device)
                    stack.callback(runtime.swap, tensor, runtime.swap(tensor, new))
                else:
                    old = store.keep(weight.value.read())
                    stack.callback(lambda t=tensor, v=old: runtime.assign(t, v.read()))  # type: ignore[misc]
                    runtime.assign(tensor, value.read())
            yield

    @contextmanager
    def as_dtype(self, dtype: str | None) -> Iterator[None]:
        """Casts the saved floating weights, and the inputs, for the block."""
        if dtype is None:
            yield
            return
        if reason := devices.lacks(self.platform(), dtype):
            raise CannotCheck(reason)
        if any(each.grid for each in self.structure.weights):
            raise CannotChange(say("quantisation.cannot_cast", side=self.side, dtype=dtype))
        with ExitStack() as stack:
            stack.callback(vars(self).update, dict(vars(self)))
            self.earlier_dtypes += ({w.path: w.value.dtype for w in self.structure.weights},)
            for weight in self.structure.weights:
                value = weight.value
                if is_float(value.dtype) and weight.kind != "constant" and not weight.tied_to:
                    cast = self.runtime.to_tensor(value.read(), dtype, weight.device)
                    tensor = self.tensors[weight]
                    stack.callback(self.runtime.swap, tensor, self.runtime.swap(tensor, cast))
            self.input_dtype = dtype
            self.describe()
            yield
