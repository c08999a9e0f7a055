"""What each quantised layer costs at the output, and which to keep in float to meet a budget."""

from __future__ import annotations

import math
from bisect import bisect_left
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial

from pytest_accuracy.checks.forward.quantised.layers import LayerCall, keeping_in_float
from pytest_accuracy.engine.conclude import conclude
from pytest_accuracy.engine.hypothesis import Fault, Hypothesis
from pytest_accuracy.engine.judging.free_run import FreeRun
from pytest_accuracy.engine.judging.gaps import Gap
from pytest_accuracy.engine.judging.measurement import Measurement
from pytest_accuracy.engine.lab import Lab
from pytest_accuracy.engine.prove import prove
from pytest_accuracy.messages import joined, say, sentences
from pytest_accuracy.numerics.dtypes import Array
from pytest_accuracy.results.causes import RootCause
from pytest_accuracy.results.comparison import QuantisedLayer
from pytest_accuracy.results.text import count, figure, name_modules, source_text
from pytest_accuracy.traces.calls import Call, End, Key, Slot
from pytest_accuracy.traces.changes import Change
from pytest_accuracy.traces.runner import Ability, Observer, Replacement, Seen
from pytest_accuracy.traces.structure import Module

ROOM = 1.5
"""A suggested budget is this many times the error, which varies with the input."""
ROOM_IN_A_GRAPH = 1.1
"""A graph that is quantised anew is fused in another way, so each rounding falls anew."""
LARGE_ERROR = 0.2
MOST_LISTED = 5


@dataclass(eq=False, kw_only=True)
class _OutputFault(Fault):
    measurement: Measurement

    def measure(self, changes: Sequence[Change]) -> Gap | None:
        found = self.measurement
        run = FreeRun(found.finals, found.limits, only_final=True)
        with self.target.changed(changes):
            run.of(found.sides.target)
        return None if run.crash else _output_gap(found, run)


def _output_gap(found: Measurement, run: FreeRun) -> Gap:
    """The largest, since one budget must allow them all."""
    gaps = (found.free_gap(each, run) for each in found.finals if each.state != "ignored")
    return max(gaps, key=lambda each: (each.is_fault, each.error))


def described(layers: Sequence[LayerCall]) -> str:
    formats = Counter({each.call.module: each.grid.format for each in layers}.values())
    parts = (
        say("quantisation.in_format", layers=count(n, "layer"), format=f)
        for f, n in formats.items()
    )
    return say("quantisation.is_quantised", formats=joined("common.and", parts) or "-")


def causes(
    lab: Lab, found: Measurement, layers: list[LayerCall], rows: list[QuantisedLayer]
) -> list[RootCause]:
    """It also fills in the rows' costs, and sorts them."""
    sides, costs = found.sides, {}
    fault = _OutputFault(
        lab=lab,
        stage="forward",
        gap=_output_gap(found, found.free),
        subject=say("common.the_output"),
        baseline=sides.baseline,
        target=sides.target,
        seconds=sides.baseline.seconds + sides.target.seconds,
        measurement=found,
    )
    by_module: dict[Module, list[LayerCall]] = {}
    for layer in (each for each in layers if each.outputs):
        by_module.setdefault(layer.call.module, []).append(layer)
    with lab.contained():
        for module, calls in by_module.items() if sides.baseline.can(Ability.ISOLATE) else ():
            if lab.has_time_to_search():
                costs[module] = lab.experiment(
                    module.path, partial(_cost, found, calls), fault.seconds
                )
    movable = (m for m, calls in by_module.items() if all(each.can_run_in_float for each in calls))
    ranked = sorted(movable, key=lambda each: -(costs.get(each) or 0.0))
    kept: list[Module] = []
    if sides.settings.output_budget is not None:
        with lab.contained():
            kept = _fewest_in_float(fault, ranked, by_module)
    by_path = {module.path: cost for module, cost in costs.items()}
    for row in rows:
        row.output_cost = by_path.get(row.target_module)
        row.keep_in_float = any(each.path == row.target_module for each in kept)
    rows.sort(key=lambda row: -(row.output_cost or 0.0))
    hypothesis = _over_budget(fault, kept, by_module) if kept else _quantised(fault, layers)
    top = [row for row in rows[:MOST_LISTED] if row.output_cost is not None]
    evidence = [
        say(
            "quantisation.costs",
            path=row.module or row.target_module,
            error=figure(row.output_cost),
        )
        for row in top
    ]
    return conclude(
        prove(fault, [replace(hypothesis, evidence=evidence)]), lambda *_: fault.gap.error
    )


class _OnlyQuantised(Observer):
    """Runs the baseline with one layer's result taken from the target."""

    def __init__(self, values: Mapping[Key, Array]) -> None:
        super().__init__()
        self._values = values
        self.results: dict[str, Array] = {}

    def see(self, call: Call, end: End, tensors: Mapping[str, Seen]) -> Mapping[str, Replacement]:
        if call.parent is None and end == "output":
            self.results = {name: each.array.copy() for name, each in tensors.items()}
        keys = {name: Slot(call, end, name).key for name in tensors}
        return {n: Replacement(self._values[k]) for n, k in keys.items() if k in self._values}


def _cost(found: Measurement, calls: list[LayerCall]) -> float:
    """A layer that is called again keeps the error that it had on the baseline's inputs."""
    values: dict[Key, Array] = {}
    for layer in calls:
        for each in (boundary for boundary in layer.outputs if boundary.actual):
            assert each.actual is not None
            match = each.match
            arrays = match.as_baselines(each.actual.read())
            values |= {slot.key: array for slot, array in zip(match.slots, arrays, strict=True)}
    observer = _OnlyQuantised(values)
    found.sides.baseline.run(observer).without_crash()
    errors = []
    for match in (each.match for each in found.finals if each.state != "ignored"):
        result = match.arranged([observer.results[slot.name] for slot in match.slots])
        errors.append(
            found.limits.distance(replace(match, window=None), result, slices=False).error
        )
    return max(errors, default=0.0)


def _change(modules: Sequence[Module], calls: Mapping[Module, list[LayerCall]]) -> Change:
    layers = [each for module in modules for each in calls[module]]
    # A static layer's neighbours would round in other places once it is left out.
    is_fix = all(each.grid.activations != "static" for each in layers)
    label = say("quantisation.layers_in_float", layers=count(len(modules), "layer"))
    return keeping_in_float(layers, label, is_fix)


def _fewest_in_float(
    fault: _OutputFault, ranked: list[Module], calls: Mapping[Module, list[LayerCall]]
) -> list[Module]:
    """The shortest run of the costliest layers that is enough, less those that it can spare."""

    def is_enough(modules: Sequence[Module]) -> bool:
        after = fault.attempt([_change(modules, calls)]) if modules else None
        room = ROOM_IN_A_GRAPH if fault.target.structure.root.is_graph else 1
        return after is not None and room * after.error <= after.limit

    if not is_enough(ranked):
        return []
    kept = ranked[: bisect_left(range(len(ranked)), True, key=lambda n: is_enough(ranked[:n]))]
    for module in reversed(kept[:-1]):
        fewer = [each for each in kept if each is not module]
        kept = fewer if fault.lab.has_time_to_search() and is_enough(fewer) else kept
    return kept


def _over_budget(
    fault: _OutputFault,
    kept: list[Module],
    calls: Mapping[Module, list[LayerCall]],
) -> Hypothesis:
    paths, error, budget = [each.path for each in kept], fault.gap.error, fault.gap.limit
    hint = say("quantisation.keep_in_float", names=source_text(paths))
    stored = (w.stored_as for m in kept for layer in calls[m] for w in layer.weights)
    if nodes := dict.fromkeys(each[1].removesuffix("_quant") for each in stored if each):
        hint = say("quantisation.exclude_nodes", names=source_text(list(nodes)))
    summary = say(
        "quantisation.over_budget",
        error=figure(error),
        budget=f"{budget:g}",
        kept=len(kept),
        layers=count(len(calls), "layer"),
        modules=name_modules(paths, 2),
    )
    return Hypothesis(
        kind="over_budget",
        domain="dtype",
        modules=fault.measurement.baseline_paths(kept),
        target_modules=paths,
        summary=summary,
        hint=sentences(hint, say("quantisation.or_raise_budget", budget=_budget_for(error))),
        changes=[_change(kept, calls)],
        is_certain=True,
    )


def _quantised(fault: _OutputFault, layers: list[LayerCall]) -> Hypothesis:
    error, budget = fault.gap.error, fault.measurement.limits.budget
    modules = list(dict.fromkeys(each.call.module for each in layers))
    summary = say("quantisation.no_budget", error=figure(error))
    if budget is not None:
        summary = say("quantisation.no_set_found", error=figure(error), budget=f"{budget:g}")
    hint = say("quantisation.look_at_ranges")
    if math.isfinite(error):
        hint = say("quantisation.set_budget", budget=_budget_for(error))
        hint = sentences(hint, say("quantisation.error_is_large") if error > LARGE_ERROR else None)
    movable = [each for each in layers if each.can_run_in_float]
    return Hypothesis(
        kind="quantised",
        domain="dtype",
        modules=fault.measurement.baseline_paths(modules),
        target_modules=[each.path for each in modules],
        summary=sentences(described(layers), summary),
        hint=hint,
        changes=[keeping_in_float(movable, say("quantisation.all_in_float"))] if movable else [],
        is_certain=True,
    )


def _budget_for(error: float) -> str:
    return f"{float(f'{ROOM * error:.2g}'):g}"
