"""Runs graph mode and `jit` eagerly and says that it did, and compiles one cell alone."""

from __future__ import annotations

import os
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from functools import partial
from types import FrameType
from typing import Any
from unittest.mock import patch

import mindspore as ms

from pytest_accuracy.runtimes.base import Compiler
from pytest_accuracy.runtimes.mindspore import private

GRAPH_MODE = Compiler("graph mode", lambda cell: cell)


@contextmanager
def bypassed(
    tell: Callable[[Compiler, FrameType], None], on_vmap: Callable[[], None]
) -> Iterator[None]:
    getenv = os.getenv

    def by_source(name: str, default: Any = None) -> Any:
        """Graph mode and the default `jit` ask for MS_JIT just before they would compile."""
        if name != "MS_JIT" or getenv(name) == "0":
            return getenv(name, default)
        frame = sys._getframe(1)
        if getattr(frame.f_locals.get("func"), "__name__", "") == "after_vmap":
            on_vmap()  # It exists only as a graph.
            return getenv(name, default)
        is_jit = "jit_config" in frame.f_locals
        tell(_jit("ast", frame) if is_jit else GRAPH_MODE, frame)
        return "0"

    def by_bytecode(_context: Any) -> None:
        tell(_jit("bytecode", sys._getframe(1)), sys._getframe(1))

    def by_trace() -> bool:
        tell(_jit("trace", sys._getframe(1)), sys._getframe(1))
        return True

    with ExitStack() as stack:
        stack.enter_context(patch.object(os, "getenv", by_source))
        if jit_trace := private.find("jit_trace"):
            stack.enter_context(patch.object(jit_trace, "jit_context", by_trace))
        if capture := private.find("PIJitCaptureContext"):
            stack.enter_context(patch.object(capture, "__enter__", by_bytecode))
            stack.enter_context(patch.object(capture, "__exit__", lambda *_: None))
        yield


@contextmanager
def cleanly(cast: list[Any]) -> Iterator[None]:
    with ExitStack() as stack:
        for cell in cast:  # Graphs are filed under this, whatever type the weights had.
            stack.callback(vars(cell).update, _create_time=cell.create_time)
            vars(cell)["_create_time"] = time.time_ns()
        # A trace that fails stays open, and the next operation then crashes the process.
        if jit_trace := private.find("jit_trace"):
            stack.callback(jit_trace.set_jit_context, None)
            stack.callback(vars(jit_trace).update, _using_trace=False)
        yield


def _jit(capture_mode: str, frame: FrameType) -> Compiler:
    given = getattr(frame.f_locals.get("jit_config"), "jit_config_dict", {})
    options = {name: given[name] for name in ("jit_level", "backend") if given.get(name)}
    name = "mindspore.jit" if capture_mode == "ast" else f"mindspore.jit ({capture_mode})"
    return Compiler(name, partial(_compile, capture_mode=capture_mode, **options))


def _compile(cell: Any, **options: str) -> Callable[..., Any]:
    return ms.jit(cell, **options)
