"""A program as files in a folder, whose lines the plugin can read."""

from __future__ import annotations

import hashlib
import importlib.util
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from tempfile import TemporaryDirectory
from types import ModuleType
from typing import Any

from benchmarks.generated.programs import Program
from benchmarks.generated.source import module_source


@dataclass
class Pair:
    program: Program
    folder: Path
    modules: dict[tuple[str, str], ModuleType] = field(default_factory=dict)

    mended: str | None = None
    """The target's source with advised edits typed in."""

    def builder(self, side: str, framework: str) -> Callable[[], Any]:
        if (side, framework) not in self.modules:
            source = module_source(self.program, side, framework)
            if self.mended and (side, framework) == ("target", self.program.target_framework):
                source = self.mended
            name = f"{side}_{hashlib.sha256(source.encode()).hexdigest()[:12]}"
            path = self.folder / f"{name}.py"
            path.write_text(source)
            spec = importlib.util.spec_from_file_location(name, path)
            module = importlib.util.module_from_spec(spec)
            self.modules[side, framework] = sys.modules[name] = module
            spec.loader.exec_module(module)
        return self.modules[side, framework].build

    def model(self, side: str) -> Any:
        """As the plugin gets it. A target whose weights are to be set starts with other ones."""
        framework = self.program.framework(side)
        model = self.builder(side, framework)()
        if side == "baseline" or self.program.weights == "check":
            return model
        return importlib.import_module(f"{__package__}.{framework}_weights").unloaded(model)


@contextmanager
def written(program: Program, mended: str | None = None) -> Iterator[Pair]:
    with TemporaryDirectory() as folder:
        pair = Pair(program, Path(folder), mended=mended)
        try:
            yield pair
        finally:
            for module in pair.modules.values():
                sys.modules.pop(module.__name__, None)
