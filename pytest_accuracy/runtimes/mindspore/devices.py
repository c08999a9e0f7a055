"""MindSpore's device, which is the whole process's, and the settings that change its arithmetic."""

from __future__ import annotations

import os

import mindspore as ms

from pytest_accuracy.catalogue.devices import variables
from pytest_accuracy.errors import CannotCheck
from pytest_accuracy.messages import say
from pytest_accuracy.runtimes.mindspore import private

PRECISION = "mindspore.device_context.ascend.op_precision"
WITHOUT_INF = ("ascend910", "ascend310p", "ascend310b")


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


def versions() -> dict[str, str]:
    if current().startswith("Ascend") and (contexts := private.find("MSContext")):
        return {"Ascend soc_version": contexts.get_instance().get_ascend_soc_version()}
    return {}


def _precision() -> dict[str, str]:
    """MindSpore lets each be set only once in a process, so no experiment can switch it off."""
    if (settings := private.find("AscendOpPrecisionConf")) is None:
        return {}
    chosen, found = settings.get_instance(), {}
    for name, default in (("matmul_allow_hf32", "0"), ("conv_allow_hf32", "1")):
        found[f"{PRECISION}.{name}"] = str((getattr(chosen, name)() or default) == "1")
    if mode := chosen.precision_mode():
        found[f"{PRECISION}.precision_mode"] = mode
    return found


def switches() -> dict[str, str]:
    found = {
        "deterministic": str(ms.get_context("deterministic")),
        "mode": "graph" if ms.get_context("mode") == ms.GRAPH_MODE else "pynative",
    }
    if current().startswith("Ascend"):
        saturates = os.environ.get("MS_ASCEND_CHECK_OVERFLOW_MODE") == "SATURATION_MODE"
        saturates |= versions().get("Ascend soc_version") in WITHOUT_INF
        found["overflow"] = "saturation" if saturates else "inf_nan"
        found |= _precision() | variables(["Ascend"])
    return found
