"""A stand-in for torch_npu: an "npu" device in pure Python, whose kernels run on the CPU.

It offers only names that torch_npu 2.13 has, and is as strict as the card: no NumPy view, no mix
of devices, no float64, HF32 in convolutions by default, and a sum that varies between runs. It
cannot be undone, so import it only in a process of its own.
"""

import random
from contextlib import contextmanager
from types import ModuleType, SimpleNamespace

import torch
from torch.utils._python_dispatch import return_and_correct_aliasing
from torch.utils._pytree import tree_leaves, tree_map_only
from torch.utils.backend_registration import _setup_privateuseone_for_python_backend

__version__ = "2.13.0+standin"
aten = torch.ops.aten
COPIES = (aten._to_copy.default, aten.copy_.default)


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
    manual_seed_all=lambda _seed: None,
    get_rng_state_all=list,
    set_rng_state_all=lambda _states: None,
    get_amp_supported_dtype=lambda: [torch.float16, torch.bfloat16],
    conv=SimpleNamespace(allow_hf32=True),
    matmul=SimpleNamespace(allow_hf32=False),
    utils=SimpleNamespace(is_support_inf_nan=lambda: True, get_cann_version=lambda: "0.0"),
)
_setup_privateuseone_for_python_backend("npu", npu)


def _hf32(tensor):
    if tensor.dtype != torch.float32:
        return tensor
    return ((tensor.contiguous().view(torch.int32) + 0x800) & ~0xFFF).view(torch.float32)


class NpuTensor(torch.Tensor):
    __torch_function__ = torch._C._disabled_torch_function_impl

    @staticmethod
    def __new__(cls, host):
        if host.dtype == torch.float64:
            raise RuntimeError("The stand-in has no float64.")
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
        plain, options = tree_map_only(cls, lambda each: each.host, (args, kwargs))
        leaves = torch.device(options.get("device") or "npu").type == "cpu"
        if "device" in options:
            options["device"] = torch.device("cpu")
        is_convolution = func in (aten.convolution.default, aten.convolution_overrideable.default)
        is_matmul = func in (aten.mm.default, aten.addmm.default, aten.bmm.default)
        if (is_convolution and npu.conv.allow_hf32) or (is_matmul and npu.matmul.allow_hf32):
            plain = tree_map_only(torch.Tensor, _hf32, plain)
        result = (aten.convolution.default if is_convolution else func)(*plain, **options)
        if func is aten.cumsum.default and not torch.are_deterministic_algorithms_enabled():
            result = result * (1 + 1e-4 * random.SystemRandom().uniform(1, 2))
        if func is aten.copy_.default:
            return args[0]
        if leaves:
            return result
        return return_and_correct_aliasing(
            func, args, kwargs, tree_map_only(torch.Tensor, cls, result)
        )


_kernels = torch.library.Library("aten", "IMPL")


def _empty(size, dtype=None, **_):
    return NpuTensor(torch.empty(size, dtype=dtype))


def _empty_strided(size, stride, dtype=None, **_):
    return NpuTensor(torch.empty_strided(size, stride, dtype=dtype))


def _arange(start, end, step=1, dtype=None, **_):
    return NpuTensor(torch.arange(start, end, step, dtype=dtype))


_kernels.impl("empty.memory_format", _empty, "PrivateUse1")
_kernels.impl("empty_strided", _empty_strided, "PrivateUse1")
_kernels.impl("arange", lambda end, **options: _arange(0, end, **options), "PrivateUse1")
_kernels.impl("_copy_from", lambda source, target, *_: target.copy_(source), "PrivateUse1")
