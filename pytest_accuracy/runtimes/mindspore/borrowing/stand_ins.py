"""The two ways to make a call without its kernel: in float32, and in torch."""

from __future__ import annotations

import re
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass
from typing import Any

import mindspore as ms
import numpy as np
import torch

from pytest_accuracy.runtimes.mindspore import private
from pytest_accuracy.runtimes.mindspore.borrowing.operators import Operator

_Function: Any = private.require("_Function")
RANDOM = re.compile(r"(?i)rand|normal_?$|uniform|bernoulli|dropout|multinomial|exponential|gumbel")
IN_16_BITS = (ms.float16, ms.bfloat16)


def mapped(function: Callable[[Any], Any], value: Any) -> Any:
    """torch's named results, such as (values, indices), become plain tuples, as MindSpore's are."""
    if isinstance(value, tuple | list):
        items = [mapped(function, each) for each in value]
        return items if isinstance(value, list) else tuple(items)
    if isinstance(value, dict):
        return {name: mapped(function, each) for name, each in value.items()}
    if isinstance(value, slice):
        return slice(*mapped(function, (value.start, value.stop, value.step)))
    return function(value)


def leaves(value: Any, kind: type) -> list[Any]:
    found: list[Any] = []
    mapped(found.append, value)
    return list({id(each): each for each in found if isinstance(each, kind)}.values())


def writes_in_place(operator: Operator) -> bool:
    name = operator.bare_name
    return name == "__setitem__" or (name.endswith("_") and not name.endswith("__"))


def write(tensor: Any, content: Any) -> None:
    """Not `copy_`, which on the CPU writes to the wrong place in a slice."""
    tensor[...] = content.astype(tensor.dtype)


def in_float32(operator: Operator, /, *args: Any, **kwargs: Any) -> Any:
    """It is still MindSpore's operator, so it means the same, whatever torch's would mean."""
    tensors = leaves((args, kwargs), ms.Tensor)
    narrow = {id(each): each for each in tensors if each.dtype in IN_16_BITS}
    dtype = next(each.dtype for each in tensors if each.is_floating_point())
    wide = {key: each.astype(ms.float32) for key, each in narrow.items()}
    wide_args, wide_kwargs = mapped(lambda each: wide.get(id(each), each), (args, kwargs))
    result = operator.own(*wide_args, **wide_kwargs)
    if writes_in_place(operator):
        write(args[0], wide_args[0] if result is None else result)
        return args[0]
    for key, tensor in narrow.items():
        if _is_statistic(tensor):
            write(tensor, wide[key])
    if any(each == ms.float32 for each in leaves((args, kwargs), ms.dtype.Type)):
        return result  # The caller asks for float32.

    def narrowed(value: Any) -> Any:
        is_wide = isinstance(value, ms.Tensor) and value.dtype == ms.float32
        return value.astype(dtype) if is_wide else value

    return mapped(narrowed, result)


def in_torch(operator: Operator, /, *args: Any, **kwargs: Any) -> Any:
    tensors = leaves((args, kwargs), ms.Tensor)
    needs_gradient = is_differentiating() and any(each._requires_grad for each in tensors)
    given = {id(each): _to_torch(each) for each in tensors}
    varying = [each for each in tensors if needs_gradient and _is_differentiable(each)]
    sources = [given[id(each)].requires_grad_() for each in varying]
    is_random = RANDOM.search(operator.bare_name)
    with torch.inference_mode(False), torch.set_grad_enabled(needs_gradient):
        given |= {id(each): given[id(each)].clone() for each in varying}  # It may be written to.
        with _seeded(kwargs.get("generator")) if is_random else nullcontext():
            result = _call(operator, given, args, kwargs)
    written = [each for each in tensors if given[id(each)]._version or _is_statistic(each)]
    made = leaves((result, [given[id(each)] for each in written]), torch.Tensor)
    back = dict(zip(map(id, made), _to_mindspore(made, varying, sources), strict=True))
    for tensor in written:
        write(tensor, back[id(given[id(tensor)])])
        back[id(given[id(tensor)])] = tensor
    return mapped(lambda each: back.get(id(each), each), result)


def is_differentiating() -> bool:
    return bool(private.require("_pynative_executor").requires_grad())


def _is_statistic(tensor: Any) -> bool:
    """A kernel may update a norm's running mean, and leave no sign that it did."""
    return isinstance(tensor, ms.Parameter) and not tensor.requires_grad and tensor.ndim == 1


def _is_differentiable(tensor: Any) -> bool:
    return tensor._requires_grad and tensor.is_floating_point() and not _is_statistic(tensor)


def _call(operator: Operator, given: dict[int, Any], args: Any, kwargs: dict[str, Any]) -> Any:
    def converted(value: Any) -> Any:
        if isinstance(value, ms.dtype.Type):
            return getattr(torch, str(value).lower())
        return given.get(id(value), value)

    def as_index(value: Any) -> Any:
        return value.long() if getattr(value, "dtype", None) == torch.int32 else value

    assert operator.in_torch
    kept = {name: value for name, value in kwargs.items() if name not in ("generator", "device")}
    args, kwargs = mapped(converted, (args, kept))
    try:
        return operator.in_torch(*args, **kwargs)
    except (RuntimeError, IndexError) as error:
        if not re.search(r"(?i)long|int64", str(error)):
            raise
    # MindSpore takes indices and labels in int32 too.
    return operator.in_torch(args[0], *mapped(as_index, args[1:]), **mapped(as_index, kwargs))


@contextmanager
def _seeded(generator: Any) -> Iterator[None]:
    """From MindSpore's generator, so that its seed decides the draw. torch's stays as it is."""
    generator = generator or private.require("default_generator")
    generator._step(ms.Tensor(12))  # As its own kernels do. MindSpore 2.7 ignores a step of 1.
    with torch.random.fork_rng(devices=[]):
        torch.default_generator.manual_seed(zlib.crc32(generator.get_state().asnumpy().tobytes()))
        yield


def _to_torch(tensor: Any) -> Any:
    with torch.inference_mode(False):
        if tensor.dtype == ms.bfloat16:
            return torch.from_numpy(np.array(tensor.asnumpy()).view(np.int16)).view(torch.bfloat16)
        return torch.from_numpy(np.array(tensor.asnumpy()))


def _from_torch(tensor: Any) -> Any:
    tensor = tensor.detach().resolve_conj().contiguous()
    if tensor.dtype == torch.bfloat16:
        return ms.Tensor(tensor.float().numpy(), ms.bfloat16)
    return ms.Tensor(tensor.numpy())


def _to_mindspore(made: list[Any], varying: list[Any], sources: list[Any]) -> list[Any]:
    """In MindSpore's backward pass, torch takes the gradients of `made` back to `varying`."""
    tracked = [each for each in made if each.requires_grad]
    linked = _Backward.apply(_Graph(tracked, sources), *varying) if tracked else ()
    in_order = iter(leaves(linked, ms.Tensor))
    return [next(in_order) if each.requires_grad else _from_torch(each) for each in made]


@dataclass
class _Graph:
    results: list[Any]
    sources: list[Any]


class _Backward(_Function):
    @staticmethod
    def forward(context: Any, graph: _Graph, *_inputs: Any) -> Any:
        context.graph = graph
        return tuple(map(_from_torch, graph.results))

    @staticmethod
    def backward(context: Any, *gradients: Any) -> Any:
        graph, given = context.graph, list(map(_to_torch, gradients))
        found = torch.autograd.grad(
            graph.results, graph.sources, given, retain_graph=True, materialize_grads=True
        )
        return None, *map(_from_torch, found)
