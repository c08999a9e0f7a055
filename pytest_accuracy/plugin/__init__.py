"""The pytest plugin.

`checking` runs a test's checks, `reporting` gathers their results, and `outlets` shows them. The
other parts each add one feature, through pytest's hooks and those in `hooks`.

Every pytest run imports the modules that are registered here, so they import the rest of the
package only inside functions, once a test uses it.
"""

from __future__ import annotations

from types import ModuleType

import pytest

from pytest_accuracy.plugin import fix_mode, hooks, operators, options, ranks, recordings, workers
from pytest_accuracy.plugin.checking import marker
from pytest_accuracy.plugin.outlets import html_rows
from pytest_accuracy.plugin.reporting import controller, earlier_report

WITH_HOOKS = (
    options, controller, earlier_report, fix_mode, html_rows, operators, ranks, recordings, workers
)  # fmt: skip


def pytest_addoption(pluginmanager: pytest.PytestPluginManager) -> None:
    pluginmanager.add_hookspecs(hooks)
    pluginmanager.register(marker)
    for module in WITH_HOOKS:
        pluginmanager.register(_hooks_of(module))


def _hooks_of(module: ModuleType) -> ModuleType:
    """pytest searches all of a plugin's attributes for fixtures, which would slow every start."""
    bare = ModuleType(module.__name__)
    vars(bare).update({k: hook for k, hook in vars(module).items() if k.startswith("pytest_")})
    return bare
