"""A state dict, as safetensors or as a file of `torch.save`."""

from __future__ import annotations

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import torch

from pytest_accuracy.runtimes.checkpoints import SAFETENSORS, Checkpoints


class TorchCheckpoints(Checkpoints):
    suffixes = (SAFETENSORS, ".ckpt")
    metadata = {"format": "pt"}  # transformers asks for it.  # noqa: RUF012

    def tensors(self) -> Mapping[str, Any]:
        """A tied weight has each of its names, since `load_state_dict` wants them all."""
        state = self.native.state_dict(keep_vars=True)
        return {name: each for name, each in state.items() if isinstance(each, torch.Tensor)}

    def save(self, path: Path) -> None:
        if path.suffix == SAFETENSORS:
            super().save(path)
        else:
            torch.save({name: each.detach().cpu() for name, each in self.tensors().items()}, path)

    def load(self, path: Path) -> None:
        from safetensors.torch import load_file

        if path.suffix == SAFETENSORS:
            self.native.load_state_dict(load_file(path))
        else:
            self.native.load_state_dict(torch.load(path, weights_only=True))

    def loading(self, path: str) -> str:
        reader = "safetensors.torch.load_file" if path.endswith(SAFETENSORS) else "torch.load"
        return f'model.load_state_dict({reader}("{path}"))'
