"""Runs a live model, or one call of it again, and stops at every module call on the way."""

from __future__ import annotations

import inspect
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack, contextmanager, nullcontext, suppress
from dataclasses import dataclass, replace
from functools import cache
from math import prod
from typing import Any

from pytest_accuracy import deadlines
from pytest_accuracy.numerics.dtypes import Array
from pytest_accuracy.numerics.values import Value
from pytest_accuracy.runtimes.arrays import as_array, is_array
from pytest_accuracy.runtimes.base import Proceed
from pytest_accuracy.runtimes.crashes import our_own_code
from pytest_accuracy.runtimes.live.effects import EffectWatch
from pytest_accuracy.runtimes.live.model import Model
from pytest_accuracy.runtimes.live.state import Snapshot, attributes_set
from pytest_accuracy.source.frames import place_of, user_frames
from pytest_accuracy.traces import tree
from pytest_accuracy.traces.calls import Call, End
from pytest_accuracy.traces.changes import PassArguments
from pytest_accuracy.traces.runner import SEED, Stop
from pytest_accuracy.traces.structure import Module

Tensors = Mapping[str, Any]
LARGEST_COUNTER = 64
ENTRY = "_start"
"""The function in which the user's frames end: beyond it is the test, not the model."""


@dataclass(frozen=True)
class Placeholder:
    """Where a tensor was, in a call's arguments or its result."""

    dtype: str
    device: str
    restore_layout: Callable[[Any], Any]
    held: Value | None = None
    """The value of a tensor inside an object, which is not among the call's inputs."""


@dataclass
class Template:
    """The containers around a call's tensors, to repeat or to skip the call."""

    positional: int
    arguments: dict[str, Any]
    result: Any = None


class Walk:
    """Subclasses override `observe`, and may override `skips` and `around`.

    They are handed the framework's tensors, so all of them live in this package.
    """

    def __init__(self, model: Model) -> None:
        self.model = model
        self.runtime = model.runtime
        self.calls: list[Call] = []
        self.is_observing = False
        self._stack: list[tuple[Module, Call | None, dict[Module, Iterator[Call]]]] = []
        self._counts: Counter[Module] = Counter()
        self._repeated: Call | None = None
        self._undo = ExitStack()
        self._overwritten: dict[int, Any] = {}
        self._snapshot: Snapshot | None = None
        self._is_in_own_call = False

    def observe(self, call: Call, end: End, tensors: Tensors) -> Tensors:
        """Returns the tensors to put in their place. A first run also fills `call.values(end)`."""
        return {}

    def skips(self, call: Call) -> bool:
        """In a repeat: whether to hand back the call's recorded result instead of running it."""
        return False

    def around(self, stack: ExitStack) -> None:
        """Enters the contexts that should apply while the model's own code runs."""

    def first(self, args: tuple[Any, ...], kwargs: dict[str, Any]) -> None:
        """Runs the whole model, and records its calls."""
        self._start(self.model.structure.root, SEED, lambda: self.model.to_native((args, kwargs)))

    def repeat(self, call: Call, seed: int = SEED) -> None:
        """Makes one recorded call again, with the inputs that it was given."""

        def arguments() -> tuple[tuple[Any, ...], dict[str, Any]]:
            template = self.model.templates[call.copy_of or call]
            named, values = dict(template.arguments), dict(call.inputs)
            for change in self.model.changes_of(PassArguments):
                if change.call is call:
                    tensors = {n: v for n, v in change.values.items() if isinstance(v, Value)}
                    device = self.model.device or ""
                    named |= {n: v for n, v in change.values.items() if n not in tensors}
                    added = (n for n in tensors if n not in values)
                    named |= {n: Placeholder(tensors[n].dtype, device, lambda t: t) for n in added}
                    values |= tensors
            return _split(template.positional, self._fill(named, values))

        self._repeated = call
        with self.runtime.in_mixed_precision(call.mixed_precision, self.model.device):
            self._start(call.module, seed, arguments)

    @property
    def module(self) -> Module | None:
        """The one whose code is running."""
        return self._stack[-1][0] if self._stack else None

    def array(self, tensor: Any) -> Array:
        return self.runtime.to_array(tensor) if self.runtime.is_tensor(tensor) else as_array(tensor)

    def overwrite(self, tensor: Any, content: Any) -> None:
        """Changes a tensor in place until the walk ends, so a residual path sees the change too."""
        self._undo.callback(self.runtime.swap, tensor, self.runtime.swap(tensor, content))
        self._overwritten[id(tensor)] = tensor

    def _start(self, module: Module, seed: int, arguments: Callable[[], Any]) -> None:
        with (
            self.model.running(module, seed, self._where) as self._snapshot,
            self.runtime.eagerly(),
            self._undo,
            suppress(Stop),
        ):
            with our_own_code():
                args, kwargs = arguments()
            with self.runtime.intercept_calls(self._visit), ExitStack() as stack:
                stack.enter_context(
                    attributes_set(self.runtime, {"on_transform": self._note_transform})
                )
                self.around(stack)
                self._call(module, args, kwargs)

    def _where(self) -> str | None:
        return self.module.path if self.module else None

    def _call(self, module: Module, args: tuple[Any, ...], kwargs: dict[str, Any]) -> None:
        """An overridden `__call__` is the model's own code. A layer's counts as its caller's."""
        native = self.model.natives[module]
        if not self.model.overrides_call(module):
            native(*args, **kwargs)
        elif module.parent or (self.model.enters_at_forward and self._repeated):
            self.runtime.module_class.__call__(native, *args, **kwargs)
        elif self.model.enters_at_forward:
            native(*args, **kwargs)
        else:

            def proceed(args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
                self._is_in_own_call = True
                return native(*args, **kwargs)

            self._visit(native, args, kwargs, proceed)

    def _visit(
        self, native: Any, args: tuple[Any, ...], kwargs: dict[str, Any], proceed: Proceed
    ) -> Any:
        module = self.model.modules_by_id.get(id(native))
        if module is None or self.is_observing or (self._is_in_own_call and not module.parent):
            return proceed(args, kwargs)
        if module.parent and not self.model.shows_layers:
            deadlines.check()
            return proceed(args, kwargs)
        if self.runtime.is_transforming():
            self._note_transform()
            return proceed(args, kwargs)
        deadlines.check()
        self.runtime.synchronize()  # Or a queued error would surface while we read the inputs.
        with our_own_code():
            call = self._follow(module) if self._repeated else self._open(module)
        # An exception leaves the stack as it is, to say where it was raised.
        depth = len(self._stack)
        self._stack.append((module, call, _by_module(call) if call and self._repeated else {}))
        if call is None:
            output = proceed(args, kwargs)
        else:
            with our_own_code():
                named = self._enter(call, args, kwargs)
            args, kwargs = _split(len(args), named)
            if depth and self._repeated and self.skips(call) and self._can_skip(call):
                with self._observing():
                    output = self._fill(self.model.templates[call].result, call.outputs)
            else:
                with nullcontext() if self._repeated else self._noting_effects(call, named):
                    output = proceed(args, kwargs)
                output = self._leave(call, output)
        del self._stack[depth:]
        return output

    def _note_transform(self) -> None:
        if self._stack and (caller := self._stack[-1][1]) and caller.module.children:
            caller.maps_layers = True

    def _open(self, module: Module) -> Call:
        parent = self._stack[-1][1] if self._stack else None
        site = next(map(place_of, user_frames(within=ENTRY)), None)
        call = Call(module, self._counts[module], len(self.calls), parent, site)
        call.mixed_precision = self.runtime.mixed_precision(self.model.natives[module])
        self._counts[module] += 1
        self.calls.append(call)
        if parent:
            parent.children.append(call)
        return call

    def _follow(self, module: Module) -> Call | None:
        if not self._stack:
            return self._repeated
        return next(self._stack[-1][2].get(module, iter(())), None)

    def _enter(self, call: Call, args: tuple[Any, ...], kwargs: dict[str, Any]) -> dict[str, Any]:
        kind = type(self.model.natives[call.module])
        # Not `getattr`: a scripted module's method is a descriptor that needs an instance.
        names, defaults = _signature(inspect.getattr_static(kind, self.runtime.forward_method))
        if not (call.parent or self.model.enters_at_forward) and _signature(kind.__call__)[0]:
            names, defaults = _signature(kind.__call__)
        names = (*names, *(f"args.{extra}" for extra in range(len(args) - len(names))))
        named = dict(zip(names, args, strict=False))
        named |= {name: kwargs[name] for name in names if name in kwargs} | kwargs
        named = self._show(call, "input", named)
        if not self._repeated:
            template = self._without_tensors(named, with_objects=call.parent is None)
            self.model.templates[call] = Template(len(args), template)
            call.passed = tuple(named)
            options = {n: v for n, v in (defaults | named).items() if tree.is_plain(v)}
            call.options = tree.detach(options, is_array)  # The call may fill a list.
        if call.parent is None:
            with self._observing():
                self._effects = EffectWatch(
                    named, self._snapshot if self.model.shows_writes else None
                )
        return named

    @contextmanager
    def _noting_effects(self, call: Call, named: dict[str, Any]) -> Iterator[None]:
        """A call that does more than return a value cannot be skipped in a repeat."""
        tensors = tree.leaves(named, self._is_data).values()
        native = self.model.natives[call.module]

        def state() -> tuple[list[object], dict[str, int]]:
            with self._observing():
                attributes = {n: id(v) for n, v in vars(native).items() if not n.startswith("_")}
                return [self.runtime.version_of(tensor) for tensor in tensors], attributes

        versions, attributes = state()
        yield
        new_versions, new_attributes = state()
        call.writes_inputs |= new_versions != versions
        call.sets_attributes = new_attributes != attributes or any(
            child.sets_attributes for child in call.children
        )

    def _leave(self, call: Call, output: Any) -> Any:
        self.runtime.synchronize()  # Or a queued error would be blamed on the next layer.
        output = self._show(call, "output", output)
        if call.parent and not self._repeated:
            with our_own_code():
                self.model.templates[call].result = self._without_tensors(output)
        return output

    def _can_skip(self, call: Call) -> bool:
        """A call that is handed a cache or a list cannot be skipped, since it may write to it."""
        template = self.model.templates[call]
        if template.result is None or call.writes_inputs or call.sets_attributes:
            return False
        given = tuple(template.arguments.values())
        return not tree.leaves(given, lambda v: isinstance(v, list | dict) or tree.is_object(v))

    def _show(self, call: Call, end: End, values: Any) -> Any:
        is_final = call.parent is None and end == "output"
        with self._observing():
            tensors = (
                self._results(call, values) if is_final else tree.leaves(values, self._is_data)
            )
            new = dict(self.observe(call, end, tensors))
            if end == "input" and call.writes_inputs:  # Its caller must see what it writes.
                for name, tensor in list(new.items()):
                    if tensor is not tensors[name] and tensor.shape == tensors[name].shape:
                        self.runtime.assign(tensors[name], self.array(new.pop(name)))
        if is_final or not new:
            return values
        return tree.rebuild(
            values, self._is_data, lambda name, old: new.get(name, old), in_place=end == "input"
        )

    def _results(self, root: Call, output: Any) -> dict[str, Any]:
        effects, tensors = self._effects.found(output, self._overwritten)
        if not self._repeated:
            root.effects = effects
            writers = {each.position for each in effects if each.kind == "state"}
            for call in (each for each in self.calls if each.module.position in writers):
                for caller in call.lineage():
                    caller.sets_attributes = True
        return tensors

    @contextmanager
    def _observing(self) -> Iterator[None]:
        self.is_observing = True
        try:
            with our_own_code():
                yield
        finally:
            self.is_observing = False

    def _is_data(self, value: Any) -> bool:
        return self.runtime.is_tensor(value) and id(value) not in self.model.parameter_ids

    def _without_tensors(self, values: Any, with_objects: bool = False) -> Any:
        """`with_objects` also copies the tensors inside objects, such as a cache. Small ones are
        always copied, since a call may advance an offset in place.
        """
        runtime = self.runtime

        def placeholder(_name: str, tensor: Any) -> Placeholder:
            layout = runtime.layout_like(tensor)
            return Placeholder(runtime.dtype_of(tensor), runtime.device_of(tensor), layout)

        def held(name: str, tensor: Any) -> Any:
            if not with_objects and prod(tensor.shape) > LARGEST_COUNTER:
                return tensor
            return replace(placeholder(name, tensor), held=Value.of(self.array(tensor).copy()))

        values = tree.rebuild(values, self._is_data, placeholder)
        with self._observing():
            values = tree.rebuild(values, self._is_data, held, objects=True)
        return tree.detach(values, self._is_atom)

    def _fill(self, template: Any, values: Mapping[str, Value]) -> Any:
        made: dict[Value, Any] = {}  # Attention layers ask whether `query is key`.

        def tensor(name: str, place: Placeholder) -> Any:
            if (value := place.held or values[name]) not in made:
                dense = self.runtime.to_tensor(value.read(), place.dtype, place.device)
                made[value] = place.restore_layout(dense)
            return made[value]

        fresh = tree.detach(template, self._is_atom)
        return tree.rebuild(
            fresh, lambda value: isinstance(value, Placeholder), tensor, objects=True
        )

    def _is_atom(self, value: Any) -> bool:
        return isinstance(value, Placeholder) or is_array(value)


def _split(positional: int, named: dict[str, Any]) -> tuple[tuple[Any, ...], dict[str, Any]]:
    items = list(named.items())
    return tuple(value for _, value in items[:positional]), dict(items[positional:])


def _by_module(call: Call) -> dict[Module, Iterator[Call]]:
    children = defaultdict(list)
    for child in call.children:
        children[child.module].append(child)
    return {module: iter(calls) for module, calls in children.items()}


@cache
def _signature(method: Any) -> tuple[tuple[str, ...], dict[str, Any]]:
    """The names of the parameters that can be given by position, and every default."""
    if not callable(method):
        return (), {}
    parameters = list(inspect.signature(method).parameters.values())
    if not isinstance(method, staticmethod):
        del parameters[:1]
    names = tuple(each.name for each in parameters if each.kind < each.VAR_POSITIONAL)
    return names, {each.name: each.default for each in parameters if each.default is not each.empty}
