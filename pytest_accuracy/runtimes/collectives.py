"""Lets one rank repeat its model's code while the others do not, which would otherwise hang."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, ExitStack, contextmanager
from dataclasses import dataclass
from types import SimpleNamespace
from typing import Any, Literal

import numpy as np

from pytest_accuracy.messages import say
from pytest_accuracy.numerics.difference import relative_error
from pytest_accuracy.numerics.dtypes import Array, rounding
from pytest_accuracy.numerics.thresholds import NEAR, NEAR_ROUNDINGS
from pytest_accuracy.runtimes.base import Exchanges

Rule = Literal["sum", "gather"] | None
"""How this rank's own share enters the answer, where that is known."""
DONE = SimpleNamespace(wait=lambda *_: True, is_completed=lambda: True)
"""The handle of a collective that was replayed."""


@dataclass
class Collective:
    name: str
    sent: list[Array]
    received: list[Array]
    returned: Any = None


class Replay(Exchanges):
    """A framework's subclass says which calls are collectives, and sends them here."""

    def __init__(self) -> None:
        super().__init__()
        self._recorded: list[Collective] = []
        self.has_run = False

    def __bool__(self) -> bool:
        return bool(self._recorded)

    def has_other_ranks(self) -> bool:
        raise NotImplementedError

    def intercept(self, stack: ExitStack) -> None:
        raise NotImplementedError

    @contextmanager
    def around_a_run(self) -> Iterator[None]:
        with ExitStack() as stack:
            if self.has_other_ranks():
                self.intercept(stack)
                stack.callback(setattr, self, "has_run", True)
            yield

    @classmethod
    def refusing(cls) -> AbstractContextManager[None]:
        empty = cls()
        empty.has_run = True
        return empty.around_a_run()

    def record(self, collective: Collective) -> None:
        self._recorded.append(collective)

    def answer(self, name: str, sent: list[Array], rule: Rule, rank: int) -> Collective:
        """The other ranks give what they gave in the first run; this rank's own share is new."""
        alike = [
            each
            for each in self._recorded
            if each.name == name and [a.shape for a in each.sent] == [a.shape for a in sent]
        ]
        if not alike:
            self.refused[name] = None
            raise RuntimeError(say("runtimes.new_collective", method=name))
        first = min(alike, key=lambda each: _distance(each.sent, sent))
        received = [each.copy() for each in first.received]
        if rule == "sum":
            shares = zip(received, sent, first.sent, strict=True)
            received = [total + np.where(now == old, 0, now - old) for total, now, old in shares]
        elif rule == "gather" and len(received) > 1:
            received[rank] = sent[0]
        elif rule == "gather" and sent[0].size:
            received[0].reshape(-1, sent[0].size)[rank] = sent[0].reshape(-1)
        elif self.is_experiment and _distance(first.sent, sent) > _near(first.sent):
            self.refused[name] = None  # The old answer would hide what the experiment changed.
            raise RuntimeError(say("devices.answer_unknown", name=name))
        return Collective(name, sent, received, first.returned)


def _distance(ones: Sequence[Array], others: Sequence[Array]) -> float:
    return max(map(relative_error, ones, others), default=0.0)


def _near(arrays: Sequence[Array]) -> float:
    return max([NEAR, *(NEAR_ROUNDINGS * rounding(each.dtype.name) for each in arrays)])
