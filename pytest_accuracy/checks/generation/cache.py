"""Why a cached step differs from the same position in one uncached pass."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from pytest_accuracy.checks.generation.trial import Trial
from pytest_accuracy.engine.hypothesis import Fault, Hypothesis
from pytest_accuracy.engine.judging.gaps import Gap
from pytest_accuracy.messages import joined, say
from pytest_accuracy.numerics.difference import logit_error, relative_error
from pytest_accuracy.numerics.dtypes import Array
from pytest_accuracy.results.causes import Values
from pytest_accuracy.results.text import figure
from pytest_accuracy.runtimes.arrays import is_array
from pytest_accuracy.runtimes.decoding.steps import Step, uncached_events
from pytest_accuracy.traces.changes import Change

_POSITION = re.compile(r"pos|offset|start|past_len|index|step")


@dataclass(frozen=True, eq=False)
class PassToStep(Change):
    values: dict[str, Any]


@dataclass(eq=False, kw_only=True)
class WrongStep(Fault):
    """The first step at which the target's cached logits are wrong."""

    step: Step
    trial: Trial

    def __post_init__(self) -> None:
        super().__post_init__()
        self._decoder, number = self.step.decoder, self.step.number
        prompt, tokens = self.trial.prompt, self.trial.target_tokens[: number + 1]
        self._uncached = self._decoder.forcing(prompt, tokens)
        self._expected = self._decoder.forced(prompt, tokens)[-1]

    def measure(self, changes: Sequence[Change]) -> Gap | None:
        given = (each.values for each in changes if isinstance(each, PassToStep))
        logits = self.step.logits_with({n: v for values in given for n, v in values.items()})
        return (
            None if logits is None else replace(self.gap, error=logit_error(self._expected, logits))
        )

    def measured(self) -> list[str]:
        return [
            say(
                "generation.cached_logits_differ",
                number=self.step.number,
                error=figure(self.gap.error),
                limit=figure(self.gap.limit),
            )
        ]

    def wrong_arguments(self, baseline: Step | None) -> Iterator[Hypothesis]:
        """One position put right, then all of them, then each of the baseline's arguments."""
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
            for name, value in (baseline.call.kwargs if baseline else {}).items()
            if name in arguments and is_array(value)
        ]
        for candidate in candidates:
            values = [
                Values(name=name, baseline=_short(right), target=_short(arguments[name]))
                for name, right in candidate.items()
                if _short(right) != _short(arguments[name]) or len(candidate) == 1
            ]
            if values:
                yield self._other_arguments(candidate, values)

    def _other_arguments(self, candidate: dict[str, Any], values: list[Values]) -> Hypothesis:
        said = joined(
            "common.and",
            (
                say("generation.wrong_value", name=v.name, target=v.target, baseline=v.baseline)
                for v in values
            ),
        )
        label = ", ".join(f"{value.name}={value.baseline}" for value in values)
        place = self._decoder.where_prepared(values[0].name) or self.step.caller
        return Hypothesis(
            kind="cache_position" if _POSITION.search(label) else "cached_step_argument",
            domain="model",
            summary=say("generation.step_passes", number=self.step.number, words=said),
            hint=say("generation.count_cached_tokens", name=values[0].name),
            changes=[PassToStep(candidate, label=label)],
            places=[place] if place else [],
            values=values,
        )

    def wrong_layer(self) -> Hypothesis:
        """The first module whose value at this position differs between the two passes."""
        events = uncached_events(self._decoder.model, self._uncached)
        uncached = {event.key: event.value for event in events}
        shared = (event for event in self.step.events() if event.key in uncached)
        wrong = next((e for e in shared if _error(uncached[e.key], e.value) > self.gap.limit), None)
        where = say("generation.first_differ_in", description=wrong.description) if wrong else ""
        place, modules = (wrong.place, [wrong.module]) if wrong else (self.step.caller, [])
        return Hypothesis(
            kind="cache",
            domain="model",
            summary=say("generation.cache_diverges", number=self.step.number, where=where),
            hint=say("generation.check_cache"),
            modules=modules,
            target_modules=modules,
            places=[place] if place else [],
            checks=[say("generation.no_argument_helps")],
        )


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
