"""Options, marker, fixture and the transport of results.

Every pytest run imports the modules that are registered here, so they import the rest of the
package only inside functions, once a test uses it.
"""

from __future__ import annotations

import pkgutil
from importlib import import_module

import pytest

from pytest_accuracy.plugin import controller, features, hooks, marker, options


def pytest_addoption(pluginmanager: pytest.PytestPluginManager) -> None:
    pluginmanager.add_hookspecs(hooks)
    found = pkgutil.iter_modules(features.__path__, f"{features.__name__}.")
    for module in [options, marker, controller, *(import_module(entry.name) for entry in found)]:
        pluginmanager.register(module)
