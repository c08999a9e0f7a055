"""Process-wide settings that change arithmetic, in the same terms for every framework."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import AbstractContextManager
from dataclasses import dataclass

MATMUL = r"mm$|matmul|dense|linear|attention"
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
    """The statement that switches it off."""
    off: Callable[[], AbstractContextManager[None]] | None
    """None where it cannot be changed in a running process."""
