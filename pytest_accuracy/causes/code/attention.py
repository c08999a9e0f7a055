"""Says which positions one side attends to and the other does not, whatever form its mask has."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

import numpy as np

from pytest_accuracy.causes.code.difference import Difference
from pytest_accuracy.messages import say
from pytest_accuracy.numerics.difference import masked_positions
from pytest_accuracy.numerics.dtypes import Array, is_float, widen
from pytest_accuracy.numerics.layouts import regroups
from pytest_accuracy.numerics.masks import fitted
from pytest_accuracy.numerics.values import Value
from pytest_accuracy.traces.calls import Operation

UNDERFLOW = 80
"""A score that is this far below the largest gets no weight, with or without a mask."""


def wrongly_attended(difference: Difference, masks: dict[str, Array]) -> str | None:
    """`masks` are the target's own, by name, to say where the positions are."""
    for theirs, ours in _hidden_pairs(difference):
        sentences = {
            "causes.attends_too_much": theirs & ~ours,
            "causes.attends_too_little": ours & ~theirs,
        }
        for kind, wrong in sentences.items():
            if wrong.any():
                return say(kind, positions=_positions(wrong, masks))
    return None


def plainly(value: np.generic) -> str:
    return str(value) if isinstance(value, np.bool_) else f"{value.item():g}"


def _hidden_pairs(difference: Difference) -> Iterator[tuple[Array, Array]]:
    """What the baseline hides and what the target does: in a wrong mask, or in a softmax."""
    code = difference.code
    if code.wrong.ndim > 1 and code.right.ndim > 1:
        theirs, ours = (_hidden_by(each) for each in (code.right, code.wrong))
        if theirs is not None and ours is not None:
            yield from ((each, ours) for each in list(fitted(theirs, ours.shape))[:1])
    scores = zip(
        _softmaxes(code.baseline_operations), _softmaxes(code.target_operations), strict=False
    )
    for expected, actual in scores:
        if regroups(expected.shape, actual.shape) and expected.shape[-1] == actual.shape[-1]:
            shape = max(expected.shape, actual.shape, key=len)
            theirs, ours = (
                _without_weight(each.read().reshape(shape)) for each in (expected, actual)
            )
            is_padding = theirs.all(-1, keepdims=True)
            yield theirs & ~is_padding, ours & ~is_padding


def _hidden_by(mask: Array) -> Array | None:
    """Only for an additive mask, since a boolean one may mean either."""
    if not (mask.size and is_float(mask.dtype.name)) or mask.max() != 0:
        return None
    hidden = masked_positions(mask)
    return hidden if not mask[~hidden].any() else None


def _softmaxes(operations: Sequence[Operation]) -> list[Value]:
    found = (each for each in operations if each.word == "softmax")
    scores = (value for each in found for value in list(each.inputs.values())[:1])
    return [value for value in scores if len(value.shape) > 2 and all(value.shape)]


def _without_weight(scores: Array) -> Array:
    scores = widen(scores)
    with np.errstate(invalid="ignore"):
        return (scores < -5e3) | (scores < np.minimum(scores.max(-1, keepdims=True), 0) - UNDERFLOW)


def _positions(wrong: Array, masks: dict[str, Array]) -> str:
    *leading, queries, keys = np.nonzero(wrong)
    for name, mask in masks.items():
        rows, heads = mask.reshape(-1, mask.shape[-1]), len(wrong) // len(mask)
        if leading and heads and rows.shape == (len(wrong) / heads, wrong.shape[-1]):
            values = np.unique(rows[leading[0] // heads, keys])
            reached = {*zip(leading[0] // heads, keys, strict=True)}
            if len(values) == 1 and len(reached) == (rows == values[0]).sum():
                return say("causes.keys_where", name=name, value=plainly(values[0]))
    # With a cache, the queries are the last positions.
    back = queries + max(wrong.shape[-1] - wrong.shape[-2], 0) - keys
    if wrong.shape[-2] > 1:
        if back.max() < 0:
            is_next = back.min() == -1
            return say("causes.the_next_key" if is_next else "causes.later_keys")
        if back.min() == back.max():
            return say("causes.keys_exactly_back", number=int(back[0]))
        if back.min() > 0 and len(set(queries)) > 1:
            return say("causes.keys_far_back", number=int(back.min()))
        if (nearest := int(np.abs(back).min())) > 1:
            return say("causes.keys_far_away", number=nearest)
    return say("causes.some_keys", number=int(wrong.sum()), query=queries[0], key=keys[0])
