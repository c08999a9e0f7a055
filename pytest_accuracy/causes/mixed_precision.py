"""A layer that mixed precision runs in 16 bits, in a model that is otherwise wider."""

from __future__ import annotations

from collections.abc import Iterator

from pytest_accuracy.causes.registry import register
from pytest_accuracy.engine.hypothesis import Hypothesis
from pytest_accuracy.engine.layer_fault import LayerFault
from pytest_accuracy.messages import say
from pytest_accuracy.numerics.dtypes import is_16_bit
from pytest_accuracy.results.causes import Values
from pytest_accuracy.traces.changes import IgnoreMixedPrecision


@register("difference", order=2, only=LayerFault)
def differences(fault: LayerFault) -> Iterator[Hypothesis]:
    call, wide = fault.segment.scope, fault.measurement.limits.precision
    narrow = call.mixed_precision
    if narrow and not is_16_bit(wide) and not fault.segment.call_matches[0].mixed_precision:
        outermost = [each for each in call.lineage() if each.mixed_precision][-1]
        is_marked = outermost.module.mixed_precision
        yield Hypothesis(
            kind="mixed_precision",
            mistake=(narrow,),
            domain="dtype",
            summary=say(
                "causes.mixed_precision", type=outermost.module.type, narrow=narrow, wide=wide
            ),
            hint=say("causes.leave_mixed_precision", wide=wide),
            changes=[IgnoreMixedPrecision(label=wide)],
            places=outermost.module.built_at[:1]
            if is_marked or not outermost.site
            else [outermost.site],
            values=[Values(name="dtype", baseline=wide, target=narrow)],
        )
