"""Routes MindSpore's kernels through a handler."""

from __future__ import annotations

import functools
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager
from typing import Any
from unittest.mock import patch

import mindspore as ms

from pytest_accuracy.runtimes.base import BorrowedKernel, Kernel
from pytest_accuracy.runtimes.mindspore import entrances, private

VIEWS = ("Index", "Reshape", "Transpose", "ExpandDims", "Squeeze", "Split", "Slice", "View")
_modes: list[_Kernels] = []


@contextmanager
def intercepted(handler: Callable[[Kernel], Any]) -> Iterator[None]:
    mode = _Kernels(handler)
    with ExitStack() as stack:
        # The dispatch mode sees neither indexing nor the joining of a list.
        for owner, attribute, name in (
            (ms.Tensor, "__getitem__", "Index"),
            (ms.ops, "cat", "Concat"),
            (ms.ops, "concat", "Concat"),
            (ms.mint, "cat", "Concat"),
        ):
            wrapped = mode.wrap(getattr(owner, attribute), name)
            stack.enter_context(patch.object(owner, attribute, wrapped))
        stack.enter_context(watched(mode.handle))
        _modes.append(mode)
        stack.callback(_modes.pop)
        yield


def watched(handle: entrances.Handle) -> AbstractContextManager[Any]:
    """`handle` gets each kernel's name, its function, and its arguments and keywords."""
    if (base := private.find("MsDispatchMode")) is None:
        return entrances.watched(handle)
    return _dispatch_mode(base)(handle)


@functools.cache
def _dispatch_mode(base: Any) -> Any:
    class Mode(base):
        def __init__(self, handle: entrances.Handle) -> None:
            super().__init__()
            self._handle = handle

        def __ms_dispatch__(self, func: Any, args: Any, kwargs: Any = None) -> Any:
            if len(args) == 3 and isinstance(args[0], ms.ops.Primitive):  # An older primitive.
                return self._handle(func.name, lambda *values: func(*args[:2], values), args[2], {})
            return self._handle(func.name, func, args, {})

    return Mode


def as_one_kernel(name: str, stand_in: Callable[..., Any]) -> Callable[..., Any]:
    """The handlers see the stand-in as the kernel that it replaces, and nothing of what it runs."""
    for mode in _modes:
        stand_in = mode.wrap(stand_in, name, is_borrowed=True)
    return stand_in


class _Kernels:
    def __init__(self, handler: Callable[[Kernel], Any]) -> None:
        self._handler = handler
        self._is_busy = False

    def wrap(self, function: Any, name: str, is_borrowed: bool = False) -> Callable[..., Any]:
        @functools.wraps(function)
        def wrapped(*args: Any, **kwargs: Any) -> Any:
            return self.handle(name, function, args, kwargs, is_borrowed)

        return wrapped

    def handle(
        self, name: str, function: Any, args: Any, kwargs: dict[str, Any], is_borrowed: bool = False
    ) -> Any:
        if self._is_busy:
            return function(*args, **kwargs)
        positions = [str(position) for position in range(len(args))]

        def run(arguments: dict[str, Any]) -> Any:
            keywords = {keyword: arguments[keyword] for keyword in kwargs}
            return function(*(arguments[position] for position in positions), **keywords)

        spelling = f"mindspore.ops.{name}()" if hasattr(ms.ops, name) and not is_borrowed else None
        self._is_busy = True
        try:
            arguments = dict(zip(positions, args, strict=True)) | kwargs
            is_view = name.startswith(VIEWS) and not is_borrowed
            kind = BorrowedKernel if is_borrowed else Kernel
            return self._handler(kind(name, arguments, run, spelling, is_view))
        finally:
            self._is_busy = False
