"""Brings a function of the user's that is no layer to the search for a cause in the code.

It may be preprocessing, a metric, a decoding loop or an operator.
"""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import islice

from pytest_accuracy.causes.code.difference import WrongValue
from pytest_accuracy.causes.code.search import explain
from pytest_accuracy.engine.hypothesis import Fault, Finding
from pytest_accuracy.engine.judging.gaps import Gap
from pytest_accuracy.engine.prove import prove
from pytest_accuracy.numerics.difference import relative_error
from pytest_accuracy.numerics.dtypes import Array
from pytest_accuracy.numerics.values import Value
from pytest_accuracy.traces.changes import Change


@dataclass(eq=False, kw_only=True)
class WrongCode(Fault):
    """One run of the user's code goes wrong. An edit must also make all the other runs right."""

    error: Callable[[], float]
    """Makes that run."""
    objection: Callable[[], str]
    """Makes all the runs, on both sides, and says what is still wrong."""
    whole_seconds: float = 0.0

    def measure(self, changes: Sequence[Change]) -> Gap | None:
        with self.target.changed(changes):
            return replace(self.gap, error=self.error())

    def spoils_others(self, changes: Sequence[Change]) -> bool:
        def objection() -> str:
            with self.target.changed(changes):
                return self.objection()

        is_fix = all(change.is_fix for change in changes)
        return is_fix and self.lab.experiment(self.subject, objection, self.whole_seconds) != ""

    def search(self, code: Code, most: int | None = None) -> Finding | None:
        """The edit that fixes it, or else its line. None if the value is not made in source."""
        guesses = islice(explain(WrongValue(fault=self, **vars(code))), most)
        return next(iter(prove(self, guesses=guesses)), None) if self.gap.is_fault else None


@dataclass
class Code:
    """The fields of a `WrongValue`."""

    wrong: Array
    right: Array
    run_target: Callable[[], object]
    run_baseline: Callable[[], object] | None = None
    known: Mapping[str, Value] = field(default_factory=dict)


def search_in_function(
    like: Fault,
    baseline: Callable[[], Array],
    target: Callable[[], Array],
    objection: Callable[[], str],
) -> Finding | None:
    """For two functions that should return one array. `like` has the runners and the limit."""
    right, wrong = baseline(), target()
    fault = WrongCode(
        lab=like.lab,
        stage=like.stage,
        gap=replace(like.gap, error=relative_error(right, wrong)),
        subject=like.subject,
        baseline=like.baseline,
        target=like.target,
        seconds=like.seconds,
        whole_seconds=like.seconds,
        error=lambda: relative_error(right, target()),
        objection=objection,
    )
    return fault.search(Code(wrong, right, target, baseline))
