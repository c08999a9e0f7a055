"""Finds the adapter for a model, a tensor or a runtime's name."""

from __future__ import annotations

import sys
from functools import cache
from importlib.metadata import EntryPoint, entry_points
from importlib.util import find_spec
from typing import TYPE_CHECKING, Any

from pytest_accuracy.errors import CannotCheck
from pytest_accuracy.messages import say
from pytest_accuracy.source.frames import RUNTIMES

if TYPE_CHECKING:
    from pytest_accuracy.results.check import Environment
    from pytest_accuracy.runtimes.base import Runtime

ALIASES = {"torch_npu": "torch:npu"}


@cache
def frameworks() -> dict[str, EntryPoint]:
    """Each adapter, by the name of its framework's top-level package."""
    return {point.name: point for point in entry_points(group=RUNTIMES)}


def is_loading(framework: str) -> bool:
    return frameworks()[framework].module in sys.modules


def adapter(framework: str) -> type[Runtime]:
    if framework not in frameworks():
        known = ", ".join(sorted([*frameworks(), *ALIASES]))
        raise CannotCheck(say("runtimes.unknown_runtime", framework=framework, known=known))
    try:
        return frameworks()[framework].load()
    except Exception as error:
        if find_spec(framework) is None:
            raise CannotCheck(say("runtimes.not_installed", name=framework)) from error
        cause = f" ({error.__cause__})" if error.__cause__ else ""
        raise CannotCheck(
            say("runtimes.cannot_import", framework=framework, error=error, cause=cause)
        ) from error


def split(name: str) -> tuple[str, str | None]:
    """A runtime's name as framework and device: "torch_npu:1" is ("torch", "npu:1")."""
    head, colon, rest = name.partition(":")
    framework, _, device = (ALIASES.get(head, head) + colon + rest).partition(":")
    return framework, device or None


def named(name: str) -> Runtime:
    """The runtime that a flag asks for; an absent device is an error."""
    framework, device = split(name)
    return adapter(framework)(device)


def imported() -> list[type[Runtime]]:
    return [adapter(framework) for framework in frameworks() if sys.modules.get(framework)]


def of_model(model: Any) -> type[Runtime] | None:
    return next((each for each in imported() if isinstance(model, each.module_class)), None)


def of_tensor(value: Any) -> type[Runtime] | None:
    return next((each for each in imported() if isinstance(value, each.tensor_class)), None)


def describe_installed() -> dict[str, Environment | str]:
    """Each framework's environment, or why it cannot be used."""
    found: dict[str, Environment | str] = {}
    for framework in sorted(frameworks()):
        try:
            found[framework] = named(framework).environment()
        except CannotCheck as error:
            found[framework] = str(error)
    return found
