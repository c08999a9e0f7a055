"""torch's part in running a bare function; ../functions.py says what each name is for."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager, nullcontext
from typing import Any

import torch

IMPORT = "import torch"
TENSOR = "torch.tensor({array}, dtype=torch.{dtype}, device={device!r})"
WEIGHTS = "{layer}.parameters()"
SET_WEIGHT = "{weight}.data = {tensor}"
ARRAY = "{tensor}.detach().cpu().double().numpy()"
GRADIENT = "torch.autograd.grad(loss({argument}.requires_grad_()), {argument})[0]"
WEIGHT_GRADIENT = "torch.autograd.grad(loss({argument}), {weight})[0]"


def gradients(
    function: Callable[..., Sequence[Any]],
    inputs: Sequence[Any],
    weights: Sequence[Any],
    cotangents: Sequence[Any],
) -> list[Any]:
    with torch.enable_grad():
        leaves = [tensor.detach().requires_grad_() for tensor in inputs]
        # Copies, since an in-place operator refuses a leaf.
        outputs = function(*(_copy_with_strides(leaf) for leaf in leaves))
    live = [pair for pair in zip(outputs, cotangents, strict=True) if pair[0].requires_grad]
    sources = [*leaves, *weights]
    found = [None] * len(sources)
    if live:
        ends, weighting = zip(*live, strict=True)
        found = list(torch.autograd.grad(ends, sources, weighting, allow_unused=True))
    return [torch.zeros_like(s) if g is None else g for s, g in zip(sources, found, strict=True)]


def _copy_with_strides(tensor: Any) -> Any:
    if tensor.is_contiguous():
        return tensor.clone()
    return tensor.new_empty_strided(tensor.shape, tensor.stride()).copy_(tensor)


def set_mode(layer: Any, training: bool) -> None:
    layer.train(training)


def lacks_dtype(error: Exception) -> bool:
    return False  # torch always says "not implemented for", which its adapter explains.


def dirty_memory(is_repeat: bool) -> AbstractContextManager[None]:
    return nullcontext()  # On the CPU torch has no pool of its own to fill.


def stop_queueing() -> None:
    """torch's queues cost little."""


def recover() -> None:
    """torch keeps no such state."""
