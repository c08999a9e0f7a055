"""The parameters of a function or of a class's constructor."""

from __future__ import annotations

import inspect
from collections.abc import Callable
from functools import cache
from typing import Any

VARIADIC = (inspect.Parameter.VAR_POSITIONAL, inspect.Parameter.VAR_KEYWORD)


def signature_of(callee: Any) -> inspect.Signature:
    """A function's, or a class's constructor's without `self`."""
    if not isinstance(callee, type):
        return inspect.signature(callee)
    # MindSpore wraps most optimizers' constructors, and does not say what it has wrapped.
    constructor = inspect.unwrap(callee.__init__)  # type: ignore[misc]
    if getattr(constructor, "__name__", "") == "deco":
        constructor = inspect.getclosurevars(constructor).nonlocals.get("fn", constructor)
    parameters = list(inspect.signature(constructor).parameters.values())[1:]
    if tuple(each.kind for each in parameters) == VARIADIC and callee.__mro__[1] is not object:
        # Recurrent layers hand everything to their base class, and add its `mode`.
        inherited = signature_of(callee.__mro__[1]).parameters.values()
        parameters = [each for each in inherited if each.name != "mode"]
    return inspect.Signature(parameters)


def defaults_of(callee: Any) -> dict[str, Any]:
    """Every named parameter in order; `inspect.Parameter.empty` where there is no default."""
    parameters = signature_of(callee).parameters.values()
    return {each.name: each.default for each in parameters if each.kind not in VARIADIC}


constructor_defaults: Callable[[type], dict[str, Any]] = cache(defaults_of)
"""Remembered, since it is asked of every layer of a model."""
