"""Reads and flips the process-wide settings of torch that catalogue/devices.yaml describes."""

from __future__ import annotations

import sys
import warnings
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from functools import partial, reduce
from typing import Any

import torch

from pytest_accuracy.catalogue.devices import variables

CPU_MATMUL = "torch.backends.mkldnn.matmul.fp32_precision"
CUDA_MATMUL = "torch.backends.cuda.matmul"
CUDNN = "torch.backends.cudnn"
CUBE_MATH_TYPE = "torch.npu.matmul.cube_math_type"
PRECISION_MODE = "ACL_PRECISION_MODE"
# Of each group, the first that torch tells is recorded.
SETTINGS = {
    "cpu": [[CPU_MATMUL]],
    "cuda": [
        [f"{CUDA_MATMUL}.allow_tf32", f"{CUDA_MATMUL}.fp32_precision"],
        [f"{CUDNN}.allow_tf32", f"{CUDNN}.conv.fp32_precision"],
        [f"{CUDNN}.benchmark"],
    ],
    "npu": [["torch.npu.matmul.allow_hf32"], ["torch.npu.conv.allow_hf32"], [CUBE_MATH_TYPE]],
}
NEWER_SETTINGS = [
    f"{owner}.fp32_precision"
    for owner in ("torch.backends.mkldnn.matmul", CUDA_MATMUL, f"{CUDNN}.conv", f"{CUDNN}.rnn")
]
"""Setting one of the older flags overwrites some of these."""


def _read(name: str) -> Any:
    """None where this torch lacks the setting, or refuses a flag that a newer one contradicts."""
    with suppress(AttributeError, RuntimeError), warnings.catch_warnings():
        warnings.simplefilter("ignore")  # Some versions call the older flags deprecated.
        return reduce(getattr, name.split(".")[1:], torch)
    return None


def _write(name: str, value: Any) -> None:
    owner, _, attribute = name.rpartition(".")
    setattr(_read(owner), attribute, value)


def described(kinds: list[str]) -> dict[str, str]:
    found = {
        "deterministic": str(torch.are_deterministic_algorithms_enabled()),
        "threads": str(torch.get_num_threads()),
    }
    for group in (each for kind in kinds for each in SETTINGS[kind]):
        for name in [each for each in group if _read(each) is not None][:1]:
            found[name] = getattr(_read(name), "name", str(_read(name)))
    if "npu" in kinds:
        torch_npu = sys.modules["torch_npu"]
        if mode := torch_npu._C._npu_getOption(PRECISION_MODE):  # It has no public getter.
            found[PRECISION_MODE] = mode.decode()
        if torch.npu.is_initialized():  # Or else the question would start the device.
            keeps_inf = torch_npu.npu.utils.is_support_inf_nan()
            found["overflow"] = "inf_nan" if keeps_inf else "saturation"
    return found | variables(kinds)


@contextmanager
def switched_off(name: str) -> Iterator[None]:
    """Does what the catalogue's `statement` for this switch says, for the block."""
    with ExitStack() as stack:
        for each in NEWER_SETTINGS:
            if (value := _read(each)) is not None:
                stack.callback(_write, each, value)
        write, before, exact = _ways_to_set(name)
        stack.callback(write, before)
        write(exact)
        yield


def _ways_to_set(name: str) -> tuple[Callable[[Any], object], Any, Any]:
    """The setter, the present value, and the value that keeps every digit."""
    if name == PRECISION_MODE:
        before = described(["npu"])[name]
        return lambda mode: torch.npu.set_option({name: mode}), before, "must_keep_origin_dtype"
    if name in (CPU_MATMUL, f"{CUDA_MATMUL}.allow_tf32"):
        # This setting has three states. The flag would turn "medium" into an invalid mixture.
        with suppress(RuntimeError):
            before = torch.get_float32_matmul_precision()
            return torch.set_float32_matmul_precision, before, "highest"
    before = _read(name)
    exact = "ieee" if isinstance(before, str) else getattr(type(before), "KEEP_DTYPE", False)
    return partial(_write, name), before, exact


@contextmanager
def deterministic() -> Iterator[None]:
    """torch_npu follows this flag too.

    It only warns, since an older torch would otherwise refuse every CUDA matmul unless
    CUBLAS_WORKSPACE_CONFIG was set before the process began.
    """
    before = torch.are_deterministic_algorithms_enabled()
    warn_only = torch.is_deterministic_algorithms_warn_only_enabled()
    torch.use_deterministic_algorithms(True, warn_only=True)
    try:
        yield
    finally:
        torch.use_deterministic_algorithms(before, warn_only=warn_only)
