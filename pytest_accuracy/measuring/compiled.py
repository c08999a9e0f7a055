"""Compares a model's compiled run with its eager one, down to the smallest call that differs."""

from __future__ import annotations

import inspect
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from fnmatch import fnmatchcase
from types import FrameType
from typing import Any

import numpy as np

from pytest_accuracy.errors import ModelCrashed
from pytest_accuracy.measuring.baseline import LiveBaseline
from pytest_accuracy.measuring.limits import Gap, Limit, Limits
from pytest_accuracy.measuring.measurement import Measurement
from pytest_accuracy.measuring.walk import Tensors, Walk
from pytest_accuracy.numerics.dtypes import Array
from pytest_accuracy.pairing.calls import Call, End, Slot
from pytest_accuracy.pairing.slots import Counterpart
from pytest_accuracy.runtimes import tree
from pytest_accuracy.runtimes.base import Compiler
from pytest_accuracy.runtimes.frames import Place, place_of, user_frames
from pytest_accuracy.runtimes.model import Model, as_array, crashes_reported, is_array
from pytest_accuracy.runtimes.structure import Module

MOST_COMPILED_CALLS = 24  # One compilation may take minutes.


@dataclass(frozen=True)
class Trial:
    """One call run compiled on its eager inputs, and the worst of its outputs."""

    call: Call
    compiler: Compiler
    output: str
    gap: Gap
    limit: Limit

    @property
    def differs(self) -> bool:
        return self.limit.is_trusted and self.gap.error > self.limit.value


class Compiled:
    """The eager target stands in for the baseline, so this works beside a recorded one too."""

    def __init__(self, measurement: Measurement) -> None:
        sides, precision = measurement.sides, measurement.limits.target_precision
        self._model, self._settings = sides.target, sides.settings
        eager = LiveBaseline(sides.target, sides.args, sides.kwargs, sides.store)
        self._limits = Limits(eager, sides.settings.tolerance, precision, precision)
        self.root = eager.calls[0]
        self._needs_other_ranks = bool(eager.exchanges)
        self.survey = _Survey(sides.target, self.root)
        self.tried: set[Call] = set()

    def whole(self) -> Trial | None:
        """The model just as its user runs it. None if no compiled code is reached."""
        compiler = next((each for each, _ in self.survey.entered.values()), None)
        return self._trial(self.root, compiler, lambda native: native) if compiler else None

    def narrow(self, trial: Trial) -> list[Trial]:
        """The innermost calls that still differ. Once one does, layers of a tried type are not."""
        if self._needs_other_ranks:
            return [trial]
        children = [call for call in trial.call.children if self.survey.compiler_of(call)]
        firsts = {call.module.type: call for call in reversed(children)}.values()
        found = list(self._differing(sorted(firsts, key=lambda call: call.position)))
        if not found:
            others = self._differing([call for call in children if call not in firsts])
            found = [first] if (first := next(others, None)) else []
        return [inner for each in found for inner in self.narrow(each)] or [trial]

    def _differing(self, calls: list[Call]) -> Iterator[Trial]:
        for call in calls:
            compiler = self.survey.compiler_of(call)
            if compiler is None or len(self.tried) >= MOST_COMPILED_CALLS:
                return
            self.tried.add(call)
            prepare = compiler.compile if call in self.survey.inside else lambda native: native
            try:
                trial = self._trial(call, compiler, prepare)
            except ModelCrashed:  # Not every part compiles on its own.
                continue
            if trial and trial.differs:
                yield trial

    def _trial(self, call: Call, compiler: Compiler, prepare: Callable[[Any], Any]) -> Trial | None:
        self._settings.progress(f"running {call.module.path or 'the target'} compiled")
        run = _CompiledRun(self._model, prepare, compiler.name)
        run.repeat(call)
        fixed = frozenset(Slot(call, "input", name) for name in call.inputs)
        trials = []
        for name, value in call.outputs.items():
            if not call.parent and any(fnmatchcase(name, each) for each in self._settings.ignore):
                continue
            gap = self._limits.gap(value.read(), run.output(name, list(call.outputs)))
            limit = self._limits.of(Counterpart((Slot(call, "output", name),)), gap, fixed)
            trials.append(Trial(call, compiler, name, gap, limit))
        return max(trials, key=lambda each: (each.differs, each.gap.error), default=None)


class _Survey(Walk):
    """An eager run that notes which calls would have been compiled."""

    def __init__(self, model: Model, root: Call) -> None:
        super().__init__(model)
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
    """Repeats a call with nothing of ours inside it, since a compiler would trace that too."""

    def __init__(self, model: Model, prepare: Callable[[Any], Any], compiler: str) -> None:
        super().__init__(model)
        self._prepare, self._compiler = prepare, compiler
        self._outputs: dict[str, Array] = {}

    def output(self, name: str, names: list[str]) -> Array:
        """A graph may return a tuple for another container, so the order counts too."""
        if name not in self._outputs and len(names) == len(self._outputs):
            return list(self._outputs.values())[names.index(name)]
        return self._outputs.get(name, np.empty((0, 0)))

    def _start(self, module: Module, seed: int, arguments: Callable[[], Any]) -> None:
        doing = f"under {self._compiler}, though it runs eagerly"
        cast = [each.native for each in module.walk()] if self.model.input_dtype else []
        with (
            self.model.running(module, seed),
            self.runtime.compiling(cast),
            crashes_reported(self.model.side, doing, self.runtime),
        ):
            args, kwargs = arguments()
            result = self._prepare(module.native)(*args, **kwargs)
            leaves = tree.leaves(result, is_array, objects=module.parent is None)
            self._outputs = {name: as_array(each).copy() for name, each in leaves.items()}
