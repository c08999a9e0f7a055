"""The process-wide settings that change torch's arithmetic on each kind of device."""

from __future__ import annotations

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial, reduce
from typing import Any

import torch

from pytest_accuracy.runtimes.switches import ASCEND_VARIABLES
from pytest_accuracy.traces.switches import CONVOLUTION, MATMUL, Switch

# For each: the flag's owner below torch, and the owner of `fp32_precision`, its newer form.
SWITCHES: dict[str, list[tuple[str, str, str | None, str | None]]] = {
    "cpu": [("bf32", MATMUL, None, "backends.mkldnn.matmul")],
    "cuda": [
        ("tf32", MATMUL, "backends.cuda.matmul", "backends.cuda.matmul"),
        ("tf32", CONVOLUTION, "backends.cudnn", "backends.cudnn.conv"),
    ],
    "npu": [("hf32", MATMUL, "npu.matmul", None), ("hf32", CONVOLUTION, "npu.conv", None)],
}


def shortcuts(kind: str) -> Iterator[Switch]:
    """Each setting that lets this device drop bits of a float32 operand, on or off."""
    for word, kernels, flag_owner, newer_owner in SWITCHES.get(kind, ()):
        forms = ((flag_owner, f"allow_{word}", False), (newer_owner, "fp32_precision", "ieee"))
        for path, attribute, off in forms:
            try:
                owner = reduce(getattr, (path or "").split("."), torch)
                value = getattr(owner, attribute)
            except (AttributeError, RuntimeError):  # torch refuses the flag once both were set.
                continue
            name = f"torch.{path}.{attribute}"
            is_on = value is True or (word, value) in (("tf32", "tf32"), ("bf32", "bf16"))
            turn_off = partial(_set, owner, attribute, off)
            yield Switch(name, word, kernels, str(value), is_on, f"{name} = {off!r}", turn_off)
            break


@contextmanager
def _set(owner: Any, attribute: str, value: Any) -> Iterator[None]:
    before = getattr(owner, attribute)
    setattr(owner, attribute, value)
    try:
        yield
    finally:
        setattr(owner, attribute, before)


@contextmanager
def deterministic() -> Iterator[None]:
    """torch_npu follows this flag too."""
    before = torch.are_deterministic_algorithms_enabled()
    warn_only = torch.is_deterministic_algorithms_warn_only_enabled()
    torch.use_deterministic_algorithms(True)
    try:
        yield
    finally:
        torch.use_deterministic_algorithms(before, warn_only=warn_only)


def described(kinds: list[str]) -> dict[str, str]:
    found = {
        "deterministic": str(torch.are_deterministic_algorithms_enabled()),
        "threads": str(torch.get_num_threads()),
    }
    found |= {each.name: each.value for kind in kinds for each in shortcuts(kind)}
    variables: tuple[str, ...] = ()
    if "cuda" in kinds:
        found["torch.backends.cudnn.benchmark"] = str(torch.backends.cudnn.benchmark)
        variables += ("CUBLAS_WORKSPACE_CONFIG", "NVIDIA_TF32_OVERRIDE")
    if "npu" in kinds:
        variables += ASCEND_VARIABLES
        if torch.npu.is_initialized():  # Or else the question would start the device.
            keeps_inf = sys.modules["torch_npu"].npu.utils.is_support_inf_nan()
            found["overflow"] = "inf_nan" if keeps_inf else "saturation"
    return found | {name: os.environ[name] for name in variables if name in os.environ}
