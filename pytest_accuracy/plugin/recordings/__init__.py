"""Recordings in baselines/: the flags that write them, and what a run did with them."""

from __future__ import annotations

from collections.abc import Generator
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

import pytest

from pytest_accuracy.plugin.options import OUT, folder_of

if TYPE_CHECKING:
    from pytest_accuracy.checks.context import Context
    from pytest_accuracy.recordings import folder as recordings
    from pytest_accuracy.results.report import Report, TestResult

RECORDINGS: pytest.StashKey[recordings.RecordingFolder] = pytest.StashKey()
WRITTEN = "accuracy_recordings"


def pytest_addoption(parser: pytest.Parser) -> None:
    group = parser.getgroup("accuracy")
    group.addoption(
        "--accuracy-record",
        action="store_true",
        help="Store each test's baseline, for --accuracy-baseline=recorded.",
    )
    group.addoption(
        "--accuracy-compact",
        action="store_true",
        help="Record summaries in place of tensors: small, but no cause can be proven from them.",
    )
    parser.addini("accuracy_compact", "Default for --accuracy-compact.", type="bool")


def pytest_configure(config: pytest.Config) -> None:
    if config.getoption("accuracy_record") and config.getoption("accuracy_baseline") == "recorded":
        raise pytest.UsageError(
            "--accuracy-record runs the baseline, and --accuracy-baseline=recorded does not. "
            "Give one of them."
        )
    if not hasattr(config, "workerinput"):
        config.pluginmanager.register(Summary())


def _folder(config: pytest.Config) -> Path:
    return folder_of(config, "recordings", config.getoption("accuracy_recordings"))


def pytest_accuracy_context(item: pytest.Item, context: Context) -> None:
    from pytest_accuracy.plugin.workers import without_group
    from pytest_accuracy.recordings.folder import RecordingFolder
    from pytest_accuracy.runtimes.ranks import current_rank

    config, rank = item.config, current_rank()
    is_compact = config.getoption("accuracy_compact") or config.getini("accuracy_compact")
    context.recordings = item.stash[RECORDINGS] = RecordingFolder(
        folder=_folder(config),
        test=without_group(item.nodeid),
        root=config.rootpath,
        rank=rank and rank.number,
        is_recording=config.getoption("accuracy_record"),
        form="compact" if is_compact else "full",
        replaced=config.stash[OUT] / "replaced",
    )
    fixtures = item.session._fixturemanager
    context.has_fixture = lambda name: bool(fixtures.getfixturedefs(name, item))
    if context.recordings.is_recording and context.settings.baseline_runtime == "recorded":
        context.settings = replace(context.settings, baseline_runtime=None)  # The ini's default.


@pytest.hookimpl(wrapper=True)
def pytest_runtest_call(item: pytest.Item) -> Generator[None]:
    """Skips only at the end, so that the test's later checks are recorded too."""
    __tracebackhide__ = True
    yield
    if RECORDINGS in item.stash and (reason := item.stash[RECORDINGS].absent_target):
        from pytest_accuracy.messages import say, sentences

        pytest.skip(sentences(say("plugin.only_recorded"), reason))


@pytest.hookimpl(tryfirst=True)
def pytest_accuracy_result(test: TestResult) -> None:
    from pytest_accuracy.messages import say

    if test.verdict == "pass" and (test.skip_reason or "").startswith(say("plugin.only_recorded")):
        test.verdict = "skip"


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(
    item: pytest.Item, call: pytest.CallInfo[None]
) -> Generator[None, pytest.TestReport, pytest.TestReport]:
    report = yield
    if call.when == "teardown" and RECORDINGS in item.stash:
        import msgspec

        from pytest_accuracy.messages.translations import as_plain_text

        vars(report)[WRITTEN] = msgspec.json.encode(
            as_plain_text(item.stash[RECORDINGS].written)
        ).decode()
        del item.stash[RECORDINGS]
    return report


class Summary:
    def __init__(self) -> None:
        self._written: list[str] = []
        self._lines: list[str] = []

    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        if WRITTEN in vars(report):
            self._written.append(vars(report).pop(WRITTEN))

    def pytest_accuracy_finished(self, session: pytest.Session, report: Report) -> None:
        from pytest_accuracy.plugin.recordings.summary import summarise

        self._lines = summarise(report, self._written, _folder(session.config), session.config)

    def pytest_accuracy_summary(self, terminal: pytest.TerminalReporter) -> None:
        for line in self._lines:
            terminal.line(line)
