"""Turns a catalogue entry's form into something that runs."""

from __future__ import annotations

import ast
from collections.abc import Collection, Iterator
from contextlib import suppress
from importlib import import_module
from typing import Any

from pytest_accuracy.catalogue import forms
from pytest_accuracy.errors import CannotCheck
from pytest_accuracy.messages import say
from pytest_accuracy.runtimes.base import Runtime
from pytest_accuracy.runtimes.construction import watching
from pytest_accuracy.runtimes.operators.implementation import Implementation, Source, first_line
from pytest_accuracy.runtimes.operators.weights import as_layer, weights_of


class Absent(CannotCheck):
    """The form names something that its module does not have."""


def implement(
    form: str, inputs: Collection[str], runtime: Runtime, training: bool = False
) -> Implementation:
    tree = forms.parse(form)
    modules = sorted(forms.names(form) - {*inputs})
    setup = [forms.import_line(name, runtime.framework) for name in modules]
    scope: dict[str, Any] = {}
    try:
        exec("\n".join(setup), scope)
        for dotted in _dotted_names(tree, inputs):
            _look_up(dotted, scope)
        # In `nn.Conv2d(3, 4, 3)(x)` the layer is built once, so that it can be given weights.
        for node in ast.walk(tree):
            if isinstance(node, ast.Call) and isinstance(node.func, ast.Call):
                setup.append(f"layer = {ast.unparse(node.func)}")
                with watching():
                    exec(setup[-1], scope)
                node.func = ast.Name("layer", ast.Load())
                break
    except Exception as error:
        kind = Absent if isinstance(error, AttributeError) else CannotCheck
        raise kind(say("runtimes.cannot_build", form=form, first_line=first_line(error))) from error
    if isinstance(scope.get("layer"), runtime.module_class):
        runtime.set_mode(scope["layer"], training)
    layer = as_layer(runtime, scope.get("layer"))
    expression = ast.unparse(tree)
    code = compile(expression, "<form>", "eval")
    return Implementation(
        runtime,
        lambda tensors: eval(code, scope, dict(tensors)),
        lambda: Source(setup, expression),
        layer,
        weights_of(layer),
    )


def _dotted_names(tree: ast.expr, inputs: Collection[str]) -> Iterator[list[str]]:
    for node in ast.walk(tree):
        parts = ast.unparse(node).split(".") if isinstance(node, ast.Attribute) else []
        if parts and all(map(str.isidentifier, parts)) and parts[0] not in inputs:
            yield parts


def _look_up(parts: list[str], scope: dict[str, Any]) -> None:
    """A misspelt name must be an error now, or it would pass for an operator that raises."""
    found = scope[parts[0]]
    for part in parts[1:]:
        if not hasattr(found, part) and hasattr(found, "__path__"):
            with suppress(ModuleNotFoundError):
                import_module(f"{found.__name__}.{part}")
        found = getattr(found, part)


def constants(form: str) -> list[float]:
    values = (node.value for node in ast.walk(forms.parse(form)) if isinstance(node, ast.Constant))
    return [value for value in values if isinstance(value, float)]
