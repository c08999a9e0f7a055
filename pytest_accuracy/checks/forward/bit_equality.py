"""torch_npu against MindSpore on Ascend. Both can call the same kernels, and so agree in every bit.

A port that does not is still right, so this is only a note on how to get there.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator

from pytest_accuracy.catalogue import layers
from pytest_accuracy.engine.judging.measurement import Measurement
from pytest_accuracy.messages import say
from pytest_accuracy.results.text import name_modules
from pytest_accuracy.traces.runner import Runner
from pytest_accuracy.traces.structure import Module


def notes(measurement: Measurement) -> Iterator[str]:
    sides = measurement.sides
    kinds = [side.platform().kind for side in (sides.baseline, sides.target)]
    if kinds != ["npu", "Ascend"] or not sides.isolates:
        return
    unequal = [each for each in measurement.having("ok", "fault", "accepted") if each.error]
    if not unequal and not measurement.fails:
        yield say("devices.bit_equal")
    if not sides.settings.layers:
        return
    is_exact = sides.settings.tolerance == "exact"
    by_advice = defaultdict(list)
    for each in unequal:
        # A gap that is more than rounding has a cause of its own.
        if each.state == "ok" or (is_exact and each.error <= measurement.limits.near):
            by_advice[_advice(sides.target, measurement.scope_of(each).module)].append(each)
    for advice, boundaries in by_advice.items():
        modules = name_modules(measurement.blamed_paths(boundaries))
        yield say("devices.not_bit_equal", modules=modules, advice=advice)


def _advice(target: Runner, module: Module) -> str:
    kind = layers.kind_of(module)
    if not module.builtin or module.children:
        return say("devices.use_mint_functions")
    if not layers.is_legacy(module):
        return say("devices.already_mint")
    if not target.find(f"mint.nn.{kind}"):
        return say("devices.no_mint_layer", type=module.type)
    has_bias = layers.in_torch_terms(module).get("bias") is True
    message = "devices.bias_is_apart" if has_bias else "devices.use_mint_layer"
    return say(message, type=module.type, kind=kind)
