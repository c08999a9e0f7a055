"""Applies the changes that only training has: to its calls, its optimizer and its gradients."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from contextlib import AbstractContextManager, ExitStack, contextmanager, nullcontext
from functools import partial
from typing import Any

from pytest_accuracy.catalogue import optimizers
from pytest_accuracy.numerics.values import Value
from pytest_accuracy.runtimes.base import Runtime
from pytest_accuracy.runtimes.live.changing import apply
from pytest_accuracy.runtimes.live.model import Model
from pytest_accuracy.runtimes.training.call_arguments import Arguments, bound, called_with, routed
from pytest_accuracy.runtimes.training.state import saved_weights
from pytest_accuracy.traces.code import Callee
from pytest_accuracy.traces.steps import is_value
from pytest_accuracy.traces.structure import Weight
from pytest_accuracy.traces.training import (
    CallWith,
    ChangeGradients,
    IgnoreHandWrittenBackward,
    PassLabels,
    RebuildOptimizer,
)


@apply.register
def _call_with(change: CallWith, model: Model) -> AbstractContextManager[Any]:
    to_tensor = model.runtime.to_tensor
    values = {n: to_tensor(v.read()) if is_value(v) else v for n, v in change.values.items()}
    return called_with(model.runtime, model.callees[change.callee], values)


@contextmanager
def with_labels(model: Model, number: int) -> Iterator[None]:
    """Applies each PassLabels to the step with this number."""
    with ExitStack() as stack:
        for change in model.changes_of(PassLabels):
            relabel = partial(_relabel, model.runtime, change, iter(change.labels[number - 1]))
            callee = model.callees[change.callee]
            stack.enter_context(called_with(model.runtime, callee, {}, relabel))
        yield


def _relabel(
    runtime: Runtime, change: PassLabels, turns: Iterator[Value | None], given: Arguments
) -> Arguments:
    if (value := next(turns, None)) is None:
        return given
    name, scores, labels = change.argument, next(iter(given)), value.read().reshape(-1)
    if not change.rows:
        return given | {name: runtime.like(given[name], labels.reshape(tuple(given[name].shape)))}
    classes = given[scores].shape[-1]
    cut = given[scores].reshape(change.rows, -1, classes)[:, :-1].reshape(-1, classes)
    return given | {scores: cut, name: runtime.like(given[name], labels)}


@apply.register(ChangeGradients)
@contextmanager
def _change_gradients(change: ChangeGradients, model: Model) -> Iterator[None]:
    runtime = model.runtime

    def hook(weight: Weight, gradient: Any) -> Any:
        new = change.times * runtime.to_array(gradient) + change.plus_weight * weight.value.read()
        return runtime.like(gradient, new)

    with ExitStack() as stack:
        for weight in change.weights:
            tensor = model.tensors[weight]
            stack.enter_context(runtime.autograd().hooked(tensor, partial(hook, weight)))
        yield


@apply.register(IgnoreHandWrittenBackward)
@contextmanager
def _ignore_backward(change: IgnoreHandWrittenBackward, model: Model) -> Iterator[None]:
    with ExitStack() as stack:
        for module in change.modules:
            native = model.natives[module]
            stack.enter_context(model.runtime.autograd().without_hand_written_backward(native))
        yield


@apply.register
def _rebuild_optimizer(change: RebuildOptimizer, model: Model) -> AbstractContextManager[Any]:
    # The first change to a class of optimizer builds it with all the changes to that class.
    if _changes_of(model, change.callee)[0] is not change:
        return nullcontext()
    return routed(model.callees[change.callee], partial(_build, model, change.callee))


def _changes_of(model: Model, callee: Callee) -> list[RebuildOptimizer]:
    return [each for each in model.changes_of(RebuildOptimizer) if each.callee == callee]


def _build(model: Model, callee: Callee, inner: Any, /, *args: Any, **kwargs: Any) -> Any:
    changes = _changes_of(model, callee)
    values = {name: by_path for each in changes for name, by_path in each.values.items()}
    members = {path: is_in for each in changes for path, is_in in each.members.items()}
    other = next((each.other_class for each in reversed(changes) if each.other_class), None)
    arguments = bound(model.callees[callee], args, kwargs)
    given = list(arguments.pop(next(iter(arguments))))
    is_grouped = isinstance(given[0], dict)
    listed = given if is_grouped else [{"params": given}]
    listed = [group | {"params": _as_list(model, group.get("params", ()))} for group in listed]
    if not any(id(each) in model.parameter_ids for group in listed for each in group["params"]):
        return inner(listed if is_grouped else given, **arguments)  # It is the other side's.
    groups = _groups(model, listed, members)
    now = changes[-1].settings
    wanted = {
        path: dict(now.get(path, next(iter(now.values()))))
        | {name: by_path[path] for name, by_path in values.items() if path in by_path}
        for path in groups
    }
    kind, first = other or callee, next(iter(wanted.values()))
    changed = dict(first) if other else {name: first[name] for name in values}
    rate = arguments.get("lr", arguments.get("learning_rate"))
    if other and isinstance(rate, float) and "lr" not in values and not is_grouped:
        changed["lr"] = rate  # A scheduler has moved the one in `settings`.
    arguments = ({} if other else arguments) | optimizers.spell(kind, changed, first)
    build = partial(inner, as_class=other and model.callees[other])
    # MindSpore's nn optimizers take few settings in a group, and without one they decay by name.
    uneven = {n for n in changed if any(each.get(n) != first[n] for each in wanted.values())}
    if not (is_grouped or uneven or other or "weight_decay" in changed):
        return build([group["params"][0] for group in groups.values()], **arguments)
    for path, group in groups.items():
        if other:
            groups[path] = group = {"params": group["params"]}
        own = {n: v for n, v in wanted[path].items() if n in uneven or n == "weight_decay"}
        overridden = group.keys() & optimizers.spell(kind, changed, first).keys()
        spelt = optimizers.spell(kind, wanted[path], {})
        group |= optimizers.spell(kind, own, wanted[path]) | {n: spelt[n] for n in overridden}
    return build(list(groups.values()), **arguments)


def _as_list(model: Model, parameters: Any) -> list[Any]:
    return [parameters] if model.runtime.is_tensor(parameters) else list(parameters)


def _groups(
    model: Model, given: list[dict[str, Any]], members: Mapping[str, bool]
) -> dict[str, dict[str, Any]]:
    """One group for each parameter, so that they stay in the order of the step's gradients."""
    tensors = {path: model.tensors[weight] for path, weight in saved_weights(model).items()}
    paths = {id(tensor): path for path, tensor in tensors.items()}
    groups = {
        paths[id(tensor)]: group | {"params": [tensor]}
        for group in given
        for tensor in group.get("params", ())
    }
    for path, is_in in members.items():
        if is_in:
            tensors[path].requires_grad = True
            groups.setdefault(path, {"params": [tensors[path]]})
        else:
            groups.pop(path, None)
    order = tensors if members and len(given) == 1 else groups
    return {path: groups[path] for path in order if path in groups}
