"""The report that an earlier run left in the output folder, which must not pass for this run's."""

from __future__ import annotations

import argparse
import os
import shlex
import sys
from contextlib import suppress
from pathlib import Path

import pytest

from pytest_accuracy.errors import CannotCheck
from pytest_accuracy.plugin.options import folder_of

HAS_STARTED = pytest.StashKey[bool]()
PROFILE = "meta/accuracy-profile.json"


def is_in(out: Path) -> bool:
    return os.path.isfile(out / PROFILE)


def has_tests_of(collector_id: str, out: Path) -> bool:
    """Searched as bytes, since a run with no accuracy test should not load a JSON reader."""
    with suppress(OSError):
        return f'"nodeid": "{collector_id}'.encode(errors="replace") in (out / PROFILE).read_bytes()
    return False


def pytest_addoption(pluginmanager: pytest.PytestPluginManager) -> None:
    """No later hook is called if an option is unknown or a conftest.py cannot be imported."""
    if config := pluginmanager.getplugin("pytestconfig"):
        config.add_cleanup(lambda: _supersede_after_early_error(config))


def pytest_collection(session: pytest.Session) -> None:
    session.config.stash[HAS_STARTED] = True


def _supersede_after_early_error(config: pytest.Config) -> None:
    has_failed = isinstance(sys.exc_info()[1], Exception | KeyboardInterrupt)
    if not has_failed or HAS_STARTED in config.stash or hasattr(config, "workerinput"):
        return
    try:
        out = folder_of(config, "out", _unparsed_out_flag(config))
    except (TypeError, ValueError, pytest.UsageError):
        return  # The configuration cannot be read, so the folder is unknown.
    if is_in(out):
        from pytest_accuracy.report import supersede

        try:
            supersede(out, ["pytest", *map(str, config.invocation_params.args)])
        except CannotCheck as error:
            print(f"ERROR: {error}", file=sys.stderr)


def _unparsed_out_flag(config: pytest.Config) -> str | None:
    parser = argparse.ArgumentParser(add_help=False, allow_abbrev=False)
    parser.add_argument("--accuracy-out", nargs="?")
    added = [*config.getini("addopts"), *shlex.split(os.environ.get("PYTEST_ADDOPTS", ""))]
    known, _ = parser.parse_known_args([*added, *map(str, config.invocation_params.args)])
    return known.accuracy_out
