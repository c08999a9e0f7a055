"""Gathers the ranks' reports through the disk, since their own channel may be what has failed."""

from __future__ import annotations

import time
from contextlib import suppress
from pathlib import Path

from filelock import FileLock

from pytest_accuracy.errors import CannotCheck
from pytest_accuracy.messages import say
from pytest_accuracy.plugin.ranks.joining import join
from pytest_accuracy.report import start_run, write_reports
from pytest_accuracy.report.storage import read_report
from pytest_accuracy.results.report import Report
from pytest_accuracy.runtimes.ranks import Rank

POLL_SECONDS = 0.2


class Gathering:
    """Each rank leaves a mark when it has finished. A launch has no unique id, so a mark counts
    only if it is newer than this rank's start, and a rank that waits keeps renewing its own."""

    def __init__(self, out: Path, rank: Rank, lang: str) -> None:
        self._out, self._rank, self._lang = out, rank, lang
        self._ranks = [Rank(number, rank.of) for number in range(rank.of)]
        self._started = 0

    def begin(self) -> None:
        with suppress(OSError, CannotCheck):  # The rank's own report says what is wrong.
            self._mark(self._rank).parent.mkdir(parents=True, exist_ok=True)
            self._mark(self._rank).unlink(missing_ok=True)
            clock = self._mark(self._rank).with_name(".started")
            clock.touch()  # The disk's clock, which all machines share.
            self._started = clock.stat().st_mtime_ns
            if self._rank.number == 0:
                run = start_run(["pytest"])
                run.status, run.problems = "unfinished", [say("plugin.ranks_unfinished")]
                write_reports(Report(run=run, tests=[]), self._out, self._lang)

    def finish(self, seconds: float) -> tuple[Path, list[str]]:
        """The joint page, and what is wrong with the run as a whole."""
        try:
            done = self._wait(seconds)
            with FileLock(self._out / ".ranks.lock"):
                report = join({r: read_report(self._out / r.folder) for r in done}, self._ranks)
                if not self._is_written(report):
                    write_reports(report, self._out, self._lang)
        except OSError as error:
            raise CannotCheck(
                say("plugin.cannot_join_ranks", out=self._out, error=error)
            ) from error
        return self._out / "report.html", report.run.problems

    def _wait(self, seconds: float) -> list[Rank]:
        deadline = time.monotonic() + seconds
        while True:
            self._mark(self._rank).touch()
            done = [each for each in self._ranks if each == self._rank or self._is_done(each)]
            if done == self._ranks or time.monotonic() >= deadline:
                self._mark(self._rank).touch()  # For a rank that began only after the last touch.
                return done
            time.sleep(POLL_SECONDS)

    def _mark(self, rank: Rank) -> Path:
        return self._out / rank.folder / "meta/.finished"

    def _is_done(self, rank: Rank) -> bool:
        with suppress(FileNotFoundError):
            return self._mark(rank).stat().st_mtime_ns > self._started
        return False

    def _is_written(self, report: Report) -> bool:
        """Whether another rank has written it already."""
        with suppress(CannotCheck):
            return read_report(self._out).shards == report.shards
        return False
