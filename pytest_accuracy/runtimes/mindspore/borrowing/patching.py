"""Sends every call of an operator through `calls.call`, for a block."""

from __future__ import annotations

import functools
from collections.abc import Iterator
from contextlib import contextmanager
from types import CodeType, FunctionType
from typing import Any, NamedTuple

import mindspore as ms

from pytest_accuracy.runtimes.mindspore.borrowing import operators
from pytest_accuracy.runtimes.mindspore.borrowing.calls import Relay, call
from pytest_accuracy.runtimes.mindspore.borrowing.operators import Function, Operator

UNSET = object()


class Patch(NamedTuple):
    owner: Any
    name: str
    value: Any


@contextmanager
def patched() -> Iterator[None]:
    """`mock.patch` would take a tenth of a second for these three thousand, in every test."""
    undoing = [Patch(owner, name, _own(owner, name)) for owner, name, _ in _patches()]
    _apply(_patches())
    try:
        yield
    finally:
        _apply(undoing)


def _own(owner: Any, name: str) -> Any:
    return owner.__code__ if name == "__code__" else vars(owner).get(name, UNSET)


def _apply(patches: list[Patch]) -> None:
    for owner, name, value in patches:
        if value is UNSET:
            delattr(owner, name)
        else:
            setattr(owner, name, value)


@functools.cache
def _patches() -> list[Patch]:
    """A function gets other code, and not another name: a port may have imported or stored it.

    `inspect` and MindSpore's compiler follow `__wrapped__`, and so still see the real one.
    """
    patches = []
    for function, operator in operators.functions().items():
        patches.append(Patch(function, "__code__", _relaying(function, operator)))
        patches.append(Patch(function, "__wrapped__", operator.own))
    for name, operator in operators.methods().items():
        patches.append(Patch(ms.Tensor, name, _method(operator)))
    for kind, own in operators.primitive_calls().items():
        patches.append(Patch(kind, "__call__", _primitive_call(own)))
    return patches


def _template(*args: Any, **kwargs: Any) -> Any:
    return "relay".call(args, kwargs)  # type: ignore[attr-defined]


def _relaying(function: FunctionType, operator: Operator) -> CodeType:
    code = _template.__code__
    constants = tuple(Relay(operator) if each == "relay" else each for each in code.co_consts)
    return code.replace(co_consts=constants, co_name=function.__name__)


def _method(operator: Operator) -> Function:
    @functools.wraps(operator.own)
    def method(*args: Any, **kwargs: Any) -> Any:
        return call(operator, args, kwargs)

    return method


def _primitive_call(own: Function) -> Function:
    @functools.wraps(own)
    def __call__(*args: Any, **kwargs: Any) -> Any:
        kind: Any = type(args[0])
        return call(operators.primitive(kind, own), args, kwargs)

    return __call__
