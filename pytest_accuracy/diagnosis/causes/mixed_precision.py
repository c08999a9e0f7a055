"""A layer that mixed precision runs in 16 bits, in a model that is otherwise wider."""

from __future__ import annotations

from collections.abc import Iterator

from pytest_accuracy.diagnosis.case import Case
from pytest_accuracy.diagnosis.hypothesis import Hypothesis
from pytest_accuracy.results.causes import Values
from pytest_accuracy.runtimes.widening import is_narrow


def differences(case: Case) -> Iterator[Hypothesis]:
    call, wide = case.stretch.scope, case.lab.measurement.limits.precision
    narrow = call.mixed_precision
    if narrow and not is_narrow(wide) and not case.stretch.partners[0].mixed_precision:
        outermost = [each for each in call.lineage() if each.mixed_precision][-1]
        is_marked = case.target.runtime.mixed_precision(outermost.module.native)
        yield Hypothesis(
            kind="mixed_precision",
            mistake=(narrow,),
            domain="dtype",
            summary=f"{outermost.module.type} runs in {narrow} (mixed precision); the baseline's "
            f"in {wide}.",
            hint=f"Keep it in {wide}: take it out of `to_float` or `autocast`.",
            change=wide,
            mend=case.target.runtime.in_float32,
            is_local=True,
            places=outermost.module.built_at[:1]
            if is_marked or not outermost.site
            else [outermost.site],
            values=[Values(name="dtype", baseline=wide, target=narrow)],
        )
