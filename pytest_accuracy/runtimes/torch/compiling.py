"""Runs `torch.compile`d code eagerly and says that it did, and compiles one module alone."""

from __future__ import annotations

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from types import FrameType, FunctionType
from typing import Any
from unittest.mock import patch

import torch

from pytest_accuracy.runtimes.base import Compiler

ENTRY = "_callback_from_stance"  # Each compiled function asks it, on every call, what to do.


@contextmanager
def bypassed(tell: Callable[[Compiler, FrameType], None]) -> Iterator[None]:
    # Nothing is compiled until dynamo is imported, and importing it takes seconds.
    dynamo: Any = sys.modules.get("torch._dynamo.eval_frame")
    if dynamo is None or not hasattr(torch.compiler, "set_stance"):
        yield
        return
    with torch.compiler.set_stance("force_eager"):
        original = getattr(dynamo, ENTRY, None)
        if original is None:  # With no way to tell, a needless compiled run is the safe side.
            tell(_compiler("inductor"), sys._getframe())
            yield
            return

        def enter(callback: Any) -> Any:
            if callback:  # `torch.compiler.disable` comes this way too, with None.
                tell(_compiler(_backend(callback)), sys._getframe(1))
            return original(callback)

        with patch.object(dynamo, ENTRY, enter):
            yield


def _backend(callback: Any) -> Any:
    for link in ("_torchdynamo_orig_backend", "_torchdynamo_orig_callable"):
        while hasattr(callback, link):
            callback = getattr(callback, link)
    return callback


def _compiler(backend: Any) -> Compiler:
    name = getattr(backend, "compiler_name", backend)
    return Compiler(f"torch.compile ({name})", partial(_compile, backend))


def _compile(backend: Any, module: Any) -> Callable[..., Any]:
    def call(*args: Any, **kwargs: Any) -> Any:
        return module(*args, **kwargs)

    # Graphs are cached on the code object, and past a few of them dynamo silently runs eagerly.
    fresh = FunctionType(call.__code__.replace(), globals(), closure=call.__closure__)
    return torch.compile(fresh, backend=lambda graph, inputs: backend(graph, inputs))
