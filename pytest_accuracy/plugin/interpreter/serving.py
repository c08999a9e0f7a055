"""The plugin under the baseline's interpreter: it records each test that is asked for."""

from __future__ import annotations

import os
import shutil
import threading
from collections.abc import Generator
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

import msgspec
import pytest

from pytest_accuracy.files.atomic import write_atomically
from pytest_accuracy.messages import say
from pytest_accuracy.messages.translations import split_translations
from pytest_accuracy.plugin import repeating
from pytest_accuracy.plugin.checking.transport import detach
from pytest_accuracy.plugin.interpreter import protocol
from pytest_accuracy.plugin.interpreter.protocol import Answer, Request
from pytest_accuracy.plugin.reporting.controller import CONTROLLER

if TYPE_CHECKING:
    from pytest_accuracy.checks.context import Context

POLL_SECONDS, LONGEST_TRACEBACK = 0.02, 20_000
ONLY_RECORDING: dict[str, object] = {
    "accuracy_baseline_python": None, "accuracy_each_operator": False,
    "numprocesses": 0, "dist": "no", "distload": False, "tx": [], "reruns": 0, "pyargs": False,
}  # fmt: skip
INPUT = os.dup(0)
"""Taken before pytest captures it. It ends when the other process does, even by a kill."""


@pytest.hookimpl(wrapper=True)
def pytest_load_initial_conftests(parser: pytest.Parser, args: list[str]) -> Generator[None]:
    """Drops the options of plugins that only the other interpreter has, such as xdist's -n."""
    yield
    unknown = parser.parse_known_and_unknown_args(args)[1]
    args[:] = [each for each in args if each not in unknown]


@pytest.hookimpl(wrapper=True)
def pytest_cmdline_main(config: pytest.Config) -> Generator[None, object, object]:
    repeating.override(config, repeating.SWITCHED_OFF | ONLY_RECORDING)
    folder = Path(config.option.accuracy_out)
    start = msgspec.json.decode((folder / protocol.START).read_bytes(), type=protocol.Start)
    config.args = start.files
    for marker in start.markers:
        config.addinivalue_line("markers", marker)
    config.pluginmanager.register(Server(config, folder))
    return (yield)


class Server:
    def __init__(self, config: pytest.Config, folder: Path) -> None:
        self._config, self._folder = config, folder
        self._items: dict[Request, pytest.Item] = {}
        self._uncollected: dict[Path, Answer] = {}
        self._answers: list[Answer] = []

    @pytest.hookimpl(trylast=True)
    def pytest_configure(self, config: pytest.Config) -> None:
        """The reports are the other process's to write."""
        config.pluginmanager.unregister(config.stash[CONTROLLER])

    @pytest.hookimpl(trylast=True)
    def pytest_accuracy_context(self, context: Context) -> None:
        recordings = context.recordings = protocol.recordings_in(self._folder, self._config)
        recordings.is_recording = recordings.serves_interpreter = True
        recordings.absent_target = say("upgrades.target_is_elsewhere")
        asked = context.settings.baseline_runtime
        context.settings = replace(
            context.settings,
            baseline_runtime=None if asked == "recorded" else asked,  # The ini's default.
            target_runtime=None,
            diagnosis_seconds=0,
        )

    def pytest_itemcollected(self, item: pytest.Item) -> None:
        self._items[Request.of(item)] = item

    @pytest.hookimpl(wrapper=True)
    def pytest_make_collect_report(
        self, collector: pytest.Collector
    ) -> Generator[None, pytest.CollectReport, pytest.CollectReport]:
        report = yield
        if report.skipped:
            self._uncollected[collector.path] = Answer("not_imported", _skip_reason(report))
        elif report.failed:
            text = report.longreprtext[-LONGEST_TRACEBACK:]
            self._uncollected[collector.path] = Answer.of_import_error(text)
        return report

    @pytest.hookimpl(wrapper=True)
    def pytest_collection(self, session: pytest.Session) -> Generator[None, object, object]:
        """If one folder's conftest.py cannot be imported, pytest gives up on all the files."""
        try:
            return (yield)
        except pytest.UsageError:
            if not self._uncollected:
                raise
        if others := [each for each in self._config.args if not self._why_uncollected(each)]:
            session.perform_collect(others)
        return True

    def _why_uncollected(self, file: str) -> Answer | None:
        reasons = (self._uncollected.get(each) for each in (Path(file), *Path(file).parents))
        return next(filter(None, reasons), None)

    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        phase = detach(report)
        problems = [check.problem for check in phase.checks if check.verdict == "error"]
        for each in filter(None, [*problems, phase.problem]):
            self._answers.append(Answer("failed", each.message, each.traceback or "", each.module))
        if report.skipped:
            self._answers.append(Answer("skipped", _skip_reason(report)))

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtestloop(self) -> bool:
        has_ended, request = threading.Event(), self._folder / protocol.REQUEST

        def wait_for_the_end() -> None:
            os.read(INPUT, 1)
            has_ended.set()

        threading.Thread(target=wait_for_the_end, daemon=True).start()
        while request.exists() or not has_ended.wait(POLL_SECONDS):
            if request.exists():
                asked = msgspec.json.decode(request.read_bytes(), type=Request)
                request.unlink()
                ended, translations = split_translations(self._record(asked))
                ended.translations = translations
                answer = msgspec.json.encode(ended)
                write_atomically(self._folder / protocol.ANSWER, answer)
        shutil.rmtree(self._folder / protocol.RECORDINGS, ignore_errors=True)
        return True

    def _record(self, request: Request) -> Answer:
        if (item := self._items.get(request)) is None:
            return self._why_uncollected(request.file) or Answer("not_found")
        # The next test is unknown until it is asked for, so a module's fixtures last until then.
        item.session._setupstate.teardown_exact(item)
        self._answers = []
        self._config.hook.pytest_runtest_protocol(item=item, nextitem=item.parent)
        return next(iter(self._answers), Answer("ran"))


def _skip_reason(report: pytest.TestReport | pytest.CollectReport) -> str:
    reason = report.longrepr[2] if isinstance(report.longrepr, tuple) else report.longreprtext
    return reason.removeprefix("Skipped: ").rstrip(".")
