"""Files that `torch.save` wrote, loaded as weights only: no code in them runs."""

from __future__ import annotations

import warnings
import zipfile
from pathlib import Path
from typing import Any

import torch

from pytest_accuracy.errors import CannotCheck
from pytest_accuracy.numerics.values import Value
from pytest_accuracy.runtimes.torch.runtime import TorchRuntime
from pytest_accuracy.traces import tree

SAFE_SINCE = "2.6"  # Before it, weights_only=True could be made to run code (CVE-2025-32434).
MOST_VALUES = 1_000_000


def read_torch_file(path: Path) -> dict[str, Value]:
    """Every tensor in it by dotted name; a lone tensor is named ""."""
    if torch.__version__ < SAFE_SINCE:
        raise CannotCheck(
            f"torch {torch.__version__} cannot load {path} safely. Use torch {SAFE_SINCE} or "
            "newer, or save the weights as safetensors."
        )
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            loaded = torch.load(path, "cpu", weights_only=True, mmap=zipfile.is_zipfile(path))
    except Exception as error:  # An unpickler raises whatever the damage leads it to.
        raise CannotCheck(
            f"{path} is truncated, or holds more than weights, such as a whole model, and is not "
            f"unpickled ({type(error).__name__}). Save model.state_dict(), best as safetensors."
        ) from None
    runtime, visits = TorchRuntime(), iter(range(MOST_VALUES))

    def is_tensor(value: Any) -> bool:
        # A pickle can hold one list in itself many times over.
        if next(visits, None) is None:
            raise CannotCheck(f"{path} holds over {MOST_VALUES:,} values. Save only the weights.")
        return runtime.is_tensor(value)

    tensors = tree.leaves(loaded, is_tensor)
    if any(tensor.is_meta for tensor in tensors.values()):
        raise CannotCheck(f"{path} holds meta tensors, which have no values. Load, then save it.")
    return {name: Value.of(runtime.to_array(tensor)) for name, tensor in tensors.items()}
