"""PyTorch, on the CPU, on CUDA, or on Ascend through torch_npu."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping
from contextlib import AbstractContextManager, ExitStack, contextmanager
from functools import partial
from types import FrameType
from typing import Any

import numpy as np
import torch
from torch.nn.attention import SDPBackend, sdpa_kernel
from torch.overrides import TorchFunctionMode
from torch.utils._python_dispatch import TorchDispatchMode

from pytest_accuracy.messages import say
from pytest_accuracy.numerics.dtypes import Array, dtype_named
from pytest_accuracy.numerics.values import Store
from pytest_accuracy.runtimes.autograd import Autograd
from pytest_accuracy.runtimes.base import Compiler, Kernel, Runtime
from pytest_accuracy.runtimes.torch import compiling, devices, offloading, quantised, switches
from pytest_accuracy.runtimes.torch.checkpoints import TorchCheckpoints
from pytest_accuracy.runtimes.torch.collectives import TorchCollectives
from pytest_accuracy.traces import tree
from pytest_accuracy.traces.code import ScriptWords
from pytest_accuracy.traces.structure import WeightKind

# NumPy has no such types of its own, so their bits travel as integers.
AS_BITS = {"bfloat16": "int16", "float8_e4m3fn": "uint8", "float8_e5m2": "uint8"}
ALWAYS_EXPANDED = ("aten::to", "aten::type_as", "aten::scaled_dot_product_attention")
"""torch_npu has kernels of its own for these, so they would arrive whole. `to` counts as a view."""


class TorchRuntime(Runtime):
    framework = "torch"
    module_class = torch.nn.Module
    tensor_class = torch.Tensor
    forward_method = "forward"
    script_words = ScriptWords(
        imports="import torch",
        tensor="torch.tensor({array}, dtype=torch.{dtype}, device={device!r})",
        weights="{layer}.parameters()",
        set_weight="{weight}.data = {tensor}",
        array="{tensor}.detach().cpu().double().numpy()",
        gradient="torch.autograd.grad(loss({argument}.requires_grad_()), {argument})[0]",
        weight_gradient="torch.autograd.grad(loss({argument}), {weight})[0]",
    )
    exchanges_class = TorchCollectives
    checkpoints_class = TorchCheckpoints

    def __init__(self, device: str | None = None) -> None:
        super().__init__(device and devices.require(device))
        self._disk: Store | None = None

    def to_array(self, tensor: Any) -> Array:
        if source := offloading.source_of(tensor):
            tensor = source.read().to(tensor.dtype)
        tensor = _own_shard(tensor)
        if hasattr(tensor, "trigger_wait"):  # The result of a collective that may not have ended.
            tensor = tensor.trigger_wait()
        tensor = tensor.detach()
        if tensor.is_nested:
            tensor = tensor.to_padded_tensor(0)
        elif tensor.is_quantized or quantised.is_torchaos(tensor):
            tensor = tensor.dequantize()
        elif tensor.layout != torch.strided:
            tensor = tensor.to_dense()
        tensor, name = tensor.cpu(), self.dtype_of(tensor)
        if name in AS_BITS:
            return tensor.view(getattr(torch, AS_BITS[name])).numpy().view(dtype_named(name))
        return tensor.numpy(force=True)

    def to_tensor(self, array: Array, dtype: str | None = None, device: str | None = None) -> Any:
        name = dtype or array.dtype.name
        with np.errstate(over="ignore"):  # What float16 cannot hold is Inf, as in any cast.
            copy = np.array(array, dtype_named(name), order="C")
        tensor = torch.from_numpy(copy.view(AS_BITS.get(name, name)))
        if name in AS_BITS:
            tensor = tensor.view(getattr(torch, name))
        return tensor.to(device or self.device or "cpu")

    def dtype_of(self, tensor: Any) -> str:
        return "float32" if tensor.is_quantized else str(tensor.dtype).removeprefix("torch.")

    def device_of(self, tensor: Any) -> str:
        return devices.device_of(tensor)

    def is_expanded(self, tensor: Any) -> bool:
        return tensor.layout == torch.strided and 0 in tensor.stride()

    def layout_like(self, tensor: Any) -> Callable[[Any], Any]:
        if _own_shard(tensor) is not tensor:
            mesh, shape, stride = tensor.device_mesh, tensor.shape, tensor.stride()
            form = {"placements": tensor.placements, "shape": shape, "stride": stride}
            return partial(type(tensor).from_local, device_mesh=mesh, run_check=False, **form)
        if tensor.is_quantized:
            return quantised.layout_like(tensor)
        if (layout := tensor.layout) in (torch.strided, torch.jagged):
            return super().layout_like(tensor)
        is_blocked = layout in (torch.sparse_bsr, torch.sparse_bsc)
        blocks = tuple(tensor.values().shape[1:3]) if is_blocked else None
        form = {"layout": layout, "blocksize": blocks, "dense_dim": tensor.dense_dim()}
        return lambda dense: dense.to_sparse(**form)

    def swap(self, tensor: Any, content: Any) -> Any:
        if self.is_offloaded(tensor):
            return offloading.swap(tensor, content, self._kept_on_disk)
        old, tensor.data = tensor.data, content
        return old

    def _kept_on_disk(self, tensor: Any) -> Callable[[], Any]:
        self._disk = self._disk or Store(0)
        value = self._disk.keep(self.to_array(tensor))
        return lambda: self.to_tensor(value.read(), device="cpu")

    def assign(self, weight: Any, array: Array) -> None:
        new = self.like(weight, array)
        if self.is_offloaded(weight):
            self.swap(weight, new)
        elif weight.layout != torch.strided:
            weight.data = new
        elif self.is_expanded(weight):  # It cannot be written to.
            weight.data = weight.data if torch.equal(weight, new) else new
        else:
            with torch.inference_mode(weight.is_inference()):
                weight.data.copy_(new)

    def children(self, module: Any) -> Mapping[str, Any]:
        return {} if quantised.is_packed(module) else module._modules

    def own_weights(self, module: Any) -> Iterator[tuple[str, Any, WeightKind]]:
        offloading.note(module)
        if quantised.is_packed(module):
            yield from ((*each, "parameter") for each in quantised.packed_weights(module))
            return
        if quantised.is_stub(module):
            return
        for name, parameter in module._parameters.items():
            is_quantised = quantised.is_torchaos(parameter)
            yield (
                name,
                quantised.of_torchao(parameter) if is_quantised else _own_shard(parameter),
                "parameter",
            )
        for name, buffer in module._buffers.items():
            unsaved = name in module._non_persistent_buffers_set
            yield name, _own_shard(buffer), "constant" if unsaved else "buffer"
        for name, value in vars(module).items():
            yield name, value, "constant"

    def registries(self, module: Any) -> list[dict[str, Any]]:
        layers = [module._modules] if isinstance(module._modules, dict) else []  # Not if scripted.
        return [vars(module), module._buffers, module._parameters, *layers]

    def is_frozen(self, module: Any) -> bool:
        return isinstance(module, torch.jit.ScriptModule) and not module._c.hasattr("training")

    def is_offloaded(self, tensor: Any) -> bool:
        return self.is_tensor(tensor) and offloading.source_of(tensor) is not None

    def forward_attribute(self, module: Any) -> str:
        """accelerate's hooks wrap `forward`, and must go on moving inputs and loading weights."""
        return "_old_forward" if "_old_forward" in vars(module) else "forward"

    def defaults_of_kernel(self, name: str, is_method: bool) -> dict[str, Any]:
        schemas = torch._C._jit_get_schemas_for_operator(f"aten::{name}")
        usual = [each for each in schemas if not any(a.is_out for a in each.arguments)]
        if len(usual) != 1:  # With several overloads, the parameters depend on the arguments.
            return {}
        given = usual[0].arguments[is_method:]
        return {
            each.name: each.default_value if each.has_default_value() else ... for each in given
        }

    @contextmanager
    def place(self, module: Any) -> Iterator[None]:
        with offloading.followed(module), devices.placed(module, self.device):
            yield

    def _mixed_precision(self, module: Any) -> str | None:
        for kind in devices.kinds():
            if torch.amp.is_autocast_available(kind) and torch.is_autocast_enabled(kind):
                return str(torch.get_autocast_dtype(kind)).removeprefix("torch.")
        return None

    @contextmanager
    def in_mixed_precision(self, dtype: str | None, device: str | None) -> Iterator[None]:
        with ExitStack() as stack:
            if dtype != self._mixed_precision(None):
                kind = (device or "cpu").partition(":")[0]
                low = getattr(torch, dtype) if dtype else None
                stack.enter_context(torch.autocast(kind, low, enabled=dtype is not None))
            yield

    @contextmanager
    def plainly(self) -> Iterator[None]:
        torch.clear_autocast_cache()  # It would keep a weight that an experiment has changed.
        before = torch.backends.mha.get_fastpath_enabled()
        torch.backends.mha.set_fastpath_enabled(False)
        try:
            yield
        finally:
            torch.backends.mha.set_fastpath_enabled(before)
            torch.clear_autocast_cache()

    def _bypassing_compilers(
        self, tell: Callable[[Compiler, FrameType], None]
    ) -> AbstractContextManager[None]:
        return compiling.bypassed(tell)

    def deterministically(self) -> AbstractContextManager[None]:
        return switches.deterministic()

    def without_gradients(self) -> AbstractContextManager[None]:
        return torch.no_grad()

    def seeded(self, seed: int) -> AbstractContextManager[None]:
        return devices.seeded(seed)

    @contextmanager
    def intercept_kernels(self, handler: Callable[[Kernel], Any]) -> Iterator[None]:
        with sdpa_kernel(SDPBackend.MATH), _Kernels(handler):
            yield

    def in_float64(self) -> AbstractContextManager[None]:
        return _InFloat64()

    def run_in_float64(self, kernel: Kernel) -> Any:
        def on_the_host(_name: str, value: Any) -> Any:
            if isinstance(value, torch.device):
                return torch.device("cpu")
            dtype = torch.float64 if value.is_floating_point() else value.dtype
            return value.cpu().to(dtype, copy=not kernel.is_view)

        kinds = torch.Tensor, torch.device
        return kernel.run(
            tree.rebuild(kernel.arguments, lambda v: isinstance(v, kinds), on_the_host)
        )

    def set_mode(self, module: Any, training: bool) -> None:
        module.train(training)

    def autograd(self) -> Autograd:
        from pytest_accuracy.runtimes.torch.autograd import TorchAutograd

        return TorchAutograd()

    def is_transforming(self) -> bool:
        return torch._C._functorch.peek_interpreter_stack() is not None

    def synchronize(self) -> None:
        devices.synchronize()

    def explain(self, error: BaseException) -> str | None:
        text = str(error).strip().partition("\n")[0]
        if "not implemented for" in text or text.startswith("Could not run '"):
            return say("runtimes.torch_kernel", version=torch.__version__, text=text[:200])
        return None

    def versions(self) -> dict[str, str]:
        return {"torch": str(torch.__version__)} | devices.versions()

    def switches(self) -> dict[str, str]:
        return switches.described(devices.kinds())

    def _off(self, switch: str) -> Callable[[], AbstractContextManager[None]]:
        return partial(switches.switched_off, switch)

    def devices(self) -> list[str]:
        return devices.present()


def _own_shard(tensor: Any) -> Any:
    """A DTensor stands for this rank's part of it, since reading the whole takes every rank."""
    return getattr(tensor, "_local_tensor", tensor)


class _Kernels(TorchDispatchMode):
    def __init__(self, handler: Callable[[Kernel], Any]) -> None:
        super().__init__()
        self._handler = handler
        self._is_expanding = False

    @classmethod
    def _should_skip_dynamo(cls) -> bool:
        return False  # Or else the first operation imports dynamo, for seconds.

    def __torch_dispatch__(
        self, func: Any, _types: Any, args: Any = (), kwargs: dict[str, Any] | None = None
    ) -> Any:
        keywords = kwargs or {}
        is_expanding = self._is_expanding or func._schema.name in ALWAYS_EXPANDED
        if is_expanding or torch.is_inference_mode_enabled():
            # Without autograd, nothing takes a composite operation such as `to` apart for us.
            before, self._is_expanding = self._is_expanding, is_expanding
            try:
                with self:
                    if (result := func.decompose(*args, **keywords)) is not NotImplemented:
                        return result
            finally:
                self._is_expanding = before
        names = [argument.name for argument in func._schema.arguments][: len(args)]

        def run(arguments: dict[str, Any]) -> Any:
            return func(*(arguments[n] for n in names), **{n: arguments[n] for n in keywords})

        arguments = dict(zip(names, args, strict=True)) | keywords
        name = func._schema.name.partition("::")[2]
        result = self._handler(Kernel(name, arguments, run, f"torch.ops.{func}", func.is_view))
        if name.endswith("_") and isinstance(result, torch.Tensor) and result is not args[0]:
            return args[0].copy_(result)  # The caller of an in-place operation ignores its result.
        return result


class _InFloat64(TorchFunctionMode):
    """Upcasts each operation's operands as it runs, so the model is never copied or changed.

    All of it runs on the CPU: Ascend has no float64, and computes in float32 when asked for it.
    """

    CASTS = ("float", "half", "bfloat16")
    MOVES = ("cuda", "npu")
    IN_PLACE = ("__setitem__", "__iadd__", "__isub__", "__imul__", "__itruediv__", "__idiv__")

    def __torch_function__(
        self, func: Any, _types: Any, args: Any = (), kwargs: dict[str, Any] | None = None
    ) -> Any:
        name = getattr(func, "__name__", "")
        reads_bits = name == "view" and isinstance(args[-1], torch.dtype)
        if reads_bits or name in ("__get__", "__set__", "size", "dim"):
            return func(*args, **(kwargs or {}))
        if name in self.CASTS:
            return args[0].cpu().double()
        if name in self.MOVES:
            return self._upcast(args[0])
        new_args, new_kwargs = self._upcast((args, kwargs or {}))
        if name == "to":
            new_args = tuple("cpu" if _names_a_device(each) else each for each in new_args)
        if new_kwargs.get("device") is not None:
            new_kwargs = new_kwargs | {"device": "cpu"}
        if name in self.IN_PLACE or (name.endswith("_") and not name.endswith("__")):
            new_args = (args[0], *new_args[1:])
        return self._upcast(func(*new_args, **new_kwargs))

    @staticmethod
    def _upcast(values: Any) -> Any:
        def upcast(_name: str, value: Any) -> Any:
            if isinstance(value, torch.dtype):
                return torch.float64 if value.is_floating_point else value
            if isinstance(value, torch.device):
                return torch.device("cpu")
            if value.is_meta:
                return value
            return value.cpu().double() if value.is_floating_point() else value.cpu()

        kinds = torch.Tensor, torch.dtype, torch.device
        return tree.rebuild(values, lambda value: isinstance(value, kinds), upcast)


def _names_a_device(argument: Any) -> bool:
    return type(argument) in (str, int) and argument != "meta"
