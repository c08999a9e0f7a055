"""Process-wide settings that change arithmetic, in the same terms for every framework."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from contextlib import AbstractContextManager
from dataclasses import dataclass

MATMUL = r"m[mv]$|matmul|^dense|^linear|attention"
CONVOLUTION = r"^conv|lstm|rnn|gru"


@dataclass(frozen=True)
class Switch:
    """A process-wide setting that trades float32's precision for speed."""

    name: str
    word: str
    """What `accept` calls it, such as "hf32"."""
    kernels: str
    """A pattern for the operations that it affects."""
    value: str
    is_on: bool
    source: str
    """The statement that switches it off; empty where the card has no exact kernel."""
    off: Callable[[], AbstractContextManager[None]] | None
    """None where it cannot be changed in a running process."""


@dataclass(frozen=True)
class Platform:
    """The device that one side runs on, with the versions and switches that hold there."""

    device: str
    facts: Mapping[str, str]

    @classmethod
    def of(cls, devices: Iterable[str], facts: Mapping[str, str]) -> Platform:
        """A model on a card may keep some tensors on the host."""
        return cls(next((each for each in devices if each.lower() != "cpu"), "cpu"), facts)

    @property
    def kind(self) -> str:
        return self.device.partition(":")[0]

    @property
    def is_card(self) -> bool:
        return self.device != "cpu"

    @property
    def card(self) -> str | None:
        """The product's name, where it was recorded."""
        return self.facts.get(f"{self.kind} card")
