"""A model's modules and weights, as they are stored."""

from __future__ import annotations

import hashlib
import os
import re
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from msgspec import Struct

from pytest_accuracy.messages import say
from pytest_accuracy.numerics.values import Value
from pytest_accuracy.recordings import plain
from pytest_accuracy.recordings.pool import Index, Pool
from pytest_accuracy.traces.code import Place
from pytest_accuracy.traces.structure import Module, Structure, Weight, WeightKind, join

StoredPlace = tuple[str, int]
DEEPEST = 200
PACKAGE = Path(__file__).parents[1]


class StoredWeight(Struct, omit_defaults=True):
    name: str
    value: Index
    kind: WeightKind = "parameter"
    device: str = ""
    tied_to: str | None = None


class StoredModule(Struct, omit_defaults=True):
    path: str
    type: str
    parent: Index | None = None
    builtin: str | None = None
    training: bool = False
    settings: dict[str, Any] = {}
    weights: list[StoredWeight] = []


class StoredStructure(Struct):
    framework: str
    modules: list[StoredModule]


@dataclass(frozen=True)
class Files:
    """Names source files so that a recording is the same wherever it was made."""

    root: Path

    def name(self, file: str) -> str:
        if installed := re.search(r"-packages/(.*)", Path(file).as_posix()):
            return f"site-packages/{installed[1]}"
        if Path(file).is_relative_to(self.root):
            return Path(file).relative_to(self.root).as_posix()
        return f"elsewhere/{Path(file).name}"

    def path(self, name: str) -> str:
        return os.path.abspath(self.root / name)

    def store(self, place: Place) -> StoredPlace:
        return self.name(place.file), place.line

    def restore(self, place: StoredPlace) -> Place:
        return Place(self.path(place[0]), place[1])

    def digests(self, files: Iterable[str]) -> dict[str, str]:
        """Of those in the project, whatever their line ends."""
        found = {}
        for file in sorted(files):
            is_own = file.endswith(".py") and not Path(file).is_relative_to(PACKAGE)
            if is_own and self.path(name := self.name(file)) == file:
                with suppress(OSError):
                    lines = Path(file).read_bytes().splitlines()
                    found[name] = hashlib.sha256(b"\n".join(lines)).hexdigest()[:16]
        return found


def store_structure(structure: Structure, pool: Pool) -> StoredStructure:
    def weight(each: Weight) -> StoredWeight:
        number = pool.add(each.value, is_weight=True)
        tie = each.tied_to.path if each.tied_to else None
        return StoredWeight(each.name, number, each.kind, each.device, tie)

    modules = [
        StoredModule(
            module.path,
            module.type,
            module.parent.position if module.parent else None,
            module.builtin,
            module.training,
            plain.encode_all(module.settings),
            [weight(each) for each in module.weights],
        )
        for module in structure.modules
    ]
    return StoredStructure(structure.framework, modules)


def restore_structure(stored: StoredStructure, values: list[Value]) -> Structure:
    """Call it inside `storage.decoding`."""
    modules: list[Module] = []
    weights: dict[str, Weight] = {}
    depths: dict[Module | None, int] = {None: 0}
    for entry in stored.modules:
        parent = None if entry.parent is None else modules[entry.parent]
        module = Module(entry.path, entry.type, parent, len(modules), entry.builtin, entry.training)
        module.settings, depths[module] = plain.decode_all(entry.settings), depths[parent] + 1
        if bool(parent) != bool(modules) or depths[module] > DEEPEST:
            raise ValueError(say("recordings.modules_not_a_tree"))
        for each in entry.weights:
            path = join(module.path, each.name)
            weight = Weight(path, module, each.name, each.kind, values[each.value], each.device)
            weight.tied_to = None if each.tied_to is None else weights[each.tied_to]
            module.weights.append(weights.setdefault(path, weight))
        if parent:
            parent.children.append(module)
        modules.append(module)
    return Structure(stored.framework, modules)
