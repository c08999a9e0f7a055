"""MindSpore's collectives: the primitives of `ops`, and those behind `mint.distributed`."""

from __future__ import annotations

import inspect
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from typing import Any
from unittest.mock import patch

import mindspore as ms
from mindspore import communication

from pytest_accuracy.numerics.dtypes import Array
from pytest_accuracy.runtimes import registry
from pytest_accuracy.runtimes.arrays import as_array, is_array
from pytest_accuracy.runtimes.collectives import DONE, Collective, Replay, Rule
from pytest_accuracy.traces import tree

IN_OPS = (
    "AllReduce", "Reduce", "AllGather", "AllGatherV", "ReduceScatter", "ReduceScatterV",
    "Broadcast", "AlltoAll", "AlltoAllV", "AlltoAllVC", "NeighborExchange", "NeighborExchangeV2",
    "CollectiveScatter", "CollectiveGather", "Barrier", "Send", "Receive", "BatchISendIRecv",
)  # fmt: skip
RETURNING, WRITING = "InnerComm", "DistComm"
"""The prefixes of the generated ones. The second kind writes its answer to an argument."""
# The positions of what they read and what they write. Any other reads 1 and writes 0.
ARGUMENTS = {
    **dict.fromkeys(("AllReduce", "Reduce", "Broadcast", "BatchIsendIrecv"), (0, 0)),
    "Gather": (0, 1),
    "Isend": (0, None),
    "Irecv": (None, 0),
    "Barrier": (None, None),
}


class MindSporeCollectives(Replay):
    def has_other_ranks(self) -> bool:
        return bool(communication.GlobalComm.INITED)

    def intercept(self, stack: ExitStack) -> None:
        for kind in _primitives():
            stack.enter_context(patch.object(kind, "__call__", self._wrap(kind, kind.__call__)))

    def _wrap(self, kind: type, original: Callable[..., Any]) -> Callable[..., Any]:
        name, runtime = kind.__name__, registry.adapter("mindspore")()
        bare = name.removeprefix(RETURNING).removeprefix(WRITING)

        def call(primitive: Any, *args: Any, **kwargs: Any) -> Any:
            read, written = args, []
            if name.startswith(WRITING):
                reads, writes = ARGUMENTS.get(bare, (1, 0))
                read = () if reads is None else args[reads]
                written = [] if writes is None else _tensors(args[writes])
            sent = _arrays(read)
            if not self.has_run:
                result = original(primitive, *args, **kwargs)
                for handle in tree.leaves(result, _is_handle).values():
                    handle.wait()
                # Only the form of the result is kept, and none of the device's memory.
                form = tree.rebuild(result, is_array, lambda *_: ...)
                form = tree.rebuild(form, _is_handle, lambda *_: DONE)
                self.record(Collective(name, sent, _arrays(written or result), form))
                return result
            given = inspect.signature(original).bind(primitive, *args, **kwargs).arguments
            rule: Rule = "gather" if bare in ("AllGather", "AllGatherIntoTensor") else None
            if bare == "AllReduce" and (given.get("op_type") or primitive.op) == "sum":
                rule = "sum"
            rank = communication.get_rank(given.get("group") or primitive.group) if rule else 0
            answer = self.answer(name, sent, rule, rank)
            results = [runtime.to_tensor(array) for array in answer.received]
            for tensor, new in zip(written, results, strict=False):
                tensor[...] = new
            in_turn = iter(written or results)
            first = next(iter(_tensors(args)), None)
            return tree.rebuild(answer.returned, _is_blank, lambda *_: next(in_turn, first))

        return call


def _primitives() -> Iterator[type]:
    yield from (getattr(ms.ops, name) for name in IN_OPS if hasattr(ms.ops, name))
    generated = ms.ops.Primitive.__subclasses__()
    yield from (each for each in generated if each.__name__.startswith((RETURNING, WRITING)))


def _is_handle(value: Any) -> bool:
    return hasattr(value, "wait") and not is_array(value)


def _is_blank(value: Any) -> bool:
    return value is ...


def _tensors(values: Any) -> list[Any]:
    return list(tree.leaves(values, is_array).values())


def _arrays(values: Any) -> list[Array]:
    return [as_array(each).copy() for each in _tensors(values)]
