"""Why a cached step differs from the same position in one uncached pass."""

from __future__ import annotations

import math
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np

from pytest_accuracy.checks.around_models import adopt, compare_layers
from pytest_accuracy.checks.context import Context
from pytest_accuracy.checks.generation.loop_code import LoopCode
from pytest_accuracy.checks.generation.prompt_run import PromptRun, worst
from pytest_accuracy.checks.user_functions import Code
from pytest_accuracy.checks.validation import with_code
from pytest_accuracy.engine.conclude import conclude
from pytest_accuracy.engine.hypothesis import Fault, Finding, Hypothesis
from pytest_accuracy.engine.judging.gaps import Gap
from pytest_accuracy.engine.lab import Lab
from pytest_accuracy.engine.prove import prove
from pytest_accuracy.messages import joined, say
from pytest_accuracy.numerics.difference import logit_error, relative_error
from pytest_accuracy.numerics.dtypes import Array
from pytest_accuracy.numerics.values import Value
from pytest_accuracy.results.causes import RootCause, Values
from pytest_accuracy.results.generation import Generation
from pytest_accuracy.results.text import figure
from pytest_accuracy.runtimes.arrays import is_array
from pytest_accuracy.runtimes.decoding.decoder import shape_of_tokens
from pytest_accuracy.runtimes.decoding.steps import Event, Step, uncached_events
from pytest_accuracy.traces.changes import Change

_POSITION = re.compile(r"pos|offset|start|past_len|index|step")


def cache_causes(
    lab: Lab,
    result: Generation,
    context: Context,
    loop: LoopCode,
    run: PromptRun,
    number: int,
    logits_agree: bool,
) -> list[RootCause]:
    """For the step with this number: a wrong argument, or else the layer that goes wrong."""
    lab.require_time()
    target, limit = loop.decoders[1], result.cache_limit or 0.0
    if (step := Step.of(target, run.prompt, number)) is None:
        result.notes.append(say("generation.target_unrepeatable"))
        return []
    fault = WrongStep(
        lab=lab,
        stage="decode",
        gap=Gap("", worst([run.shown.target_cache_errors[number]]), limit),
        subject=say("generation.that_step"),
        seconds=run.seconds,
        step=step,
        run=run,
    )
    same_so_far = run.tokens[:number] == run.target_tokens[:number]
    baseline = loop.live_baseline(say("upgrades.steps_not_recorded")) if same_so_far else None
    expected = Step.of(baseline, run.prompt, number) if baseline else None
    guesses = list(fault.wrong_arguments(expected))
    # If the uncached logits are wrong too, as with a wrong mask, that may be why the passes differ.
    found = prove(fault, guesses=guesses)
    if not logits_agree:
        return conclude(found)
    lab.require_time()
    layerwise: list[RootCause] = []
    if not found and expected and _are_comparable(expected, step, limit):
        comparison = compare_layers(context, expected.call, step.call, returns_logits=True)
        # The caches that go in and come out differ because of the fault, and are not its cause.
        proven = [each for each in comparison.root_causes if each.proof and each.stage != "input"]
        # A step that does not use its cache agrees too, which says nothing of the fault.
        proven = [each for each in proven if each.kind != "condition"]
        layerwise = comparison.root_causes = loop.confirmed(proven, is_of_cache=True)
        if any(each.proof == "fix" for each in layerwise):
            result.comparison = comparison
            return adopt(result, comparison)
    all_tried = all(tuple(each.changes) in fault.tried for each in guesses)
    finding, in_code = found[0] if found else Finding(fault.wrong_layer(all_tried), fault), None
    with lab.contained():
        if code := fault.wrong_value():
            in_code = loop.in_step(fault.gap, lambda: fault.error_with({}), code)
    if in_code and in_code.proof == "fix":
        return conclude([with_code(finding, in_code)])
    if layerwise:
        result.comparison = comparison
        return adopt(result, comparison)
    # Without a run that is right to compare with, the search can say no more of the place.
    return conclude([finding])


def _are_comparable(baseline: Step, target: Step, limit: float) -> bool:
    """Whether both steps get as many tokens and can run alone. With no cache, a step gets all."""
    steps = (baseline, target)
    return (
        not baseline.decoder.model.is_same_object(target.decoder.model)
        and len({shape_of_tokens(step.call.args, step.call.kwargs) for step in steps}) == 1
        and all(step.runs_alone(limit) for step in steps)
    )


@dataclass(frozen=True, eq=False)
class PassToStep(Change):
    """The right arguments for one step. The loop that passes the wrong ones stays as it is."""

    values: dict[str, Any]
    is_fix: bool = field(default=False, kw_only=True)


@dataclass(eq=False, kw_only=True)
class WrongStep(Fault):
    """The first step at which the target's cached logits are wrong."""

    step: Step
    run: PromptRun

    def __post_init__(self) -> None:
        super().__post_init__()
        self._decoder, number = self.step.decoder, self.step.number
        prompt, tokens = self.run.prompt, self.run.target_tokens[: number + 1]
        self._uncached = self._decoder.forcing(prompt, tokens)
        self._expected = self._decoder.forced(prompt, tokens)[-1]

    def measure(self, changes: Sequence[Change]) -> Gap | None:
        given = (each.values for each in changes if isinstance(each, PassToStep))
        error = self.error_with({n: v for values in given for n, v in values.items()})
        return replace(self.gap, error=error)

    def error_with(self, arguments: dict[str, Any]) -> float:
        logits = self.step.logits_with(arguments)
        return math.inf if logits is None else logit_error(self._expected, logits)

    def measured(self) -> list[str]:
        number, error, limit = self.step.number, figure(self.gap.error), figure(self.gap.limit)
        return [say("generation.cached_logits_differ", number=number, error=error, limit=limit)]

    def wrong_arguments(self, baseline: Step | None) -> Iterator[Hypothesis]:
        """Each position argument corrected alone, then all; then each of the baseline's arrays."""
        arguments = self.step.arguments()
        length = [*self._uncached.arrays().values()][-1].shape[1]
        positions = {
            name: right
            for name, value in arguments.items()
            if _POSITION.search(name) and (right := _as_position(value, length - 1)) is not None
        }
        candidates = [{name: value} for name, value in positions.items()]
        candidates += [positions] if len(positions) > 1 else []
        if baseline:
            given = baseline.call.kwargs.items()
            candidates += [{n: value} for n, value in given if n in arguments and is_array(value)]
        for candidate in candidates:
            values = [
                Values(name=name, baseline=_short(right), target=_short(arguments[name]))
                for name, right in candidate.items()
                if _short(right) != _short(arguments[name]) or len(candidate) == 1
            ]
            if values:
                yield self._other_arguments(candidate, values)

    def _other_arguments(self, candidate: dict[str, Any], values: list[Values]) -> Hypothesis:
        said = [
            say("generation.wrong_value", name=v.name, target=v.target, baseline=v.baseline)
            for v in values
        ]
        label = ", ".join(f"{value.name}={value.baseline}" for value in values)
        place = self._decoder.where_prepared(values[0].name) or self.step.caller
        return Hypothesis(
            kind="cache_position" if _POSITION.search(label) else "cached_step_argument",
            domain="model",
            summary=say(
                "generation.step_passes",
                number=self.step.number,
                arguments=joined("common.and", said),
            ),
            hint=say("generation.count_cached_tokens", name=values[0].name),
            changes=[PassToStep(candidate, label=label)],
            places=[place] if place else [],
            values=values,
        )

    @cached_property
    def _events(self) -> list[tuple[Event, Array]]:
        """Each value that enters or leaves a module, with the uncached pass's at this position."""
        events = uncached_events(self._decoder.model, self._uncached)
        uncached = {event.key: event.value for event in events}
        shared = (event for event in self.step.events() if event.key in uncached)
        pairs = ((event, _last_positions(uncached[event.key], event.value)) for event in shared)
        return [(event, right) for event, right in pairs if right is not None]

    @cached_property
    def _first_wrong(self) -> tuple[Event, Array] | None:
        wrong = (e for e in self._events if relative_error(e[1], e[0].value) > self.gap.limit)
        return next(wrong, None)

    def wrong_value(self) -> Code | None:
        if self._first_wrong is None:
            return None
        event, right = self._first_wrong
        known = {each.description: Value.of(value) for each, value in self._events}
        return Code(event.value, right, lambda: self.error_with({}), known=known)

    def wrong_layer(self, all_tried: bool) -> Hypothesis:
        """The first module whose value at this position differs between the two passes."""
        wrong = self._first_wrong[0] if self._first_wrong else None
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
            checks=[say("generation.no_argument_helps")] if all_tried else [],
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


def _last_positions(uncached: Array, cached: Array) -> Array | None:
    if uncached.ndim != cached.ndim or (np.array(cached.shape) > uncached.shape).any():
        return None
    return uncached[tuple(slice(-n, None) for n in cached.shape)]
