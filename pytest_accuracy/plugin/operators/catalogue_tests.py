"""The catalogue as tests, which --accuracy-catalogue adds to a run."""

from __future__ import annotations

import pytest

from pytest_accuracy.catalogue.known_gaps import read_gaps
from pytest_accuracy.catalogue.operators import with_own
from pytest_accuracy.checks.accuracy import Accuracy
from pytest_accuracy.checks.operators.subjects.listed import Listed, listings
from pytest_accuracy.errors import CannotCheck
from pytest_accuracy.messages import say
from pytest_accuracy.plugin.operators import own_files
from pytest_accuracy.plugin.options import default_settings
from pytest_accuracy.runtimes import registry


def pytest_generate_tests(metafunc: pytest.Metafunc) -> None:
    settings, files = default_settings(metafunc.config), own_files(metafunc.config)
    framework = registry.split(settings.target_runtime or "mindspore")[0]
    try:
        if registry.split(settings.baseline_runtime or "torch")[0] != "torch":
            raise CannotCheck(say("plugin.catalogue_baseline"))
        tests = [t for entry in with_own(files).values() for t in listings(entry, framework, files)]
        for path in files:
            read_gaps(path)
        # An absent device is one error here, not one for each test.
        registry.named(settings.baseline_runtime or "torch")
        registry.named(settings.target_runtime or framework)
    except CannotCheck as error:
        raise pytest.Collector.CollectError(str(error)) from None
    registry.named(settings.target_runtime or framework).stop_queueing()
    metafunc.parametrize("listed", tests, ids=[test.id for test in tests])


def test_operator(accuracy: Accuracy, listed: Listed) -> None:
    accuracy.operator(listed)


# Whatever a project's `python_functions` says.
vars(test_operator)["__test__"] = True
