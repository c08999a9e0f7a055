"""What a test hands to the baseline, kept to tell when a recording is stale."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from numbers import Number
from typing import Any

import numpy as np
from msgspec import Struct

from pytest_accuracy.messages import say
from pytest_accuracy.numerics.difference import difference
from pytest_accuracy.numerics.dtypes import is_float, rounding
from pytest_accuracy.numerics.summaries import Summarised, estimated_difference, summarised
from pytest_accuracy.numerics.values import Value
from pytest_accuracy.recordings import plain
from pytest_accuracy.recordings.pool import Index, Pool
from pytest_accuracy.results.text import figure
from pytest_accuracy.runtimes.arrays import as_array, is_array
from pytest_accuracy.settings import Pair
from pytest_accuracy.traces import tree

ROUNDINGS = 8  # Two machines that compute one input differ by about so much.


class StoredInputs(Struct, omit_defaults=True):
    tensors: dict[str, Index] = {}
    options: dict[str, Any] = {}


@dataclass
class Inputs:
    tensors: dict[str, Value]
    options: dict[str, Any]
    withheld: tuple[str, ...] = ()
    """Given as Pair(None, ...), since only the baseline's framework could make them."""

    @classmethod
    def of(cls, given: Mapping[str, Any]) -> Inputs:
        """Of each Pair, the baseline's half."""
        inputs = cls({}, {})
        for name, value in given.items():
            inputs._add(name, value)
        return inputs

    @classmethod
    def restore(cls, stored: StoredInputs, values: list[Value]) -> Inputs:
        tensors = {name: values[number] for name, number in stored.tensors.items()}
        return cls(tensors, plain.decode_all(stored.options))

    def store(self, pool: Pool) -> StoredInputs:
        tensors = {name: pool.add(value) for name, value in self.tensors.items()}
        return StoredInputs(tensors, plain.encode_all(self.options))

    def change_from(self, recorded: Inputs) -> str | None:
        """Completes "The recording is stale: ..."."""
        before, now = (
            {name: value for name, value in each.items() if not self._is_withheld(name)}
            for each in (recorded.tensors | recorded.options, self.tensors | self.options)
        )
        if before.keys() != now.keys():
            old, new = (
                ", ".join(sorted(each)[:8]) or say("recordings.nothing") for each in (before, now)
            )
            return say("recordings.other_input_names", before=old, now=new)
        for name, value in now.items():
            if change := _change(before[name], value):
                return say("recordings.the_input", name=name, change=change)
        return None

    def _is_withheld(self, name: str) -> bool:
        return any(not each or f"{name}.".startswith(f"{each}.") for each in self.withheld)

    def _add(self, name: str, value: Any) -> None:
        if isinstance(value, Pair):
            if value.baseline is None:
                self.withheld += (name,)
            else:
                self._add(name, value.baseline)
        elif isinstance(value, Value):
            self.tensors[name] = value
        elif is_array(value) or isinstance(value, np.generic) or _is_long_list(value):
            array = np.array(as_array(value))
            if array.dtype.kind in "OSUMm":
                self.options[name] = str(array.tolist())
            else:
                self.tensors[name] = Value.of(array.astype(array.dtype.newbyteorder("=")))
        elif tree.is_plain(value):
            self.options[name] = plain.decode(plain.encode(value))
        elif tree.is_object(value):
            # Its other attributes may be paths and ids, which differ between machines.
            for inner, array in tree.leaves(value, _is_tensor, objects=True).items():
                self._add(f"{name}.{inner}", array)
        elif name.count(".") < tree.DEEPEST:
            for key, item in tree.leaves(value, lambda each: each is not value).items():
                self._add(f"{name}.{key}", item)


def _is_tensor(value: Any) -> bool:
    return isinstance(value, Value) or is_array(value)


def _is_long_list(value: Any) -> bool:
    is_list = isinstance(value, list | tuple) and not tree.is_plain(value)
    return is_list and all(isinstance(item, Number) for item in value)


def describe(value: Any) -> str:
    return f"{value.dtype}{list(value.shape)}" if isinstance(value, Value) else f"{value!r:.80}"


def _change(before: Any, now: Any) -> str | None:
    other = say("recordings.input_changed", before=describe(before), now=describe(now))
    if not (isinstance(before, Value) and isinstance(now, Value)):
        return None if before == now or repr(before) == repr(now) else other
    is_real = is_float(before.dtype) or is_float(now.dtype)
    if before.shape != now.shape or (is_real and before.dtype != now.dtype):
        return other
    if isinstance(before, Summarised) or isinstance(now, Summarised):
        found = estimated_difference(summarised(before), summarised(now), in_order=True)
    else:
        found = difference(before.read(), now.read())
    if found.error <= ROUNDINGS * rounding(before.dtype):
        return None
    if found.index is None:
        return say("recordings.input_moved", error=figure(found.error))
    new, old, index = found.actual, found.expected, list(found.index)
    return say("recordings.input_value_changed", new=new, old=old, index=index)
