"""How the two sides' inputs differ, and which line of the target's preprocessing made them so."""

from __future__ import annotations

from types import FrameType
from typing import Any

from pytest_accuracy.checks.metrics.streaming.pipeline import Pipeline
from pytest_accuracy.messages import say, sentences
from pytest_accuracy.numerics.difference import difference, is_near
from pytest_accuracy.numerics.dtypes import Array
from pytest_accuracy.numerics.relations import relate
from pytest_accuracy.results.text import figure
from pytest_accuracy.runtimes.arrays import Inputs, as_array, is_array
from pytest_accuracy.runtimes.crashes import our_own_code
from pytest_accuracy.runtimes.functions import plain_function
from pytest_accuracy.source.frames import traced_by
from pytest_accuracy.traces import tree

SAME_VALUE = 1e-5
MOST_VALUES = 200
"""A function that loops over its samples shows the same lines again and again."""


Traced = list[tuple[int, Array]]
"""Arrays in the order in which they were made, each with the number of its line."""


def input_difference(baseline: Inputs, target: Inputs, row: int) -> str | None:
    """Describes the first argument that differs, and one that only one side gets.

    Both, since an extra one may be harmless, as when a newer tokenizer adds token_type_ids.
    """
    before, after = baseline.arrays(), target.arrays()
    found = [_first_difference(before, after, row)]
    for name in sorted(before.keys() ^ after.keys())[:1]:
        side = "baseline" if name in before else "target"
        found.append(say("metrics.one_sided_input", side=side, name=name))
    return sentences(*found) or None


def _first_difference(before: dict[str, Array], after: dict[str, Array], row: int) -> str | None:
    for name, old in before.items():
        new = after.get(name, old)
        if old.dtype.kind in "OSU" or difference(old, new).error <= SAME_VALUE:
            continue
        if old.ndim == new.ndim == 2 and old.dtype.kind in "iu" and row < min(len(old), len(new)):
            pairs = enumerate(zip(old[row], new[row], strict=False))
            if (at := next((i for i, (a, b) in pairs if a != b), None)) is not None:
                got, wanted = (ids[row, at : at + 4].tolist() for ids in (new, old))
                return say(
                    "metrics.input_value_differs", name=name, target=got, baseline=wanted, at=at
                )
        if relation := relate(old, new, SAME_VALUE):
            return say("metrics.input_is", name=name, relation=relation.words)
        if old.shape != new.shape:
            return say(
                "metrics.input_shape_differs", name=name, target=new.shape, baseline=old.shape
            )
        return say("metrics.input_differs_by", name=name, error=figure(difference(old, new).error))
    return None


def diverging_line(baseline: Traced, target: Traced, size: int) -> int | None:
    """The target's first wrong line after the last one whose values the baseline has too."""
    batches = [(line, array) for line, array in target if array.ndim > 1 and len(array) == size]
    # One unmatched value makes a line wrong: a tokenizer gives a right mask beside wrong ids.
    wrong = {
        line
        for line, array in batches
        if not any(is_near(expected, array, SAME_VALUE) for _, expected in baseline)
    }
    first = None
    for line, _ in batches:
        first = (first or line) if line in wrong else None
    return first


def traced_values(pipeline: Pipeline, data: Any, seed: int) -> Traced:
    """Runs `preprocess` again, and keeps each numeric array that its own lines make or change."""
    code = getattr(plain_function(pipeline.preprocess), "__code__", None)
    made: Traced = []
    last: dict[str, Array] = {}
    line = 0

    def step(frame: FrameType, event: str, result: Any) -> Any:
        nonlocal line
        if frame.f_code is not code or len(made) > MOST_VALUES:
            return None
        values = dict(frame.f_locals, **{"<result>": result if event == "return" else None})
        with our_own_code():
            arrays = {n: as_array(value) for n, value in tree.leaves(values, is_array).items()}
        for name, array in arrays.items():
            if array.dtype.kind in "biuf" and not (name in last and is_near(last[name], array, 0)):
                last[name] = array.copy()
                made.append((line, last[name]))
        line = frame.f_lineno
        return step

    with traced_by(step):
        pipeline.preprocessed(data, seed)
    return made
