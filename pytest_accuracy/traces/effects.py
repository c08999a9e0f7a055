"""What a call of a whole model returns and writes, as plain data: each part, and where it sits."""

from __future__ import annotations

import re
from collections.abc import Iterable
from typing import Literal, NamedTuple

from msgspec import Struct

Container = Literal["tuple", "namedtuple", "list", "dict", "dataclass", "object", "cache"]
CACHE_NAME = re.compile(r"cache|^past_key|^past$|^presents?$", re.IGNORECASE)


class Step(NamedTuple):
    """From a container to one of its items."""

    container: Container
    key: str
    length: int = 0

    @property
    def is_position(self) -> bool:
        return self.container in ("tuple", "list")

    @property
    def is_ordered(self) -> bool:
        """Whether a caller may unpack the container."""
        return self.is_position or self.container == "namedtuple"


class Part(Struct, frozen=True, omit_defaults=True):
    """One leaf. A tensor or a number also has a value among the call's outputs, under its name."""

    kind: Literal["tensor", "number", "text", "none", "empty", "opaque"]
    steps: tuple[Step, ...] = ()
    text: str = ""
    """The text itself. For an empty container or an opaque value, the name of its type."""

    @property
    def keys(self) -> tuple[str, ...]:
        return tuple(step.key for step in self.steps)

    @property
    def is_in_cache(self) -> bool:
        return any(step.container == "cache" or CACHE_NAME.search(step.key) for step in self.steps)

    @property
    def is_bookkeeping(self) -> bool:
        """A plain value in a cache or a private attribute, which a port need not have."""
        is_private = any(s.container == "object" and s.key.startswith("_") for s in self.steps)
        return self.kind != "tensor" and (is_private or self.is_in_cache)


class Effect(Struct, frozen=True, omit_defaults=True):
    """What the call returns, or an argument or a module's attribute that it changes."""

    kind: Literal["output", "argument", "state"]
    parts: dict[str, Part]
    name: str = ""
    """The argument's name, or the attribute's dotted path."""
    position: int = 0
    """Of the argument among those that were passed, or of the module in its model."""
    before: str = ""
    """For state: its shape or its plain value before the call."""
    is_returned: bool = False
    """For an argument: the call returns this very object, or the tensors of it that it wrote."""

    @property
    def attribute(self) -> str:
        return self.name.rpartition(".")[2]

    @property
    def label(self) -> str:
        """What the names of its parts start with, such as "argument cache"."""
        return "" if self.kind == "output" else f"{self.kind} {self.name}"


def output_with(names: Iterable[str]) -> Effect:
    """For a trace that has only the names of its outputs: a dump, or a recording of format 1."""

    def steps(name: str) -> tuple[Step, ...]:
        keys = name.split(".") if name else []
        return tuple(Step("tuple" if key.isdigit() else "dict", key) for key in keys)

    return Effect("output", {name: Part("tensor", steps(name)) for name in names})
