"""The two models were given different inputs."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from pytest_accuracy.engine.hypothesis import Hypothesis
from pytest_accuracy.engine.judging.gaps import Gap, worst
from pytest_accuracy.engine.layer_fault import LayerFault
from pytest_accuracy.numerics.dtypes import is_float
from pytest_accuracy.numerics.relations import relate
from pytest_accuracy.numerics.values import Value
from pytest_accuracy.results.causes import Values
from pytest_accuracy.results.text import figure
from pytest_accuracy.traces.changes import Change, PassArguments
from pytest_accuracy.traces.runner import Ability


class InputFault(LayerFault):
    """The experiment is a free run on the baseline's input. Do the outputs hold then?"""

    @property
    def can_experiment(self) -> bool:
        return super().can_experiment and self.boundary.replaced_as is not None

    def measure(self, changes: Sequence[Change]) -> Gap | None:
        """The other faults are taken out too, since they have causes of their own."""
        measurement = self.measurement
        run = measurement.free_run(measurement.faults)
        return worst(measurement.free_gap(each, run) for each in measurement.finals)


def difference(fault: InputFault) -> Hypothesis:
    boundary = fault.boundary
    name, found = boundary.slot.name, boundary.distance.difference
    actual, relation = (boundary.actual or boundary.slot.value).read(), None
    if fault.baseline.can(Ability.TENSORS):
        relation = relate(fault.expected, actual, max(fault.limit, 1e-6))
    values = Values(
        name=f"{name}'s shape", baseline=str(fault.expected.shape), target=str(actual.shape)
    )
    words = f"of shape {values.target}, and the baseline's of shape {values.baseline}"
    if found.problem != "shape" and found.index is None:  # A summary has no elements.
        words = f"{figure(found.error)} from the baseline's"
    elif found.index is not None:
        place = f"{name}{list(found.index)}"
        values = Values(name=place, baseline=f"{found.expected:.6g}", target=f"{found.actual:.6g}")
        words = f"{figure(found.error)} from the baseline's"
        if not is_float(actual.dtype.name):
            words = f"different in {found.error:.0%} of its ids"
        words += f": {values.target} for {values.baseline} at {list(found.index)}"
    if relation and not is_float(actual.dtype.name):
        relation = replace(relation, words=f"{relation.words}, so its ids differ")
    given = {name: Value.of(fault.expected)}
    return Hypothesis(
        kind="input",
        mistake=(name, relation and relation.kind),
        domain="data",
        stage="input",
        summary=f"The target's input `{name}` is {relation.words if relation else words}.",
        hint=f"In the target's preprocessing, {relation.undo}."
        if relation
        else "Give both sides the same preprocessing and tokenizer.",
        changes=[PassArguments(boundary.slot.call, given, label=f"the baseline's `{name}`")],
        is_certain=True,
        values=[values],
    )
