"""Facts about the code that a model runs: where it is written, and which arguments it takes."""

from __future__ import annotations

from collections.abc import Mapping, Sequence, Set
from dataclasses import dataclass, field
from typing import Any, NamedTuple


class Place(NamedTuple):
    file: str
    line: int


class Definition(NamedTuple):
    """A Python function. A runner that reported it can find the live function again."""

    file: str
    line: int
    name: str
    last_line: int
    start: tuple[int, int] | None = None
    """For a lambda, a line and a column in its body, since one line may have several."""


@dataclass(frozen=True)
class Callee:
    """A function or a class, such as a loss, an optimizer or a layer."""

    module: str
    name: str
    defaults: Mapping[str, Any] = field(default_factory=dict, compare=False)
    """Each named parameter in order; `inspect.Parameter.empty` unless its default is plain."""


@dataclass(frozen=True)
class Config:
    """An object in which a module keeps its settings, as Hugging Face's models do."""

    attribute: str
    type: str
    file: str | None
    values: Mapping[str, Any]


@dataclass(frozen=True)
class ModuleCode:
    """What a module's class is made of. It is empty for a recording."""

    callee: Callee = Callee("", "")
    constructors: Sequence[Definition] = ()
    """Of the class and then of each base class."""
    forward: Definition | None = None
    methods: Sequence[Definition] = ()
    """Those that the user wrote, `forward` first, and then the plain functions that they call."""
    names_read: Set[str] = frozenset()
    """The attributes and global names that those methods use."""
    configs: Sequence[Config] = ()


class ScriptWords(NamedTuple):
    """Templates of a framework's source text, for a repro script that needs only the framework."""

    imports: str
    tensor: str
    weights: str
    set_weight: str
    array: str
    gradient: str
    weight_gradient: str
