"""Searches an operator that the user wrote for an edit that makes it agree."""

from __future__ import annotations

from collections.abc import Iterable
from functools import partial

import numpy as np

from pytest_accuracy.checks.operators.comparing.pair import CaseResult
from pytest_accuracy.checks.operators.explaining.triage import Explanation
from pytest_accuracy.checks.user_functions import search_in_function
from pytest_accuracy.engine.hypothesis import Fault, Finding
from pytest_accuracy.engine.judging.gaps import Gap
from pytest_accuracy.engine.lab import Lab
from pytest_accuracy.errors import CannotChange
from pytest_accuracy.messages import say
from pytest_accuracy.numerics.difference import is_near
from pytest_accuracy.numerics.dtypes import Array, rounding
from pytest_accuracy.numerics.thresholds import FLOORS, SUM_ROUNDINGS
from pytest_accuracy.runtimes.live.model import Model
from pytest_accuracy.runtimes.live.runner import Live
from pytest_accuracy.runtimes.operators.implementation import Implementation, first_line
from pytest_accuracy.settings import Side
from pytest_accuracy.traces.operands import is_real


def search(
    lab: Lab, explanation: Explanation, results: Iterable[CaseResult], seconds: float
) -> Finding | None:
    """`results` are all the cases. Those that are right must stay so."""
    pair, shown = explanation.pair, explanation.shown
    result = max(shown.results, key=lambda each: sum(o.size for o in each.expected.outputs))
    key = next((m.key for m in result.mismatches if m.key.part == "output"), None)
    if key is None or not (key.name or "0").isdigit() or shown.kind in ("raises", "varies"):
        return None
    index, case = int(key.name or 0), result.case
    mended = {each.case for fault in explanation.faults for each in fault.results}

    def output(side: Implementation) -> Array:
        outcome = side.run(case)
        if index >= len(outcome.outputs):
            raise CannotChange(first_line(outcome.error or IndexError(index)))
        return outcome.outputs[index]

    def objection() -> str:
        for before in results:
            # An edit may bring in a kernel that ends the process on an empty input.
            if before.case in mended or not (before.mismatches or before.case.family == "empty"):
                now = pair.run(before.case)
                is_same = all(
                    map(
                        partial(is_near, limit=limit),
                        before.expected.outputs,
                        now.expected.outputs,
                    )
                )
                if now.mismatches or not is_same:
                    return before.case.describe()
        return ""

    def runner(side: Side, implementation: Implementation) -> Live:
        runtime = implementation.runtime
        model = implementation.layer or Model(runtime, runtime.module_class(), side)
        return Live(model, lab.settings.memory_mb)

    right = result.expected.outputs[index]
    limit = FLOORS * SUM_ROUNDINGS * rounding(right.dtype.name if is_real(right) else "float32")
    like = Fault(
        lab=lab,
        stage="forward",
        gap=Gap("", np.inf, limit),
        subject=say("operators.the_result"),
        baseline=runner("baseline", pair.baseline),
        target=runner("target", pair.target),
        seconds=seconds,
    )
    runs = partial(output, pair.baseline), partial(output, pair.target)
    return search_in_function(like, *runs, objection)
