"""Finds the adapter for a model, a tensor or a runtime's name."""

from __future__ import annotations

import sys
from contextlib import suppress
from functools import cache
from importlib.metadata import EntryPoint, entry_points
from importlib.util import find_spec
from typing import TYPE_CHECKING, Any

from pytest_accuracy.catalogue.known_gaps import ordinal
from pytest_accuracy.errors import CannotCheck
from pytest_accuracy.messages import say
from pytest_accuracy.source.frames import RUNTIMES

if TYPE_CHECKING:
    from pytest_accuracy.results.check import Environment
    from pytest_accuracy.runtimes.base import Runtime

ALIASES = {"torch_npu": "torch:npu"}
OLDEST = {"torch": "2.4", "mindspore": "2.7.1"}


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
        found = frameworks()[framework].load()
    except Exception as error:
        if find_spec(framework) is None:
            raise CannotCheck(say("runtimes.not_installed", name=framework)) from error
        _require_version(framework)
        if version := _version(framework):  # The framework itself has imported.
            raise CannotCheck(
                say("devices.unknown_version", framework=framework, version=version, error=error)
            ) from error
        cause = f" ({error.__cause__})" if error.__cause__ else ""
        raise CannotCheck(
            say("runtimes.cannot_import", framework=framework, error=error, cause=cause)
        ) from error
    _require_version(framework)
    return found


def _version(framework: str) -> str:
    return str(getattr(sys.modules.get(framework), "__version__", ""))


def _require_version(framework: str) -> None:
    version, oldest = _version(framework), OLDEST.get(framework)
    if version and oldest and ordinal(version) < ordinal(oldest):
        raise CannotCheck(
            say("devices.old_version", framework=framework, version=version, oldest=oldest)
        )


def split(name: str) -> tuple[str, str | None]:
    """A runtime's name as framework and device: "torch_npu:1" is ("torch", "npu:1")."""
    head, colon, rest = name.partition(":")
    framework, _, device = (ALIASES.get(head, head) + colon + rest).partition(":")
    return framework, device or None


def named(name: str) -> Runtime:
    """The runtime that a flag asks for; an absent device is an error."""
    framework, device = split(name)
    return adapter(framework)(device)


def usable(framework: str) -> type[Runtime] | None:
    """None for a framework that is imported and not supported, which must disturb no other."""
    return _usable(frameworks()[framework], sys.modules.get(framework), _version(framework))


@cache
def _usable(point: EntryPoint, *_imported: object) -> type[Runtime] | None:
    with suppress(CannotCheck):
        return adapter(point.name)
    return None


def imported() -> list[type[Runtime]]:
    return [found for each in frameworks() if sys.modules.get(each) and (found := usable(each))]


def of_model(model: Any) -> type[Runtime] | None:
    return _of(model, "module_class")


def of_tensor(value: Any) -> type[Runtime] | None:
    return _of(value, "tensor_class")


def _of(value: Any, kind: str) -> type[Runtime] | None:
    """Raises CannotCheck for an object of a framework that is not supported."""
    for framework in (each for each in frameworks() if sys.modules.get(each)):
        if found := usable(framework):
            if isinstance(value, getattr(found, kind)):
                return found
        elif any(str(c.__module__).partition(".")[0] == framework for c in type(value).__mro__):
            adapter(framework)
    return None


def describe_installed() -> dict[str, Environment | str]:
    """Each framework's environment, or why it cannot be used."""
    found: dict[str, Environment | str] = {}
    for framework in sorted(frameworks()):
        try:
            found[framework] = named(framework).environment()
        except CannotCheck as error:
            found[framework] = str(error)
    return found
