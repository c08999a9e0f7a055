"""What the rest of the package needs from a framework."""

from __future__ import annotations

import platform
import sys
import threading
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Mapping
from contextlib import AbstractContextManager, ExitStack, contextmanager, nullcontext
from dataclasses import dataclass, replace
from functools import partial
from types import FrameType
from typing import Any, ClassVar

import numpy as np

from pytest_accuracy.catalogue import devices as known_devices
from pytest_accuracy.errors import CannotCheck
from pytest_accuracy.messages import say
from pytest_accuracy.numerics.dtypes import Array
from pytest_accuracy.results.check import Environment
from pytest_accuracy.runtimes.autograd import Autograd
from pytest_accuracy.runtimes.casting import cast_all, run_in_float32
from pytest_accuracy.runtimes.checkpoints import Checkpoints
from pytest_accuracy.traces.code import ScriptWords
from pytest_accuracy.traces.structure import WeightKind
from pytest_accuracy.traces.switches import Platform, Switch

Proceed = Callable[[tuple[Any, ...], dict[str, Any]], Any]
CallHandler = Callable[[Any, tuple[Any, ...], dict[str, Any], Proceed], Any]


@dataclass(frozen=True)
class Kernel:
    """One tensor operation that is about to run."""

    name: str
    arguments: dict[str, Any]
    """By name where the framework tells it, else by position."""
    run: Callable[[dict[str, Any]], Any]
    """Runs the operation on these or other arguments."""
    spelling: str | None = None
    """Source text for the operation's function, for a script that repeats it."""
    is_view: bool = False
    """Its result is the same memory as an argument, which the caller may write through."""


class BorrowedKernel(Kernel):
    """The device lacks it, and a stand-in runs."""


@dataclass(frozen=True)
class Compiler:
    name: str
    compile: Callable[[Any], Callable[..., Any]]
    """Gives a function that runs this module alone, compiled."""


eager_runs: list[Callable[[Compiler, FrameType], None]] = []
"""For each run inside `Runtime.eagerly`, whom to tell that compiled code was bypassed."""


class Exchanges:
    """What one model's collectives sent and received. The first run makes them with the other
    ranks, and later runs replay the recorded results. It is false if there were none."""

    def __init__(self) -> None:
        self.is_experiment = False
        """Then a run ends where the answer to what it now sends is unknown."""
        self.refused: dict[str, None] = {}
        """The names of the collectives at which a run has ended."""

    def __bool__(self) -> bool:
        return False

    def around_a_run(self) -> AbstractContextManager[None]:
        return nullcontext()

    @classmethod
    def refusing(cls) -> AbstractContextManager[None]:
        """Around code that only this rank runs. A collective in it raises instead of waiting."""
        return nullcontext()


class Runtime(ABC):
    """One framework on one device. Without a device, models run where they are."""

    framework: ClassVar[str]
    module_class: ClassVar[type]
    tensor_class: ClassVar[type]
    forward_method: ClassVar[str]
    exchanges_class: ClassVar[type[Exchanges]] = Exchanges
    checkpoints_class: ClassVar[type[Checkpoints]] = Checkpoints
    script_words: ClassVar[ScriptWords | None] = None
    """Without them, a cause comes with no repro script."""
    checks_indices: ClassVar[bool] = False
    """Whether an index that is out of range raises an error on every device."""

    def __init__(self, device: str | None = None) -> None:
        self.device = device
        self.has_met_compiled_code = False
        self.on_compiled_code: Callable[[Compiler, FrameType], None] = lambda *_: None
        """Called whenever `eagerly` keeps a call from compiling, with the frame that makes it."""
        self.on_transform: Callable[[], None] = lambda: None
        """Called where `vmap` or its like runs layers out of sight."""
        self._is_in_float32 = False
        self._collectives = Exchanges()

    # Tensors

    def is_tensor(self, value: Any) -> bool:
        return isinstance(value, self.tensor_class)

    @abstractmethod
    def to_array(self, tensor: Any) -> Array:
        """May share the tensor's memory: copy it to keep it, and never write to it."""

    @abstractmethod
    def to_tensor(self, array: Array, dtype: str | None = None, device: str | None = None) -> Any:
        """Always a copy."""

    @abstractmethod
    def dtype_of(self, tensor: Any) -> str:
        """NumPy's name for it, such as "float32"."""

    def device_of(self, tensor: Any) -> str:
        return "cpu"

    def version_of(self, tensor: Any) -> object:
        """Something that changes when the tensor is changed in place."""
        try:
            return tensor._version  # PyTorch and MindSpore count those changes.
        except RuntimeError:  # But not in inference mode.
            return None
        except AttributeError:
            return hash(self.to_array(tensor).tobytes())

    def like(self, tensor: Any, array: Array) -> Any:
        dense = self.to_tensor(array, self.dtype_of(tensor), self.device_of(tensor))
        return self.layout_like(tensor)(dense)

    def is_expanded(self, tensor: Any) -> bool:
        """Whether several of its elements are one place in memory."""
        return False

    def layout_like(self, tensor: Any) -> Callable[[Any], Any]:
        """A function that gives a dense tensor this one's layout, which may be a sparse one."""
        return lambda dense: dense

    @abstractmethod
    def swap(self, tensor: Any, content: Any) -> Any:
        """Gives the tensor object another tensor's content, and returns the old content."""

    @abstractmethod
    def assign(self, weight: Any, array: Array) -> None:
        """Sets a weight, without keeping its old memory."""

    # Modules

    @abstractmethod
    def children(self, module: Any) -> Mapping[str, Any]: ...

    @abstractmethod
    def own_weights(self, module: Any) -> Iterator[tuple[str, Any, WeightKind]]: ...

    def registries(self, module: Any) -> list[dict[str, Any]]:
        """The dicts in which a forward pass may leave state behind."""
        return [vars(module)]

    def is_frozen(self, module: Any) -> bool:
        """Whether its weights have become constants of a graph, which cannot be set."""
        return False

    def is_offloaded(self, tensor: Any) -> bool:
        """Whether it is a weight that is loaded only while its layer runs."""
        return False

    def forward_attribute(self, module: Any) -> str:
        """The attribute to set, to replace what the module computes."""
        return self.forward_method

    def stored_as(self, module: Any, name: str) -> tuple[str, str] | None:
        """For a weight of an ONNX graph: its initializer, and the first node that reads it."""
        return None

    def layer_arguments(
        self, kind: type, given: dict[str, Any], attributes: dict[str, Any]
    ) -> dict[str, Any]:
        """What would build this layer again, from its constructor's variables and attributes."""
        return given | attributes  # They are read at each call, so one that was set later counts.

    def find(self, name: str) -> Any:
        """What has this dotted name below the framework, such as "nn.ReLU"; else None."""
        found: Any = sys.modules[self.framework]
        for part in name.split("."):
            found = getattr(found, part, None)
        return found

    def defaults_of_kernel(self, name: str, is_method: bool) -> dict[str, Any]:
        """For a compiled function, which has no signature: each parameter's default, or `...`."""
        return {}

    def mode_call(self, training: bool) -> str:
        """Source text for the method call that sets a model's mode."""
        return "train()" if training else "eval()"

    def set_mode(self, module: Any, training: bool) -> None:
        module.training = training

    def place(self, module: Any) -> AbstractContextManager[None]:
        """Keeps the model on this runtime's device for the block."""
        return nullcontext()

    def mixed_precision(self, module: Any) -> str | None:
        """The type that automatic mixed precision gives a call of this module, if it is on."""
        return None if self._is_in_float32 else self._mixed_precision(module)

    def _mixed_precision(self, module: Any) -> str | None:
        return None

    def in_mixed_precision(
        self, dtype: str | None, device: str | None
    ) -> AbstractContextManager[None]:
        """For a call that is repeated alone: what `mixed_precision` was when it was first made."""
        return nullcontext()

    @contextmanager
    def intercept_calls(self, handler: CallHandler) -> Iterator[None]:
        """Routes this thread's module calls through `handler`.

        Hooks would do less: they cannot skip a call or stand in for it, and copies keep them.
        """
        original, thread = self.module_class.__call__, threading.get_ident()

        def call(module: Any, /, *args: Any, **kwargs: Any) -> Any:
            if threading.get_ident() != thread:
                return original(module, *args, **kwargs)
            return handler(module, args, kwargs, lambda a, k: original(module, *a, **k))

        self.module_class.__call__ = call  # type: ignore[method-assign]
        try:
            yield
        finally:
            self.module_class.__call__ = original  # type: ignore[method-assign]

    # Running

    @classmethod
    def unqueued(cls) -> AbstractContextManager[None]:
        """Runs each operation at its call, where that is faster. It changes no value."""
        return nullcontext()

    @classmethod
    def with_stand_ins(cls) -> AbstractContextManager[None]:
        """Gives each operator that lacks a kernel on this device a stand-in."""
        return nullcontext()

    @contextmanager
    def eagerly(self) -> Iterator[None]:
        """Turns off compilation and fast paths, which hide calls."""

        def tell(compiler: Compiler, frame: FrameType) -> None:
            self.has_met_compiled_code = True
            self.on_compiled_code(compiler, frame)

        with ExitStack() as stack:
            eager_runs.append(tell)
            stack.callback(eager_runs.pop)
            stack.enter_context(self.plainly())
            stack.enter_context(self._bypassing_compilers(tell))
            stack.enter_context(self._collectives.around_a_run())
            if self._is_in_float32:
                stack.enter_context(self.intercept_kernels(partial(run_in_float32, self)))
            yield

    def plainly(self) -> AbstractContextManager[None]:
        """Turns off the fast paths and caches that a run would otherwise depend on."""
        return nullcontext()

    def compiling(self, cast: list[Any]) -> AbstractContextManager[None]:
        """Around a compiled run. No graph of the modules that are `cast` for it is used later."""
        return self.plainly()

    def _bypassing_compilers(
        self, tell: Callable[[Compiler, FrameType], None]
    ) -> AbstractContextManager[None]:
        return nullcontext()

    @contextmanager
    def on_its_own(self, exchanges: Exchanges | None = None) -> Iterator[Exchanges]:
        """Eager runs in this block share these recorded collectives, or else new ones."""
        before = self._collectives
        self._collectives = self.exchanges_class() if exchanges is None else exchanges
        try:
            yield self._collectives
        finally:
            self._collectives = before

    @contextmanager
    def in_float32(self) -> Iterator[None]:
        """Eager runs ignore each request for 16 bits: a cast, a dtype, mixed precision."""
        before, self._is_in_float32 = self._is_in_float32, True
        try:
            yield
        finally:
            self._is_in_float32 = before

    def deterministically(self) -> AbstractContextManager[None] | None:
        """Picks repeatable kernels, or is None where that cannot be undone."""
        return None

    def without_gradients(self) -> AbstractContextManager[None]:
        return nullcontext()

    @abstractmethod
    def seeded(self, seed: int) -> AbstractContextManager[None]:
        """Seeds the framework's generators, and restores them afterwards."""

    @abstractmethod
    def intercept_kernels(self, handler: Callable[[Kernel], Any]) -> AbstractContextManager[None]:
        """Routes tensor operations, fused ones expanded where possible, through `handler`."""

    def in_float64(self) -> AbstractContextManager[None] | None:
        """Computes every operation in float64, or is None where the framework cannot."""
        return None

    def run_in_float64(self, kernel: Kernel) -> Any:
        """One operation, on the host if it can: a card may lack float64, or be what is wrong."""
        return kernel.run(cast_all(self, kernel.arguments, "float64"))

    def synchronize(self) -> None:
        """Waits for queued work, and raises its errors now instead of in the next test."""
        return

    def explain(self, error: BaseException) -> str | None:
        """A sentence for an error that is the framework's or the install's, not the model's."""
        return None

    # Gradients and single operators

    def autograd(self) -> Autograd:
        raise CannotCheck(say("runtimes.no_autograd", framework=self.framework))

    def lacks_dtype(self, error: Exception) -> bool:
        """Whether an operator refused its dtype in words that `explain` does not know."""
        return False

    def recover(self) -> None:
        """After an error or an empty input, drops whatever state that left in the framework."""
        return

    def dirty_memory(self, is_repeat: bool) -> AbstractContextManager[None]:
        """Fills free memory with garbage for the block, and with other garbage for a repeat.

        Otherwise a kernel that leaves its result unwritten may be right by luck, in every run.
        """
        return nullcontext()

    def stop_queueing(self) -> None:
        """For the rest of the process, runs each operation at its call."""
        return

    def is_transforming(self) -> bool:
        """Inside `vmap` and its like, where tensors have no values that could be read."""
        return False

    # Describing

    def versions(self) -> dict[str, str]:
        return {}

    def switches(self) -> dict[str, str]:
        return {}

    def shortcuts(self, device: str) -> list[Switch]:
        """The TF32, HF32 and similar switches of this device. By default, the catalogue's."""
        known = known_devices.switches(self.platform(device))
        return [replace(each, off=self._off(each.name)) if each.source else each for each in known]

    def _off(self, switch: str) -> Callable[[], AbstractContextManager[None]] | None:
        return None

    def platform(self, device: str | None = None) -> Platform:
        devices = [device or self.device or self.devices()[0]]
        return Platform.of(devices, self.versions() | self.switches())

    def devices(self) -> list[str]:
        """Those that this machine has."""
        return ["cpu"]

    @property
    def name(self) -> str:
        return f"{self.framework}:{self.device}" if self.device else self.framework

    def environment(self) -> Environment:
        common = {"python": platform.python_version(), "numpy": np.__version__}
        return Environment(
            runtime=self.name,
            versions=self.versions() | common,
            devices=self.devices(),
            switches=self.switches(),
        )
