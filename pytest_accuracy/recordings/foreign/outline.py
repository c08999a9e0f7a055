"""A model's structure, from a file that has only the dotted paths of its parts."""

from __future__ import annotations

from pytest_accuracy.errors import CannotCheck
from pytest_accuracy.messages import say
from pytest_accuracy.numerics.values import Value
from pytest_accuracy.recordings.structure import DEEPEST
from pytest_accuracy.traces.structure import Module, Structure, Weight, join


class Outline:
    def __init__(self) -> None:
        self._modules = {"": Module("", "", None, 0)}

    def module(self, path: str) -> Module:
        """Made, with its ancestors, when it is first asked for."""
        if path not in self._modules:
            if path.count(".") > DEEPEST:
                raise CannotCheck(say("recordings.name_too_deep", path=path, deepest=DEEPEST))
            parent = self.module(path.rpartition(".")[0])
            self._modules[path] = Module(path, "", parent, len(self._modules))
            parent.children.append(self._modules[path])
        return self._modules[path]

    def add_weight(self, owner: Module, name: str, value: Value) -> None:
        if all(each.name != name for each in owner.weights):
            owner.weights.append(Weight(join(owner.path, name), owner, name, "parameter", value))

    def structure(self, framework: str) -> Structure:
        return Structure(framework, list(self._modules.values()))
