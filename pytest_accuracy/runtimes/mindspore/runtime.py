"""MindSpore, on the CPU or on Ascend."""

from __future__ import annotations

import ctypes
import os
import re
from collections.abc import Callable, Iterator, Mapping
from contextlib import AbstractContextManager, ExitStack, contextmanager
from importlib.util import find_spec
from types import FrameType
from typing import Any
from unittest.mock import patch

import mindspore as ms
import numpy as np

from pytest_accuracy.errors import CannotChange, CannotCheck
from pytest_accuracy.messages import say
from pytest_accuracy.numerics.dtypes import Array, dtype_named
from pytest_accuracy.runtimes import borrowing
from pytest_accuracy.runtimes.autograd import Autograd
from pytest_accuracy.runtimes.base import Compiler, Kernel, Runtime
from pytest_accuracy.runtimes.mindspore import compiling, devices, kernels, memory, private
from pytest_accuracy.runtimes.mindspore.checkpoints import MindSporeCheckpoints
from pytest_accuracy.runtimes.mindspore.collectives import MindSporeCollectives
from pytest_accuracy.runtimes.mindspore.missing import KERNEL_REFUSES, MISSING_KERNEL
from pytest_accuracy.traces.code import ScriptWords
from pytest_accuracy.traces.structure import WeightKind

NAMES_A_DTYPE = re.compile(r"(?i)\b(b?float|int)(16|32|64)\b")

# MindSpore keeps NumPy's module in a C++ static, and releases it after Python has shut down. If
# that is the last reference, the process crashes on exit. One more, never released, prevents that.
ctypes.pythonapi.Py_IncRef(ctypes.py_object(np))


class MindSporeRuntime(Runtime):
    framework = "mindspore"
    module_class = ms.nn.Cell
    tensor_class = ms.Tensor
    forward_method = "construct"
    checkpoints_class = MindSporeCheckpoints
    script_words = ScriptWords(
        imports="import mindspore",
        tensor="mindspore.Tensor({array}).astype(mindspore.{dtype})",
        weights="{layer}.trainable_params()",
        set_weight="{weight}.set_dtype({tensor}.dtype)\n{weight}.set_data({tensor})",
        array="{tensor}.asnumpy().astype(np.float64)",
        gradient="mindspore.grad(loss)({argument})",
        weight_gradient="mindspore.grad(loss, None, [{weight}])({argument})[0]",
    )
    exchanges_class = MindSporeCollectives

    def __init__(self, device: str | None = None) -> None:
        if int(np.__version__.partition(".")[0]) >= 2 and ms.__version__.startswith("2.10."):
            raise CannotCheck(
                say("runtimes.mindspore_numpy", mindspore=ms.__version__, numpy=np.__version__)
            )
        super().__init__(device and devices.select(device))

    def to_array(self, tensor: Any) -> Array:
        if tensor.dtype == ms.bfloat16:  # Its NumPy form is a type of MindSpore's own.
            return np.asarray(tensor.asnumpy()).view(dtype_named("bfloat16"))
        return np.asarray(tensor.asnumpy())

    def to_tensor(self, array: Array, dtype: str | None = None, device: str | None = None) -> Any:
        name = dtype or array.dtype.name
        if name == "bfloat16":
            return ms.Tensor(array.astype(np.float32)).astype(ms.bfloat16)
        with np.errstate(over="ignore"):  # What float16 cannot hold is Inf, as in any cast.
            return ms.Tensor(np.asarray(array, name, order="C"))

    def dtype_of(self, tensor: Any) -> str:
        return str(tensor.dtype).lower()

    def device_of(self, tensor: Any) -> str:
        # A tensor stays on the host until its first use, which is on the process's device.
        return devices.current()

    def swap(self, tensor: Any, content: Any) -> Any:
        if getattr(tensor, "has_init", False):
            tensor.asnumpy()  # A parameter is filled at its first use.
        old = ms.Tensor(tensor)
        if old.dtype != content.dtype:
            old = ms.Tensor(old.asnumpy()) if old.dtype != ms.bfloat16 else old
            tensor.set_dtype(content.dtype)  # Kernels check a type that is noted apart.
        tensor.assign_value(content)
        return old

    def assign(self, weight: Any, array: Array) -> None:
        if isinstance(weight, ms.Parameter):
            weight.set_data(self.like(weight, array))
        else:
            weight.assign_value(self.like(weight, array))

    def children(self, module: Any) -> Mapping[str, Any]:
        return module._cells

    def own_weights(self, module: Any) -> Iterator[tuple[str, Any, WeightKind]]:
        for name, parameter in module._params.items():
            trained = parameter is not None and parameter.requires_grad
            yield name, parameter, "parameter" if trained else "buffer"
        for name, buffer in module._buffers.items():
            unsaved = name in module._non_persistent_buffers_set
            yield name, buffer, "constant" if unsaved else "buffer"
        for name, value in vars(module).items():
            yield name, value, "constant"

    def registries(self, module: Any) -> list[dict[str, Any]]:
        return [vars(module), module._buffers, module._params, module._cells]

    def layer_arguments(
        self, kind: type, given: dict[str, Any], attributes: dict[str, Any]
    ) -> dict[str, Any]:
        arguments = attributes | given
        if issubclass(kind, ms.nn.Conv1d | ms.nn.Conv1dTranspose):  # They keep a size as (1, size).
            return {n: v[-1] if isinstance(v, tuple) else v for n, v in arguments.items()}
        return arguments

    def mode_call(self, training: bool) -> str:
        return f"set_train({training})"

    def _mixed_precision(self, module: Any) -> str | None:
        flags = module.get_flags() if module.mixed_precision_type else {}
        return "float16" if flags.get("fp16") else "bfloat16" if flags.get("bf16") else None

    @classmethod
    @contextmanager
    def unqueued(cls) -> Iterator[None]:
        """On the CPU the queue's threads spin, and with few cores they starve the work itself.

        So do those of its kernels, which ignore OMP_NUM_THREADS, an xdist worker's share.
        """
        with ExitStack() as stack:
            if ms.get_context("device_target") == "CPU":
                stack.enter_context(_setting("pynative_synchronize", True))
                if (threads := os.environ.get("OMP_NUM_THREADS", "")).isdecimal() and int(threads):
                    stack.enter_context(_setting("runtime_num_threads", int(threads)))
            yield

    def compiling(self, cast: list[Any]) -> AbstractContextManager[None]:
        return compiling.cleanly(cast)

    @contextmanager
    def in_float32(self) -> Iterator[None]:
        # The casts of `to_float` are made below the dispatch mode.
        executor = private.require("_pynative_executor")
        ignored = patch.object(executor, "set_mixed_precision_type", lambda *_: None)
        with ignored, super().in_float32():
            yield

    def _bypassing_compilers(
        self, tell: Callable[[Compiler, FrameType], None]
    ) -> AbstractContextManager[None]:
        return compiling.bypassed(tell, lambda: self.on_transform())

    @contextmanager
    def seeded(self, seed: int) -> Iterator[None]:
        # Not `set_seed`: that cannot be undone, and reseeds NumPy and the data loaders too.
        state = ms.get_rng_state().asnumpy().copy()
        ms.manual_seed(seed)
        try:
            yield
        finally:
            ms.set_rng_state(ms.Tensor(state))

    def intercept_kernels(self, handler: Callable[[Kernel], Any]) -> AbstractContextManager[None]:
        return kernels.intercepted(handler)

    def run_in_float64(self, kernel: Kernel) -> Any:
        if not devices.current().startswith("Ascend"):
            return super().run_in_float64(kernel)
        from pytest_accuracy.runtimes.mindspore.on_the_host import FORMULAS

        if kernel.name not in FORMULAS:
            raise CannotChange(say("devices.no_host_formula", name=kernel.name))
        operand = self.to_array(next(iter(kernel.arguments.values())))
        with np.errstate(all="ignore"):
            return self.to_tensor(np.asarray(FORMULAS[kernel.name](operand.astype(np.float64))))

    @classmethod
    @contextmanager
    def with_stand_ins(cls) -> Iterator[None]:
        if find_spec("torch") is None:
            raise CannotCheck(say("runtimes.borrowing_needs_torch"))
        from pytest_accuracy.runtimes.mindspore.borrowing.patching import patched

        with cls.unqueued(), patched():
            yield

    def set_mode(self, module: Any, training: bool) -> None:
        module.set_train(training)

    def autograd(self) -> Autograd:
        private.require("_pynative_executor")
        from pytest_accuracy.runtimes.mindspore.autograd import MindSporeAutograd

        return MindSporeAutograd()

    def lacks_dtype(self, error: Exception) -> bool:
        """Many operators check the dtype before they look for a kernel, each in its own words."""
        words = NAMES_A_DTYPE if isinstance(error, TypeError) else KERNEL_REFUSES
        return words.search(str(error)) is not None

    def recover(self) -> None:
        # A cached CPU kernel that has once seen an empty input may skip its work from then on.
        private.require("_pynative_executor").clear_res()

    def stop_queueing(self) -> None:
        # Handing a small operation to the queue's threads takes 25 times as long as running it.
        ms.runtime.launch_blocking()

    def dirty_memory(self, is_repeat: bool) -> AbstractContextManager[None]:
        return memory.dirty(is_repeat)

    def synchronize(self) -> None:
        if executor := private.find("_pynative_executor"):
            executor.sync()
        elif devices.current() != "CPU":  # There the public call only logs an error.
            ms.runtime.synchronize()

    def explain(self, error: BaseException) -> str | None:
        if missing := MISSING_KERNEL.search(str(error)) or KERNEL_REFUSES.search(str(error)):
            version, device = ms.__version__, ms.get_context("device_target")
            kind = "runtimes.no_stand_in" if borrowing.is_on() else "runtimes.mindspore_kernel"
            return say(kind, version=version, device=device, text=missing[0])
        return None

    def versions(self) -> dict[str, str]:
        return {"mindspore": ms.__version__} | devices.versions()

    def switches(self) -> dict[str, str]:
        return devices.switches()

    def devices(self) -> list[str]:
        return [devices.current()]


@contextmanager
def _setting(name: str, value: Any) -> Iterator[None]:
    """Not `launch_blocking` or `threads_num`, which cannot be undone; and `set_context` warns."""
    setting, contexts = getattr(private.find("ms_ctx_param"), name, None), private.find("MSContext")
    if setting is None or contexts is None:
        yield  # It is deprecated, so a later version may lack it.
        return
    context = contexts.get_instance()
    before = context.get_param(setting)
    context.set_param(setting, value)
    try:
        yield
    finally:
        context.set_param(setting, before)
