"""Joins the ranks' reports through the disk, since their own channel may be what has failed."""

from __future__ import annotations

import time
from contextlib import suppress
from pathlib import Path

from filelock import FileLock
from msgspec import structs

from pytest_accuracy.errors import CannotCheck
from pytest_accuracy.report import start_run, write_reports
from pytest_accuracy.report.merging import merge
from pytest_accuracy.report.storage import read_report
from pytest_accuracy.results.comparison import Comparison
from pytest_accuracy.results.report import Report, TestResult
from pytest_accuracy.runtimes.ranks import Rank

POLL_SECONDS = 0.2
UNFINISHED = "The ranks have not all finished. Each one's own report is in its rank-N folder."


class Gathering:
    """A launch has no name that is surely new, so a mark counts only if it is newer than this
    rank's start, and a rank that waits keeps renewing its mark."""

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
                run.status, run.problems = "unfinished", [UNFINISHED]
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
            raise CannotCheck(f"Cannot join the ranks' reports in {self._out}: {error}") from error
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
        """By another rank. Writing it again would push the last launch's out of previous/."""
        with suppress(CannotCheck):
            return read_report(self._out).shards == report.shards
        return False


def join(reports: dict[Rank, Report], ranks: list[Rank]) -> Report:
    problems = [
        f"Rank {rank.number} did not finish in time. Raise accuracy_rank_wait; or, if the ranks "
        "share no disk, set it to 0 and join their folders with `pytest-accuracy report`."
        for rank in ranks
        if rank not in reports
    ]
    problems[:0] = _name_first_ranks(reports)
    for rank, report in reports.items():
        problems += [f"Rank {rank.number}: {each}" for each in report.run.problems]
        if report.blocks and not report.run.problems and not problems:
            problems.append(f"Rank {rank.number} has a test that could not be checked.")
        for test in report.tests:
            test.nodeid += f" (rank {rank.number})"
    joint = merge(list(reports.values()))
    status = joint.run.status if len(reports) == len(ranks) else "interrupted"
    joint.run = structs.replace(joint.shards[0], status=status, problems=problems)
    return joint


def _name_first_ranks(reports: dict[Rank, Report]) -> list[str]:
    """A collective passes a fault on to every rank, so the first is where it shows earliest."""
    failed: dict[str, dict[int, TestResult]] = {}
    for rank, report in reports.items():
        for test in report.tests:
            if test.blocks and test.verdict == "fail":
                failed.setdefault(test.nodeid, {})[rank.number] = test
    lines = []
    for nodeid, tests in failed.items():
        order = {number: _earliness(test) for number, test in tests.items()}
        tied = [number for number in tests if order[number] == min(order.values())]
        # The rank that has the fault can prove more of it than one that only receives it.
        first = max(tied, key=lambda number: _confidence(tests[number]))
        for test in tests.values():
            if test.first_divergence:
                test.first_divergence.rank = first
        at = tests[first].first_divergence
        where = f", at {at.module or 'the model'}" if at and at.module is not None else ""
        lines.append(
            f"Rank {first} diverges first in {nodeid}{where}. "
            f"{len(tests)} of {len(reports)} ranks diverge"
            + (f", {len(tied)} of them at that place." if len(tied) > 1 else ".")
        )
    return lines


def _confidence(test: TestResult) -> float:
    return max((cause.confidence for cause in test.standing_causes), default=0)


def _earliness(test: TestResult) -> tuple[int, int, int]:
    """The check, the step, and the number of calls that were over by then."""
    position, check = next(
        (each for each in enumerate(test.checks) if each[1].verdict == "fail"),
        (len(test.checks), None),
    )
    step = test.first_divergence.step if test.first_divergence else None
    rows = check.layers if isinstance(check, Comparison) else []
    last = list(range(len(rows)))
    for at, row in reversed(list(enumerate(rows))):
        if row.parent is not None and row.target_module is not None:
            last[row.parent] = max(last[row.parent], last[at])
    # A call ends just after its last descendant: of two that end together, the deeper is first.
    ends = (last[at] * len(rows) - at for at, row in enumerate(rows) if row.status == "fault")
    return position, step or 0, min(ends, default=len(rows) ** 2)
