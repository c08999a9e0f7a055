"""Knows every kind of cause, this package's own and those of its users."""

from __future__ import annotations

import math
import os
import pkgutil
from collections.abc import Callable, Iterable, Iterator
from functools import cache
from importlib import import_module
from itertools import islice
from typing import Any, Literal, NamedTuple, TypeVar, get_args

from pytest_accuracy.engine.hypothesis import Fault, Hypothesis

Role = Literal["difference", "guess"]
Source = TypeVar("Source", bound=Callable[[Any], Iterable[Hypothesis]])


class _Kind(NamedTuple):
    hypotheses: Callable[[Any], Iterable[Hypothesis]]
    role: Role
    order: int
    only: type[Fault]
    most: int | None


_kinds: dict[str, _Kind] = {}


def register(
    role: Role, *, order: int = 35, only: type[Fault] = Fault, most: int | None = 80
) -> Callable[[Source], Source]:
    """Decorates a function that yields hypotheses about a fault.

    A "difference" is something that really differs between the sides, so it is reported, even if
    only as refuted. A "guess" is a change to try blindly, and is forgotten if it fails. Guesses are
    tried in their `order`, and no more than `most` from one function.
    """
    if role not in get_args(Role):
        raise ValueError(f"role={role!r} is neither 'difference' nor 'guess'.")

    def add(function: Source) -> Source:
        name = f"{function.__module__}.{function.__qualname__}"
        _kinds[name] = _Kind(function, role, order, only, most)
        return function

    return add


def differences(fault: Fault) -> Iterator[Hypothesis]:
    for kind in _kinds_for(fault, "difference"):
        yield from kind.hypotheses(fault)


def guesses(fault: Fault, before: float = math.inf) -> Iterator[Hypothesis]:
    if fault.can_experiment:
        for kind in (each for each in _kinds_for(fault, "guess") if each.order < before):
            yield from islice(kind.hypotheses(fault), kind.most)


def _kinds_for(fault: Fault, role: Role) -> list[_Kind]:
    _import_our_own()
    fitting = (k for k in _kinds.values() if k.role == role and isinstance(fault, k.only))
    return sorted(fitting, key=lambda kind: kind.order)


@cache
def _import_our_own() -> None:
    for found in pkgutil.walk_packages([os.path.dirname(__file__)], f"{__package__}."):
        import_module(found.name)
