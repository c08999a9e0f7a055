"""Tells what a factory has returned, and wraps it as a model if it is none."""

from __future__ import annotations

import os
import sys
from functools import partial
from importlib.util import find_spec
from typing import Any

from pytest_accuracy.errors import CannotCheck
from pytest_accuracy.messages import say
from pytest_accuracy.runtimes import registry
from pytest_accuracy.runtimes.arrays import is_array
from pytest_accuracy.runtimes.base import Runtime
from pytest_accuracy.runtimes.exports.arrays import ArrayRuntime, OnnxRuntime
from pytest_accuracy.runtimes.exports.functions import as_layer
from pytest_accuracy.settings import Side
from pytest_accuracy.traces import tree


def is_model(given: Any) -> bool:
    """As opposed to a factory, which is any other callable."""
    return registry.of_model(given) is not None or _is_onnx(given) or _is_program(given)


def opened(given: Any, side: Side) -> tuple[type[Runtime], Any] | None:
    """Its runtime, and the model to run. None if it can be no model."""
    if _is_onnx(given):
        if missing := [name for name in ("onnx", "onnxruntime") if find_spec(name) is None]:
            raise CannotCheck(say("exports.onnx_not_installed", side=side, name=missing[0]))
        from pytest_accuracy.runtimes.exports.onnx.model import open_onnx

        return OnnxRuntime, open_onnx(given, side)
    if _is_program(given) or _is(given, "torch.fx", "GraphModule"):
        from pytest_accuracy.runtimes.torch.programs import open_program

        return registry.adapter("torch"), open_program(given)
    if _is(given, "mindspore.nn", "GraphCell"):
        return ArrayRuntime, as_layer(partial(_call_graph_cell, given), "GraphCell")
    if adapter := registry.of_model(given):
        return adapter, given
    if callable(given) and not isinstance(given, type):
        return ArrayRuntime, as_layer(given, getattr(given, "__name__", type(given).__name__))
    return None


def _is(value: Any, module: str, name: str) -> bool:
    """Without importing the module: nothing can be of its class until somebody has."""
    return isinstance(value, getattr(sys.modules.get(module), name, ()))


def _is_onnx(value: Any) -> bool:
    if isinstance(value, str | os.PathLike):
        return str(value).lower().endswith(".onnx")
    is_proto = _is(value, "onnx", "ModelProto") or _is(value, "torch.onnx", "ONNXProgram")
    return is_proto or _is(value, "onnxruntime", "InferenceSession")


def _is_program(value: Any) -> bool:
    return _is(value, "torch.export", "ExportedProgram")


def _call_graph_cell(cell: Any, /, *args: Any, **kwargs: Any) -> Any:
    """A MindIR graph takes its tensors by position, and has all other arguments built in."""
    runtime = registry.named("mindspore")
    arrays = tree.leaves((args, kwargs), is_array).values()
    return cell(*map(runtime.to_tensor, arrays))
