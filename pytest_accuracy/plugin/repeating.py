"""Starts this run's pytest command again, in another process.

The command is repeated as it was typed, since any of its options may matter to the project.
"""

from __future__ import annotations

import os
import sys
from collections.abc import Mapping

import pytest

START = "import sys; sys.path[0] = sys.argv.pop(1); import pytest; sys.exit(pytest.main())"
# By `dest`: options that would overwrite the first run's files, stop early, or wait for a key.
SWITCHED_OFF = {
    "accuracy_mode": "diagnose", "accuracy_record": False,
    "xmlpath": None, "htmlpath": None, "report_log": None, "basetemp": None, "pastebin": None,
    "log_file": os.devnull,
    "maxfail": 0, "lf": False, "stepwise": False, "stepwise_skip": False, "stepwise_reset": False,
    "cacheclear": False, "usepdb": False, "trace": False, "looponfail": False, "color": "no",
}  # fmt: skip


def command(config: pytest.Config, python: str, plugin: str, *options: str) -> list[str]:
    """`options` go last, so that they override those that the user gave."""
    typed = [str(each) for each in config.invocation_params.args]
    end = typed.index("--") if "--" in typed else len(typed)
    typed[end:end] = options
    return [python, "-c", START, _first_import_folder(config), "-p", plugin, *typed]


def environment() -> dict[str, str]:
    return {name: value for name, value in os.environ.items() if name != "GITHUB_STEP_SUMMARY"}


def override(config: pytest.Config, values: Mapping[str, object]) -> None:
    """In the new process: sets those of these options that it has."""
    options = vars(config.option)
    options |= {name: value for name, value in values.items() if name in options}


def _first_import_folder(config: pytest.Config) -> str:
    """`python -m pytest` imports from the working folder and `pytest` does not."""
    main = sys.modules["__main__"]
    is_script = main.__spec__ is None and hasattr(main, "__file__")
    return os.path.dirname(main.__file__ or "") if is_script else str(config.invocation_params.dir)
