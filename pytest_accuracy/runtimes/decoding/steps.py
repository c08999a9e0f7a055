"""Captures, reruns and traces one step of a decoding loop, from inside that loop."""

from __future__ import annotations

import inspect
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from pytest_accuracy.errors import ModelCrashed
from pytest_accuracy.messages import say
from pytest_accuracy.numerics.difference import logit_error
from pytest_accuracy.numerics.dtypes import Array
from pytest_accuracy.runtimes.arrays import Inputs, as_array, is_array
from pytest_accuracy.runtimes.base import Proceed
from pytest_accuracy.runtimes.crashes import our_own_code
from pytest_accuracy.runtimes.decoding.decoder import Args, Decoder, Kwargs
from pytest_accuracy.runtimes.functions import place_in
from pytest_accuracy.runtimes.live.model import Model
from pytest_accuracy.source.frames import place_of, user_frames
from pytest_accuracy.traces import tree
from pytest_accuracy.traces.code import Place


@dataclass(frozen=True)
class Event:
    """A value that enters or leaves a module."""

    key: tuple[str, int]
    value: Array
    description: str
    module: str
    """The module whose own code made the value."""
    place: Place | None


@dataclass(frozen=True)
class Step:
    decoder: Decoder
    prompt: list[int]
    number: int
    call: Inputs
    """A copy of the arguments, with any cache as it was before the step."""
    caller: Place | None
    logits: Array

    @classmethod
    def of(cls, decoder: Decoder, prompt: list[int], number: int) -> Step | None:
        def capture(args: Args, kwargs: Kwargs, go: Proceed) -> Step:
            with our_own_code():
                call = Inputs(*_frozen((args, kwargs)))
            logits = decoder.last_logits(go(args, kwargs))
            return cls(decoder, prompt, number, call, _caller(), logits)

        return decoder.at_step(prompt, number, capture)

    def arguments(self) -> Kwargs:
        """With defaults filled in: the argument that a loop forgot is the likeliest fault."""
        defaults = {p.name: p.default for p in self._parameters() if p.default is not p.empty}
        return defaults | self._by_name(self.call.args) | self.call.kwargs

    def logits_with(self, changes: Kwargs) -> Array | None:
        model = self.decoder.model

        def changed(args: Args, kwargs: Kwargs, go: Proceed) -> Array:
            output = go((), self._by_name(args) | kwargs | model.to_native(changes))
            return self.decoder.last_logits(output)

        return self.decoder.at_step(self.prompt, self.number, changed)

    def runs_alone(self, limit: float) -> bool:
        """Whether it gives the same logits outside the loop: then its arguments hold the cache."""
        try:
            output = self.decoder.model.run(self.call.args, self.call.kwargs)
        except ModelCrashed:
            return False
        return logit_error(self.logits, self.decoder.last_logits(output)) <= limit

    def events(self) -> list[Event]:
        def watched(args: Args, kwargs: Kwargs, go: Proceed) -> list[Event]:
            return events_of(self.decoder.model, lambda: go(args, kwargs))

        return self.decoder.at_step(self.prompt, self.number, watched) or []

    def _parameters(self) -> list[inspect.Parameter]:
        model = self.decoder.model
        parameters = inspect.signature(_forward(model, model.native)).parameters.values()
        return [p for p in parameters if p.kind in (p.POSITIONAL_OR_KEYWORD, p.KEYWORD_ONLY)]

    def _by_name(self, args: Args) -> Kwargs:
        return dict(zip((parameter.name for parameter in self._parameters()), args, strict=False))


def uncached_events(model: Model, inputs: Inputs) -> list[Event]:
    with model.runtime.eagerly():
        return events_of(model, lambda: model.run(inputs.args, inputs.kwargs))


def events_of(model: Model, run: Callable[[], Any]) -> list[Event]:
    paths = {key: module.path for key, module in model.modules_by_id.items()}
    events, callers, seen = [], [""], Counter[str]()

    def note(values: Any, description: str, module: str, place: Place | None) -> None:
        with our_own_code():
            if (first := next(iter(tree.leaves(values, is_array).values()), None)) is not None:
                seen[description] += 1
                key = (description, seen[description])
                events.append(Event(key, as_array(first).copy(), description, module, place))

    def watch(module: Any, args: Args, kwargs: Kwargs, go: Proceed) -> Any:
        if not (path := paths.get(id(module))):
            return go(args, kwargs)
        caller = _caller()
        # Keywords are left out, since two passes need not give the same ones.
        note(args, say("runtimes.input_of", path=path), callers[-1], caller)
        callers.append(path)
        output = go(args, kwargs)
        callers.pop()
        place = place_in(_forward(model, module)) or caller
        note(output, say("runtimes.output_of", path=path), path, place)
        return output

    with model.runtime.intercept_calls(watch):
        run()
    return events


def _caller() -> Place | None:
    return next(map(place_of, user_frames()), None)


def _forward(model: Model, module: Any) -> Any:
    return getattr(module, model.runtime.forward_method)


def _frozen(arguments: Any) -> Any:
    """A copy that the step cannot change, with arrays in place of tensors."""
    detached = tree.detach(arguments, is_array)
    return tree.rebuild(detached, is_array, lambda _, value: as_array(value).copy(), objects=True)
