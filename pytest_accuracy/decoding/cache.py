"""Why a cached step differs from the same position in one uncached pass."""

from __future__ import annotations

import re
from dataclasses import dataclass
from typing import Any

import numpy as np

from pytest_accuracy.decoding.steps import Step, events_of
from pytest_accuracy.decoding.trial import Trial, logit_error
from pytest_accuracy.metrics.tracing.findings import Diagnoser, cause, place_in
from pytest_accuracy.numerics.difference import relative_error
from pytest_accuracy.numerics.dtypes import Array
from pytest_accuracy.results.causes import Experiment, RootCause, Values
from pytest_accuracy.results.text import figure
from pytest_accuracy.runtimes.model import is_array

_POSITION = re.compile(r"pos|offset|start|past_len|index|step")


@dataclass
class WrongStep:
    """The first step at which the target's cached logits are wrong."""

    step: Step
    trial: Trial
    limit: float
    diagnoser: Diagnoser

    def __post_init__(self) -> None:
        self._target, number = self.step.decoder, self.step.number
        prompt, tokens = self.trial.prompt, self.trial.target_tokens[: number + 1]
        self._uncached = self._target.forcing(prompt, tokens)
        self._expected = self._target.forced(prompt, tokens)[-1]
        self._error = self.trial.shown.target_cache_errors[number]
        self._evidence = (
            f"At token {number} the target's cached logits are {figure(self._error)} from its "
            f"own uncached ones; the limit is {figure(self.limit)}."
        )

    def wrong_argument(self, twin: Step | None) -> RootCause | None:
        """Reruns the step with one position put right, then all, then the baseline's arguments."""
        arguments = self.step.arguments()
        length = [*self._uncached.arrays().values()][-1].shape[1]
        positions = {
            name: right
            for name, value in arguments.items()
            if _POSITION.search(name) and (right := _as_position(value, length - 1)) is not None
        }
        candidates = [{name: value} for name, value in positions.items()]
        candidates += [positions] if len(positions) > 1 else []
        candidates += [
            {name: value}
            for name, value in (twin.call.kwargs if twin else {}).items()
            if name in arguments and is_array(value)
        ]
        for changes in candidates:
            logits = self.step.logits_with(changes)
            if logits is not None and (error := logit_error(self._expected, logits)) <= self.limit:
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
            summary=f"With a cache, the step for token {self.step.number} passes {said}.",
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
        prepare = getattr(self._target.model.native, "prepare_inputs_for_generation", None)
        place = None if self._target.loop else place_in(prepare, values[0].name)
        return self.diagnoser.locate(found, place or self.step.caller)

    def wrong_layer(self) -> RootCause:
        """The first module whose value at this position differs between the two passes."""
        model, whole, number = self._target.model, self._uncached, self.step.number
        with model.runtime.eagerly():
            events = events_of(model, lambda: model.run(*whole.args, **whole.kwargs))
        uncached = {event.key: event.value for event in events}
        wrong = next(
            (
                event
                for event in self.step.events()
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
            summary=f"The target's cached and uncached steps part at token {number}.{where}",
            evidence=[self._evidence],
            checks=["No argument of the step closes the gap when it is put right."],
            hint="Check what is written to the cache, and the position and mask used to read it.",
        )
        if wrong:
            found.modules = found.target_modules = [wrong.module]
        return self.diagnoser.locate(found, wrong.place if wrong else self.step.caller)


def _as_position(value: Any, position: int) -> Any:
    """The true position in the form of this argument; None if it cannot be one."""
    if isinstance(value, int) and not isinstance(value, bool):
        return position
    if is_array(value) and value.dtype.kind in "iu" and value.size:
        last = np.arange(position + 1 - value.size, position + 1)
        return last.astype(value.dtype).reshape(value.shape)
    return np.array([[position]]) if value is None else None


def _short(value: Any) -> str:
    text = str(np.ravel(value).tolist() if is_array(value) else value)
    return text if len(text) <= 40 else f"{text[:18]}…{text[-18:]}"


def _error(uncached: Array, cached: Array) -> float:
    """Along the axis of positions, the cached step has the last entries. 0 if unrelated."""
    if uncached.ndim != cached.ndim or (np.array(cached.shape) > uncached.shape).any():
        return 0.0
    return relative_error(uncached[tuple(slice(-n, None) for n in cached.shape)], cached)
