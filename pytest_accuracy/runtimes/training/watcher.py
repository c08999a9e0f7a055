"""Watches one call of the user's step function, and changes what a guide asks for."""

from __future__ import annotations

import functools
from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack, contextmanager
from typing import TYPE_CHECKING, Any

import numpy as np

from pytest_accuracy import deadlines
from pytest_accuracy.catalogue import optimizers
from pytest_accuracy.numerics.dtypes import Array, is_float
from pytest_accuracy.numerics.norms import norm
from pytest_accuracy.numerics.values import Store
from pytest_accuracy.runtimes import construction
from pytest_accuracy.runtimes.arrays import as_array, is_array
from pytest_accuracy.runtimes.autograd import Held
from pytest_accuracy.runtimes.base import Proceed
from pytest_accuracy.runtimes.crashes import our_own_code
from pytest_accuracy.runtimes.functions import profiled
from pytest_accuracy.runtimes.training.state import in_training_mode, trained_tensors
from pytest_accuracy.runtimes.training.uses import UseCollector
from pytest_accuracy.source.frames import place_of, user_frames
from pytest_accuracy.traces import tree
from pytest_accuracy.traces.runner import Stop
from pytest_accuracy.traces.steps import Draw, Pass, Rule, Step, Values
from pytest_accuracy.traces.structure import Module
from pytest_accuracy.traces.training import Guide, ReplaceGradients

if TYPE_CHECKING:
    from pytest_accuracy.runtimes.training.trainer import Trainer

STATE = ("momentum_buffer", "exp_avg", "exp_avg_sq")


class StepWatcher:
    """Fills in one Step."""

    def __init__(
        self, trainer: Trainer, step: Step, guide: Guide, store: Store, only_first_call: bool
    ) -> None:
        self._trainer, self._step, self._guide, self._store = trainer, step, guide, store
        self._model, self._runtime = trainer.model, trainer.model.runtime
        self._autograd = self._runtime.autograd()
        self._only_first_call = only_first_call
        self._stack: list[Module] = []
        self._uses = UseCollector(self._model, store)
        self._states: dict[str, Callable[[], dict[str, Any]]] = {}
        self._updates: Counter[str] = Counter()
        self._backwards = 0
        self._masks: set[bytes] = set()

    def where(self) -> str | None:
        return self._stack[-1].path if self._stack else None

    @contextmanager
    def watching(self) -> Iterator[None]:
        with self._autograd.differentiating(), ExitStack() as stack:
            for path, tensor in trained_tensors(self._model).items():
                hook = functools.partial(self._on_raw, path)
                stack.enter_context(self._autograd.hooked(tensor, hook))
            stack.enter_context(self._runtime.intercept_calls(self._on_call))
            stack.enter_context(self._autograd.without_dropout(self._on_dropout))
            stack.enter_context(self._autograd.around_backward(self._in_backward))
            optimizer = self._trainer.optimizer
            stack.enter_context(self._autograd.intercept_updates(optimizer, self._on_update))
            stack.enter_context(profiled(self._uses))
            yield

    @contextmanager
    def _in_backward(self) -> Iterator[None]:
        depth = len(self._stack)
        self._backwards += 1
        try:
            yield
        finally:
            self._backwards -= 1
        del self._stack[depth:]  # Checkpointing ends a recomputation with an exception.

    def finish(self) -> None:
        step, trainer = self._step, self._trainer
        step.uses = [*trainer.uses.found, *self._uses.found]
        trainer.uses.codes |= self._uses.codes
        step.functions = list(map(self._model.definition, trainer.uses.codes))
        step.updates = max(self._updates.values(), default=0)
        for path, read in self._states.items():
            state, rule = read(), step.rules[path]
            names = {name: optimizers.entry(rule.optimizer).state.get(name, name) for name in STATE}
            found = {name: state[key] for name, key in names.items() if is_array(state.get(key))}
            rule.state = {name: norm(as_array(tensor)) for name, tensor in found.items()}
        if not trainer.has_optimizer and any(
            not np.array_equal(step.before[path].read(), trainer.weights[path].value.read())
            for path in trainer.raw
        ):
            self._take_raw(list(trainer.raw))  # The step updates the weights by hand.

    def _on_call(self, native: Any, args: Any, kwargs: dict[str, Any], proceed: Proceed) -> Any:
        module = self._model.modules_by_id.get(id(native))
        if module is None:
            return proceed(args, kwargs)
        deadlines.check()
        # An exception leaves the stack as it is, to say where it was raised.
        depth = len(self._stack)
        self._stack.append(module)
        if self._backwards:
            output = self._recomputed(module, proceed(args, kwargs))
        elif depth:
            output = proceed(args, kwargs)
        else:
            with profiled(None):
                output = self._outermost(module, args, kwargs, proceed)
        del self._stack[depth:]
        return output

    def _outermost(self, module: Module, args: Any, kwargs: Any, proceed: Proceed) -> Any:
        runtime, index = self._runtime, len(self._step.passes)
        mixed = runtime.mixed_precision(self._model.natives[module])
        forward_pass = Pass(module.path, in_training_mode(self._model), mixed)
        with our_own_code():
            forward_pass.arguments = tree.detach(self._model.to_arrays((args, kwargs)), is_array)
        self._step.passes.append(forward_pass)
        if self._only_first_call:
            raise Stop
        output = proceed(args, kwargs)
        tensors = tree.leaves(output, self._is_real)
        with our_own_code():
            arrays = {name: runtime.to_array(tensor) for name, tensor in tensors.items()}
            forward_pass.outputs = {name: self._store.keep(array) for name, array in arrays.items()}
            given = self._guide.outputs(index, arrays)
        return self._tapped(index, output, given)

    def _recomputed(self, module: Module, output: Any) -> Any:
        """This is no new pass. One that ran without gradients gets its cotangents only now."""
        for index, each in reversed(list(enumerate(self._step.passes))):
            if each.module == module.path and not each.cotangents:
                is_same = each.outputs.keys() == tree.leaves(output, self._is_real).keys()
                return self._tapped(index, output, {}) if is_same else output
        return output

    def _tapped(self, index: int, output: Any, given: Mapping[str, Array]) -> Any:
        def tapped(name: str, tensor: Any) -> Any:
            value = self._runtime.like(tensor, given[name]) if name in given else None
            hook = functools.partial(self._on_cotangent, index, name)
            return self._autograd.tap(tensor, hook, value)

        return tree.rebuild(output, self._is_real, tapped)

    def _is_real(self, value: Any) -> bool:
        return self._runtime.is_tensor(value) and is_float(self._runtime.dtype_of(value))

    def _on_dropout(self, rate: float, tensor: Any, draw_mask: Callable[[], Any]) -> Any:
        if not rate:
            return tensor
        draw = Draw(round(rate, 6), self.where() or "", next(map(place_of, user_frames()), None))
        mask = self._runtime.to_array(draw_mask()).tobytes() if self._guide.draws_masks else None
        if self._backwards:
            self._step.redraws += [] if mask in self._masks else [draw]
        else:
            self._masks |= {mask} if mask else set()
            if self._stack:
                self._step.passes[-1].draws.append(draw)
        return tensor

    @our_own_code()
    def _on_cotangent(self, index: int, name: str, gradient: Any) -> Any:
        array = self._runtime.to_array(gradient)
        new = self._guide.cotangent(index, name, array)
        self._step.passes[index].cotangents[name] = self._store.keep(array if new is None else new)
        return None if new is None else self._runtime.like(gradient, new)

    @our_own_code()
    def _on_raw(self, path: str, gradient: Any) -> Any:
        array, raw = self._runtime.to_array(gradient), self._trainer.raw
        new = self._guide.raw(path, array, raw.get(path))
        if path in raw:
            self._trainer.last_raw[path] = array.copy()
        raw[path] = raw[path] + array if path in raw else array.copy()
        return None if new is None else self._runtime.like(gradient, new)

    def _on_update(self, optimizer: Any, everything: list[Held]) -> None:
        with profiled(None), our_own_code():
            step, runtime, callee = self._step, self._runtime, self._model.callee(type(optimizer))
            name, built_at = optimizers.name_of(callee), construction.built_at(optimizer)
            weights = self._trainer.weights.items()
            paths = {id(self._model.tensors[weight]): path for path, weight in weights}
            held = {paths[id(h.parameter)]: h for h in everything if id(h.parameter) in paths}
            self._updates.update(held.keys())
            held = {path: each for path, each in held.items() if self._updates[path] == 1}
            self._take_raw([path for path in held if path in self._trainer.raw])
            for path, each in held.items():
                self._trainer.has_optimizer, self._states[path] = True, each.state
                if each.gradient is not None:
                    array = runtime.to_array(each.gradient)
                    array = array if each.scale == 1 else array / each.scale
                    is_raw = path in step.raw and np.array_equal(step.raw[path].read(), array)
                    step.gradients[path] = step.raw[path] if is_raw else self._store.keep(array)
            gradients, rates = self._other_gradients(), self._guide.rates()
            for path, each in held.items():
                if path in gradients:
                    each.gradient = runtime.like(each.parameter, gradients[path] * each.scale)
                each.settings |= {"lr": rates[path]} if path in rates else {}
                settings = optimizers.in_torch_terms(name, each.settings)
                step.rules[path] = Rule(name, settings, callee=callee, built_at=built_at)

    def _other_gradients(self) -> dict[str, Array]:
        step = self._step
        replaced: Values = {}
        for change in self._model.changes_of(ReplaceGradients):
            replaced |= change.compute(step)
            step.gradients |= replaced
        arrays = {path: each.read() for path, each in replaced.items()}
        return {**arrays, **self._guide.gradients(step)}

    def _take_raw(self, paths: list[str]) -> None:
        keep, raw, last = self._store.keep, self._trainer.raw, self._trainer.last_raw
        self._step.raw |= {path: keep(raw.pop(path)) for path in paths}
        self._step.last_raw |= {path: keep(last.pop(path)) for path in paths if path in last}
