"""A card's fused attention kernel, which gives another result than its steps do one by one."""

from __future__ import annotations

import math
from collections.abc import Iterator

from pytest_accuracy.causes.coarse_kernels import allowance
from pytest_accuracy.causes.registry import register
from pytest_accuracy.engine.hypothesis import Hypothesis
from pytest_accuracy.engine.layer_fault import LayerFault
from pytest_accuracy.engine.prove import closes
from pytest_accuracy.messages import say, sentences
from pytest_accuracy.traces.changes import ExpandFusedKernels

WORD = "attention"


# First, since any experiment that watches operations would expand it too, and take the credit.
@register("guess", order=9, only=LayerFault)
def guesses(fault: LayerFault) -> Iterator[Hypothesis]:
    platform = fault.target.platform()
    if not platform.is_card or fault.target.structure.framework != "torch":
        return
    softmax = next((op for op in fault.traced().operations if op.word == "softmax"), None)
    changes = [ExpandFusedKernels(label=say("devices.attention_in_steps"))]
    if softmax is None or not closes(fault.attempt(changes)):
        return
    allowed = allowance(fault, changes) if math.isfinite(fault.error) else None
    accept = say("devices.or_accept", name=WORD, allowed=allowed) if allowed else None
    yield Hypothesis(
        kind="device_kernel",
        mistake=(platform.kind, WORD),
        domain="framework",
        summary=say("devices.fused_attention_differs", device=platform.device),
        hint=sentences(say("devices.spell_out_attention"), accept),
        accept={WORD: float(allowed)} if allowed else {},
        changes=changes,
        places=softmax.places[:1] or softmax.module.built_at[:1],
        operator=WORD,
    )
