"""Follows the user's code line by line while it builds a model."""

from __future__ import annotations

import os
import re
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from types import FrameType
from typing import Any

import numpy as np

from pytest_accuracy.errors import CannotChange
from pytest_accuracy.messages import say
from pytest_accuracy.numerics.dtypes import Array
from pytest_accuracy.runtimes.arrays import as_array, is_array
from pytest_accuracy.runtimes.crashes import our_own_code
from pytest_accuracy.runtimes.live.model import Model
from pytest_accuracy.source.frames import is_users, traced_by
from pytest_accuracy.traces import tree
from pytest_accuracy.traces.building import FunctionRun, LineRun
from pytest_accuracy.traces.structure import Weight

WRITES_FILES = re.compile(
    r"save(z\w*|_checkpoint|_file|_model|_pretrained)?|dump|write(_text|_bytes)?|tofile|unlink|rmtree"
)
NOT_FOLLOWED = re.compile(r"<(?!lambda)|__(?!init|post_init|call)")
"""Comprehensions, which count as the function around them, and operators."""
MOST_FIELDS = 200


class BuildTracer:
    def __init__(self, model: Model, followed: Weight | None = None) -> None:
        self.runs: dict[FunctionRun, Any] = {}
        """Each with its `self`, if that is a module."""
        self.namespaces: dict[str, dict[str, Any]] = {}
        """The globals of each file."""
        self.made_at: LineRun | None = None
        self.loaded_at: dict[int, LineRun] = {}
        """By the id of each layer that has got the values of the followed weight."""
        self._model, self._followed = model, followed
        self._values: Array | None = followed.value.read().ravel() if followed else None
        self._layers: dict[int, Any] = {}
        self._open: dict[FrameType, FunctionRun] = {}
        self._refusal: CannotChange | None = None

    @contextmanager
    def tracing(self) -> Iterator[None]:
        """Raises CannotChange before code runs that may write a file, which an edit could spoil."""
        try:
            with traced_by(self._on_call):
                yield
        finally:
            self._open.clear()
        if self._refusal:  # The user's code has caught it.
            raise self._refusal

    def _on_call(self, frame: FrameType, _event: str, _argument: Any) -> Callable[..., Any] | None:
        code, runtime = frame.f_code, self._model.runtime
        if self._followed and code.co_name == "__init__":
            layer = frame.f_locals.get("self")
            if type(layer).__name__ == self._followed.owner.type:
                self._layers[id(layer)] = layer
        if code.co_name == "__init__" or is_users(frame):  # A dataclass's has no file of its own.
            self.namespaces[os.path.abspath(frame.f_globals.get("__file__") or "")] = (
                frame.f_globals
            )
        if NOT_FOLLOWED.match(code.co_name) or not is_users(frame):
            return None
        if any(map(WRITES_FILES.fullmatch, code.co_names)):
            self._refusal = CannotChange(say("runtimes.build_writes_files", name=code.co_name))
            raise self._refusal
        with our_own_code():
            run = self._opened(frame)
            owner = frame.f_locals.get("self")
            self.runs[run] = owner if isinstance(owner, runtime.module_class) else None
        last = LineRun(run.caller, run.called_at) if run.caller else None

        def on_line(frame: FrameType, event: str, argument: Any) -> Callable[..., Any]:
            nonlocal last
            with our_own_code():
                if self._followed and last:
                    self._look_for_weight(last, [*frame.f_locals.values(), argument])
                if event == "line":
                    run.lines.add(frame.f_lineno)
                    last = LineRun(run, frame.f_lineno)
                elif event == "return":
                    _note_numbers(run, frame)
                    self._open.pop(frame, None)
            return on_line

        return on_line

    def _opened(self, frame: FrameType) -> FunctionRun:
        outer, line = frame.f_back, 0
        while outer is not None:
            line = line or (outer.f_lineno if is_users(outer) else 0)
            if outer in self._open:
                break
            outer = outer.f_back
        caller = self._open[outer] if outer else None
        run = self._open[frame] = FunctionRun(self._model.definition(frame.f_code), caller, line)
        if caller:
            caller.callees.append(run)
        return run

    def _look_for_weight(self, ran: LineRun, variables: list[Any]) -> None:
        assert self._followed is not None
        for key, layer in self._layers.items():
            if key not in self.loaded_at and self._holds(getattr(layer, self._followed.name, None)):
                self.loaded_at[key] = ran
        held = (v for each in variables for v in (each.values() if type(each) is dict else [each]))
        if self.made_at is None and (self.loaded_at or any(map(self._holds, held))):
            self.made_at = ran

    def _holds(self, value: Any) -> bool:
        assert self._values is not None
        # Reading a MindSpore parameter that is not filled yet would draw random numbers.
        if not is_array(value) or getattr(value, "has_init", False):
            return False
        if np.prod(value.shape) != self._values.size or getattr(value, "is_meta", False):
            return False
        array = as_array(value)
        if array.dtype.kind not in "fV":
            return False
        dtype = self._values.dtype
        starts_alike = np.array_equal(array.flat[:4].astype(dtype), self._values[:4])
        return starts_alike and np.array_equal(array.astype(dtype).ravel(), self._values)


def _note_numbers(run: FunctionRun, frame: FrameType) -> None:
    named = {name: frame.f_globals.get(name) for name in frame.f_code.co_names}
    for name, value in (named | dict(frame.f_locals)).items():
        fields: dict[str, Any] = {name: value}
        if type(value) is dict and len(value) <= MOST_FIELDS:
            fields = {f"{name}[{key!r}]": item for key, item in value.items()}
        elif (
            name == "self" or tree.is_object(value) or hasattr(type(value), "__dataclass_fields__")
        ):
            attributes = {**vars(type(value)), **tree.attributes_of(value)}
            fields = {f"{name}.{n}": item for n, item in attributes.items() if str(n)[:1] != "_"}
            home = getattr(sys.modules.get(type(value).__module__), "__file__", None)
            run.config_files += [home] if home and name != "self" and not is_array(value) else []
        run.numbers |= {text: item for text, item in fields.items() if type(item) in (int, float)}
