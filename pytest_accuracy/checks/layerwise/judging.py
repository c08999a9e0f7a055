"""Judges two models that are set up: measure, diagnose, then inspect beside the layers."""

from __future__ import annotations

from contextlib import nullcontext
from dataclasses import replace
from fnmatch import filter as matching

from pytest_accuracy.checks.layerwise import low_precision
from pytest_accuracy.checks.layerwise.conclusion import add, conclude
from pytest_accuracy.diagnosis.causes import compiled, placement
from pytest_accuracy.diagnosis.ranking import diagnose
from pytest_accuracy.errors import CannotCheck, ModelCrashed
from pytest_accuracy.measuring.baseline import LiveBaseline
from pytest_accuracy.measuring.measurement import Measurement
from pytest_accuracy.measuring.sides import Sides
from pytest_accuracy.results.comparison import Comparison
from pytest_accuracy.results.text import name_modules
from pytest_accuracy.runtimes.widening import is_narrow

SAME_KERNELS = (
    "torch_npu and MindSpore call the same kernels on Ascend, so the tolerance is 'exact'. For a "
    "port that orders its arithmetic differently, give tolerance=Tolerance(floors=30)."
)
OTHER_RANKS = "The model has collectives, so a gap behind one may be the fault of another rank."
SATURATES = (
    "The {} ran in Ascend's saturation mode: an overflow gives the largest number instead of Inf, "
    "and a NaN gives 0."
)


def judge(sides: Sides) -> Comparison:
    _require_matches(sides)
    if is_exact := sides.settings.tolerance == "auto" and _are_both_on_ascend(sides):
        sides = replace(sides, settings=replace(sides.settings, tolerance="exact"))
    alone = sides.baseline.alone() if isinstance(sides.baseline, LiveBaseline) else nullcontext()
    with alone, sides.target.runtime.on_its_own() as exchanges:
        measurement = Measurement(sides)
        if is_narrow(measurement.limits.precision):
            result = low_precision.judge(measurement)
        else:
            result = conclude(measurement, diagnose(measurement))
        add(result, placement.findings(measurement))
    try:
        add(result, compiled.findings(measurement))
    except ModelCrashed as crash:
        if result.verdict != "fail":
            raise
        result.notes.append(str(crash))
    if exchanges and result.verdict == "fail":
        result.notes.append(OTHER_RANKS)
    if is_exact:
        result.notes.append(SAME_KERNELS)
    for side, found in (("baseline", result.baseline), ("target", result.target)):
        if found and found.switches.get("overflow") == "saturation":
            result.notes.append(SATURATES.format(side))
    return result


def _are_both_on_ascend(sides: Sides) -> bool:
    """One through torch_npu and the other through MindSpore."""
    return (
        sides.share_kernels
        and sides.baseline.structure.framework != sides.target.structure.framework
    )


def _require_matches(sides: Sides) -> None:
    structures = (sides.baseline.structure, sides.target.structure)
    paths = [module.path for each in structures for module in each.modules[1:]]
    for pattern in sides.settings.ignore:
        if not matching([*paths, *filter(None, sides.baseline.calls[0].outputs)], pattern):
            raise CannotCheck(
                f"ignore entry {pattern!r} matches no module and no output. The models have "
                f"{name_modules(paths, 6)}. Correct the entry or remove it."
            )
