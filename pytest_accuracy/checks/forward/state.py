"""State that lasts from one call of a model to the next."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import replace
from typing import Any

from pytest_accuracy.checks.context import Args, Context, Kwargs, for_side
from pytest_accuracy.checks.forward.diagnosis import (
    Inspection,
    causes_of_mismatches,
    with_operators_accepted,
)
from pytest_accuracy.engine.judging.measure import measure
from pytest_accuracy.engine.judging.measurement import Measurement
from pytest_accuracy.engine.judging.outputs import Mismatch
from pytest_accuracy.engine.judging.ties import ties_broken
from pytest_accuracy.engine.pairing.outputs import EffectPair
from pytest_accuracy.engine.sides import paired
from pytest_accuracy.errors import ModelCrashed
from pytest_accuracy.messages import joined, say
from pytest_accuracy.numerics.dtypes import Array
from pytest_accuracy.results.check import Symptom
from pytest_accuracy.results.text import figure, name_modules
from pytest_accuracy.runtimes.live.kernels import with_ties_kept
from pytest_accuracy.runtimes.live.model import Model
from pytest_accuracy.settings import SIDES
from pytest_accuracy.traces.runner import Ability


class Sequel:
    """Under `stateful`, a check ends with one plain call of each model, whose state then stays."""

    def __init__(self, context: Context, args: Args, kwargs: Kwargs) -> None:
        self._context, self._inputs = context, (args, kwargs)
        self._written: list[tuple[Model, Any, Array]] = []

    def advance(self, *models: Model) -> None:
        """Call it while the models have the weights, the dtype and the device of the check."""
        for model in models if self._context.settings.stateful else ():
            args, kwargs = for_side(self._inputs, model.side)
            with suppress(ModelCrashed), with_ties_kept(model):  # A crash has been reported.
                self._written += [(model, *each) for each in model.advanced(args, kwargs)]
        for model in models:
            model.ties = ()

    def keep(self) -> None:
        """Giving a model its own weights back has undone what the call wrote to them."""
        for model, tensor, array in self._written:
            self._context.carried[id(tensor)] = tensor
            if tuple(tensor.shape) == array.shape:
                model.runtime.assign(tensor, array)


def inspect(measurement: Measurement) -> Inspection:
    """State that only one side keeps, or keeps in its own form, is judged by a second call."""
    sides, state = measurement.sides, measurement.outputs.own_state
    if not state or sides.settings.stateful or measurement.fails:
        return Inspection()
    named = _named(state)
    is_stateless = all(each.kind != "state" for each in sides.baseline.calls[0].effects)
    can_repeat = sides.baseline.can(Ability.RERUN) or is_stateless
    if not (can_repeat and sides.target.can(Ability.RERUN)) or sides.target.has_collectives:
        return Inspection(warnings=[say("warnings.state_unjudged", state=named)])
    sides.settings.progress(say("outputs.comparing_second_call"))
    try:
        with _second_call(measurement, is_stateless) as second:
            second = with_operators_accepted(second)
            if not second.fails_at_the_end:
                return Inspection(warnings=list(_never_updated(state)))
            gaps = [second.free_gap(each, second.free) for each in second.finals]
    except ModelCrashed as crash:
        if crash.side == "target":
            raise
        return Inspection(warnings=[say("warnings.state_unjudged", state=named)])
    summary = say("outputs.second_call_fails", state=named)
    if gap := next((each for each in gaps if each.is_fault), None):
        output, error = gap.name or say("forward.output"), figure(gap.error)
        summary = say("outputs.second_call_differs", output=output, error=error, state=named)
    module = next((pair.target.position for pair in state if pair.target), 0)
    mismatch = Mismatch("state", [], summary, say("outputs.update_alike"), module)
    return Inspection(
        symptom=Symptom(kind="wrong_output", evidence=[summary]),
        explain=lambda lab: causes_of_mismatches(lab, measurement, [mismatch]),
    )


@contextmanager
def _second_call(measurement: Measurement, is_stateless: bool) -> Iterator[Measurement]:
    sides = measurement.sides
    settings = replace(sides.settings, weights="check", layers=False)
    with ExitStack() as stack:
        baseline = sides.baseline
        baseline = baseline if is_stateless else stack.enter_context(baseline.after_a_call())
        target = stack.enter_context(sides.target.after_a_call())
        again = stack.enter_context(paired(baseline, target, settings, sides.store))
        yield stack.enter_context(ties_broken(measure(again)))


def _named(state: list[EffectPair]) -> str:
    names = {side: [e.name for pair in state if (e := getattr(pair, side))] for side in SIDES}
    of_sides = (
        say("outputs.state_of_side", side=s, names=name_modules(n)) for s, n in names.items() if n
    )
    return joined("common.and", of_sides)


def _never_updated(state: list[EffectPair]) -> Iterator[str]:
    """Both sides have these tensors, and only one writes them. A later call may show that."""
    if alone := [pair for pair in state if pair.link and not (pair.baseline and pair.target)]:
        yield say("warnings.state_unjudged", state=_named(alone))
