"""A traced run of the user's code, in which other expressions can be evaluated afterwards."""

from __future__ import annotations

import ast
import warnings
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack, suppress
from functools import cache
from types import ModuleType
from typing import Any

import numpy as np

from pytest_accuracy import deadlines
from pytest_accuracy.numerics.values import Store, Value
from pytest_accuracy.runtimes.arrays import as_array, is_array
from pytest_accuracy.runtimes.base import Kernel
from pytest_accuracy.runtimes.expressions.listening import functions_run, listening, maker_like
from pytest_accuracy.runtimes.expressions.tracing import DEEPEST, Kept, Moment, Tracer, role_of
from pytest_accuracy.runtimes.live.kernels import require_range
from pytest_accuracy.runtimes.live.model import Model
from pytest_accuracy.source.files import Sources
from pytest_accuracy.source.frames import is_foreign
from pytest_accuracy.source.syntax import replaced
from pytest_accuracy.traces import tree
from pytest_accuracy.traces.expressions import UNKNOWN, Step
from pytest_accuracy.traces.runner import SEED
from pytest_accuracy.traces.structure import Module

BELOW_A_PACKAGE = ("", "ops", "functional", "nn.functional", "mint", "mint.nn.functional", "linalg")


class LiveComputation:
    """Making one calls `run` twice: to see which functions it uses, and then to trace those."""

    def __init__(
        self,
        model: Model,
        run: Callable[[], object],
        sources: Sources,
        store: Store,
        is_training: bool,
    ) -> None:
        self._model, self._tracer = model, Tracer(model, store, is_training)
        try:
            with listening(model, sources, functions_run(model, run), self._tracer):
                run()
        finally:
            self._tracer.close()
        self.steps: Sequence[Step] = self._tracer.steps
        self._variables = cache(self._find_variables)
        self._live_tensors = cache(self._find_live_tensors)

    def variables(self, step: Step) -> Mapping[str, Any]:
        return self._variables(self._tracer.moments[step])

    def _find_variables(self, moment: Moment) -> dict[str, Any]:
        found: dict[str, Any] = {}
        for name, value in self._named(moment):
            if isinstance(value, Kept):
                found[name] = value.value
            elif weight := self._tracer.weights.get(id(value)):
                found[name] = weight.value
            elif is_array(value):
                found[name] = Value.of(as_array(value))
            elif tree.is_plain(value):
                found[name] = tuple(value) if isinstance(value, tuple | list) else value
            elif type(value) in (tuple, list):
                kept = ((at, each) for at, each in enumerate(value) if isinstance(each, Kept))
                found |= {f"{name}[{at}]": each.value for at, each in kept}
        return found

    def _named(self, moment: Moment) -> Iterator[tuple[str, Any]]:
        """The nearest first: variables, their attributes, those attributes' own, and globals."""
        level = [(n, v) for n, v in moment.variables.items() if n.isidentifier()]
        for _ in range(3):
            yield from level
            level = [
                (f"{name}.{attribute}", held)
                for name, value in level
                for attribute, held in self._attributes(value).items()
                if isinstance(attribute, str) and attribute.isidentifier() and attribute[0] != "_"
            ]
        known = moment.variables
        yield from ((n, v) for n, v in moment.globals.items() if n not in known and n[0] != "_")

    def _attributes(self, value: Any) -> dict[str, Any]:
        runtime = self._model.runtime
        if isinstance(value, runtime.module_class):
            weights = {name: each for name, each, _ in runtime.own_weights(value)}
            return {**runtime.children(value), **weights}
        is_own = tree.is_object(value) and not is_foreign(type(value).__module__)
        return tree.attributes_of(value) if is_own else {}

    def callables(self, step: Step) -> Mapping[str, Module | None]:
        moment, layers = self._tracer.moments[step], self._model.modules_by_id
        found: dict[str, Module | None] = {}
        for name, value in self._named(moment):
            if id(value) in layers or role_of(value) == "own":
                found[name] = layers.get(id(value))
        for owner in type(moment.variables.get("self")).__mro__:
            found |= {f"self.{n}": None for n, v in vars(owner).items() if role_of(v) == "own"}
        return found

    def functions_named(self, step: Step, name: str) -> list[str]:
        moment = self._tracer.moments[step]
        names = {**moment.globals, **moment.variables}
        found = {name: names[name]} if role_of(names.get(name)) == "library" else {}
        for alias, module in names.items():
            if isinstance(module, ModuleType) and _is_numerical(module):
                for below in BELOW_A_PACKAGE:
                    held: Any = module
                    for part in filter(None, [*below.split("."), name]):
                        held = getattr(held, "__dict__", {}).get(part)
                    if held is not None:
                        found[".".join(filter(None, [alias, below, name]))] = held
        used = [
            ast.unparse(each.node) for each in moment.steps.values() if each.role == "namespace"
        ]

        def unusual(text: str) -> tuple[bool, bool, int]:
            is_numpy = "numpy" in str(getattr(found[text], "__module__", type(found[text])))
            return text.rpartition(".")[0] not in used, is_numpy, text.count(".")

        return sorted(found, key=unusual)

    def evaluate(self, step: Step, node: ast.expr, known: Iterable[Step] = ()) -> Any:
        deadlines.check()
        moment, kept = self._tracer.moments[step], self._tracer.kept
        steps = {each.node: each for each in known} | moment.steps
        held = {
            e: steps[e] for e in ast.walk(node) if e in steps and not isinstance(e, ast.Constant)
        }
        values = {
            e: kept.get(s, s.plain) for e, s in held.items() if s in kept or _is_number(s.plain)
        }
        values = self._copies_of_live_tensors(moment, node) | values
        stand_ins = {each: ast.Name(f"_{at}", ast.Load()) for at, each in enumerate(values)}
        node = replaced(node, stand_ins)
        variables = moment.variables | {stand_ins[each].id: v for each, v in values.items()}
        used = {each.id for each in ast.walk(node) if isinstance(each, ast.Name)}
        names = {name: moment.globals[name] for name in used & moment.globals.keys()}
        names |= {name: _thawed(variables[name]) for name in used & variables.keys()}
        has_tensors = any(isinstance(variables.get(name), Kept) for name in used)
        try:
            result = self._run(ast.unparse(node), names)
            is_computed = isinstance(result, np.number) or (type(result) is float and has_tensors)
            if is_array(result) or is_computed:
                return Value.of(as_array(result).copy())
        except Exception:  # Most new expressions are guesses.
            with suppress(Exception):
                self._model.runtime.synchronize()
            return UNKNOWN
        if not tree.is_plain(result):
            return UNKNOWN
        return tuple(result) if isinstance(result, tuple | list) else result

    def _copies_of_live_tensors(self, moment: Moment, node: ast.expr) -> dict[ast.AST, Kept]:
        """A guess may write into a weight or a global that it names."""
        live = self._live_tensors(moment)
        named = (each for each in ast.walk(node) if isinstance(each, ast.Name | ast.Attribute))
        found = {each: live.get(_dotted(each)) for each in named}
        return {
            each: Kept(Value.of(as_array(tensor)), maker_like(tensor))
            for each, tensor in found.items()
            if tensor is not None
        }

    def _find_live_tensors(self, moment: Moment) -> dict[str, Any]:
        return {name: value for name, value in self._named(moment) if is_array(value)}

    def _run(self, text: str, names: dict[str, Any]) -> Any:
        model, runtime = self._model, self._model.runtime

        def checked(kernel: Kernel) -> Any:
            require_range(runtime, kernel)
            return kernel.run(kernel.arguments)

        with ExitStack() as stack:
            stack.enter_context(warnings.catch_warnings())
            warnings.simplefilter("ignore")
            stack.enter_context(np.errstate(all="ignore"))
            layers = [
                model.modules_by_id[id(v)] for v in names.values() if id(v) in model.modules_by_id
            ]
            if layers and "(" in text:  # A layer may keep state.
                stack.enter_context(model.running(min(layers, key=lambda each: each.position)))
                stack.enter_context(runtime.eagerly())
            elif "(" in text:  # A function may draw random numbers.
                stack.enter_context(model.seeded(SEED))
            stack.enter_context(runtime.without_gradients())
            stack.enter_context(runtime.exchanges_class.refusing())
            if any(runtime.is_tensor(v) and "int" in runtime.dtype_of(v) for v in names.values()):
                stack.enter_context(runtime.intercept_kernels(checked))
            result = eval(text, names)
            runtime.synchronize()
            return result


def _dotted(node: ast.expr) -> str:
    return (
        f"{_dotted(node.value)}.{node.attr}"
        if isinstance(node, ast.Attribute)
        else getattr(node, "id", "")
    )


def _is_number(value: object) -> bool:
    return type(value) in (int, float)


def _thawed(value: Any, depth: int = 0) -> Any:
    if isinstance(value, Kept):
        return value.make(value.value.read())
    if type(value) in (tuple, list) and depth < DEEPEST:
        return type(value)(_thawed(each, depth + 1) for each in value)
    return value


def _is_numerical(module: ModuleType) -> bool:
    return module.__name__ == "math" or (
        is_foreign(module.__name__) and "pytest" not in module.__name__
    )
