"""What a recording of `evaluate` holds: for each batch, the baseline's predictions."""

from __future__ import annotations

from typing import Any

import numpy as np
from msgspec import Struct

from pytest_accuracy.numerics.dtypes import Array
from pytest_accuracy.numerics.values import Value
from pytest_accuracy.recordings import plain
from pytest_accuracy.recordings.inputs import StoredInputs
from pytest_accuracy.recordings.pool import Index, Pool
from pytest_accuracy.runtimes.arrays import Inputs
from pytest_accuracy.traces import tree

BEST_SCORES = 32
"""Of a language model's logits, this many are kept for each position, and the label's."""


class StoredArray(Struct, omit_defaults=True):
    value: Index | None = None
    plain: Any = None
    """For an array of text, its nested list; for a plain argument, its value."""
    is_text: bool = False


class BestScores(Struct):
    """Scores of many classes, cut down to what leaves every built-in metric as it is."""

    classes: int
    places: Index
    scores: Index
    rest: Index
    """The one score for all other classes that gives the same softmax denominator."""


class StoredArguments(Struct):
    args: list[StoredArray]
    kwargs: dict[str, StoredArray]


class StoredBatch(Struct, omit_defaults=True):
    data: StoredInputs
    """Summaries of what the dataset gave, to tell when the recording is stale."""
    labels: StoredArray
    predictions: StoredArray | None = None
    best: BestScores | None = None
    """In the place of `predictions`."""
    given_labels: StoredArray | None = None
    """Before a language model's are moved by one position."""
    arguments: StoredArguments | None = None
    """The model's, for the first batches."""


class Predictions(Struct):
    batches: list[StoredBatch]
    passes: list[str]
    """The fingerprint of the pass of the first few samples, which is recorded layer by layer."""
    preprocess: dict[str, Any]
    """The plain values that it holds or reads, such as a tokenizer's settings."""


def store_array(value: Any, pool: Pool) -> StoredArray:
    if not isinstance(value, np.ndarray):
        return StoredArray(plain=plain.encode(value))
    if value.dtype.kind in "OSU":
        return StoredArray(plain=value.astype(str).tolist(), is_text=True)
    return StoredArray(pool.add_whole(value))


def restore_array(stored: StoredArray, values: list[Value]) -> Any:
    if stored.value is not None:
        return np.array(values[stored.value].read())
    return np.array(stored.plain, str) if stored.is_text else plain.decode(stored.plain)


def store_arguments(inputs: Inputs, pool: Pool) -> StoredArguments | None:
    """None if one of them is a container of tensors, or an object."""
    given = (*inputs.args, *inputs.kwargs.values())
    if not all(isinstance(each, np.ndarray) or tree.is_plain(each) for each in given):
        return None
    return StoredArguments(
        [store_array(each, pool) for each in inputs.args],
        {name: store_array(each, pool) for name, each in inputs.kwargs.items()},
    )


def restore_arguments(batch: StoredBatch, values: list[Value]) -> Inputs | None:
    if (stored := batch.arguments) is None:
        return None
    return Inputs(
        tuple(restore_array(each, values) for each in stored.args),
        {name: restore_array(each, values) for name, each in stored.kwargs.items()},
    )


def store_best(scores: Array, labels: Array, pool: Pool) -> BestScores:
    """`labels` are indices into the last axis."""
    from scipy.special import logsumexp

    places, rest = [], []
    for sample, label in zip(scores, labels, strict=True):  # A batch in float64 takes gigabytes.
        best = np.argpartition(sample, -BEST_SCORES, -1)[..., -BEST_SCORES:]
        places.append(np.concatenate([best, np.asarray(label)[..., None]], -1).astype(np.int32))
        others, is_other = sample.astype(np.float64), np.ones(sample.shape, bool)
        np.put_along_axis(others, places[-1], -np.inf, -1)
        np.put_along_axis(is_other, places[-1], False, -1)
        with np.errstate(divide="ignore"):
            rest.append(logsumexp(others, -1) - np.log(is_other.sum(-1)))
    kept = np.stack(places)
    arrays = kept, np.take_along_axis(scores, kept, -1), np.stack(rest).astype(scores.dtype)
    return BestScores(scores.shape[-1], *map(pool.add_whole, arrays))


def restore_best(stored: BestScores, values: list[Value]) -> Array:
    scores = np.repeat(values[stored.rest].read()[..., None], stored.classes, -1)
    np.put_along_axis(scores, values[stored.places].read(), values[stored.scores].read(), -1)
    return scores
