"""Why a cached step differs from the same position in one uncached pass."""

from __future__ import annotations

import inspect
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from pytest_accuracy.decoding.decoder import Decoder, last_logits
from pytest_accuracy.decoding.trial import Trial, logit_error
from pytest_accuracy.errors import ModelCrashed
from pytest_accuracy.metrics.batches import Inputs
from pytest_accuracy.metrics.findings import Diagnoser, cause, place_in
from pytest_accuracy.numerics.difference import relative_error
from pytest_accuracy.numerics.dtypes import Array
from pytest_accuracy.results.causes import Experiment, RootCause, Values
from pytest_accuracy.results.text import figure
from pytest_accuracy.runtimes import tree
from pytest_accuracy.runtimes.base import Proceed
from pytest_accuracy.runtimes.frames import Place, place_of, user_frames
from pytest_accuracy.runtimes.model import Model, as_array, is_array

_POSITION = re.compile(r"pos|offset|start|past_len|index|step")


@dataclass
class WrongStep:
    """The first step at which the target's cached logits are wrong, ready to be run again."""

    target: Decoder
    trial: Trial
    step: int
    limit: float
    diagnoser: Diagnoser

    def __post_init__(self) -> None:
        prompt, tokens = self.trial.prompt, self.trial.target_tokens[: self.step + 1]
        decoded = self.target.decode(prompt, keep=self.step)
        self.call, self._caller = decoded.call, decoded.caller
        self._uncached = self.target.forcing(prompt, tokens)
        self._expected = self.target.forced(prompt, tokens)[-1]
        self._error = self.trial.shown.target_cache_errors[self.step]
        self._evidence = (
            f"At token {self.step} the target's cached logits are {figure(self._error)} from its "
            f"own uncached ones; the limit is {figure(self.limit)}."
        )

    def wrong_argument(self, baseline_call: Inputs | None) -> RootCause | None:
        """Reruns the step with one argument put right, and then with all of them."""
        if self.call is None:
            return None
        arguments = _by_name(self.target.model, self.call)
        length = [*self._uncached.arrays().values()][-1].shape[1]
        positions = {
            name: right
            for name, value in arguments.items()
            if _POSITION.search(name) and (right := _as_position(value, length - 1)) is not None
        }
        candidates = [{name: value} for name, value in positions.items()] + [positions]
        candidates += [
            {name: value}
            for name, value in (baseline_call.kwargs if baseline_call else {}).items()
            if name in arguments and is_array(value)
        ]
        for changes in filter(None, candidates):
            try:
                logits = last_logits(self.target.model.run(**{**arguments, **changes}))
            except ModelCrashed:
                continue
            if (error := logit_error(self._expected, logits)) <= self.limit:
                return self._argument_cause(arguments, changes, error)
        return None

    def _argument_cause(
        self, arguments: dict[str, Any], changes: dict[str, Any], error: float
    ) -> RootCause:
        values = [
            Values(name=name, baseline=_short(right), target=_short(arguments[name]))
            for name, right in changes.items()
            if _short(right) != _short(arguments[name]) or len(changes) == 1
        ]
        said = " and ".join(f"{v.name}={v.target} where {v.baseline} is right" for v in values)
        change = ", ".join(f"{value.name}={value.baseline}" for value in values)
        found = cause(
            "validated",
            domain="model",
            stage="decode",
            kind="cache_position" if _POSITION.search(change) else "cached_step_argument",
            summary=f"With a cache, the step for token {self.step} passes {said}.",
            values=values,
            evidence=[self._evidence],
            checks=[
                f"With {change} that step's error falls from {figure(self._error)} to "
                f"{figure(error)}."
            ],
            experiments=[
                Experiment(change=change, before=self._error, after=error, limit=self.limit)
            ],
            hint=f"Make {values[0].name} count the tokens that are in the cache already.",
        )
        # Hugging Face's loop is the same for every model; its arguments come from this method.
        prepare = getattr(self.target.model.native, "prepare_inputs_for_generation", None)
        place = None if self.target.loop else place_in(prepare, values[0].name)
        return self.diagnoser.locate(found, place or self._caller)

    def wrong_layer(self) -> RootCause:
        """The first module whose value at this position differs between the two passes."""
        model = self.target.model
        uncached = {event.key: event.value for event in _events(model, self._uncached)}
        wrong = next(
            (
                event
                for event in (_events(model, self.call) if self.call else ())
                if event.key in uncached and _error(uncached[event.key], event.value) > self.limit
            ),
            None,
        )
        where = f" They first differ in {wrong.description}." if wrong else ""
        found = cause(
            "suspected",
            domain="model",
            stage="decode",
            kind="cache",
            summary=f"The target's cached and uncached steps part at token {self.step}.{where}",
            evidence=[self._evidence],
            checks=["No argument of the step closes the gap when it is put right."],
            hint="Check what is written to the cache, and the position and mask used to read it.",
        )
        if wrong:
            found.modules = found.target_modules = [wrong.module]
        return self.diagnoser.locate(found, wrong.place if wrong else self._caller)


def _forward(model: Model, module: Any) -> Any:
    return getattr(module, model.runtime.forward_method)


def _by_name(model: Model, call: Inputs) -> dict[str, Any]:
    """With defaults filled in: the argument that a loop forgot is the likeliest fault."""
    parameters = inspect.signature(_forward(model, model.native)).parameters.values()
    named = [p for p in parameters if p.kind in (p.POSITIONAL_OR_KEYWORD, p.KEYWORD_ONLY)]
    defaults = {p.name: p.default for p in named if p.default is not p.empty}
    return defaults | dict(zip((p.name for p in named), call.args, strict=False)) | call.kwargs


def _as_position(value: Any, position: int) -> Any:
    """The true position in the form of this argument; None if it cannot be one."""
    if isinstance(value, int) and not isinstance(value, bool):
        return position
    if is_array(value) and value.dtype.kind in "iu" and value.size:
        return (position + 1 - value.size + np.arange(value.size)).reshape(value.shape)
    return np.array([[position]]) if value is None else None


def _short(value: Any) -> str:
    text = str(np.ravel(value).tolist() if is_array(value) else value)
    return text if len(text) <= 40 else f"{text[:18]}…{text[-18:]}"


@dataclass(frozen=True)
class _Event:
    """A value that enters or leaves a module."""

    key: tuple[str, int]
    value: Array
    description: str
    module: str
    """The module whose own code made the value."""
    place: Place | None


def _events(model: Model, inputs: Inputs) -> Iterator[_Event]:
    paths = {id(module.native): module.path for module in model.structure.modules}
    events, callers, seen = [], [""], Counter[str]()

    def note(values: Any, description: str, module: str, place: Place | None) -> None:
        if (first := next(iter(tree.leaves(values, is_array).values()), None)) is not None:
            seen[description] += 1
            key = (description, seen[description])
            events.append(_Event(key, as_array(first).copy(), description, module, place))

    def watch(module: Any, args: tuple[Any, ...], kwargs: dict[str, Any], go: Proceed) -> Any:
        if not (path := paths.get(id(module))):
            return go(args, kwargs)
        caller = next(map(place_of, user_frames()), None)
        # Keywords are left out, since the two passes need not give the same ones.
        note(args, f"the input of {path}", callers[-1], caller)
        callers.append(path)
        output = go(args, kwargs)
        callers.pop()
        note(output, f"the output of {path}", path, place_in(_forward(model, module)) or caller)
        return output

    with model.runtime.eagerly(), model.runtime.intercept_calls(watch):
        model.run(*inputs.args, **inputs.kwargs)
    return iter(events)


def _error(uncached: Array, cached: Array) -> float:
    """Along the axis of positions, the cached step has the last entries. 0 if unrelated."""
    if uncached.ndim != cached.ndim or (np.array(cached.shape) > uncached.shape).any():
        return 0.0
    return relative_error(uncached[tuple(slice(-n, None) for n in cached.shape)], cached)
