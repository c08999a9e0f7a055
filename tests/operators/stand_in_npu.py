"""A device called "npu" that computes on the CPU, with one bad kernel.

It changes torch for the whole process, so only a subprocess may import it.
"""

from contextlib import nullcontext

import torch
from torch.utils import _pytree
from torch.utils._python_dispatch import return_and_correct_aliasing
from torch.utils.backend_registration import (
    _DummyBackendModule,
    _setup_privateuseone_for_python_backend,
)


class Backend(_DummyBackendModule):
    def is_initialized(self):
        return False

    def device(self, _name):
        return nullcontext()

    def synchronize(self):
        pass


_setup_privateuseone_for_python_backend("npu", Backend())


class OnDevice(torch.Tensor):
    @staticmethod
    def __new__(cls, held):
        tensor = cls._make_wrapper_subclass(
            cls, held.shape, held.stride(), held.storage_offset(), dtype=held.dtype, device="npu:0"
        )
        tensor.held = held
        return tensor

    __torch_function__ = torch._C._disabled_torch_function_impl

    @property
    def data(self):
        return self.detach()

    @data.setter
    def data(self, other):
        torch.Tensor.data.__set__(self, other)
        self.held = other.held

    def __tensor_flatten__(self):
        return ["held"], None

    @staticmethod
    def __tensor_unflatten__(inner, *_):
        return OnDevice(inner["held"])

    @classmethod
    def __torch_dispatch__(cls, func, _types, args=(), kwargs=None):
        kwargs = kwargs or {}
        own_args, own_kwargs = _pytree.tree_map_only(cls, lambda t: t.held, (args, kwargs))
        leaves = "device" in kwargs and kwargs["device"].type == "cpu"
        if "device" in kwargs:
            own_kwargs["device"] = torch.device("cpu")
        result = func(*own_args, **own_kwargs)
        if func is torch.ops.aten.sigmoid.default:
            result = result.half().to(result.dtype)
        if leaves:
            return result
        result = _pytree.tree_map_only(torch.Tensor, cls, result)
        return return_and_correct_aliasing(func, args, kwargs, result)


@torch.library.impl("aten::empty.memory_format", "PrivateUse1")
def empty(size, dtype=None, **_):
    return OnDevice(torch.empty(size, dtype=dtype))


@torch.library.impl("aten::empty_strided", "PrivateUse1")
def empty_strided(size, stride, dtype=None, **_):
    return OnDevice(torch.empty_strided(size, stride, dtype=dtype))


@torch.library.impl("aten::_copy_from", "PrivateUse1")
def copy_from(source, destination, _non_blocking=False):
    getattr(destination, "held", destination).copy_(getattr(source, "held", source))
    return destination
