"""What the user says a file's columns hold, with --column or `columns`."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from fnmatch import fnmatchcase

from pytest_accuracy.errors import CannotCheck
from pytest_accuracy.files.documents import column_name
from pytest_accuracy.messages import say


class StatedRoles:
    def __init__(self, given: Mapping[str, str] | None, allowed: Sequence[str]) -> None:
        if not isinstance(given, Mapping | None):
            raise CannotCheck(say("files.bad_columns", given=given))
        self._roles = {column_name(str(name)): role for name, role in (given or {}).items()}
        for name, role in self._roles.items():
            if role not in allowed:
                raise CannotCheck(
                    say("files.unknown_role", name=name, role=role, roles=", ".join(allowed))
                )

    def __contains__(self, role: str) -> bool:
        return role in self._roles.values()

    def of(self, name: str) -> str | None:
        name = column_name(name)
        matching = (role for pattern, role in self._roles.items() if fnmatchcase(name, pattern))
        return self._roles.get(name) or next(matching, None)

    def require_matches(self, names: Iterable[str]) -> None:
        """A misspelt name would leave the guess in place."""
        known = list(dict.fromkeys(map(column_name, names)))
        for pattern in self._roles:
            if not any(name == pattern or fnmatchcase(name, pattern) for name in known):
                raise CannotCheck(
                    say("files.unknown_column", name=pattern, names=", ".join(known[:20]))
                )
