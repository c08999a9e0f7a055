"""The versions of the packages that a model's code comes from."""

from __future__ import annotations

import os
import platform
import sys
from collections.abc import Collection, Iterable
from functools import cache
from importlib import metadata
from pathlib import Path
from types import ModuleType

from pytest_accuracy.source.frames import is_foreign


def versions_of_files(files: Collection[str]) -> dict[str, str]:
    """By the name under which each is imported. A framework's runtime gives its own version."""
    names = (name for name in list(sys.modules) if "." not in name and _holds_any(name, files))
    return _of_libraries(names)


def versions_of_object(holder: object) -> dict[str, str]:
    """Of a tokenizer, say, and of the objects that do its work."""
    if isinstance(holder, ModuleType):
        return _of_libraries([holder.__name__.partition(".")[0]])
    parts = (holder, *getattr(holder, "__dict__", {}).values())
    homes = {kind.__module__.partition(".")[0] for each in parts for kind in type(each).__mro__}
    return _of_libraries(homes)


def imported_versions(names: Iterable[str]) -> dict[str, str]:
    """Those that are not imported, or have no version, are left out."""
    return {name: version for name in names if (version := _version(name))}


def _of_libraries(names: Iterable[str]) -> dict[str, str]:
    others = set(names) - sys.stdlib_module_names
    return imported_versions(sorted(name for name in others if not is_foreign(name)))


def _version(name: str) -> str | None:
    if name == "python":
        return platform.python_version()
    # The package's own word comes first: an installed one of that name may be hidden by this one.
    if isinstance(version := getattr(sys.modules.get(name), "__version__", None), str):
        return str(version)
    home = _home(name)
    return _installed_version(name, Path(home).parent) if home else None


@cache
def _installed_version(name: str, folder: Path) -> str | None:
    for each in metadata.distributions(path=[str(folder)]):
        listed = each.read_text("RECORD") or ""
        if any(f"\n{name}{end}" in f"\n{listed}" for end in ("/", ".py,")):
            return each.version
    return None


def _home(name: str) -> str | None:
    """A package's folder, or a lone module's file. No lazy module is made to load by this."""
    file = getattr(sys.modules.get(name), "__dict__", {}).get("__file__")
    if not isinstance(file, str):
        return None
    return os.path.abspath(os.path.dirname(file) if file.endswith("__init__.py") else file)


def _holds_any(name: str, files: Collection[str]) -> bool:
    home = _home(name)
    return home is not None and any(f"{each}{os.sep}".startswith(home + os.sep) for each in files)
