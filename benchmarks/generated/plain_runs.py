"""Runs a generated model as its user would, without the plugin."""

from __future__ import annotations

import copy
from collections.abc import Callable
from typing import Any

import mindspore as ms
import numpy as np
import torch

Call = dict[str, Any]


def results(model: Any, calls: list[Call]) -> list[Call]:
    """For each call in turn, what it returned and wrote, as plain data."""
    is_torch, seen = isinstance(model, torch.nn.Module), []
    for call in copy.deepcopy(calls):
        given = {name: (_in_torch if is_torch else ms.Tensor)(v) for name, v in call.items()}
        with torch.no_grad():
            returned = model(**given)
        # A batch norm's statistics are buffers in torch alone, and no call here changes them.
        buffers = [value for name, value in model.state_dict().items() if name.endswith("average")]
        written = {"cache": given.get("cache"), "buffers": buffers}
        seen.append({"returned": _as_data(returned), "written": _as_data(written)})
    return seen


def results_in_float64(build: Callable[[], Any], calls: list[Call]) -> list[Call]:
    before = torch.get_default_dtype()
    torch.set_default_dtype(torch.float64)
    try:
        return results(build(), calls)
    finally:
        torch.set_default_dtype(before)


def _in_torch(array: np.ndarray) -> torch.Tensor:
    return torch.tensor(array, dtype=torch.get_default_dtype() if array.dtype.kind == "f" else None)


def _as_data(value: Any) -> Any:
    """Tensors become arrays, and all that has named items becomes a dict."""
    if isinstance(value, torch.Tensor | ms.Tensor):
        return np.array(value.numpy())
    if isinstance(value, float):
        return np.array([value])
    if hasattr(value, "_asdict"):
        return _as_data(value._asdict())
    if isinstance(value, dict):
        return {name: _as_data(item) for name, item in value.items()}
    if isinstance(value, tuple | list):
        return type(value)(map(_as_data, value))
    return _as_data(vars(value)) if hasattr(value, "__dict__") else value
