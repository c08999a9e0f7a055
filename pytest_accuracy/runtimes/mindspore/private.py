"""The names that MindSpore does not promise to keep. A missing one costs only what needs it."""

from __future__ import annotations

from contextlib import suppress
from functools import cache
from importlib import import_module
from typing import Any

import mindspore as ms

from pytest_accuracy.errors import CannotCheck
from pytest_accuracy.messages import say

# The modules below `mindspore` that hold each name, in the newest version first.
HOMES = {
    "_pynative_executor": ("graph.api", "common.api"),
    "jit_trace": ("graph", "common"),
    "PIJitCaptureContext": ("graph._utils.pijit_context", "common._pijit_context"),
    "MsDispatchMode": ("utils",),
    "MSContext": ("_c_expression",),
    "ms_ctx_param": ("_c_expression",),
    "AscendOpPrecisionConf": ("device_context.ascend.op_precision",),
    "_Function": ("common._grad_function",),
    "default_generator": ("common.generator",),
    "gen_ops_prim": ("ops.auto_generate",),
    "pyboost_inner_prim": ("ops.auto_generate",),
    "functional_overload": ("ops",),
    "nn_func": ("ops.function",),
}


@cache
def find(name: str) -> Any:
    """None if this version lacks it."""
    for home in HOMES[name]:
        with suppress(ImportError):
            module = import_module(f"mindspore.{home}")
            return getattr(module, name, None) or import_module(f"{module.__name__}.{name}")
    return None


def require(name: str) -> Any:
    if (found := find(name)) is None:
        raise CannotCheck(say("devices.private_name_missing", version=ms.__version__, name=name))
    return found
