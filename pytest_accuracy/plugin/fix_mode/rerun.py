"""Runs the same pytest command again in a fresh process, where this module is a plugin.

The command is repeated as it was typed, since any of its options may matter to the project.
"""

from __future__ import annotations

import json
import os
import subprocess
import sys
from collections.abc import Generator
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING

import pytest

from pytest_accuracy.errors import CannotCheck
from pytest_accuracy.messages import say
from pytest_accuracy.plugin.fix_mode import Outcomes

if TYPE_CHECKING:
    from pytest_accuracy.fix.runs import Results

START = "import sys; sys.path[0] = sys.argv.pop(1); import pytest; sys.exit(pytest.main())"
SELECTED, PASSED = "selected.json", "passed.json"
LONGEST_LOG = 200_000
# By `dest`: options that would overwrite the first run's files, stop early, or wait for a key.
SWITCHED_OFF = {
    "accuracy_mode": "diagnose", "accuracy_record": False,
    "xmlpath": None, "htmlpath": None, "report_log": None, "basetemp": None, "pastebin": None,
    "log_file": os.devnull,
    "maxfail": 0, "lf": False, "stepwise": False, "stepwise_skip": False, "stepwise_reset": False,
    "cacheclear": False, "usepdb": False, "trace": False, "looponfail": False, "color": "no",
}  # fmt: skip


def rerun(config: pytest.Config, nodeids: list[str], files: dict[str, str]) -> Results:
    """Adds the process's output to `files`. Raises CannotCheck if it gave no results."""
    from pytest_accuracy.fix.runs import Results
    from pytest_accuracy.report.storage import read_report
    from pytest_accuracy.results.fixing import VERIFICATION_LOG

    try:
        with TemporaryDirectory(prefix="accuracy-fix-") as name:
            folder = Path(name)
            (folder / SELECTED).write_text(json.dumps(nodeids), encoding="utf-8")
            done = _run(config, folder)
            log = files[VERIFICATION_LOG] = done.stdout.decode(errors="replace")[-LONGEST_LOG:]
            # The exit status is no guide: a framework may crash while Python shuts down.
            if not (folder / PASSED).exists():
                status, last = done.returncode, log.strip().rpartition("\n")[2][:200]
                raise CannotCheck(
                    say("plugin.rerun_ended_early", status=status, line=last, log=VERIFICATION_LOG)
                )
            tests = {test.nodeid: test for test in read_report(folder).tests}
            return Results(tests, json.loads((folder / PASSED).read_bytes()))
    except OSError as error:
        raise CannotCheck(say("plugin.cannot_rerun", error=error)) from None


def _run(config: pytest.Config, folder: Path) -> subprocess.CompletedProcess[bytes]:
    typed = [str(each) for each in config.invocation_params.args]
    # This option goes last, so that it overrides one that the user gave.
    typed.insert(typed.index("--") if "--" in typed else len(typed), f"--accuracy-out={folder}")
    return subprocess.run(
        [sys.executable, "-c", START, _first_import_folder(config), "-p", __name__, *typed],
        cwd=config.invocation_params.dir,
        env={name: value for name, value in os.environ.items() if name != "GITHUB_STEP_SUMMARY"},
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        check=False,
    )


def _first_import_folder(config: pytest.Config) -> str:
    """`python -m pytest` imports from the working folder and `pytest` does not."""
    main = sys.modules["__main__"]
    is_script = main.__spec__ is None and hasattr(main, "__file__")
    return os.path.dirname(main.__file__ or "") if is_script else str(config.invocation_params.dir)


@pytest.hookimpl(wrapper=True)
def pytest_cmdline_main(config: pytest.Config) -> Generator[None, object, object]:
    options = vars(config.option)
    options |= {name: value for name, value in SWITCHED_OFF.items() if name in options}
    if not hasattr(config, "workerinput"):
        config.pluginmanager.register(_Recorder())
    return (yield)


@pytest.hookimpl(trylast=True)
def pytest_collection_modifyitems(config: pytest.Config, items: list[pytest.Item]) -> None:
    """A test that did not run the first time, as after -x, has nothing to be compared with."""
    selected = set(json.loads(Path(config.option.accuracy_out, SELECTED).read_bytes()))
    items[:] = [item for item in items if item.nodeid in selected]


class _Recorder(Outcomes):
    def pytest_sessionfinish(self, session: pytest.Session) -> None:
        if session.exitstatus in (pytest.ExitCode.OK, pytest.ExitCode.TESTS_FAILED):
            path = Path(session.config.option.accuracy_out, PASSED)
            path.write_text(json.dumps(self.passed), encoding="utf-8")
