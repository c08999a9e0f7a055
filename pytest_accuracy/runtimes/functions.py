"""What running a bare function takes, beyond what running a model does."""

from __future__ import annotations

import functools
import inspect
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager
from importlib import import_module
from types import CodeType, ModuleType
from typing import Any, NamedTuple, Protocol

import numpy as np

from pytest_accuracy.errors import CannotCheck
from pytest_accuracy.numerics.dtypes import Array
from pytest_accuracy.runtimes import registry
from pytest_accuracy.runtimes.base import Runtime

DEEPEST_REFERENCE = 3
MOST_ELEMENTS_IN_A_SCRIPT = 50_000


class Support(Protocol):
    """Each framework has a module `<framework>/functions.py` with these names.

    The constants are templates of source text, for a script that needs only the framework.
    """

    IMPORT: str
    TENSOR: str
    WEIGHTS: str
    SET_WEIGHT: str
    ARRAY: str
    GRADIENT: str
    WEIGHT_GRADIENT: str

    def gradients(
        self,
        function: Callable[..., Sequence[Any]],
        inputs: Sequence[Any],
        weights: Sequence[Any],
        cotangents: Sequence[Any],
    ) -> list[Any]:
        """For each input and then each weight; zeros for one that is unused."""

    def set_mode(self, layer: Any, training: bool) -> None: ...

    def lacks_dtype(self, error: Exception) -> bool: ...

    def recover(self) -> None:
        """After an error or an empty input, drops whatever state that left in the framework."""

    def dirty_memory(self, is_repeat: bool) -> AbstractContextManager[None]:
        """Kernels in the block get memory full of rubbish, and in a repeat of other rubbish.

        Else one that leaves its result unwritten may be right by luck, and the same each time.
        """

    def stop_queueing(self) -> None:
        """For the rest of the process, runs each operation at its call."""


@functools.cache
def support(framework: str) -> Support:
    try:
        return import_module(f"{__package__}.{framework}.functions")  # type: ignore[return-value,unused-ignore]
    except ModuleNotFoundError:
        raise CannotCheck(f"Operators cannot be checked in {framework}. Use compare.") from None


class Layout(NamedTuple):
    """A tensor that is a view: its axes from the outermost in memory, and the innermost's step."""

    order: tuple[int, ...]
    step: int = 1

    @classmethod
    def of(cls, array: Array) -> Layout | None:
        if array.flags.c_contiguous:
            return None
        order = tuple(sorted(range(array.ndim), key=lambda axis: -abs(array.strides[axis])))
        return cls(order, 1 if array.transpose(order).flags.c_contiguous else 2)

    @property
    def inverse(self) -> tuple[int, ...]:
        return tuple(map(self.order.index, range(len(self.order))))

    def storage(self, array: Array) -> Array:
        """The gaps hold other values, so that a kernel which reads them is caught."""
        stored = array.transpose(self.order)
        if self.step == 1:
            return stored
        return np.stack([stored, np.flip(stored)], -1).reshape(*stored.shape[:-1], -1)

    def view(self, tensor: Any) -> Any:
        return (tensor if self.step == 1 else tensor[..., :: self.step]).permute(self.inverse)

    def spelt(self) -> str:
        return f"{'' if self.step == 1 else '[..., ::2]'}.permute({self.inverse})"


def array_source(array: Array) -> str:
    """For a script that has `np`, `inf` and `nan`. bfloat16 is written as float32."""
    array = array.astype(np.float32) if array.dtype.name == "bfloat16" else array
    # NumPy prints the fewest digits that read back as the same number.
    values = ", ".join(str(value) for value in array.flat)
    return f"np.array([{values}], {array.dtype.name!r}).reshape({array.shape})"


def to_tensor(runtime: Runtime, array: Array, layout: Layout | None = None) -> Any:
    if layout is None:
        return runtime.to_tensor(array)
    return layout.view(runtime.to_tensor(layout.storage(array)))


def referenced(function: Any) -> dict[str, Any]:
    """The global and enclosing variables that a Python function's code names."""

    def names(code: CodeType) -> Iterator[str]:
        yield from code.co_names
        for constant in code.co_consts:
            if isinstance(constant, CodeType):
                yield from names(constant)

    scope = function.__globals__
    found = {name: scope[name] for name in names(function.__code__) if name in scope}
    return found | dict(inspect.getclosurevars(function).nonlocals)


def frameworks_used(value: Any, _depth: int = 0) -> set[str]:
    """The frameworks that a callable belongs to, or that its code names."""
    if isinstance(value, ModuleType):
        homes: list[Any] = [value.__name__]
    else:
        kind = getattr(value, "__objclass__", value if isinstance(value, type) else type(value))
        homes = [getattr(value, "__module__", None), *(base.__module__ for base in kind.__mro__)]
    found = {str(home).partition(".")[0] for home in homes} & registry.frameworks().keys()
    if found or _depth > DEEPEST_REFERENCE:
        return found
    parts: list[Any] = []
    if isinstance(value, functools.partial):
        parts = [value.func]
    elif inspect.ismethod(value):
        parts = [value.__self__, value.__func__]
    elif inspect.isfunction(value):
        parts = [*referenced(value).values(), *(value.__defaults__ or ())]
        # An import inside the function leaves only a name.
        found = registry.frameworks().keys() & set(value.__code__.co_names)
    elif callable(value) and not isinstance(value, type):
        parts = [inspect.getattr_static(value, "__call__", None)]
    return found.union(*(frameworks_used(part, _depth + 1) for part in parts))
