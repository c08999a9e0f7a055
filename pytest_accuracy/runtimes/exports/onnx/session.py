"""Calls an ONNX Runtime session with the arguments that the original model takes."""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping, Sequence, Set
from typing import Any, ClassVar

import numpy as np
import onnx
import onnxruntime

from pytest_accuracy.errors import CannotCheck
from pytest_accuracy.messages import joined, say
from pytest_accuracy.numerics.dtypes import Array
from pytest_accuracy.runtimes.arrays import is_array
from pytest_accuracy.settings import Side
from pytest_accuracy.traces import tree

MADE_UP_OUTPUT = re.compile(r"\d+|/.*|onnx::.*|(?!present)\w+\.\d+")
"""The names that the older exporter gives an output, if its user gives none."""


def new_session(model: str | bytes, is_whole: bool = True) -> Any:
    """A whole graph runs as a user's own session would. One node is run as it is written."""
    options = onnxruntime.SessionOptions()
    options.log_severity_level = 4  # Its errors are raised anyway.
    # Idle threads would spin, and starve the other side.
    options.add_session_config_entry("session.intra_op.allow_spinning", "0")
    if not is_whole:
        options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
        options.intra_op_num_threads, options.enable_cpu_mem_arena = 1, False
    return onnxruntime.InferenceSession(model, options, providers=["CPUExecutionProvider"])


class Outputs(tuple[Any, ...]):
    """As a named tuple, whose names need not be identifiers, and which can be indexed by them."""

    _fields: ClassVar[Sequence[str]] = ()

    def __getitem__(self, key: Any) -> Any:
        return super().__getitem__(self._fields.index(key) if isinstance(key, str) else key)

    def __getattr__(self, name: str) -> Any:
        if name not in self._fields:
            raise AttributeError(name)
        return self[name]


class Session:
    def __init__(self, native: Any, side: Side, made_up: Set[str] = frozenset()) -> None:
        self._native, self._side = native, side
        self._inputs = {each.name: each for each in native.get_inputs()}
        self.outputs = [each.name for each in native.get_outputs()]
        are_named = not any(n in made_up or MADE_UP_OUTPUT.fullmatch(n) for n in self.outputs)
        self._named = type("Outputs", (Outputs,), {"_fields": self.outputs}) if are_named else None

    def __call__(self, /, *args: Any, **kwargs: Any) -> Any:
        return self.packed(self._native.run(None, self.feed(args, kwargs)))

    def packed(self, results: Iterable[Any]) -> Any:
        if self._named:
            return self._named(results)
        return tuple(results) if self.outputs[1:] else next(iter(results))

    def feed(self, args: Sequence[Any], kwargs: Mapping[str, Any]) -> dict[str, Array]:
        """Arrays go by position and by name. Other arguments count only if the graph takes them."""
        named = {name: kwargs[name] for name in kwargs if name in self._inputs}
        named |= tree.leaves({n: v for n, v in kwargs.items() if n not in named}, is_array)
        free = [name for name in self._inputs if name not in named]
        others = [named.pop(name) for name in list(named) if name not in self._inputs]
        given = list(tree.leaves(tuple(args), is_array).values())
        if len(given) + len(others) < len(free):  # The older exporter makes inputs of numbers too.
            given = list(tree.leaves(tuple(args), _is_array_or_number).values())
        # With two keywords that it does not know, it could only be guessed which is which.
        if others[1:] or len(given) + len(others) != len(free):
            passed = [*(say("exports.by_position") for _ in given), *_array_names(kwargs)]
            inputs = ", ".join(self._inputs)
            raise CannotCheck(
                say("exports.other_inputs", side=self._side, inputs=inputs, given=_listed(passed))
            )
        named |= zip(free, given + others, strict=True)
        return {name: self._checked(name, np.asarray(each)) for name, each in named.items()}

    def _checked(self, name: str, array: Array) -> Array:
        """Run node by node, a graph would fail further on, with an error that says less."""
        declared = self._inputs[name]
        sizes = zip(declared.shape, array.shape, strict=False)
        is_other = any(isinstance(fixed, int) and fixed != size for fixed, size in sizes)
        if declared.shape and (is_other or len(declared.shape) != array.ndim):
            shape, fixed = list(array.shape), declared.shape
            raise ValueError(say("exports.fixed_shape", name=name, shape=shape, fixed=fixed))
        element = declared.type.removeprefix("tensor(").removesuffix(")").upper()
        if element not in onnx.TensorProto.DataType.keys():  # noqa: SIM118
            return array
        dtype = onnx.helper.tensor_dtype_to_np_dtype(onnx.TensorProto.DataType.Value(element))
        is_same_kind = np.can_cast(array.dtype, dtype, "same_kind")
        return array.astype(dtype, copy=False) if is_same_kind else array


def _is_array_or_number(value: Any) -> bool:
    return is_array(value) or isinstance(value, int | float)


def _array_names(kwargs: Mapping[str, Any]) -> list[str]:
    return list(tree.leaves(dict(kwargs), is_array))


def _listed(names: list[str]) -> str:
    return joined("common.and", names) or say("exports.no_array")
