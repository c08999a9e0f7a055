"""The line of the target's preprocessing at which it leaves the baseline's."""

from __future__ import annotations

import copy
import sys
from collections.abc import Callable
from types import FrameType
from typing import Any

from pytest_accuracy.numerics.difference import is_near
from pytest_accuracy.numerics.dtypes import Array
from pytest_accuracy.runtimes.arrays import as_array, is_array
from pytest_accuracy.runtimes.functions import place_in, plain_function
from pytest_accuracy.traces import tree
from pytest_accuracy.traces.code import Place

SAME_VALUE = 1e-5
MOST_VALUES = 200
"""A function that loops over its samples shows the same lines again and again."""


def parting_line(baseline: Any, target: Any, data: tuple[Any, Any], size: int) -> Place | None:
    """The first line that makes a batch of values after the last that the baseline has too."""
    place = place_in(target)
    if place is None or baseline is None:
        return place
    twins = [array for _, array in _trace(baseline, data[0])]
    made = [(line, a) for line, a in _trace(target, data[1]) if a.ndim > 1 and len(a) == size]
    # A mask beside wrong token ids is right, and does not clear their line.
    wrong = {line for line, a in made if not any(is_near(twin, a, SAME_VALUE) for twin in twins)}
    guilty = None
    for line, _ in made:
        guilty = (guilty or line) if line in wrong else None
    return Place(place.file, guilty) if guilty else place


def _trace(function: Callable[[Any], Any], data: Any) -> list[tuple[int, Array]]:
    """Each numeric array that the function's own lines make or change."""
    code = getattr(plain_function(function), "__code__", None)
    made: list[tuple[int, Array]] = []
    last: dict[str, Array] = {}
    line = 0

    def step(frame: FrameType, event: str, result: Any) -> Any:
        nonlocal line
        if frame.f_code is not code or len(made) > MOST_VALUES:
            return None
        values = dict(frame.f_locals, **{"<result>": result if event == "return" else None})
        for name, value in tree.leaves(values, is_array).items():
            array = as_array(value)
            if array.dtype.kind in "biuf" and not (name in last and is_near(last[name], array, 0)):
                last[name] = array.copy()
                made.append((line, last[name]))
        line = frame.f_lineno
        return step

    data, tracer = copy.deepcopy(data), sys.gettrace()
    sys.settrace(step)
    try:
        function(data)
    finally:
        sys.settrace(tracer)
    return made
