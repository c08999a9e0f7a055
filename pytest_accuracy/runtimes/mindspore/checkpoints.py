"""MindSpore's checkpoints, in which a parameter has its own `name` and not its path."""

from __future__ import annotations

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import mindspore as ms

from pytest_accuracy.errors import CannotCheck
from pytest_accuracy.messages import say
from pytest_accuracy.runtimes.checkpoints import SAFETENSORS, Checkpoints


class MindSporeCheckpoints(Checkpoints):
    suffixes = (".ckpt", SAFETENSORS)
    metadata = {"format": "ms"}  # noqa: RUF012

    def tensors(self) -> Mapping[str, Any]:
        found, paths = self._buffers(), dict[str, str]()
        for path, parameter in self.native.parameters_and_names():
            if (first := paths.setdefault(parameter.name, path)) != path:
                name = parameter.name
                raise CannotCheck(say("conversion.same_name", first=first, second=path, name=name))
            found[parameter.name] = parameter
        return found

    def save(self, path: Path) -> None:
        if path.suffix == SAFETENSORS:
            super().save(path)
        else:
            entries = [{"name": name, "data": each} for name, each in self.tensors().items()]
            ms.save_checkpoint(entries, str(path))

    def load(self, path: Path) -> None:
        weights = ms.load_checkpoint(str(path), format=path.suffix[1:])
        if missing := ms.load_param_into_net(self.native, weights)[0]:
            raise KeyError(missing)
        if self._buffers():
            self.native.load_state_dict(weights, strict=False)

    def loading(self, path: str) -> str:
        form = ', format="safetensors"' if path.endswith(SAFETENSORS) else ""
        if not self._buffers():
            return f'mindspore.load_checkpoint("{path}", model{form})'
        return (
            f'model.load_state_dict(mindspore.load_checkpoint("{path}", model{form}), strict=False)'
        )

    def _buffers(self) -> dict[str, Any]:
        """Those of `register_buffer`, which only `load_state_dict` loads."""
        tensors = self._by_path.items()
        return {path: each for path, each in tensors if not isinstance(each, ms.Parameter)}
