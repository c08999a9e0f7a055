"""For one of the target's steps, the baseline's values that it was likeliest meant to have."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice

import numpy as np

from pytest_accuracy.causes.code.agreement import Contents
from pytest_accuracy.causes.code.difference import Difference
from pytest_accuracy.numerics.dtypes import Array, is_float
from pytest_accuracy.numerics.layouts import arrangements, squeezed
from pytest_accuracy.numerics.masks import fitted
from pytest_accuracy.numerics.norms import correlation
from pytest_accuracy.numerics.values import Value
from pytest_accuracy.traces.expressions import Step

MOST_CANDIDATES = 4
MOST_SOURCES = 40
MOST_LAYOUTS = 4
SAMPLE = 2039  # A prime, so that the sample seldom keeps to one channel.


@dataclass(frozen=True, eq=False)
class Wanted:
    value: Value
    """In the layout of the target's step."""
    source: Step | None
    """The baseline's step that has it."""


def candidates(difference: Difference, step: Step) -> list[Wanted]:
    assert step.value is not None
    agreement = difference.agreement
    own = agreement.contents(step.value)
    if not own.size:
        return []
    with np.errstate(all="ignore"):
        scored = list(_masks(difference, own) if own.mask is not None else ())
        scored += _arranged(difference, own)
    found: list[Wanted] = []
    for _, array, source in sorted(scored, key=lambda each: each[0]):
        value = Value.of(array)
        if not any(agreement.is_equal(value, v) for v in (own.value, *(w.value for w in found))):
            found.append(Wanted(value, source))
        if len(found) == MOST_CANDIDATES:
            break
    return [*found, *islice(_of_other_shapes(difference, step), 2)]


def _arranged(difference: Difference, own: Contents) -> Iterator[tuple[float, Array, Step]]:
    """A faulty value keeps its correlation with the right one, or else at least its spread."""
    shape = own.value.shape
    actual, is_suspect = _sampled(own.unmasked()), not difference.in_baseline.has(own.value)
    for source, theirs in list(_of_its_size(difference, own).items())[:MOST_SOURCES]:
        scale = np.abs(theirs.quantiles).sum() + np.abs(own.quantiles).sum()
        spread = np.abs(theirs.quantiles - own.quantiles).sum() / (scale or 1)
        # A value that the target has already is wanted again only if a step is one too many.
        penalty = 0.1 * difference.in_target.has(theirs.value) * (1 if is_suspect else 3)
        penalty += 0.05 * (squeezed(theirs.value.shape) != squeezed(shape))
        forms = (arrangements(each, shape) for each in (theirs.value.read(), theirs.unmasked()))
        for array, unmasked in islice(zip(*forms, strict=True), MOST_LAYOUTS):
            likeness = np.nan_to_num(correlation(_sampled(unmasked), actual))
            likeness = max(likeness, -likeness - 0.2)  # A sign may be flipped.
            yield float(1 - likeness + spread + penalty), array, source


def _of_its_size(difference: Difference, own: Contents) -> dict[Step, Contents]:
    """The earliest first, and each value once."""
    found: dict[object, tuple[Step, Contents]] = {}
    for source in difference.wanted:
        theirs = difference.agreement.contents(source.value) if source.value else None
        if theirs and theirs.size > own.size > 1:
            theirs = difference.agreement.contents(theirs.core)
        is_alike = theirs and is_float(theirs.value.dtype) == is_float(own.value.dtype)
        if theirs and is_alike and theirs.size == own.size:
            found.setdefault(theirs.fingerprint, (source, theirs))
    return dict(found.values())


def _sampled(array: Array) -> Array:
    return array.flat[:: max(array.size // SAMPLE, 1)]


def _masks(difference: Difference, own: Contents) -> Iterator[tuple[float, Array, Step]]:
    """Each of the baseline's masks, with the shape and the two values of the target's."""
    array = own.value.read()
    for source in difference.wanted:
        pattern = difference.agreement.contents(source.value).mask if source.value else None
        for form in () if pattern is None else fitted(pattern, array.shape):
            for upper in (form, ~form):
                share = float((upper != own.mask).mean())
                yield share - 1, np.where(upper, array.max(), array.min()), source


def _of_other_shapes(difference: Difference, step: Step) -> Iterator[Wanted]:
    """If the wrong value has the wrong shape, so may the step that is to blame."""
    if step.value and difference.code.wrong.shape != difference.code.right.shape:
        own = step.value
        for source in difference.wanted:
            if (theirs := source.value) and not difference.in_target.has(theirs):
                is_alike = len(theirs.shape) == len(own.shape) and theirs.dtype == own.dtype
                if is_alike and theirs.shape != own.shape and theirs.shape[:1] == own.shape[:1]:
                    yield Wanted(theirs, source)
