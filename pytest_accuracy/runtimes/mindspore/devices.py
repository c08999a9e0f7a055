"""MindSpore's device, which is the whole process's, and the settings that change its arithmetic."""

from __future__ import annotations

import os

import mindspore as ms

from pytest_accuracy.errors import CannotCheck
from pytest_accuracy.messages import say
from pytest_accuracy.runtimes.switches import ASCEND_VARIABLES
from pytest_accuracy.traces.switches import CONVOLUTION, MATMUL, Switch

PRECISION = "mindspore.device_context.ascend.op_precision"


def current() -> str:
    kind, index = ms.get_current_device()
    return kind if kind == "CPU" else f"{kind}:{index}"


def select(device: str) -> str:
    """The device's full name. One that is absent is an error, never a skip."""
    kind, _, index = device.partition(":")
    kind = {"cpu": "CPU", "ascend": "Ascend", "gpu": "GPU"}.get(kind.lower(), kind)
    current_kind, current_index = ms.get_current_device()
    if kind != current_kind or index not in ("", str(current_index)):
        try:
            ms.set_device(kind, int(index) if index else None)
        except (RuntimeError, ValueError) as error:
            reason = str(error).strip().partition("\n")[0][:300]
            raise CannotCheck(
                say("runtimes.mindspore_device", device=device, reason=reason, present=current_kind)
            ) from error
    return current()


def shortcuts() -> list[Switch]:
    """MindSpore lets each be set only once in a process, so no experiment can switch it off."""
    if not current().startswith("Ascend"):
        return []
    chosen = ms.device_context.ascend.op_precision.AscendOpPrecisionConf.get_instance()
    found = []
    for name, kernels, default in (("matmul", MATMUL, "0"), ("conv", CONVOLUTION, "1")):
        is_on = (getattr(chosen, f"{name}_allow_hf32")() or default) == "1"
        setter = f"{PRECISION}.{name}_allow_hf32"
        found.append(Switch(setter, "hf32", kernels, str(is_on), is_on, f"{setter}(False)", None))
    return found


def switches() -> dict[str, str]:
    found = {
        "deterministic": str(ms.get_context("deterministic")),
        "mode": "graph" if ms.get_context("mode") == ms.GRAPH_MODE else "pynative",
    }
    if current().startswith("Ascend"):
        saturates = os.environ.get("MS_ASCEND_CHECK_OVERFLOW_MODE") == "SATURATION_MODE"
        found["overflow"] = "saturation" if saturates else "inf_nan"
        found |= {each.name: each.value for each in shortcuts()}
        found |= {name: os.environ[name] for name in ASCEND_VARIABLES if name in os.environ}
    return found
