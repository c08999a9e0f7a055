"""Under torchrun or msrun: each rank reports on its own, and one report then joins them."""

from __future__ import annotations

import os
from pathlib import Path
from typing import TYPE_CHECKING

import pytest

from pytest_accuracy.errors import CannotCheck
from pytest_accuracy.plugin.options import COUNT_TYPE, OUT, language
from pytest_accuracy.plugin.reporting.controller import CONTROLLER

if TYPE_CHECKING:
    from pytest_accuracy.runtimes.ranks import Rank

LAUNCHED = ("LOCAL_RANK", "MS_ROLE")


def pytest_addoption(parser: pytest.Parser) -> None:
    text = "Seconds that a rank waits for the others' reports; 0 for ranks that share no disk."
    parser.addini("accuracy_rank_wait", text, type=COUNT_TYPE, default=600)


def pytest_configure(config: pytest.Config) -> None:
    if hasattr(config, "workerinput") or not any(name in os.environ for name in LAUNCHED):
        return
    from pytest_accuracy.runtimes.ranks import current_rank

    if os.environ.get("MS_ROLE") == "MS_SCHED":  # It runs the tests' command too, and is no rank.
        config.stash[OUT] /= "scheduler"
    elif rank := current_rank():
        config.pluginmanager.register(RankPlugin(config, rank))


class RankPlugin:
    def __init__(self, config: pytest.Config, rank: Rank) -> None:
        from pytest_accuracy.plugin.ranks.gathering import Gathering

        try:
            self._seconds = int(config.getini("accuracy_rank_wait"))
        except (TypeError, ValueError) as error:
            raise pytest.UsageError(f"accuracy_rank_wait: {error}. Give whole seconds.") from error
        self._config = config
        self._gathering = Gathering(config.stash[OUT], rank, language(config))
        self._page: Path | None = None
        self._lines: list[str] = []
        self._has_begun = False
        config.stash[OUT] /= rank.folder

    def pytest_accuracy_selected(self) -> None:
        if self._seconds and not self._has_begun:
            self._has_begun = True
            self._gathering.begin()

    @pytest.hookimpl(trylast=True)
    def pytest_sessionfinish(self, session: pytest.Session) -> None:
        """Every rank waits, since a launcher ends them all as soon as one exits with a failure."""
        controller = self._config.stash.get(CONTROLLER, None)
        if not (self._seconds and controller and controller.reports):
            return
        self.pytest_accuracy_selected()
        is_interrupted = session.exitstatus == pytest.ExitCode.INTERRUPTED
        try:
            self._page, self._lines = self._gathering.finish(0 if is_interrupted else self._seconds)
        except CannotCheck as error:
            self._lines = [str(error)]
        if self._lines and session.exitstatus == pytest.ExitCode.OK:
            session.exitstatus = pytest.ExitCode.TESTS_FAILED

    def pytest_accuracy_summary(self, terminal: pytest.TerminalReporter) -> None:
        from pytest_accuracy.messages import say

        for line in self._lines:
            terminal.line(line, red=True)
        if self._page:
            terminal.line(say("plugin.ranks_report_path", path=self._page))
