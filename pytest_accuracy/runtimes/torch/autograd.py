"""PyTorch's gradients, optimizers and dropout, as the checks of training and operators see them."""

from __future__ import annotations

import functools
import inspect
import traceback
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, ExitStack, contextmanager
from typing import Any
from unittest.mock import MagicMock, patch

import torch
from torch.optim.optimizer import register_optimizer_step_pre_hook
from torch.overrides import TorchFunctionMode

from pytest_accuracy.runtimes.autograd import (
    Around,
    Autograd,
    GradientHook,
    Held,
    OnDropout,
    OnUpdate,
    run_inside,
)
from pytest_accuracy.runtimes.functions import referenced
from pytest_accuracy.source.frames import is_users_class

DROPOUTS = ("dropout", "feature_dropout", "alpha_dropout", "feature_alpha_dropout")
KERNELS = torch._C._VariableFunctions
ATTENTION = torch._C._nn.scaled_dot_product_attention


class TorchAutograd(Autograd):
    def gradients(
        self,
        function: Callable[..., Sequence[Any]],
        inputs: Sequence[Any],
        weights: Sequence[Any],
        cotangents: Sequence[Any],
    ) -> list[Any]:
        with torch.enable_grad():
            leaves = [tensor.detach().requires_grad_() for tensor in inputs]
            # Copies, since an in-place operator refuses a leaf.
            outputs = function(*(_copy_with_strides(leaf) for leaf in leaves))
        live = [pair for pair in zip(outputs, cotangents, strict=True) if pair[0].requires_grad]
        sources = [*leaves, *weights]
        found = [None] * len(sources)
        if live:
            ends, weighting = zip(*live, strict=True)
            if leaves:
                found = list(torch.autograd.grad(ends, sources, weighting, allow_unused=True))
            else:  # Reentrant checkpointing refuses `grad`, or hides its weights from it.
                with self.without_old_gradients(weights):
                    torch.autograd.backward(ends, weighting)
                    found = [weight.grad for weight in weights]
        return [
            torch.zeros_like(s) if g is None else g for s, g in zip(sources, found, strict=True)
        ]

    def differentiating(self) -> AbstractContextManager[Any]:
        return torch.enable_grad()

    def needs_gradient(self, tensor: Any) -> bool:
        return tensor.requires_grad

    def tap(self, tensor: Any, hook: GradientHook, value: Any = None) -> Any:
        if not tensor.requires_grad:
            return tensor if value is None else value
        tapped = tensor.clone()
        if value is not None:
            tapped.data.copy_(value)
        tapped.register_hook(lambda gradient: None if gradient is None else hook(gradient))
        return tapped

    def hooked(self, parameter: Any, hook: GradientHook) -> AbstractContextManager[None]:
        return parameter.register_hook(
            lambda gradient: None if gradient is None else hook(gradient)
        )

    @contextmanager
    def without_old_gradients(self, parameters: Sequence[Any]) -> Iterator[None]:
        with ExitStack() as stack:
            for parameter in parameters:
                stack.callback(setattr, parameter, "grad", parameter.grad)
                parameter.grad = None
            yield

    def clear_gradients(self, parameters: Sequence[Any]) -> None:
        for parameter in parameters:
            parameter.grad = None

    def intercept_updates(self, made: Any, handler: OnUpdate) -> AbstractContextManager[None]:
        seen: list[Any] = []

        def before(optimizer: Any, _args: Any, _kwargs: Any) -> None:
            callers = (frame for frame, _ in traceback.walk_stack(inspect.currentframe()))
            if any(f.f_code.co_name == "step" and f.f_locals.get("self") in seen for f in callers):
                return  # A subclass's `super().step()`, or an optimizer inside another.
            seen.append(optimizer)
            # A gradient scaler leaves the division to a fused optimizer.
            scale = getattr(optimizer, "grad_scale", None)
            for group, held in _show(optimizer, 1.0 if scale is None else float(scale), handler):
                parameter = held.parameter
                if held.gradient is not parameter.grad:
                    is_sparse = parameter.grad is not None and parameter.grad.is_sparse
                    parameter.grad = held.gradient.to_sparse(1) if is_sparse else held.gradient
                if "lr" in group and held.settings["lr"] != float(group["lr"]):
                    group["lr"] = held.settings["lr"]

        return register_optimizer_step_pre_hook(before)

    def around_backward(self, around: Around) -> AbstractContextManager[Any]:
        return run_inside(around, torch.autograd, "_engine_run_backward")

    @contextmanager
    def without_dropout(self, stand_in: OnDropout) -> Iterator[None]:
        def dropout(input: Any, p: float, train: bool) -> Any:
            return stand_in(p, input, functools.partial(_mask, input)) if train else input

        def attend(query: Any, key: Any, value: Any, *args: Any, **kwargs: Any) -> Any:
            kwargs |= dict(zip(("attn_mask", "dropout_p", "is_causal"), args, strict=False))
            rate = kwargs.pop("dropout_p", 0.0)
            return dropout(ATTENTION(query, key, value, **kwargs), rate, True)

        def recurrent(kernel: Any, *args: Any) -> Any:
            at = next(place for place, each in enumerate(args) if isinstance(each, float))
            layers, rate, is_training = args[at - 1 : at + 2]
            for _ in range(layers - 1 if is_training else 0):
                stand_in(rate, None, functools.partial(_mask, args[0]))
            return kernel(*args[:at], 0.0, *args[at + 1 :])

        kernels = {name + ending: dropout for name in DROPOUTS for ending in ("", "_")} | {
            name: functools.partial(recurrent, getattr(KERNELS, name))
            for name in ("lstm", "gru", "rnn_tanh", "rnn_relu")
        }
        homes = (KERNELS, torch.ops.aten)
        named = {getattr(home, name): kernels[name] for home in homes for name in kernels}
        mode = functools.partial(_Replacing, named | {ATTENTION: attend})
        with ExitStack() as stack:
            # A mode finds a function under any name, but is off inside torch's own functions.
            for name, function in kernels.items():
                stack.enter_context(patch.object(torch._VF, name, function))
            stack.enter_context(patch.object(torch.nn.functional, ATTENTION.__name__, attend))
            stack.enter_context(mode())
            stack.enter_context(self.around_backward(mode))
            yield

    def hand_written_backward(self, module: Any) -> list[Any]:
        return [kind.backward for kind in _functions(module)]

    @contextmanager
    def without_hand_written_backward(self, module: Any) -> Iterator[None]:
        with ExitStack() as stack:
            for kind in _functions(module):
                takes_context = kind.setup_context is torch.autograd.Function.setup_context
                plain = functools.partial(kind.forward, *[MagicMock()] * takes_context)
                stack.enter_context(patch.object(kind, "apply", plain))
            yield

    def usual_step(self, loss: Callable[..., Any], model: Any, optimizer: Any, batch: Any) -> Any:
        model.train()
        optimizer.zero_grad()
        value = loss(model, batch)
        value.backward()
        optimizer.step()
        return value


class _Replacing(TorchFunctionMode):
    def __init__(self, replacements: dict[Any, Any]) -> None:
        super().__init__()
        self._replacements = replacements

    def __torch_function__(
        self, func: Any, _types: Any, args: Any = (), kwargs: dict[str, Any] | None = None
    ) -> Any:
        return self._replacements.get(func, func)(*args, **(kwargs or {}))


def _mask(tensor: Any) -> Any:
    with torch._C.DisableTorchFunction():
        return KERNELS.dropout(torch.ones(256, device=tensor.device), 0.5, True)


def _show(optimizer: Any, scale: float, handler: OnUpdate) -> list[tuple[dict[str, Any], Held]]:
    pairs = []
    for group in optimizer.param_groups:
        settings = {name: value for name, value in group.items() if name != "params"}
        settings |= {"lr": float(group["lr"])} if group.get("lr") is not None else {}
        for each in group["params"]:
            if each.requires_grad:
                state = functools.partial(optimizer.state.get, each, {})
                pairs.append((group, Held(each, each.grad, dict(settings), scale, state)))
    handler(optimizer, [held for _, held in pairs])
    return pairs


def _functions(module: Any) -> list[Any]:
    """The autograd functions that a module's `forward` names, or that its helpers do."""
    forward = inspect.unwrap(type(module).forward)
    named = list(referenced(forward).values()) if is_users_class(type(module)) else []
    named += [v for each in named if inspect.isfunction(each) for v in referenced(each).values()]
    owners = (getattr(each, "__self__", each) for each in named)
    return [k for k in owners if isinstance(k, type) and issubclass(k, torch.autograd.Function)]


def _copy_with_strides(tensor: Any) -> Any:
    if tensor.is_contiguous():
        return tensor.clone()
    return tensor.new_empty_strided(tensor.shape, tensor.stride()).copy_(tensor)
