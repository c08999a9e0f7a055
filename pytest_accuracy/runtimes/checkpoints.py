"""How a framework saves a model's weights to a file, and loads them."""

from __future__ import annotations

from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar

import numpy as np

if TYPE_CHECKING:
    from pytest_accuracy.runtimes.base import Runtime

SAFETENSORS = ".safetensors"


class Checkpoints:
    """Of one model. This class serves a framework that has no loader of its own."""

    suffixes: ClassVar[tuple[str, ...]] = (SAFETENSORS,)
    """The usual one comes first."""
    metadata: ClassVar[dict[str, str] | None] = None

    def __init__(self, runtime: Runtime, native: Any, by_path: Mapping[str, Any]) -> None:
        self.runtime, self.native, self._by_path = runtime, native, by_path

    def tensors(self) -> Mapping[str, Any]:
        """All that a checkpoint holds, by the names that the loader looks for."""
        return self._by_path

    def save(self, path: Path) -> None:
        from safetensors.numpy import save_file

        tensors = self.tensors().items()
        arrays = {name: np.asarray(self.runtime.to_array(t), order="C") for name, t in tensors}
        save_file(arrays, path, self.metadata)

    def load(self, path: Path) -> None:
        """Does just what `loading` tells the user to do. It raises if a name does not fit."""
        from safetensors.numpy import load_file

        arrays = load_file(path)
        for name, tensor in self.tensors().items():
            self.runtime.assign(tensor, arrays[name])

    def loading(self, path: str) -> str:
        """Source text that loads the file into `model`."""
        return f'weights = safetensors.numpy.load_file("{path}")'
