"""Runs the user's functions with each expression reporting its value. No file is touched."""

from __future__ import annotations

import ast
import re
import sys
import threading
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager
from types import CodeType, FrameType
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np

from pytest_accuracy.errors import NoSafeEdit
from pytest_accuracy.numerics.dtypes import Array
from pytest_accuracy.runtimes import registry
from pytest_accuracy.runtimes.live.editing import find_functions, functions_of, with_code
from pytest_accuracy.runtimes.live.model import Model
from pytest_accuracy.source.files import File, Sources
from pytest_accuracy.source.frames import is_model_code
from pytest_accuracy.source.instrumenting import LISTENER, Instrumenter
from pytest_accuracy.source.rewriting import transformed
from pytest_accuracy.traces.changes import EditSource, SubstituteValues
from pytest_accuracy.traces.code import Definition
from pytest_accuracy.traces.expressions import Site

Listener = Callable[[Site, Any, FrameType], Any]
"""Is given an expression's value, and returns the one to go on with."""

PLUMBING = re.compile(r"__(?!call__|init__)\w+__")
"""Such as a config's `__getattribute__`, which runs for our own code too."""

_state = threading.local()
_codes: WeakKeyDictionary[File, dict[Definition, CodeType | None]] = WeakKeyDictionary()


class _Relay:
    """A constant of the new code, so a closure that outlives the trace still runs."""

    def __init__(self, sites: list[Site]) -> None:
        self._sites = sites

    def report(self, number: int, value: Any) -> Any:
        if (listener := getattr(_state, "listener", None)) is None:
            return value
        _state.listener = None  # Reading a value may run the user's code too.
        try:
            return listener(self._sites[number], value, sys._getframe(1))
        finally:
            _state.listener = listener


def functions_run(model: Model, run: Callable[[], object]) -> list[Definition]:
    """The user's own. There are none under a profiler, which could not be put back."""
    codes: dict[CodeType, bool] = {}

    def note(frame: FrameType, event: str, _argument: object) -> None:
        if event == "call" and frame.f_code not in codes:
            codes[frame.f_code] = is_model_code(frame) and not PLUMBING.match(frame.f_code.co_name)

    if sys.getprofile() is None:
        sys.setprofile(note)
        try:
            run()
        finally:
            sys.setprofile(None)
    return [model.definition(code) for code, is_own in codes.items() if is_own]


def sites_run(model: Model, run: Callable[[], object], function: Definition) -> set[Site]:
    sites: set[Site] = set()

    def note(site: Site, value: Any, _frame: FrameType) -> Any:
        sites.add(site)
        return value

    if function in functions_run(model, run):
        with listening(model, model.sources, [function], note):
            run()
    return sites


@contextmanager
def listening(
    model: Model, sources: Sources, functions: Iterable[Definition], listener: Listener
) -> Iterator[None]:
    """A function without source, or one that is being edited, runs as it is."""
    edited = {each.function for each in model.changes_of(EditSource)}
    definitions = [each for each in dict.fromkeys(functions) if each not in edited]
    find_functions(model, definitions)
    with ExitStack() as stack:
        for definition in definitions:
            file, live = sources.file(definition.file), functions_of(model, definition)
            code = _reporting(file, definition) if file and live else None
            if code and code.co_freevars == live[0].__code__.co_freevars:
                stack.enter_context(with_code(live, code))
        stack.callback(setattr, _state, "listener", getattr(_state, "listener", None))
        _state.listener = listener
        yield


def _reporting(file: File, function: Definition) -> CodeType | None:
    known = _codes.setdefault(file, {})
    if function not in known:
        instrumenter = Instrumenter(function)
        try:
            code = transformed(file, function, instrumenter) if file.node_of(function) else None
        except (NoSafeEdit, SyntaxError):
            code = None
        known[function] = code and _with_relay(code, _Relay(instrumenter.sites))
    return known[function]


def _with_relay(code: CodeType, relay: _Relay) -> CodeType:
    def constant(each: object) -> object:
        if isinstance(each, CodeType):
            return _with_relay(each, relay)
        return relay if isinstance(each, str) and each == LISTENER else each

    return code.replace(co_consts=tuple(map(constant, code.co_consts)))


@contextmanager
def substituted(model: Model, changes: Iterable[SubstituteValues]) -> Iterator[None]:
    values = {
        (step.site.function, step.site.number, step.occurrence): value
        for change in changes
        for step, value in change.values.items()
        if step.site
    }
    counts: Counter[Site] = Counter()

    def substitute(site: Site, own: Any, _frame: FrameType) -> Any:
        value = values.get((site.function, site.number, counts[site]))
        counts[site] += 1
        if value is None:
            return own
        new = maker_like(own)(value.read())
        if site.is_write and isinstance(site.node, ast.Call):  # After `x[i] = y`, nothing is bound.
            own[...] = new
        elif getattr(own, "grad_fn", None) is not None and tuple(own.shape) == value.shape:
            return model.runtime.autograd().tap(own, lambda _: None, new)  # For `backward()`.
        return new

    with listening(model, model.sources, (key[0] for key in values), substitute):
        yield


def maker_like(example: Any) -> Callable[[Array], Any]:
    """A function that makes a tensor, an array or a number of this one's sort from an array."""
    if adapter := registry.of_tensor(example):
        runtime = adapter()
        dtype, device = runtime.dtype_of(example), runtime.device_of(example)
        return lambda array: runtime.to_tensor(array, dtype, device)
    if isinstance(example, np.ndarray):
        own = example.dtype
        return lambda array: np.array(array, own)
    kind = type(example)
    return lambda array: kind(array.item())
