"""The nodes of an exported graph as plain data, the same for ONNX and for `torch.export`."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Any, NamedTuple

from pytest_accuracy.traces.code import Place


class Scope(NamedTuple):
    """One call of a module of the model that was exported."""

    path: str
    type: str = ""
    call: str = ""
    """Tells the calls of one module apart, where the graph does."""


@dataclass(eq=False)
class Node:
    name: str
    operator: str
    inputs: list[str]
    outputs: list[str]
    """Both are names of values. An optional one that is left out is ""."""
    settings: dict[str, Any] = field(default_factory=dict)
    """Its attributes with defaults filled in, and each small constant operand, as "input 1"."""
    scopes: tuple[Scope, ...] | None = None
    """The calls that it was made in, outermost first and without the model's. None if unknown."""
    place: Place | None = None
    """The line that was exported."""

    def __repr__(self) -> str:
        return f"Node({self.name})"


def operand_setting(position: int) -> str:
    return f"input {position}"
