"""Turns the values that expressions report into steps, and links each tensor to its maker."""

from __future__ import annotations

import ast
import inspect
import weakref
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field
from traceback import walk_stack
from types import FrameType, ModuleType
from typing import Any, NamedTuple

import numpy as np

from pytest_accuracy import deadlines
from pytest_accuracy.numerics.dtypes import Array
from pytest_accuracy.numerics.values import Store, Value
from pytest_accuracy.runtimes.arrays import as_array, is_array
from pytest_accuracy.runtimes.crashes import our_own_code
from pytest_accuracy.runtimes.expressions.listening import maker_like
from pytest_accuracy.runtimes.live.model import Model
from pytest_accuracy.runtimes.signatures import defaults_of
from pytest_accuracy.source.frames import is_foreign
from pytest_accuracy.source.syntax import argument, callee_name
from pytest_accuracy.traces import tree
from pytest_accuracy.traces.code import Place
from pytest_accuracy.traces.expressions import UNKNOWN, Role, Site, Step
from pytest_accuracy.traces.structure import Module

MOST_STEPS = 40_000
MOST_ITEMS = 64
DEEPEST = 3


class Kept(NamedTuple):
    """A tensor as it was at some time."""

    value: Value
    make: Callable[[Array], Any]


@dataclass(eq=False)
class Moment:
    """One run of one statement. Its variables are as they were when it began."""

    globals: dict[str, Any]
    variables: dict[str, Any]
    steps: dict[ast.AST, Step] = field(default_factory=dict)


@dataclass(eq=False)
class _Frame:
    number: int
    native: FrameType
    """Held, so that its id is not used again."""
    owner: Module | None = None
    caller: Step | None = None
    waiting: dict[ast.AST, Step] = field(default_factory=dict)
    """The operands of expressions that are not finished."""
    bound: dict[str, Step] = field(default_factory=dict)
    moment: Moment | None = None


class Tracer:
    """A `Listener`. It tells by an object's identity which step made it."""

    def __init__(self, model: Model, store: Store, is_training: bool) -> None:
        self.steps: list[Step] = []
        self.moments: dict[Step, Moment] = {}
        self.kept: dict[Step, Kept] = {}
        self._model, self._store = model, store
        self._frames: dict[int, _Frame] = {}
        self._counts: Counter[Site] = Counter()
        self._seen: dict[int, tuple[Callable[[], Any], Kept, Step | None]] = {}
        self._writes: list[Step] = []
        # An optimizer changes the weights, so then they are copied like any other tensor.
        self._is_training = is_training
        self.weights = {id(model.tensors[w]): w for w in model.structure.weights}

    def __call__(self, site: Site, result: Any, native: FrameType) -> Any:
        if len(self.steps) < MOST_STEPS:
            deadlines.check()
            with our_own_code():
                self._add(site, result, self._frame(native))
        return result

    def close(self) -> None:
        self._frames.clear()
        self._seen.clear()

    def _frame(self, native: FrameType) -> _Frame:
        if (frame := self._frames.get(id(native))) is not None:
            return frame
        frame = self._frames[id(native)] = _Frame(len(self._frames), native)
        frame.owner = self._model.modules_by_id.get(id(native.f_locals.get("self")))
        callers = (self._frames.get(id(each)) for each, _ in walk_stack(native.f_back))
        if outer := next(filter(None, callers), None):
            frame.owner = frame.owner or outer.owner
            named = [each for each in outer.waiting.values() if each.site and each.site.call]
            if named and (caller := named[-1]).site and caller.site.call:
                frame.caller = caller
                for name in caller.defaults:
                    given = argument(caller.site.call, list(caller.defaults), name)
                    frame.bound |= {name: outer.waiting[given]} if given in outer.waiting else {}
        return frame

    def _add(self, site: Site, result: Any, frame: _Frame) -> None:
        if frame.moment is None:
            variables = {n: self.frozen(v) for n, v in frame.native.f_locals.items()}
            frame.moment = Moment(frame.native.f_globals, variables)
        node, place = site.node, Place(site.function.file, site.node.lineno)
        step = Step(node, len(self.steps), site, place, frame.number, self._counts[site])
        step.owner, step.caller = frame.owner, frame.caller
        self._counts[site] += 1
        self.steps.append(step)
        self.moments[step] = frame.moment
        frame.moment.steps[node] = step
        if site.is_write:
            step.operands = dict(frame.waiting)
        else:
            _take_operands(node, frame.waiting, step.operands)
        self._describe(step, result, frame)
        frame.waiting[node] = step
        if site.is_outermost:
            frame.waiting, frame.moment = {}, None
            for target in getattr(site.statement, "targets", ()):
                _bind(target, step, frame.bound)

    def _describe(self, step: Step, result: Any, frame: _Frame) -> None:
        if self._is_data(result) or (type(result) is float and _is_from_data(step)):
            self._link(step, result)
            assigned = frame.bound.get(step.node.id) if isinstance(step.node, ast.Name) else None
            if assigned and step.origin and assigned.value is not step.value:
                # It was written to since, so later steps lead back through this name.
                self._note(result, self.kept[step], step)
        elif tree.is_plain(result):
            step.plain = tuple(result) if isinstance(result, tuple | list) else result
            if isinstance(step.node, ast.Name) and (bound := frame.bound.get(step.node.id)):
                is_same = type(bound.plain) is type(step.plain) and bound.plain == step.plain
                step.origin = bound if is_same else None
        elif isinstance(result, tuple | list) and len(result) <= MOST_ITEMS:
            for index, item in enumerate(result):
                if self._is_data(item):
                    part = _item_of(step, index, len(self.steps))
                    self.steps.append(part)
                    self.moments[part] = self.moments[step]
                    self._link(part, item)
                    step.items.append(part)
        else:
            step.layer = self._model.modules_by_id.get(id(result))
            step.role = "layer" if step.layer else role_of(result)
            if step.role == "dtype":
                step.plain = str(result).lower().rpartition(".")[2]
            elif step.site and step.site.call and step.role != "library":
                method = getattr(result, self._model.runtime.forward_method, result)
                step.defaults = _defaults_of(method)

    def _is_data(self, value: Any) -> bool:
        if isinstance(value, np.ndarray | np.generic):
            return value.dtype.kind in "biufc"
        if type(value) is float:
            return id(value) in self._seen
        if not is_array(value) or getattr(value, "is_meta", False):
            return False
        return not self._model.runtime.is_transforming()  # Under `vmap` a tensor has no values.

    def _link(self, step: Step, tensor: Any) -> None:
        before, last = self._last_seen(tensor)
        kept = self.kept[step] = self._kept(tensor, before)
        step.value = kept.value
        is_lookup = isinstance(step.node, ast.Name | ast.Attribute)
        if kept is before:
            step.origin = last
        elif before and is_lookup and last:
            step.overwritten = [last, *(w for w in self._writes if w.position > last.position)]
        elif before:
            self._writes.append(step)
        hands_on = step.origin is not None and not isinstance(step.node, ast.Call | ast.Subscript)
        self._note(tensor, kept, last if hands_on else step)

    def _last_seen(self, tensor: Any) -> tuple[Kept | None, Step | None]:
        reference, kept, step = self._seen.get(id(tensor), (object, None, None))
        return (kept, step) if reference() is tensor else (None, None)

    def _note(self, tensor: Any, kept: Kept, step: Step | None) -> None:
        is_number = isinstance(tensor, float | np.generic)  # It can have no weak reference.
        self._seen[id(tensor)] = (lambda: tensor) if is_number else weakref.ref(tensor), kept, step

    def _kept(self, tensor: Any, before: Kept | None) -> Kept:
        weight = self.weights.get(id(tensor))
        if weight and weight.kind == "parameter" and not self._is_training:
            return before or Kept(weight.value, maker_like(tensor))
        array = as_array(tensor)
        if before and np.array_equal(before.value.read(), array, equal_nan=array.dtype.kind == "f"):
            return before
        return Kept(self._store.keep(array), maker_like(tensor))

    def frozen(self, value: Any, depth: int = 0) -> Any:
        """With a `Kept` for each tensor, since the run may yet change them in place."""
        if type(value) in (tuple, list) and len(value) <= MOST_ITEMS and depth < DEEPEST:
            return type(value)(self.frozen(each, depth + 1) for each in value)
        if not self._is_data(value):
            return value
        before, last = self._last_seen(value)
        if (kept := self._kept(value, before)) is not before and before is None:
            self._note(value, kept, last)
        return kept


def role_of(value: Any) -> Role:
    if isinstance(value, ModuleType):
        return "namespace"
    kind = type(value)
    if (
        isinstance(value, np.dtype)
        or kind.__name__ == "dtype"
        or "typing" in kind.__module__.split(".")
    ):
        return "dtype" if is_foreign(kind.__module__) else ""
    if not callable(value):
        return ""
    home = getattr(value, "__module__", None) or kind.__module__
    is_python = inspect.isfunction(getattr(value, "__func__", value))
    return "own" if is_python and not is_foreign(home) else "library"


def _take_operands(node: ast.AST, waiting: dict[ast.AST, Step], taken: dict[ast.AST, Step]) -> None:
    for child in ast.iter_child_nodes(node):
        if child in waiting:
            taken[child] = waiting.pop(child)
        elif not isinstance(child, ast.Lambda):  # A keyword or a slice has no step of its own.
            _take_operands(child, waiting, taken)


def _is_from_data(step: Step) -> bool:
    """A number such as a metric's value is followed like a tensor. A size or a setting is not."""
    is_call = isinstance(step.node, ast.Call) and callee_name(step.node) != "len"
    return (is_call or isinstance(step.node, ast.BinOp)) and any(step.arguments())


def _item_of(whole: Step, index: int, position: int) -> Step:
    node = ast.Subscript(whole.node, ast.Constant(index), ast.Load())
    item = Step(node, position, None, whole.place, whole.frame, operands={whole.node: whole})
    item.owner, item.caller = whole.owner, whole.caller
    return item


def _bind(target: ast.expr, step: Step, bound: dict[str, Step]) -> None:
    """Notes where each plain variable got its value."""
    if isinstance(target, ast.Name):
        bound[target.id] = step
    elif isinstance(target, ast.Tuple) and isinstance(step.plain, tuple):
        for index, (name, value) in enumerate(zip(target.elts, step.plain, strict=False)):
            written = step.node.elts[index:][:1] if isinstance(step.node, ast.Tuple) else []
            part = next(filter(None, map(step.operands.get, written)), None)
            part = part or _item_of(step, index, step.position)
            part.plain = value
            _bind(name, part, bound)


def _defaults_of(function: Any) -> dict[str, Any]:
    # A decorator may wrap a built-in function, which has no signature.
    if not inspect.isfunction(inspect.unwrap(getattr(function, "__func__", function))):
        return {}
    return {n: v if tree.is_plain(v) else UNKNOWN for n, v in defaults_of(function).items()}
