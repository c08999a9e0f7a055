"""Files that `torch.save` wrote, loaded as weights only: no code in them runs."""

from __future__ import annotations

import warnings
import zipfile
from pathlib import Path
from typing import Any

import torch

from pytest_accuracy.errors import CannotCheck
from pytest_accuracy.messages import say
from pytest_accuracy.numerics.values import Value
from pytest_accuracy.runtimes.torch.runtime import TorchRuntime
from pytest_accuracy.traces import tree

SAFE_SINCE = "2.6"  # Before it, weights_only=True could be made to run code (CVE-2025-32434).
MOST_VALUES = 1_000_000


def read_torch_file(path: Path) -> dict[str, Value]:
    """Every tensor in it by dotted name; a lone tensor is named ""."""
    if torch.__version__ < SAFE_SINCE:
        version = torch.__version__
        raise CannotCheck(say("runtimes.old_torch", version=version, path=path, safe=SAFE_SINCE))
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            loaded = torch.load(path, "cpu", weights_only=True, mmap=zipfile.is_zipfile(path))
    except Exception as error:  # An unpickler raises whatever the damage leads it to.
        raise CannotCheck(
            say("runtimes.bad_torch_file", path=path, type=type(error).__name__)
        ) from None
    runtime, visits = TorchRuntime(), iter(range(MOST_VALUES))

    def is_tensor(value: Any) -> bool:
        # A pickle can hold one list in itself many times over.
        if next(visits, None) is None:
            raise CannotCheck(say("runtimes.too_many_values", path=path, most=MOST_VALUES))
        return runtime.is_tensor(value)

    tensors = tree.leaves(loaded, is_tensor)
    if any(tensor.is_meta for tensor in tensors.values()):
        raise CannotCheck(say("runtimes.meta_tensors", path=path))
    return {name: Value.of(runtime.to_array(tensor)) for name, tensor in tensors.items()}
