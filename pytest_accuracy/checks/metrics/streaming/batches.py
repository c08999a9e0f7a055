"""Turns a dataset, in the forms that people keep one, into batches."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import chain, islice
from operator import itemgetter
from typing import Any

import numpy as np

from pytest_accuracy.errors import CannotCheck
from pytest_accuracy.messages import say
from pytest_accuracy.numerics.dtypes import Array
from pytest_accuracy.runtimes.arrays import as_array, as_arrays, is_array

LABEL_KEYS = ("labels", "label", "targets", "target", "y")


@dataclass(frozen=True)
class Batch:
    data: Any
    """What `preprocess` is given, or else the model."""
    labels: Array | None
    slices: Mapping[str, Sequence[Any]]


def with_arrays_for_lists(data: Any) -> Any:
    """Columns of numbers as arrays, since a tokenized dataset keeps them as lists."""

    def convert(column: Any) -> Any:
        if not isinstance(column, list) or any(map(is_array, column)):
            return column
        try:
            array = np.array(column)
        except ValueError:
            raise CannotCheck(say("metrics.ragged_batch")) from None
        if array.dtype.kind not in "biuf":
            return column
        return array.astype(np.float32) if array.dtype.kind == "f" else array

    return _each_column(data, convert)


def batches(dataset: Any, size: int, slices: Sequence[str]) -> Iterator[Batch]:
    """From batches, from single samples, or from whole columns."""
    if isinstance(dataset, Mapping) or _is_inputs_and_labels(dataset):
        items: Iterator[Any] = _cut(dataset, size)
    elif isinstance(dataset, Iterable) and not isinstance(dataset, str):
        items = iter(dataset)
    elif hasattr(dataset, "__getitem__") and not isinstance(dataset, str):
        items = (dataset[index] for index in range(len(dataset)))
    else:
        raise CannotCheck(say("metrics.bad_dataset", dataset=repr(dataset)[:60]))
    for first in items:
        if _is_one_sample(first):
            samples = (tuple(s) if isinstance(s, list) else s for s in chain([first], items))
            while some := list(islice(samples, size)):
                yield _split(_collate(some), slices)
        else:
            yield _split(first, slices)


def _is_scalar(value: Any) -> bool:
    return np.isscalar(value) or (is_array(value) and len(value.shape) == 0)


def _is_inputs_and_labels(dataset: Any) -> bool:
    if not isinstance(dataset, tuple) or len(dataset) != 2:
        return False
    labels = dataset[1]
    return is_array(labels) or (isinstance(labels, list) and all(map(_is_scalar, labels)))


def _label_key(item: Mapping[str, Any]) -> str | None:
    return next((key for key in LABEL_KEYS if key in item), None)


def _is_one_sample(item: Any) -> bool:
    if isinstance(item, Mapping):
        key = _label_key(item)
        return key is not None and _is_scalar(item[key])
    if isinstance(item, list):  # MindSpore's samples are lists, but so is a batch of texts.
        return len(item) == 2 and not _is_scalar(item[0]) and _is_scalar(item[1])
    return isinstance(item, str) or (isinstance(item, tuple) and any(map(_is_scalar, item[1:2])))


def _each_column(columns: Any, change: Callable[[Any], Any]) -> Any:
    if isinstance(columns, Mapping):
        return {name: _each_column(column, change) for name, column in columns.items()}
    if isinstance(columns, tuple):
        return tuple(_each_column(column, change) for column in columns)
    return change(columns)


def _cut(columns: Any, size: int) -> Iterator[Any]:
    lengths: set[int] = set()
    _each_column(columns, lambda column: lengths.add(-1 if _is_scalar(column) else len(column)))
    if len(lengths) != 1 or -1 in lengths:
        raise CannotCheck(say("metrics.ragged_columns"))
    for start in range(0, lengths.pop(), size):
        yield _each_column(columns, itemgetter(slice(start, start + size)))


def _collate(samples: list[Any]) -> Any:
    first = samples[0]
    if isinstance(first, Mapping):
        return {name: _collate([sample[name] for sample in samples]) for name in first}
    if isinstance(first, tuple):
        return tuple(_collate(list(column)) for column in zip(*samples, strict=True))
    if isinstance(first, str) or not (is_array(first) or np.isscalar(first)):
        return samples
    arrays = [as_array(sample) for sample in samples]
    # Ragged samples stay a list, for `preprocess` to pad.
    return np.stack(arrays) if len({array.shape for array in arrays}) == 1 else arrays


def _split(item: Any, slice_names: Sequence[str]) -> Batch:
    slices: Mapping[str, Any] = {}
    if isinstance(item, Mapping):
        data = dict(item)
        labels = data.pop(key) if (key := _label_key(item)) else None
        slices = {name: data.pop(name) for name in slice_names if name in data}
    elif isinstance(item, tuple | list) and len(item) in (2, 3) and not _is_scalar(item[1]):
        data, labels = item[:2]
        if len(item) == 3 and not isinstance(slices := item[2], Mapping):
            raise CannotCheck(say("metrics.third_part"))
    else:
        data, labels = item, None
    if missing := [name for name in slice_names if name not in slices]:
        raise CannotCheck(say("metrics.slice_missing", missing=missing[0]))
    return Batch(
        data,
        None if labels is None else np.array(as_arrays(labels)),
        {name: as_array(v).tolist() if is_array(v) else list(v) for name, v in slices.items()},
    )
