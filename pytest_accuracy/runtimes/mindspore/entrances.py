"""Where Python enters MindSpore's kernels. Before 2.9 there is no dispatch mode to show them."""

from __future__ import annotations

import inspect
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache
from types import MethodDescriptorType
from typing import Any

import mindspore as ms

from pytest_accuracy.runtimes.mindspore import private

Handle = Callable[[str, Callable[..., Any], tuple[Any, ...], dict[str, Any]], Any]
NOT_KERNELS = ("Shape", "Rank", "DType", "Size")
SIGNS = ("add", "sub", "mul", "truediv", "floordiv", "mod", "pow", "abs", "and", "or", "xor")
# The dispatch mode's names for tensor methods, where they are not simply the method's own.
KERNEL_NAMES = {
    "to": "Cast", "unsqueeze": "ExpandDims", "permute": "Transpose", "t": "Transpose",
    "narrow": "Slice", "select": "Slice", "chunk": "Split", "unbind": "Split", "flatten": "Reshape",
    "view": "View", "view_as": "View", "expand_as": "BroadcastTo", "repeat": "Repeat",
    "truediv": "Div",
}  # fmt: skip
UNSET = object()


@contextmanager
def watched(handle: Handle) -> Iterator[None]:
    """`mock.patch` would take a tenth of a second for these thousand, in every experiment."""
    undoing = [(owner, name, vars(owner).get(name, UNSET)) for owner, name, _ in _entrances()]
    for owner, attribute, kernel in _entrances():
        setattr(owner, attribute, _wrapped(handle, getattr(owner, attribute), kernel))
    try:
        yield
    finally:
        for owner, attribute, before in undoing:
            if before is UNSET:
                delattr(owner, attribute)
            else:
                setattr(owner, attribute, before)


def _wrapped(handle: Handle, original: Any, kernel: str | None) -> Callable[..., Any]:
    def function(*args: Any, **kwargs: Any) -> Any:
        if kernel:
            return handle(kernel, original, args, kwargs)
        primitive = args[0]
        if primitive.name in NOT_KERNELS:
            return original(*args, **kwargs)
        return handle(primitive.name, original.__get__(primitive), args[1:], kwargs)

    return function


@cache
def _entrances() -> list[tuple[Any, str, str | None]]:
    """Each owner and attribute, with the kernel's name; a primitive tells its own."""
    homes = (ms.ops, private.find("gen_ops_prim"), private.find("pyboost_inner_prim"))
    classes = {each for home in homes if home for each in vars(home).values() if _is_kernel(each)}
    found: list[tuple[Any, str, str | None]] = [(each, "__call__", None) for each in classes]
    for name in dir(ms.Tensor):
        method = inspect.unwrap(inspect.getattr_static(ms.Tensor, name, None))
        if isinstance(method, MethodDescriptorType) and (kernel := _kernel_of(name)):
            found.append((ms.Tensor, name, kernel))
    overloads = private.find("functional_overload")
    for name in vars(overloads) if overloads else ():
        if name.endswith("_instance") and (kernel := _kernel_of(name[1:-9])):
            found.append((overloads, name, kernel))
    return found


def _is_kernel(kind: Any) -> bool:
    if not isinstance(kind, type) or not inspect.isfunction(vars(kind).get("__call__")):
        return False
    return issubclass(kind, ms.ops.Primitive) or kind.__name__.startswith("_Pyboost")


def _kernel_of(name: str) -> str | None:
    """None for what computes nothing, and for what writes in place, whose result nobody reads."""
    signs = {f"__{prefix}{sign}__": sign for sign in SIGNS for prefix in ("", "i")}
    is_operator = hasattr(ms.ops, name) or hasattr(ms.mint, name) or name in KERNEL_NAMES
    if name not in signs and (not is_operator or "_" in (name[0], name[-1])):
        return None
    name = signs.get(name, name)
    return KERNEL_NAMES.get(name) or name.title().replace("_", "")
