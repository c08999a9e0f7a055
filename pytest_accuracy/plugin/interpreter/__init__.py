"""--accuracy-baseline-python: another interpreter records each test's baseline, as it is needed.

`process` starts that interpreter and talks to it. `serving` is the plugin that runs in it.
"""

from __future__ import annotations

from dataclasses import replace
from functools import cache, partial
from typing import TYPE_CHECKING

import pytest

from pytest_accuracy.plugin.options import baseline_python

if TYPE_CHECKING:
    from pytest_accuracy.checks.context import Context
    from pytest_accuracy.plugin.interpreter import process

PROCESS: pytest.StashKey[process.BaselineProcess] = pytest.StashKey()


def pytest_configure(config: pytest.Config) -> None:
    if (python := baseline_python(config)) is None or config.getoption("help"):
        return
    if other := _flag_for_another_baseline(config):
        if config.getoption("accuracy_baseline_python"):
            from pytest_accuracy.messages import say

            raise pytest.UsageError(say("upgrades.two_baselines", other=other))
        return  # A flag overrides the configuration.
    from pytest_accuracy.plugin.interpreter.process import BaselineProcess

    other_python = config.stash[PROCESS] = BaselineProcess(config, python)
    config.add_cleanup(other_python.stop)
    if not hasattr(config, "workerinput"):
        other_python.require_usable()


def _flag_for_another_baseline(config: pytest.Config) -> str | None:
    given = {
        "--accuracy-record": config.getoption("accuracy_record"),
        "--accuracy-baseline=recorded": config.getoption("accuracy_baseline") == "recorded",
        "--accuracy-catalogue": config.getoption("accuracy_catalogue"),
    }
    return next((flag for flag, is_given in given.items() if is_given), None)


# Last, since it takes the place of the project's own recordings.
@pytest.hookimpl(trylast=True)
def pytest_accuracy_context(item: pytest.Item, context: Context) -> None:
    if other_python := item.config.stash.get(PROCESS, None):
        from pytest_accuracy.checks.context import RECORDED
        from pytest_accuracy.plugin.interpreter.protocol import recordings_in
        from pytest_accuracy.recordings.folder import Interpreter

        context.settings = replace(context.settings, baseline_runtime=RECORDED)
        context.recordings = recordings_in(other_python.folder, item.config)
        record = cache(partial(other_python.record, item, context.settings.progress))
        context.recordings.interpreter = Interpreter(other_python.name, record)
