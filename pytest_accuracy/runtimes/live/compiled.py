"""Finds the calls that a model runs as compiled code, and runs one of them compiled."""

from __future__ import annotations

import inspect
from collections.abc import Callable
from types import FrameType
from typing import Any

from pytest_accuracy.messages import say
from pytest_accuracy.numerics.dtypes import Array
from pytest_accuracy.runtimes.arrays import as_array, is_array
from pytest_accuracy.runtimes.base import Compiler
from pytest_accuracy.runtimes.crashes import crashes_reported
from pytest_accuracy.runtimes.live.model import Model
from pytest_accuracy.runtimes.live.parts import Parts
from pytest_accuracy.runtimes.live.walk import Tensors, Walk
from pytest_accuracy.source.frames import place_of, user_frames
from pytest_accuracy.traces import tree
from pytest_accuracy.traces.calls import Call, End
from pytest_accuracy.traces.code import Place
from pytest_accuracy.traces.runner import CompiledCall
from pytest_accuracy.traces.structure import Module


class CompiledCalls(Walk):
    """An eager run that notes which calls would have been compiled."""

    def __init__(self, model: Model, root: Call) -> None:
        super().__init__(model)
        self._root = root
        self.inside: dict[Call, Compiler] = {}
        """The calls that compiled code makes."""
        self.entered: dict[Call, tuple[Compiler, Place | None]] = {}
        """The calls whose own code enters compiled code, and the line that does."""
        self._frames: dict[FrameType, Compiler] = {}
        self._open_calls: list[Call] = []
        self.runtime.on_compiled_code = self._on_compiled_code
        try:
            self.repeat(root)
        finally:
            self.runtime.on_compiled_code = lambda *_: None
            self._frames.clear()

    def compiler_of(self, call: Call) -> Compiler | None:
        within = (self.entered[each][0] for each in call.walk() if each in self.entered)
        return self.inside.get(call) or next(within, None)

    def found(self) -> dict[Call, CompiledCall]:
        return {
            call: CompiledCall(compiler.name, self.entered.get(call, (None, None))[1])
            for call in self._root.walk()
            if (compiler := self.compiler_of(call))
        }

    def run(self, call: Call) -> dict[str, Array]:
        """A call that compiled code makes is compiled alone; any other runs as the user has it."""
        compiler = self.compiler_of(call)
        assert compiler is not None
        is_inside = call in self.inside and call is not self._root
        run = _CompiledRun(self.model, compiler.compile if is_inside else None, compiler.name)
        run.repeat(call)
        return run.outputs

    def observe(self, call: Call, end: End, tensors: Tensors) -> Tensors:
        if end == "output":
            self._open_calls.pop()
            return {}
        self._open_calls.append(call)
        frame = inspect.currentframe()
        while frame is not None and frame not in self._frames:
            frame = frame.f_back
        if frame is not None:
            self.inside[call] = self._frames[frame]
        return {}

    def _on_compiled_code(self, compiler: Compiler, frame: FrameType) -> None:
        self._frames[frame] = compiler
        for call in self._open_calls[-1:]:
            caller = next(user_frames(frame, within="_visit"), None)
            self.entered.setdefault(call, (compiler, place_of(caller) if caller else None))


class _CompiledRun(Walk):
    """Repeats a call without intercepting anything, since a compiler would trace that too."""

    def __init__(self, model: Model, compile: Callable[[Any], Any] | None, compiler: str) -> None:
        super().__init__(model)
        self._compile, self._compiler = compile, compiler
        self.outputs: dict[str, Array] = {}

    def _start(self, module: Module, seed: int, arguments: Callable[[], Any]) -> None:
        doing = say("runtimes.under_compiler", compiler=self._compiler)
        cast = (
            [self.model.natives[each] for each in module.walk()] if self.model.input_dtype else []
        )
        with (
            self.model.running(module, seed),
            self.runtime.compiling(cast),
            crashes_reported(self.model.side, doing, self.runtime),
        ):
            args, kwargs = arguments()
            native = self.model.natives[module]
            result = (self._compile(native) if self._compile else native)(*args, **kwargs)
            leaves = tree.leaves(result, is_array) if module.parent else Parts(result).tensors
            self.outputs = {name: as_array(each).copy() for name, each in leaves.items()}
