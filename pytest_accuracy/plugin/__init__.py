"""The pytest plugin.

`checking` runs a test's checks, `reporting` gathers their results, and `outlets` shows them. The
other parts each add one feature, through pytest's hooks and those in `hooks`.

Every pytest run imports the modules that are registered here, so they import the rest of the
package only inside functions, once a test uses it.
"""

from __future__ import annotations

import sys
from collections.abc import Sequence
from importlib import import_module
from importlib.machinery import ModuleSpec, PathFinder
from types import ModuleType

import pytest

WITH_HOOKS = (
    "options", "reporting.controller", "reporting.earlier_report", "fix_mode", "operators",
    "ranks", "recordings", "interpreter",
)  # fmt: skip


class _PlainImports:
    """Keeps this package from pytest's rewriting of asserts, which ignores compiled files.

    Where pytest cannot cache its own, as in a read-only install, that takes seconds in every run.
    """

    @staticmethod
    def find_spec(
        name: str, path: Sequence[str] | None = None, _target: ModuleType | None = None, /
    ) -> ModuleSpec | None:
        return PathFinder.find_spec(name, path) if name.startswith("pytest_accuracy.") else None


def pytest_addoption(pluginmanager: pytest.PytestPluginManager) -> None:
    if _PlainImports not in sys.meta_path:
        sys.meta_path.insert(0, _PlainImports)
    pluginmanager.add_hookspecs(import_module(f"{__name__}.hooks"))
    pluginmanager.register(import_module(f"{__name__}.checking.marker"))
    for name in WITH_HOOKS:
        pluginmanager.register(_hooks_of(import_module(f"{__name__}.{name}")))


def pytest_configure(config: pytest.Config) -> None:
    """The support for pytest-html and xdist is loaded only where they are in use."""
    is_worker = hasattr(config, "workerinput")
    if config.getoption("htmlpath", None) and not is_worker:
        from pytest_accuracy.plugin.outlets.html_rows import HtmlRows

        config.pluginmanager.register(HtmlRows(config))
    if is_worker or config.getoption("tx", None):
        from pytest_accuracy.plugin import workers

        workers.register(config)


def _hooks_of(module: ModuleType) -> ModuleType:
    """pytest searches all of a plugin's attributes for fixtures, which would slow every start."""
    bare = ModuleType(module.__name__)
    vars(bare).update({k: hook for k, hook in vars(module).items() if k.startswith("pytest_")})
    return bare
