"""Lets one rank repeat its model's code while the others do not, which would otherwise hang."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from types import SimpleNamespace
from typing import Any
from unittest.mock import patch

import torch
from torch import distributed
from torch.utils._python_dispatch import _disable_current_modes

from pytest_accuracy.messages import say
from pytest_accuracy.runtimes.base import Exchanges
from pytest_accuracy.traces import tree

# A process group's methods. Each writes to its first argument, and reads that or the second.
IN_PLACE = ("allreduce", "broadcast", "reduce")
GATHERS = ("allgather", "all_gather_single", "_allgather_base")
OTHERS = (
    "reduce_scatter", "reduce_scatter_single", "_reduce_scatter_base", "alltoall", "alltoall_base",
    "all_to_all_single", "gather", "scatter", "barrier",
)  # fmt: skip
DONE = SimpleNamespace(wait=lambda *_: True, is_completed=lambda: True)


@dataclass
class _Collective:
    method: str
    sent: list[Any]
    received: list[Any]


class TorchCollectives(Exchanges):
    def __init__(self) -> None:
        self._recorded: list[_Collective] = []
        self._has_run = False

    def __bool__(self) -> bool:
        return bool(self._recorded)

    @contextmanager
    def around_a_run(self) -> Iterator[None]:
        with ExitStack() as stack:
            if distributed.is_available() and distributed.is_initialized():
                group = distributed.ProcessGroup
                for method in (*IN_PLACE, *GATHERS, *OTHERS):
                    if original := getattr(group, method, None):
                        stack.enter_context(
                            patch.object(group, method, self._wrap(method, original))
                        )
                # With it, DistributedDataParallel would overwrite this rank's buffers in each run.
                stack.enter_context(
                    patch.object(distributed, "_broadcast_coalesced", lambda *_: None)
                )
                stack.callback(setattr, self, "_has_run", True)
            yield

    def _wrap(self, method: str, original: Any) -> Callable[..., Any]:
        def call(group: Any, *args: Any, **kwargs: Any) -> Any:
            written = _tensors(args[:1])
            read = written if method in IN_PLACE else _tensors(args[1:2])
            with _disable_current_modes():
                sent = [tensor.clone() for tensor in read]
                if self._has_run:
                    self._replay(method, group, sent, written, args)
                    return DONE
                work = original(group, *args, **kwargs)
                if work is not None:
                    work.wait()
                self._recorded.append(_Collective(method, sent, [each.clone() for each in written]))
                return work

        return call

    def _replay(
        self, method: str, group: Any, sent: list[Any], written: list[Any], args: tuple[Any, ...]
    ) -> None:
        """The other ranks give what they gave in the first run; this rank's own share is new."""
        shapes = [each.shape for each in sent]
        alike = [
            e for e in self._recorded if (e.method, [t.shape for t in e.sent]) == (method, shapes)
        ]
        if not alike:
            raise RuntimeError(say("runtimes.new_collective", method=method))
        recorded = min(alike, key=lambda each: _distance(each.sent, sent))
        for tensor, received in zip(written, recorded.received, strict=True):
            tensor.copy_(received)
        operation = getattr(args[-1], "reduceOp", None) if args else None
        if method == "allreduce" and operation == distributed.ReduceOp.SUM:
            for tensor, now, before in zip(written, sent, recorded.sent, strict=True):
                tensor.add_(now - before)
        elif method == "allgather":
            written[group.rank()].copy_(sent[0])
        elif method in GATHERS:
            written[0].view(group.size(), -1)[group.rank()].copy_(sent[0].reshape(-1))


def _tensors(values: Any) -> list[Any]:
    return list(tree.leaves(values, torch.is_tensor).values())


def _distance(ones: list[Any], others: list[Any]) -> float:
    gaps = (
        one.cpu().float() - other.cpu().float() for one, other in zip(ones, others, strict=True)
    )
    return sum(float(gap.nan_to_num().norm()) for gap in gaps)
