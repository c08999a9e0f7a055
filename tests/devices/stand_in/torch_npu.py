"""A stand-in for torch_npu: an "npu" device in pure Python, whose kernels run on the CPU.

It offers only names that torch_npu has, apart from `card`, `KERNELS` and `transfer_to_npu`. It does
what torch_npu's source says: no NumPy view, no mix of devices, no float64, the tanh form of GELU,
HF32 in convolutions by default, float16 on older cards, and casts, matmul and attention that arrive
whole. Its `cumsum` varies between runs. It cannot be undone, so import it in a process of its own.
"""

import os
import random
from contextlib import contextmanager
from enum import IntEnum
from types import ModuleType, SimpleNamespace

import torch
from torch.utils._python_dispatch import return_and_correct_aliasing
from torch.utils._pytree import tree_leaves, tree_map_only
from torch.utils.backend_registration import _setup_privateuseone_for_python_backend

__version__ = "2.13.0+standin"
aten = torch.ops.aten
ASCEND_910A, ASCEND_910B = 102, 223
card = SimpleNamespace(soc_version=ASCEND_910B, options={})
COPIES = (aten._to_copy.default, aten.copy_.default)
MATMULS = tuple(each.default for each in (aten.mm, aten.addmm, aten.bmm, aten.matmul, aten.mv))
CONVOLUTIONS = (aten.convolution.default, aten.convolution_overrideable.default)
WHOLE = (
    aten.to.dtype,
    aten.matmul.default,
    aten.lstm.input,
    aten.scaled_dot_product_attention.default,
)


class CubeMathType(IntEnum):
    KEEP_DTYPE = 0
    ALLOW_FP32_DOWN_PRECISION = 1
    USE_FP16 = 2
    USE_HF32 = 3


def _is_old():
    return card.soc_version < 220


@contextmanager
def _device(_index):
    yield


npu = ModuleType("torch_npu.npu")
vars(npu).update(
    is_available=lambda: True,
    is_initialized=lambda: True,
    _is_in_bad_fork=lambda: False,
    device_count=lambda: 1,
    current_device=lambda: 0,
    device=_device,
    get_device_name=lambda: "StandIn910",
    synchronize=lambda: None,
    empty_cache=lambda: None,
    manual_seed_all=lambda _seed: None,
    get_rng_state_all=list,
    set_rng_state_all=lambda _states: None,
    get_amp_supported_dtype=lambda: [torch.float16, torch.bfloat16],
    set_option=lambda options: card.options.update(options),
    CubeMathType=CubeMathType,
    conv=SimpleNamespace(allow_hf32=True),
    matmul=SimpleNamespace(allow_hf32=False, cube_math_type=None),
    utils=SimpleNamespace(
        is_support_inf_nan=lambda: not _is_old(),
        get_cann_version=lambda: "0.0",
        get_soc_version=lambda: card.soc_version,
    ),
)
_C = SimpleNamespace(_npu_getOption=lambda name: card.options.get(name, "").encode())
_setup_privateuseone_for_python_backend("npu", npu)


def transfer_to_npu(set_attribute=setattr):
    """What importing torch_npu.contrib.transfer_to_npu does to `torch.cuda`."""
    for name, value in vars(npu).items():
        if not name.startswith("_") and callable(value) and hasattr(torch.cuda, name):
            set_attribute(torch.cuda, name, value)


def _hf32(tensor):
    return ((tensor.contiguous().view(torch.int32) + 0x800) & ~0xFFF).view(torch.float32)


def _fp16(tensor):
    return tensor.clamp(-65504, 65504).half().float()


def _rounding(func):
    """What the card does to the float32 operands of this operation, if anything."""
    if func not in (*MATMULS, *CONVOLUTIONS):
        return None
    if _is_old():
        return _fp16
    if func in MATMULS and npu.matmul.cube_math_type is not None:
        return (None, _hf32, _fp16, _hf32)[npu.matmul.cube_math_type]
    if (npu.matmul if func in MATMULS else npu.conv).allow_hf32:
        return _hf32
    return _fp16 if card.options.get("ACL_PRECISION_MODE") == "allow_fp32_to_fp16" else None


def _as_tanh(kernel):
    def run(*args, approximate="none"):
        is_compatible = os.environ.get("TORCH_NPU_USE_COMPATIBLE_IMPL") == "1"
        return kernel(*args, approximate=approximate if is_compatible else "tanh")

    return run


def _cumsum(*args, **options):
    result = aten.cumsum.default(*args, **options)
    if torch.are_deterministic_algorithms_enabled() or not result.is_floating_point():
        return result
    return result * (1 + 1e-4 * random.SystemRandom().uniform(1, 2))


def _convolution_backward(gradient, x, weight, *settings):
    return aten.convolution_backward.default(gradient, x, weight, [gradient.shape[1]], *settings)


KERNELS = {
    aten.gelu.default: _as_tanh(aten.gelu.default),
    aten.gelu_backward.default: _as_tanh(aten.gelu_backward.default),
    aten.cumsum.default: _cumsum,
    aten.convolution_overrideable.default: aten.convolution.default,
    aten.convolution_backward_overrideable.default: _convolution_backward,
}
"""Those that are not the host's own."""


class NpuTensor(torch.Tensor):
    __torch_function__ = torch._C._disabled_torch_function_impl

    @staticmethod
    def __new__(cls, host):
        if host.dtype == torch.float64 or (host.dtype == torch.bfloat16 and _is_old()):
            raise RuntimeError(f"The stand-in has no {host.dtype}.")
        tensor = torch.Tensor._make_wrapper_subclass(
            cls, host.shape, host.stride(), host.storage_offset(), dtype=host.dtype, device="npu:0"
        )
        tensor.host = host
        return tensor

    def __repr__(self):
        return f"npu({self.host})"

    def __tensor_flatten__(self):
        return ["host"], None

    @staticmethod
    def __tensor_unflatten__(inner, *_):
        return NpuTensor(inner["host"])

    def tolist(self):
        return self.cpu().tolist()

    @property
    def data(self):
        return self.detach()

    @data.setter
    def data(self, other):
        torch._C.TensorBase.data.__set__(self, other)
        self.host = other.host

    @classmethod
    def __torch_dispatch__(cls, func, _types, args=(), kwargs=None):
        kwargs = kwargs or {}
        tensors = [each for each in tree_leaves((args, kwargs)) if torch.is_tensor(each)]
        is_mixed = any(
            not isinstance(t, cls) and t.dim() and t.is_floating_point() for t in tensors
        )
        if is_mixed and func not in COPIES:
            raise RuntimeError(f"Expected all tensors to be on the same device, in {func}.")
        if func is aten.to.dtype:
            dtype = torch.float32 if args[1] == torch.float64 else args[1]
            is_same = dtype == args[0].dtype and not any(args[3:4])
            return args[0] if is_same else cls(args[0].host.to(dtype, copy=True))
        plain, options = tree_map_only(cls, lambda each: each.host, (args, kwargs))
        leaves = torch.device(options.get("device") or "npu").type != "npu"
        if "device" in options and not leaves:
            options["device"] = torch.device("cpu")
        if func is aten._to_copy.default and not leaves and options.get("dtype") == torch.float64:
            options["dtype"] = torch.float32
        if (rounded := _rounding(func)) and plain[0].dtype == torch.float32:
            plain = tree_map_only(torch.Tensor, rounded, plain)
        result = KERNELS.get(func, func)(*plain, **options)
        if func is aten.copy_.default:
            return args[0]
        if leaves:
            return result
        result = tree_map_only(torch.Tensor, cls, result)
        return result if func in WHOLE else return_and_correct_aliasing(func, args, kwargs, result)


_kernels = torch.library.Library("aten", "IMPL")


def _factory(function):
    def make(*args, dtype=None, **_):
        return NpuTensor(function(*args, dtype=dtype))

    return make


def _copy_from(source, target, *_):
    """For `torch.tensor`, under which no subclass is asked."""
    target.host.copy_(getattr(source, "host", source))
    return target


def _whole(func):
    """torch takes it apart for other devices. Here that is left to where a gradient needs it."""

    def run(*args, **kwargs):
        tensors = (each for each in tree_leaves((args, kwargs)) if torch.is_tensor(each))
        if torch.is_grad_enabled() and any(each.requires_grad for each in tensors):
            return func.decompose(*args, **kwargs)
        with torch._C._AutoDispatchBelowAutograd():
            return func(*args, **kwargs)

    return run


_kernels.impl("empty.memory_format", _factory(torch.empty), "PrivateUse1")
_kernels.impl("empty_strided", _factory(torch.empty_strided), "PrivateUse1")
for _name in ("arange", "arange.start", "arange.start_step"):
    _kernels.impl(_name, _factory(torch.arange), "PrivateUse1")
_kernels.impl("_copy_from", _copy_from, "PrivateUse1")
for _func in WHOLE:
    _kernels.impl(_func, _whole(_func), "AutogradPrivateUse1")
