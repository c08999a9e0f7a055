"""torch's collectives: the methods of a process group, and the functions behind DTensor."""

from __future__ import annotations

import sys
from collections.abc import Callable
from contextlib import ExitStack
from typing import Any
from unittest.mock import patch

import torch
from torch import distributed
from torch.utils._python_dispatch import _disable_current_modes

from pytest_accuracy.numerics.dtypes import Array
from pytest_accuracy.runtimes import registry
from pytest_accuracy.runtimes.arrays import as_array
from pytest_accuracy.runtimes.collectives import DONE, Collective, Replay, Rule
from pytest_accuracy.traces import tree

# A process group's methods. Each writes to its first argument, and reads that or the second.
IN_PLACE = ("allreduce", "broadcast", "reduce")
GATHERS = ("allgather", "all_gather_single", "_allgather_base")
OTHERS = (
    "reduce_scatter", "reduce_scatter_single", "_reduce_scatter_base", "alltoall", "alltoall_base",
    "all_to_all_single", "gather", "scatter", "barrier",
)  # fmt: skip
# These read their first argument, and return new tensors.
FUNCTIONS = {
    "_c10d_functional": (
        "all_reduce", "all_gather_into_tensor", "reduce_scatter_tensor", "all_to_all_single",
        "broadcast", "all_reduce_coalesced", "all_gather_into_tensor_coalesced",
        "reduce_scatter_tensor_coalesced",
    ),
    "_dtensor": ("shard_dim_alltoall",),
}  # fmt: skip


class TorchCollectives(Replay):
    def has_other_ranks(self) -> bool:
        return distributed.is_available() and distributed.is_initialized()

    def intercept(self, stack: ExitStack) -> None:
        group = distributed.ProcessGroup
        for method in (*IN_PLACE, *GATHERS, *OTHERS):
            if original := getattr(group, method, None):
                stack.enter_context(patch.object(group, method, self._method(method, original)))
        # With it, DistributedDataParallel would overwrite this rank's buffers in each run.
        stack.enter_context(patch.object(distributed, "_broadcast_coalesced", lambda *_: None))
        if "torch.distributed._functional_collectives" in sys.modules:
            for home, names in FUNCTIONS.items():
                operators = getattr(torch.ops, home)
                for name in (each for each in names if hasattr(operators, each)):
                    function = _Function(self, name, getattr(operators, name))
                    stack.enter_context(patch.dict(vars(operators), {name: function}))

    def _method(self, method: str, original: Any) -> Callable[..., Any]:
        def call(group: Any, *args: Any, **kwargs: Any) -> Any:
            written = _tensors(args[:1])
            with _disable_current_modes():
                sent = _arrays(written if method in IN_PLACE else args[1:2])
                if not self.has_run:
                    if (work := original(group, *args, **kwargs)) is not None:
                        work.wait()
                    self.record(Collective(method, sent, _arrays(written)))
                    return work
                rule: Rule = "gather" if method in GATHERS else None
                operation = getattr(args[-1], "reduceOp", None) if args else None
                if method == "allreduce" and operation == distributed.ReduceOp.SUM:
                    rule = "sum"
                received = self.answer(method, sent, rule, group.rank()).received
                for tensor, array in zip(written, received, strict=True):
                    tensor.copy_(_like(tensor, array))
                return DONE

        return call


class _Function:
    def __init__(self, replay: Replay, name: str, original: Any) -> None:
        self._replay, self._name, self._original = replay, name, original

    def __getattr__(self, overload: str) -> Any:
        return getattr(self._original, overload)

    def __call__(self, given: Any, *args: Any) -> Any:
        with _disable_current_modes():
            sent = _arrays(given)
            if not self._replay.has_run:
                result = self._original(given, *args)
                arrived = map(torch.ops._c10d_functional.wait_tensor, _tensors(result))
                self._replay.record(Collective(self._name, sent, _arrays(list(arrived))))
                return result
            rule: Rule = "gather" if self._name == "all_gather_into_tensor" else None
            if self._name.startswith("all_reduce") and args[0] == "sum":
                rule = "sum"
            if isinstance(group := args[-1], str):
                group = distributed.distributed_c10d._resolve_process_group(group)
            received = self._replay.answer(self._name, sent, rule, group.rank()).received
            results = list(map(_like, _tensors(given), received))
            return results[0] if torch.is_tensor(given) else results


def _tensors(values: Any) -> list[Any]:
    return list(tree.leaves(values, torch.is_tensor).values())


def _arrays(values: Any) -> list[Array]:
    return [as_array(each).copy() for each in _tensors(values)]


def _like(tensor: Any, array: Array) -> Any:
    return registry.adapter("torch")().like(tensor, array)
