"""MindSpore's functions, tensor methods and primitives, each with torch's function for the same."""

from __future__ import annotations

import inspect
import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cache, partial
from types import FunctionType, MethodDescriptorType
from typing import Any

import mindspore as ms
import torch
from mindspore import mint, ops
from torch.nn import functional

from pytest_accuracy.runtimes.mindspore import private

Function = Callable[..., Any]
MINT = (
    ("mint", mint, torch),
    ("mint.nn.functional", mint.nn.functional, functional),
    ("mint.linalg", mint.linalg, torch.linalg),
    ("mint.special", mint.special, torch.special),
)
COMPUTING = re.compile(
    r"mindspore\.(mint|ops\.(auto_generate|functional_overload|function\.\w+_func))"
)
"""The modules whose functions run kernels. The others hold transforms, such as `vmap`."""
OPERATOR_SIGN = re.compile(
    r"__[ri]?(add|sub|mul|truediv|floordiv|mod|pow|matmul|and|or|xor|neg|invert|abs"
    r"|eq|ne|lt|le|gt|ge|getitem|setitem)__"
)
NO_KERNELS = re.compile(r"_|(to|numpy|tolist|item|dim|numel|stride|register_hook|requires_grad_)$")
RESHAPES = re.compile(r"squeeze|swap|transpose|resize|^t$")
OTHER_MEANING_WITH_AXIS = ("max", "min", "var", "std")
"""Given `axis`, these methods are NumPy's and not torch's."""


@dataclass(eq=False)
class Operator:
    name: str
    """As a user writes it, such as "mint.cumsum"."""
    own: Function
    in_torch: Function | None = None
    mirrors_torch: bool = False
    """MindSpore means it to be torch's function, so that replaces it as a whole."""
    is_absent: bool = False
    """This version of MindSpore has it on no device."""
    stand_ins: dict[object, Function] = field(default_factory=dict)
    """For each sort of arguments with which it has been found to lack a kernel."""

    @property
    def bare_name(self) -> str:
        return self.name.rpartition(".")[2]


@cache
def functions() -> dict[FunctionType, Operator]:
    """By the function that holds the code, whatever names and decorators lead to it."""
    found: dict[FunctionType, Operator] = {}
    for prefix, home, theirs in MINT:
        for name, function in _functions_of(home):
            if function not in found and (twin := getattr(theirs, name, None)):
                own = _copy(function)
                twin = WRITTEN_OUT.get(f"{prefix}.{name}", partial(_as_in_mint, own, twin))
                found[function] = Operator(f"{prefix}.{name}", own, twin, True)
    for name, function in _functions_of(ops):
        if function not in found:
            own = _copy(function)
            alike = getattr(functional, name, None) or getattr(torch, name, None)
            twin = WRITTEN_OUT.get(f"ops.{name}", alike and partial(_by_keyword, own, alike))
            found[function] = Operator(f"ops.{name}", own, twin)
    return found


@cache
def methods() -> dict[str, Operator]:
    found = {}
    for name in dir(ms.Tensor):
        own = inspect.getattr_static(ms.Tensor, name, None)
        computes = OPERATOR_SIGN.fullmatch(name) or not NO_KERNELS.match(name)
        if computes and isinstance(own, FunctionType | MethodDescriptorType):
            twin: Any = WRITTEN_OUT.get(f"Tensor.{name}", getattr(torch.Tensor, name, None))
            if name in OTHER_MEANING_WITH_AXIS:
                twin = partial(_without_axis, twin)
            if callable(twin):
                found[name] = Operator(f"Tensor.{name}", own, twin, True)
    # Ports use torch's in-place spelling of a method that MindSpore has only in its plain form.
    for name in [f"{plain}_" for plain in found if not RESHAPES.search(plain)]:
        if not hasattr(ms.Tensor, name) and (twin := getattr(torch.Tensor, name, None)):
            found[name] = Operator(f"Tensor.{name}", twin, twin, True, is_absent=True)
    if not hasattr(ms.Tensor, "set_data"):  # A parameter's `data` used to be the parameter.
        copy = torch.Tensor.copy_
        found["set_data"] = Operator("Tensor.set_data", copy, copy, True, is_absent=True)
    return found


@cache
def primitive(kind: type, own: Function) -> Operator:
    """Layers hold primitives, and so does code written before there were functions for them."""
    name, twin = f"ops.{kind.__name__}", None
    if convolution := re.fullmatch(r"Conv(\d)D(Ext|Padding)", kind.__name__):
        name = f"mint.nn.functional.conv{convolution[1]}d"
        twin = partial(_without_primitive, getattr(functional, f"conv{convolution[1]}d"))
    return Operator(name, own, WRITTEN_OUT.get(name, twin))


@cache
def primitive_calls() -> dict[type, Function]:
    generated = private.require("gen_ops_prim")
    kinds = (each for each in vars(generated).values() if isinstance(each, type))
    primitives = [ops.Primitive, *(each for each in kinds if issubclass(each, ops.Primitive))]
    return {each: vars(each)["__call__"] for each in primitives if "__call__" in vars(each)}


def _functions_of(home: Any) -> Iterator[tuple[str, FunctionType]]:
    for name, value in vars(home).items():
        if isinstance(value, FunctionType) and not name.startswith("_"):
            function = inspect.unwrap(value)
            if COMPUTING.match(function.__module__) and not function.__closure__:
                yield name, function


def _copy(function: FunctionType) -> FunctionType:
    copy = FunctionType(function.__code__, function.__globals__, None, function.__defaults__)
    copy.__kwdefaults__ = function.__kwdefaults__
    return copy


def _by_keyword(own: Function, twin: Function, /, *args: Any, **kwargs: Any) -> Any:
    """`ops` has names and defaults of its own. So each argument is passed by its name, defaults
    too, and torch refuses the call if its function has other parameters.
    """
    bound = _signature(own).bind(*args, **kwargs)
    bound.apply_defaults()
    (_, first), *rest = bound.arguments.items()
    return twin(first, **dict(rest))


def _as_in_mint(own: Function, twin: Function, /, *args: Any, **kwargs: Any) -> Any:
    """`mint` has torch's names, but leaves out deprecated parameters, which shifts the others."""
    parameters = list(_signature(own).parameters.values())
    if args and all(each.kind != each.VAR_POSITIONAL for each in parameters):
        named = {each.name: value for each, value in zip(parameters[1:], args[1:], strict=False)}
        with suppress(TypeError):
            return twin(args[0], **named, **kwargs)
    return twin(*args, **kwargs)


_signature = cache(inspect.signature)


def _without_axis(twin: Function, /, *args: Any, **kwargs: Any) -> Any:
    if "axis" in kwargs:
        raise TypeError("axis")
    return twin(*args, **kwargs)


def _without_primitive(twin: Function, _primitive: Any, /, *args: Any, **kwargs: Any) -> Any:
    return twin(*args, **kwargs)


def _rms_norm(x: Any, gamma: Any, epsilon: float = 1e-6) -> tuple[Any, Any]:
    wide = x.to(torch.promote_types(x.dtype, torch.float32))
    scale = torch.rsqrt(wide.square().mean(tuple(range(-gamma.ndim, 0)), True) + epsilon)
    return (wide * scale * gamma).to(x.dtype), scale


def _instance_norm(own: Any, x: Any, gamma: Any, beta: Any, mean: Any, variance: Any) -> Any:
    settings = True, own.momentum, own.epsilon
    return functional.instance_norm(x, mean, variance, gamma, beta, *settings), None, None


def _uniform(x: Any, from_: float = 0.0, to: float = 1.0, generator: None = None) -> Any:
    return torch.empty_like(x).uniform_(from_, to)


WRITTEN_OUT: dict[str, Function] = {
    "mint.nn.functional.one_hot": lambda tensor, num_classes=-1: functional.one_hot(
        tensor.long(), num_classes
    ).to(tensor.dtype),
    "ops.einsum": torch.einsum,
    "ops.rms_norm": _rms_norm,
    "ops.InstanceNorm": _instance_norm,
    "ops.FuncDropoutExt": lambda _, *given: functional.dropout(*given[:4]),  # The rest is a seed.
    "ops.Dropout2dExt": lambda _, *given: functional.dropout2d(*given[:4]),
    "ops.LogSoftmaxExt": lambda _, x, dim=None: functional.log_softmax(x, dim),
    "ops.UpsampleBilinear2D": lambda _, x, size, scales, align_corners: functional.interpolate(
        x, size, scales, "bilinear", align_corners
    ),
    "Tensor.uniform": _uniform,
}
"""Where torch has another name, other arguments or another result."""
