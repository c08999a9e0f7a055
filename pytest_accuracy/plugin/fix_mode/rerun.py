"""Runs the same pytest command again in a fresh process, where this module is a plugin."""

from __future__ import annotations

import json
import subprocess
import sys
from collections.abc import Generator
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING

import pytest

from pytest_accuracy.errors import CannotCheck
from pytest_accuracy.messages import say
from pytest_accuracy.plugin import repeating
from pytest_accuracy.plugin.fix_mode import Outcomes

if TYPE_CHECKING:
    from pytest_accuracy.checks.context import Context
    from pytest_accuracy.fix.corrected_copy import CorrectedCopy
    from pytest_accuracy.fix.runs import Results

SELECTED, LOADS, PASSED = "selected.json", "loads.json", "passed.json"
LONGEST_LOG = 200_000


def rerun(
    config: pytest.Config,
    nodeids: list[str],
    files: dict[str, str],
    copy: CorrectedCopy | None = None,
) -> Results:
    """Adds the process's output to `files`. Raises CannotCheck if it gave no results."""
    from pytest_accuracy.fix.runs import Results
    from pytest_accuracy.report.storage import read_report
    from pytest_accuracy.results.fixing import VERIFICATION_LOG

    try:
        with TemporaryDirectory(prefix="accuracy-fix-") as name:
            folder = Path(name)
            (folder / SELECTED).write_text(json.dumps(nodeids), encoding="utf-8")
            loads = dict.fromkeys(copy.users, str(copy.path)) if copy else {}
            (folder / LOADS).write_text(json.dumps(loads), encoding="utf-8")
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
    return subprocess.run(
        repeating.command(config, sys.executable, __name__, f"--accuracy-out={folder}"),
        cwd=config.invocation_params.dir,
        env=repeating.environment(),
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        check=False,
    )


@pytest.hookimpl(wrapper=True)
def pytest_cmdline_main(config: pytest.Config) -> Generator[None, object, object]:
    repeating.override(config, repeating.SWITCHED_OFF)
    if not hasattr(config, "workerinput"):
        config.pluginmanager.register(_Recorder())
    return (yield)


@pytest.hookimpl(trylast=True)
def pytest_collection_modifyitems(config: pytest.Config, items: list[pytest.Item]) -> None:
    """A test that did not run the first time, as after -x, has nothing to be compared with."""
    selected = set(json.loads(Path(config.option.accuracy_out, SELECTED).read_bytes()))
    items[:] = [item for item in items if item.nodeid in selected]


def pytest_accuracy_context(item: pytest.Item, context: Context) -> None:
    from pytest_accuracy.checks.forward.corrected import loaded_where_it_fits

    context.verifies_fix = True
    loads = json.loads(Path(item.config.option.accuracy_out, LOADS).read_bytes())
    if path := loads.get(item.nodeid):
        context.corrected = partial(loaded_where_it_fits, Path(path), context.settings.memory_mb)


class _Recorder(Outcomes):
    def pytest_sessionfinish(self, session: pytest.Session) -> None:
        if session.exitstatus in (pytest.ExitCode.OK, pytest.ExitCode.TESTS_FAILED):
            path = Path(session.config.option.accuracy_out, PASSED)
            path.write_text(json.dumps(self.passed), encoding="utf-8")
