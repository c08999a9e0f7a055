"""Options, marker, fixture and the transport of results.

Every pytest run imports the modules that are registered here, so they import the rest of the
package only inside functions, once a test uses it.
"""

from __future__ import annotations

import pkgutil
from importlib import import_module
from types import ModuleType

import pytest

from pytest_accuracy.plugin import controller, features, hooks, marker, options


def pytest_addoption(pluginmanager: pytest.PytestPluginManager) -> None:
    pluginmanager.add_hookspecs(hooks)
    found = pkgutil.iter_modules(features.__path__, f"{features.__name__}.")
    pluginmanager.register(marker)
    for module in [options, controller, *(import_module(entry.name) for entry in found)]:
        pluginmanager.register(_hooks_of(module))


def _hooks_of(module: ModuleType) -> ModuleType:
    """pytest searches all of a plugin's attributes for fixtures, which would slow every start."""
    bare = ModuleType(module.__name__)
    vars(bare).update({k: hook for k, hook in vars(module).items() if k.startswith("pytest_")})
    return bare
