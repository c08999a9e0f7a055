"""Makes one call of an operator, with its own kernel if it has one and else with a stand-in."""

from __future__ import annotations

import threading
from functools import partial
from typing import Any

import mindspore as ms

from pytest_accuracy.messages import say
from pytest_accuracy.runtimes import borrowing
from pytest_accuracy.runtimes.mindspore import kernels, missing, private
from pytest_accuracy.runtimes.mindspore.borrowing import stand_ins
from pytest_accuracy.runtimes.mindspore.borrowing.operators import Function, Operator

_pynative_executor = private.require("_pynative_executor")
NOT_UNDER_GRAD_ON_CPU = (
    "ops.einsum", "ops.InstanceNorm", "mint.nn.functional.softplus", "mint.cummax",
)  # fmt: skip
"""To try these would be too late: the failure of an older primitive ends the gradient's
recording, and a backward kernel is only missed in the backward pass."""
KERNEL_NAMES = {"__getitem__": "Index", "__matmul__": "MatMul"}


class _Thread(threading.local):
    is_covered = False
    """Inside an operator that would be replaced as a whole, or inside a stand-in."""


_thread = _Thread()


class Relay:
    def __init__(self, operator: Operator) -> None:
        self._operator = operator

    def call(self, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
        return call(self._operator, args, kwargs)


def call(operator: Operator, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
    if (_thread.is_covered or borrowing.is_paused()) and not operator.is_absent:
        return operator.own(*args, **kwargs)
    if operator.stand_ins and (known := operator.stand_ins.get(_sort_of(args, kwargs))):
        return _borrow(operator, known, args, kwargs)
    if operator.is_absent or _cannot_be_tried(operator):
        return _borrow(operator, _stand_ins(operator, args, kwargs)[0], args, kwargs)
    _pynative_executor.sync()  # An error that is still queued is not this operator's.
    try:
        result = _with_own_kernel(operator, args, kwargs)
    except (RuntimeError, TypeError) as error:
        if not _lacks_kernel(operator, error):
            raise
        return _first_that_runs(operator, error, args, kwargs)
    if operator.mirrors_torch and stand_ins.writes_in_place(operator):
        return _written_back(operator, args[0], result)
    return result


def _with_own_kernel(operator: Operator, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
    _thread.is_covered = operator.mirrors_torch
    try:
        result = operator.own(*args, **kwargs)
        _pynative_executor.sync()
        return result
    finally:
        _thread.is_covered = False


def _cannot_be_tried(operator: Operator) -> bool:
    return (
        operator.name in NOT_UNDER_GRAD_ON_CPU
        and stand_ins.is_differentiating()
        and ms.get_current_device()[0] == "CPU"
    )


def _lacks_kernel(operator: Operator, error: Exception) -> bool:
    text = str(error)
    if missing.MISSING_KERNEL.search(text) or missing.KERNEL_REFUSES.search(text):
        return True
    has_fallen_back = operator.name.startswith("Tensor.") and ms.get_current_device()[0] != "Ascend"
    return has_fallen_back and missing.OLDER_KERNEL_REFUSES.search(text) is not None


def _stand_ins(operator: Operator, args: tuple[Any, ...], kwargs: dict[str, Any]) -> list[Function]:
    dtypes = {each.dtype for each in stand_ins.leaves((args, kwargs), ms.Tensor)}
    is_narrow = not dtypes.isdisjoint(stand_ins.IN_16_BITS) and not operator.is_absent
    ways = [stand_ins.in_float32] * is_narrow + [stand_ins.in_torch] * bool(operator.in_torch)
    return ways[-1:] if _cannot_be_tried(operator) else ways


def _first_that_runs(
    operator: Operator, error: Exception, args: tuple[Any, ...], kwargs: dict[str, Any]
) -> Any:
    refusal = None
    for stand_in in _stand_ins(operator, args, kwargs):
        try:
            result = _borrow(operator, stand_in, args, kwargs)
        except (RuntimeError, TypeError, ValueError, IndexError) as other:
            refusal = other
            continue
        # The attempt that fails moves the generator on, so every draw must begin with one.
        if not stand_ins.RANDOM.search(operator.bare_name):
            operator.stand_ins[_sort_of(args, kwargs)] = stand_in
        return result
    if refusal and operator.mirrors_torch:  # The arguments are wrong, on any device.
        reason = str(refusal).strip().partition("\n")[0]
        raise RuntimeError(say("runtimes.stand_in_refuses", name=operator.name, reason=reason))
    raise error


def _borrow(
    operator: Operator, stand_in: Function, args: tuple[Any, ...], kwargs: dict[str, Any]
) -> Any:
    words = operator.bare_name.split("_")
    name = KERNEL_NAMES.get(operator.bare_name) or "".join(w[:1].upper() + w[1:] for w in words)
    held = args[:1] if args and isinstance(args[0], ms.ops.Primitive) else ()
    run = kernels.as_one_kernel(name, partial(stand_in, operator, *held))
    before, _thread.is_covered = _thread.is_covered, True
    try:
        result = run(*args[len(held) :], **kwargs)
        _pynative_executor.sync()
    finally:
        _thread.is_covered = before
    borrowing.note(operator.name, operator.is_absent)
    return result


def _written_back(operator: Operator, tensor: Any, result: Any) -> Any:
    """Without Ascend, `add_` and its like return a new tensor and leave theirs as it is."""
    if result is tensor or not isinstance(result, ms.Tensor) or result.shape != tensor.shape:
        return result
    if result.data_ptr() != tensor.data_ptr():
        stand_ins.write(tensor, result)
        borrowing.note(operator.name, False)
    return tensor


def _sort_of(args: tuple[Any, ...], kwargs: dict[str, Any]) -> object:
    """All that can decide which kernel a call gets."""

    def sort(value: Any) -> object:
        if isinstance(value, ms.Tensor):
            return value.dtype, value.ndim
        if isinstance(value, tuple | list):
            return tuple(dict.fromkeys(map(sort, value)))
        return value if isinstance(value, str | bool | ms.dtype.Type) else type(value)

    return *map(sort, args), *((name, sort(value)) for name, value in kwargs.items())
