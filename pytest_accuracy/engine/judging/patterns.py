"""The one reading of `ignore` and `accept`: shell patterns, matched against a thing's names."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from fnmatch import fnmatchcase

from pytest_accuracy.errors import CannotCheck
from pytest_accuracy.messages import say
from pytest_accuracy.results.text import name_modules
from pytest_accuracy.settings import Settings


def enclosing(path: str) -> list[str]:
    """A module's or a weight's path, and that of each module around it."""
    parts = path.split(".")
    return [".".join(parts[:end]) for end in range(1, len(parts) + 1)]


def matches(pattern: str, names: Iterable[str]) -> bool:
    """The model itself has the empty name, which no pattern matches."""
    return any(name and fnmatchcase(name, pattern) for name in names)


def is_ignored(settings: Settings, names: Sequence[str]) -> bool:
    return any(matches(pattern, names) for pattern in settings.ignore)


def accepting(
    settings: Settings, names: Sequence[str] = (), operators: Sequence[str] = ()
) -> str | None:
    """The most generous entry of `accept` for these. Frameworks differ in an operator's case."""
    lower = [name.lower() for name in operators]
    fitting = (p for p in settings.accept if matches(p, names) or matches(p.lower(), lower))
    return max(fitting, key=settings.accept.__getitem__, default=None)


def allowance(
    settings: Settings, names: Sequence[str] = (), operators: Sequence[str] = ()
) -> float:
    pattern = accepting(settings, names, operators)
    return 0.0 if pattern is None else settings.accept[pattern]


def require_matches(settings: Settings, names: Sequence[str], noun: str) -> None:
    """A misspelt pattern would leave the user believing that something is ignored."""
    for pattern in settings.ignore:
        if not matches(pattern, names):
            known = name_modules(filter(None, names), 6)
            raise CannotCheck(say("engine.unknown_ignore", pattern=pattern, noun=noun, names=known))
