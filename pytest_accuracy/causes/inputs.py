"""The two models were given different inputs."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from pytest_accuracy.engine.hypothesis import Hypothesis
from pytest_accuracy.engine.judging.gaps import Gap, worst
from pytest_accuracy.engine.layer_fault import LayerFault
from pytest_accuracy.messages import say
from pytest_accuracy.numerics.dtypes import is_float
from pytest_accuracy.numerics.relations import relate
from pytest_accuracy.numerics.values import Value
from pytest_accuracy.results.causes import Values
from pytest_accuracy.results.text import figure
from pytest_accuracy.traces.changes import Change, PassArguments
from pytest_accuracy.traces.runner import Ability


class InputFault(LayerFault):
    """The experiment is a free run on the baseline's input. Do the outputs hold then?"""

    is_reproducible = True  # The inputs differ in every run, so no control run is needed.

    @property
    def can_experiment(self) -> bool:
        return super().can_experiment and self.boundary.replaced_as is not None

    def measure(self, changes: Sequence[Change]) -> Gap | None:
        """The other faults are taken out too, since they have causes of their own."""
        measurement = self.measurement
        run = measurement.free_run(measurement.faults)
        return worst(measurement.free_gap(each, run) for each in measurement.finals)


def differences(fault: InputFault) -> Iterator[Hypothesis]:
    boundary = fault.boundary
    name, found = boundary.slot.name, boundary.distance.difference
    actual, relation = (boundary.actual or boundary.slot.value).read(), None
    if fault.baseline.can(Ability.TENSORS):
        relation = relate(fault.expected, actual, max(fault.limit, 1e-6))
    is_ids = not is_float(actual.dtype.name)
    subject = say("causes.shape_of", name=name)
    baseline, target = str(fault.expected.shape), str(actual.shape)
    words = say("causes.from_baseline", error=figure(found.error))
    if found.problem == "shape":
        words = say("causes.input_shape", target=target, baseline=baseline)
    elif found.index is not None:  # A summary has no elements.
        index = list(found.index)
        subject, baseline, target = f"{name}{index}", f"{found.expected:.6g}", f"{found.actual:.6g}"
        words = say("causes.ids_differ", share=found.error) if is_ids else words
        words += say("causes.input_element", target=target, baseline=baseline, index=index)
    if relation:
        words = say("causes.so_ids_differ", words=relation.words) if is_ids else relation.words
    label = say("causes.baselines_input", name=name)
    given = {name: Value.of(fault.expected)}
    yield Hypothesis(
        kind="input",
        mistake=(name, relation and relation.kind),
        domain="data",
        stage="input",
        summary=say("causes.input_differs", name=name, words=words),
        hint=say("causes.same_preprocessing"),
        changes=[PassArguments(boundary.slot.call, given, label=label, is_fix=False)],
        is_certain=True,
        values=[Values(name=subject, baseline=baseline, target=target)],
    )
