"""torch's accelerators: CUDA, and Ascend as "npu" through torch_npu."""

from __future__ import annotations

import importlib
import os
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, nullcontext
from typing import Any

import torch

from pytest_accuracy.errors import CannotCheck
from pytest_accuracy.messages import say
from pytest_accuracy.runtimes.torch import offloading


def _accelerators() -> dict[str, Any]:
    backends = {kind: getattr(torch, kind, None) for kind in ("cuda", "npu")}
    if _is_cuda_redirected():
        del backends["cuda"]
    return {kind: each for kind, each in backends.items() if each and each.is_available()}


def _is_cuda_redirected() -> bool:
    """torch_npu's `transfer_to_npu` puts its own functions into `torch.cuda`."""
    return hasattr(torch, "npu") and torch.cuda.device_count is torch.npu.device_count


def device_of(tensor: Any) -> str:
    source = offloading.source_of(tensor)
    return source.device if source else str(tensor.device)


def kinds() -> list[str]:
    return ["cpu", *_accelerators()]


def present() -> list[str]:
    counts = {kind: backend.device_count() for kind, backend in _accelerators().items()}
    return ["cpu", *(f"{kind}:{index}" for kind in counts for index in range(counts[kind]))]


def require(device: str) -> str:
    """The device's full name. One that is absent is an error, never a skip."""
    if _is_cuda_redirected():
        device = device.replace("cuda", "npu")
    if device.startswith("npu") and not hasattr(torch, "npu"):
        try:
            importlib.import_module("torch_npu")
        except Exception as error:
            raise CannotCheck(say("runtimes.torch_npu_missing", error=error)) from error
    full = device if device == "cpu" or ":" in device else f"{device}:{_own_index(device)}"
    if full not in present():
        version, seen = torch.__version__, ", ".join(present())
        raise CannotCheck(say("runtimes.no_device", device=device, version=version, present=seen))
    return full


def _own_index(kind: str) -> int:
    """Under torchrun each rank has a card of its own, unless it sees only one."""
    backend, rank = _accelerators().get(kind), os.environ.get("LOCAL_RANK", "")
    if backend is None:
        return 0
    return int(rank) % backend.device_count() if rank.isdecimal() else backend.current_device()


@contextmanager
def placed(module: Any, device: str | None) -> Iterator[None]:
    """Also makes the card the current one, which is where `.cuda()` and `.npu()` then go."""
    backend = _accelerators().get(device.partition(":")[0]) if device else None
    with backend.device(device) if backend else nullcontext(), _moved(module, device):
        yield


@contextmanager
def _moved(module: Any, device: str | None) -> Iterator[None]:
    homes = {device_of(tensor) for tensor in (*module.parameters(), *module.buffers())}
    if device is None or homes <= {device}:
        yield
        return
    if any(map(offloading.source_of, module.parameters())):
        raise CannotCheck(say("devices.offloaded_elsewhere", homes=", ".join(homes), device=device))
    if len(homes) > 1:
        raise CannotCheck(
            say("runtimes.spread_model", devices=", ".join(sorted(homes)), device=device)
        )
    try:
        module.to(device)
        yield
    finally:
        module.to(*homes)


@contextmanager
def seeded(seed: int) -> Iterator[None]:
    with ExitStack() as stack:
        stack.callback(torch.set_rng_state, torch.get_rng_state())
        torch.default_generator.manual_seed(seed)
        for backend in _accelerators().values():
            if backend.is_initialized():
                stack.callback(backend.set_rng_state_all, backend.get_rng_state_all())
                backend.manual_seed_all(seed)
        yield


def synchronize() -> None:
    for backend in _accelerators().values():
        if backend.is_initialized():
            backend.synchronize()


def versions() -> dict[str, str]:
    torch_npu = sys.modules.get("torch_npu")
    found = {"cuda": torch.version.cuda, "torch_npu": getattr(torch_npu, "__version__", None)}
    for kind, backend in _accelerators().items():
        if backend.is_initialized():
            found[f"{kind} card"] = backend.get_device_name()
            if kind == "npu":
                found["npu soc_version"] = backend.utils.get_soc_version()
            else:
                found["cuda capability"] = "{}.{}".format(*backend.get_device_capability())
    if torch_npu and hasattr(torch_npu.npu.utils, "get_cann_version"):
        found["cann"] = torch_npu.npu.utils.get_cann_version()
    return {name: str(version) for name, version in found.items() if version}
