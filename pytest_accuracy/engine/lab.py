"""Where experiments run. Nothing that happens in a diagnosis can change or lose the verdict."""

from __future__ import annotations

import hashlib
import os
import sys
import time
import traceback
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, TypeVar

from pytest_accuracy.deadlines import Deadline, Expired, enforced
from pytest_accuracy.errors import CannotCheck, Explained, OurBug
from pytest_accuracy.messages import say
from pytest_accuracy.results.check import Check
from pytest_accuracy.results.text import count
from pytest_accuracy.settings import Settings
from pytest_accuracy.source.files import Sources

if TYPE_CHECKING:
    from pytest_accuracy.engine.hypothesis import Finding

DEFAULT_SECONDS, DEFAULT_PLAIN_RUNS = 60.0, 20
"""A diagnosis may take the longer of these."""
EXPERIMENT_SECONDS, EXPERIMENT_RUNS = 5.0, 30
"""So may one experiment. Tracing its operations makes it up to 20 times slower than a plain run."""
RAISE_BUGS = "PYTEST_ACCURACY_RAISE_BUGS"
"""An environment variable. With it, an exception of ours is raised instead of being reported."""
T = TypeVar("T")


class BudgetSpent(Explained):
    """The message says which budget, and how to raise it."""


def diagnose(
    result: Check, settings: Settings, explain: Callable[[Lab], None], plain_seconds: float = 0.0
) -> None:
    """Stores the verdict, and then lets `explain` add causes to the result, within the budget."""
    state, allowed = settings.diagnosis, settings.diagnosis_seconds
    is_outermost, began = state.deadline is None, time.monotonic()
    if allowed is None:
        allowed = max(DEFAULT_SECONDS, DEFAULT_PLAIN_RUNS * plain_seconds)
    if is_outermost:
        if result.verdict == "fail":
            settings.store_verdict(result)
        state.deadline = Deadline(began + allowed - state.seconds_spent)
    lab = Lab(settings, state.deadline, allowed)
    try:
        if allowed:
            with lab.catching():
                explain(lab)
        else:
            state.stopped = say("engine.no_diagnosis")
    finally:
        if is_outermost:
            state.deadline = None
            state.seconds_spent += time.monotonic() - began
    if lab.too_slow and not any(cause.proof for cause in result.root_causes):
        slow = count(lab.too_slow, "experiment")
        state.stopped = state.stopped or say("engine.experiments_stopped", experiments=slow)
    result.files |= lab.files | state.files
    result.diagnosis_stopped = state.stopped


def report_bug(error: BaseException, files: dict[str, str]) -> str:
    """Puts the traceback of an exception of ours into `files`, and returns words for it."""
    if isinstance(error, OurBug) and error.__cause__:
        error = error.__cause__
    if os.environ.get(RAISE_BUGS):
        raise error
    text = "".join(traceback.format_exception(error))
    path = f"bugs/traceback-{hashlib.sha256(text.encode(errors='replace')).hexdigest()[:8]}.txt"
    files[path] = text
    first_line = str(error).partition("\n")[0][:200]
    return say("engine.our_bug", type=type(error).__name__, first_line=first_line, path=path)


@dataclass
class Obstacle:
    reason: str | None = None
    """Why a block did not finish."""


class Lab:
    """One diagnosis: its budget, and what it has found so far.

    A lab without a deadline is for the few experiments that a verdict depends on, such as those
    that tell whose gap `accept` names. It lets an exception of ours through, since hiding one could
    cause a false pass.
    """

    def __init__(
        self, settings: Settings, deadline: Deadline | None = None, seconds: float = 0.0
    ) -> None:
        self.settings, self.sources = settings, Sources(settings.root)
        self.experiments = 0
        self.too_slow = 0
        """The number of experiments that were stopped."""
        self.findings: list[Finding] = []
        self.files: dict[str, str] = {}
        self.remembered: dict[object, Any] = {}
        """For work that all its faults share."""
        self._deadline, self._seconds = deadline, seconds
        # A low budget may cut a diagnosis short, but it must not change a verdict.
        self._most = max(settings.experiments, 0 if deadline else Settings.experiments)
        self._out_of_time = say("engine.out_of_time", seconds=seconds)

    def require_time(self) -> None:
        if self._deadline and self._deadline.has_passed:
            self._deadline.is_served = True
            self.settings.diagnosis.stopped = self.settings.diagnosis.stopped or self._out_of_time
            raise BudgetSpent(self._out_of_time)

    def has_time_to_search(self) -> bool:
        """A long search ends early, so that there is time left to prove what it has located."""
        if self._deadline and self._deadline.at - time.monotonic() < self._seconds / 4:
            self.settings.diagnosis.stopped = self.settings.diagnosis.stopped or self._out_of_time
            return False
        return True

    def experiment(
        self, subject: str, run: Callable[[], T], seconds: float = 0.0, cost: int = 1
    ) -> T | None:
        """What `run` returns; None if the model crashes in it, or takes far over `seconds`."""
        self.require_time()
        if self.experiments + cost > self._most:
            raise BudgetSpent(say("engine.out_of_experiments"))
        self.experiments += cost
        self.settings.progress(say("engine.diagnosing", subject=subject, number=self.experiments))
        return self._timed(run, max(EXPERIMENT_SECONDS, EXPERIMENT_RUNS * seconds))

    def _timed(self, run: Callable[[], T], seconds: float) -> T | None:
        own, modules = Deadline.after(seconds), len(sys.modules)
        try:
            with enforced(own), warnings.catch_warnings():
                warnings.simplefilter("ignore")  # They would be about code that nobody wrote.
                return run()
        except Expired as expired:
            if expired.deadline is not own:
                raise
            if len(sys.modules) > modules:  # The time may have gone on imports, which are now done.
                return self._timed(run, seconds)
            self.too_slow += 1
        except CannotCheck:  # The model crashed, or refused the change.
            pass
        return None

    @contextmanager
    def contained(self) -> Iterator[Obstacle]:
        """As `catching`, and it also interrupts the block when the deadline passes."""
        timed = enforced(self._deadline) if self._deadline else nullcontext()
        with self.catching() as obstacle, timed:
            yield obstacle

    @contextmanager
    def catching(self) -> Iterator[Obstacle]:
        """A spent budget, a crash of the model or a bug of ours ends only this block."""
        obstacle, state = Obstacle(), self.settings.diagnosis
        try:
            yield obstacle
        except BudgetSpent as spent:
            obstacle.reason = str(spent)
        except Expired as expired:
            if expired.deadline is not self._deadline:
                raise
            expired.deadline.is_served = True  # What was found must still be written up.
            obstacle.reason = self._out_of_time
            state.stopped = state.stopped or obstacle.reason
        except CannotCheck as error:
            obstacle.reason = str(error)
            state.stopped = state.stopped or say("engine.part_could_not_run", error=error)
        except (Exception, OurBug) as error:
            if self._deadline is None:
                raise
            obstacle.reason = say("engine.search_met_bug")
            state.stopped = say("engine.diagnosis_incomplete", bug=report_bug(error, state.files))
