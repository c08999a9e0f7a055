"""The TF32, HF32 and similar switches that make a target drop digits on one operator."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import replace

from pytest_accuracy.checks.operators.comparing.pair import OperatorPair
from pytest_accuracy.checks.operators.comparing.surveying import Deviation
from pytest_accuracy.numerics.thresholds import LARGEST_TF32_GAP
from pytest_accuracy.runtimes.operators.implementation import Implementation
from pytest_accuracy.traces.switches import Switch


def affecting(target: Implementation, fault: Deviation) -> list[Switch]:
    """Those that are on, and that apply to a kernel which the operator runs."""
    if fault.dtype != "float32" or fault.kind != "values":
        return []
    runtime = target.runtime
    switches = [each for each in runtime.shortcuts(runtime.platform().device) if each.is_on]
    words = target.kernels(fault.worst()[0].case) if switches else []
    return [each for each in switches if any(re.search(each.kernels, word) for word in words)]


def explain(pair: OperatorPair, fault: Deviation, switches: Sequence[Switch]) -> bool:
    """Whether the fault is gone without them. Where one cannot be turned off, its size must do."""
    if not all(each.off for each in switches):
        return fault.size <= LARGEST_TF32_GAP
    exact = replace(pair, target=replace(pair.target, without=switches))
    reruns = (exact.run(each.case) for each in fault.results)
    return not any(each.worst(fault.part) or each.worst("output", "raises") for each in reruns)
