"""MindSpore's gradients, optimizers and dropout, for the checks of training and operators."""

from __future__ import annotations

import functools
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, ExitStack, contextmanager, nullcontext
from typing import Any
from unittest.mock import patch

import mindspore as ms
from mindspore.experimental import optim

from pytest_accuracy.runtimes.autograd import (
    Around,
    Autograd,
    GradientHook,
    Held,
    OnDropout,
    OnUpdate,
    run_inside,
)
from pytest_accuracy.runtimes.mindspore import private
from pytest_accuracy.runtimes.signatures import defaults_of
from pytest_accuracy.traces.tree import is_plain

_pynative_executor = private.require("_pynative_executor")
OPTIMIZERS = (ms.nn.Optimizer, optim.Optimizer)
DROPOUTS = ("dropout", "dropout1d", "dropout2d", "dropout3d")
MINT_DROPOUTS = ("func_dropout_ext_op", "dropout2d_ext_op")


class MindSporeAutograd(Autograd):
    stop_gradient = '__import__("mindspore").ops.stop_gradient({})'

    def gradients(
        self,
        function: Callable[..., Sequence[Any]],
        inputs: Sequence[Any],
        weights: Sequence[Any],
        cotangents: Sequence[Any],
    ) -> list[Any]:
        # Not `grad` of a weighted sum: that would need kernels besides the one under test.
        backward = ms.ops.GradOperation(get_all=True, get_by_list=bool(weights), sens_param=True)
        if not weights:
            return list(backward(function)(*inputs, tuple(cotangents)))
        # Without any input, the gradients of the weights would come back in another form.
        given = inputs or [ms.Tensor(0.0)]
        of_inputs, of_weights = backward(lambda *values: function(*values[: len(inputs)]), weights)(
            *given, tuple(cotangents)
        )
        return [*of_inputs[: len(inputs)], *of_weights]

    @contextmanager
    def differentiating(self) -> Iterator[None]:
        try:
            yield
        except BaseException:
            _pynative_executor.clear_res()  # Or the next gradient is taken as one of second order.
            raise

    def needs_gradient(self, tensor: Any) -> bool:
        return tensor._requires_grad

    def tap(self, tensor: Any, hook: GradientHook, value: Any = None) -> Any:
        tapped = tensor * 1
        if value is not None:
            # Not `value + (tensor - stop_gradient(tensor))` alone: a masked -inf would become NaN.
            moved = value + (tensor - ms.ops.stop_gradient(tensor))
            tapped = ms.ops.select(ms.ops.isfinite(tensor), moved, tensor)
        if self.needs_gradient(tapped):
            tapped.register_hook(_as_function(hook))
        return tapped

    @contextmanager
    def hooked(self, parameter: Any, hook: GradientHook) -> Iterator[None]:
        handle = parameter.register_hook(_as_function(hook))
        try:
            yield
        finally:
            handle.remove()

    @contextmanager
    def intercept_updates(self, made: Any, handler: OnUpdate) -> Iterator[None]:
        is_inside = False

        def call(optimizer: Any, kind: type, /, *args: Any, **kwargs: Any) -> Any:
            nonlocal is_inside
            proceed = originals[kind] or ms.nn.Cell.__call__
            # Anything but gradients is the optimizer's to refuse.
            if is_inside or not args or not _are_gradients(args[0]):
                return proceed(optimizer, *args, **kwargs)
            held = list(_held(optimizer, args[0]))
            rates = [each.settings.get("lr") for each in held]
            handler(optimizer, held)
            gradients = [
                ms.ops.zeros_like(h.parameter) if h.gradient is None else h.gradient for h in held
            ]
            is_inside = True
            try:
                with _rates_changed(optimizer, rates, [each.settings.get("lr") for each in held]):
                    return proceed(optimizer, tuple(gradients), *args[1:], **kwargs)
            finally:
                is_inside = False

        originals: dict[type, Any] = dict.fromkeys(OPTIMIZERS)
        if callable(made) and isinstance(getattr(made, "parameters", None), list | tuple):
            # A hand-written one need not be built on either base class.
            originals[type(made)] = None if isinstance(made, ms.nn.Cell) else type(made).__call__
        with ExitStack() as stack:
            for kind in originals:
                stack.enter_context(
                    patch.object(kind, "__call__", functools.partialmethod(call, kind))
                )
            yield

    def around_backward(self, around: Around) -> AbstractContextManager[Any]:
        return run_inside(around, type(_pynative_executor), "grad")

    @contextmanager
    def without_dropout(self, stand_in: OnDropout) -> Iterator[None]:
        is_real = False

        def drop(rate: float, x: Any, real: Callable[[Any], Any]) -> Any:
            def mask() -> Any:
                nonlocal is_real
                is_real = True  # A layer goes on to a function or a primitive.
                try:
                    return real(ms.ops.ones((64, 64) + (1,) * (x.ndim - 2)))
                finally:
                    is_real = False

            return real(x) if is_real else stand_in(rate, x, mask)

        def function(
            real: Any, input: Any, p: float = 0.5, training: bool = True, *args: Any, **kwargs: Any
        ) -> Any:
            if not training:
                return input
            return drop(p, input, lambda x: real(x, p, training, *args, **kwargs))

        def construct(cell: Any, real: Any, x: Any) -> Any:
            rate = 1 - cell.keep_prob if cell.p is None else cell.p
            return drop(rate, x, functools.partial(real, cell)) if cell.training else x

        def primitive(operator: Any, real: Any, x: Any) -> tuple[Any, None]:
            return drop(1 - operator.keep_prob, x, lambda ones: real(operator, ones)[0]), None

        # A function that was imported by name ends in a primitive, or in one of mint's operators.
        primitives = (ms.ops.Dropout, ms.ops.Dropout2D, ms.ops.Dropout3D)
        functions = [(home, name) for home in (ms.ops, ms.mint.nn.functional) for name in DROPOUTS]
        if nn_func := private.find("nn_func"):
            functions += [(nn_func, name) for name in ("_inner_dropout", *MINT_DROPOUTS)]
        cells = (getattr(h, n.capitalize(), None) for h in (ms.nn, ms.mint.nn) for n in DROPOUTS)
        methods: list[tuple[Any, str, Any]] = [(each, "__call__", primitive) for each in primitives]
        methods += [(cell, "construct", construct) for cell in cells if cell]
        with ExitStack() as stack:
            for home, name in functions:
                if real := vars(home).get(name):
                    stack.enter_context(patch.object(home, name, functools.partial(function, real)))
            for kind, name, method in methods:
                stack.enter_context(patch.object(kind, name, _method(method, getattr(kind, name))))
            yield

    def hand_written_backward(self, module: Any) -> list[Any]:
        return [type(module).bprop] if hasattr(type(module), "bprop") else []

    def without_hand_written_backward(self, module: Any) -> AbstractContextManager[Any]:
        return patch.object(module, "has_bprop", False)

    def usual_step(self, loss: Callable[..., Any], model: Any, optimizer: Any, batch: Any) -> Any:
        model.set_train(True)
        value, gradients = ms.value_and_grad(
            lambda: loss(model, batch), None, optimizer.parameters
        )()
        optimizer(gradients)
        return value


def _as_function(hook: GradientHook) -> GradientHook:
    """MindSpore 2.7 refuses any other callable."""
    return lambda gradient: hook(gradient)


def _method(function: Callable[..., Any], real: Any) -> Callable[..., Any]:
    return lambda self, x: function(self, real, x)


def _are_gradients(given: Any) -> bool:
    return isinstance(given, tuple | list) and all(isinstance(g, ms.Tensor | None) for g in given)


def _held(optimizer: Any, gradients: Sequence[Any]) -> Iterator[Held]:
    parameters = list(optimizer.parameters)
    slots = {
        name: value
        for name, value in vars(optimizer).items()
        if isinstance(value, ms.ParameterTuple) and len(value) == len(parameters)
    }
    scale = float(getattr(optimizer, "loss_scale", 1.0))
    for index, settings in enumerate(_settings(optimizer, scale)):
        state = {name: slot[index] for name, slot in slots.items()}.copy
        gradient = gradients[index] if index < len(gradients) else None
        yield Held(parameters[index], gradient, settings, scale, state)


def _settings(optimizer: Any, scale: float) -> Iterator[dict[str, Any]]:
    if isinstance(optimizer, optim.Optimizer):
        for group in optimizer.param_groups:
            shared = _numbers({name: group[name] for name in group if name != "params"})
            yield from (dict(shared) for _ in group["params"])
        return
    names = defaults_of(type(optimizer))
    shared = _numbers(
        dict(getattr(optimizer, "init_args", {}))
        | {name: getattr(optimizer, name) for name in names if hasattr(optimizer, name)}
    )
    if not isinstance(optimizer, ms.nn.Optimizer):
        yield from (dict(shared) for _ in optimizer.parameters)
        return
    count = len(optimizer.parameters)
    rates, decays = (
        value if isinstance(value, tuple) else [_number(value)] * count
        for value in (optimizer.get_lr(), optimizer.get_weight_decay())
    )
    for rate, decay, is_decayed in zip(rates, decays, optimizer.decay_flags, strict=True):
        yield shared | {"lr": _number(rate), "weight_decay": _number(decay) * is_decayed / scale}


def _number(value: Any) -> Any:
    """A float32 by its shortest spelling, which is the one that the user wrote."""
    is_one = isinstance(value, ms.Tensor) and value.size == 1
    return float(str(value.asnumpy().reshape(())[()])) if is_one else value


def _numbers(values: dict[str, Any]) -> dict[str, Any]:
    return {name: each for name, value in values.items() if is_plain(each := _number(value))}


def _rates_changed(optimizer: Any, old: list[Any], new: list[Any]) -> AbstractContextManager[Any]:
    if old == new:
        return nullcontext()
    if isinstance(optimizer, optim.Optimizer):
        for rate, start in zip(optimizer.lrs, optimizer.group_start_id, strict=False):
            rate.set_data(ms.Tensor(new[start], ms.float32))
        for group, rate in zip(optimizer.param_groups, optimizer.lrs, strict=True):
            group["lr"] = rate
        return nullcontext()
    rates = tuple(ms.Tensor(rate, ms.float32) for rate in new)
    given = rates if getattr(optimizer, "is_group_lr", False) else rates[0]
    return patch.dict(vars(optimizer), get_lr=lambda: given)
