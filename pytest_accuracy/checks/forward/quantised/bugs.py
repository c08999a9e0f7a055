"""A quantised layer that is further off than its step sizes explain."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from pytest_accuracy.causes import weights
from pytest_accuracy.causes.exports import nodes
from pytest_accuracy.causes.exports.investigation import where_stored
from pytest_accuracy.checks.forward.quantised.layers import LayerCall
from pytest_accuracy.engine.hypothesis import Finding, Hypothesis
from pytest_accuracy.engine.judging.gaps import Gap, worst
from pytest_accuracy.engine.judging.isolation import Boundary
from pytest_accuracy.engine.judging.limits import Limit
from pytest_accuracy.engine.judging.measurement import Measurement
from pytest_accuracy.engine.judging.outputs import Mismatch
from pytest_accuracy.engine.judging.weights import errors_in_steps, steps_off, weight_error
from pytest_accuracy.engine.lab import Lab
from pytest_accuracy.engine.layer_fault import LayerFault
from pytest_accuracy.engine.pairing.links import Link, loading
from pytest_accuracy.engine.prove import prove
from pytest_accuracy.engine.segment import Segment
from pytest_accuracy.messages import say, sentences
from pytest_accuracy.numerics.thresholds import QUANTISATION_NOISE, WEIGHT_STEPS
from pytest_accuracy.results.text import figure
from pytest_accuracy.traces.changes import Change


def judged_outputs(layer: LayerCall) -> Iterator[Boundary]:
    """A wrong weight is a fault even where these inputs show little of it."""
    limit = _limit(layer)
    for boundary in layer.outputs if layer.call.parent else ():
        is_fault = bool(_wrong_links(layer)) or not boundary.error <= limit
        if is_fault or math.isfinite(limit):
            shown = limit if math.isfinite(limit) else boundary.error
            yield replace(boundary, limit=Limit(shown), state="fault" if is_fault else "ok")


def unseen_faults(layer: LayerCall) -> Iterator[Mismatch]:
    """Wrong weights of a layer whose own output cannot be compared, such as one in integers."""
    is_seen = layer.outputs and layer.call.parent
    for link in (each for each in _wrong_links(layer) if each.target.grid and not is_seen):
        found, module = _wrongly_quantised(link), link.target.owner.position
        yield Mismatch(
            f"weight_{found.kind}", [link.target.path], found.summary, found.hint, module
        )


def _limit(layer: LayerCall) -> float:
    expected = layer.expected_error
    return math.inf if expected is None else QUANTISATION_NOISE * expected


def _wrong_links(layer: LayerCall) -> list[Link]:
    owners = {weight.owner for weight in layer.weights}
    return [k for k in layer.measurement.sides.differing_weights if k.target.owner in owners]


@dataclass(eq=False, kw_only=True)
class _WeightFault(LayerFault):
    """Its gap is the weight's. A change closes that only if the layer's output then holds too."""

    links: Sequence[Link] = ()
    layer: LayerCall | None = None

    def measure(self, changes: Sequence[Change]) -> Gap | None:
        assert self.layer is not None
        with self.target.changed(changes):
            gap = _gap_of(self.links)
        output = super().measure(changes)
        if output is None or gap.is_fault or output.error <= _limit(self.layer):
            return output and gap
        return None

    def tested(self, change: str, after: Gap) -> str:
        before, now, limit = (figure(each) for each in (self.gap.error, after.error, after.limit))
        kind = "quantisation.steps_fall" if self.gap.name else "quantisation.weight_error_falls"
        return say(kind, change=change, before=before, now=now, limit=limit)

    def measured(self) -> list[str]:
        assert self.layer is not None
        if (expected := self.layer.expected_error) is None:
            return []
        error, expected_error = figure(self.layer.error), figure(expected)
        return [
            say("quantisation.layer_error", path=self.subject, error=error, expected=expected_error)
        ]


def _gap_of(links: Sequence[Link]) -> Gap:
    gaps = (
        Gap("steps", steps_off(link), WEIGHT_STEPS)
        if link.target.grid
        else Gap("", weight_error(link), 0.0)
        for link in links
    )
    return worst(gaps) or Gap("", 0.0, 0.0)


def findings(lab: Lab, found: Measurement, layer: LayerCall) -> list[Finding]:
    boundary = next((b for b in found.at(layer.call, "output") if b.state == "fault"), None)
    if boundary is None:
        return []
    segment = Segment.ending_at(found, boundary)
    if links := _wrong_links(layer):
        fault = _WeightFault.of(lab, segment, _gap_of(links))
        assert isinstance(fault, _WeightFault)
        fault.links, fault.layer = links, layer
        floats = weights.of_links(fault, found.sides.links, [k for k in links if not k.target.grid])
        quantised = (_wrongly_quantised(link) for link in links if link.target.grid)
        return prove(fault, [*quantised, *(replace(each, is_certain=True) for each in floats)])
    fault = LayerFault.of(lab, segment)
    guesses = nodes.guesses(fault) if layer.call.module.is_graph else ()
    return prove(fault, guesses=guesses, otherwise=lambda _: _too_noisy(layer, fault))


def _wrongly_quantised(link: Link) -> Hypothesis:
    errors = errors_in_steps(link)
    assert errors is not None
    weight, is_wrong = link.target, np.sqrt(np.square(errors).mean(1)) > WEIGHT_STEPS
    expected, actual = (
        each.reshape(len(errors), -1)[is_wrong].astype(np.float64)
        for each in (link.expected(), weight.value.read())
    )
    errors, shift = errors[is_wrong], float(np.rint(np.median(errors[is_wrong])))
    factor = float((expected * actual).sum() / (np.square(expected).sum() or 1))
    step = (
        float(np.abs(weight.grid.scale).max())
        if weight.grid and weight.grid.scale is not None
        else 0
    )
    kind, words = (
        "quantised_weight",
        say("quantisation.far_from_baseline", steps=figure(steps_off(link))),
    )
    if shift and np.sqrt(np.square(errors - shift).mean()) <= WEIGHT_STEPS:
        kind, words = "zero_point", say("quantisation.zero_point_is_off", shift=f"{-shift:+.0f}")
    elif (
        factor > 0 and np.sqrt(np.square(actual - factor * expected).mean()) <= WEIGHT_STEPS * step
    ):
        kind, words = "quantisation_scale", say("quantisation.scale_is_off", factor=f"{factor:.3g}")
    rows = say(
        "quantisation.in_rows",
        number=int(is_wrong.sum()),
        total=len(is_wrong),
        first=int(is_wrong.argmax()),
    )
    summary = say("quantisation.weight_is_off", path=weight.path, words=words)
    return Hypothesis(
        kind=kind,
        mistake=(weight.path,),
        domain="checkpoint",
        stage="weights",
        summary=sentences(summary, where_stored(weight)),
        hint=say("quantisation.quantise_again", path=link.sources[0].path),
        changes=[loading([link], say("quantisation.quantised_again"))],
        module=weight.owner,
        evidence=[rows],
        is_certain=True,
    )


def _too_noisy(layer: LayerCall, fault: LayerFault) -> Hypothesis:
    error, expected = figure(fault.error), figure(layer.expected_error)
    return Hypothesis(
        kind="quantised_kernel",
        mistake=(layer.call.module.type,),
        domain="framework",
        summary=say("quantisation.too_noisy", path=fault.subject, error=error, expected=expected),
        hint=say("quantisation.check_kernel"),
        checks=[say("quantisation.weights_are_right")],
    )
