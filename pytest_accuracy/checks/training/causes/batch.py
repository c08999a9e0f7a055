"""The two sides were given different batches."""

from __future__ import annotations

from pytest_accuracy.checks.training.fault import TrainingFault
from pytest_accuracy.engine.hypothesis import Finding, Hypothesis
from pytest_accuracy.messages import say
from pytest_accuracy.numerics.difference import difference
from pytest_accuracy.numerics.relations import relate
from pytest_accuracy.numerics.values import Value
from pytest_accuracy.results.causes import Values
from pytest_accuracy.traces import tree
from pytest_accuracy.traces.steps import is_value
from pytest_accuracy.traces.training import UseBatches


def explain(fault: TrainingFault) -> list[Finding]:
    theirs, ours, bench = fault.theirs.batch, fault.ours.batch, fault.bench
    found = {n: difference(theirs[n].read(), ours[n].read()) for n in ours if n in theirs}
    names = [name for name, each in found.items() if each.error > bench.near / 100]
    if not names:
        return []
    name, first = names[0], found[names[0]]
    relation = relate(theirs[name].read(), ours[name].read(), 1e-5)
    shapes = Values(name="shape", baseline=str(theirs[name].shape), target=str(ours[name].shape))
    values = shapes
    if first.index is not None:
        place = f"{name}{list(first.index)}"
        values = Values(name=place, baseline=f"{first.expected:.6g}", target=f"{first.actual:.6g}")
    words = say(
        "training.batch_value_differs",
        name=values.name,
        target=values.target,
        baseline=values.baseline,
    )
    if later := [
        s for s in fault.inquiry.steps if name in s.batch and _same(s.batch[name], ours[name])
    ]:
        words = say("training.batch_order_differs", number=later[0].number)
    elif relation:
        words = say("training.batch_is", words=relation.words)

    def swapped(number: int, batch: object) -> object:
        given = fault.inquiry.steps[number].batch

        def swap(key: str, old: Value) -> Value:
            return Value.of(given[key].read().astype(old.dtype)) if key in names else old

        return tree.rebuild(batch, is_value, swap, objects=True)

    count = len(fault.inquiry.steps)
    batches = [swapped(number, each) for number, each in enumerate(fault.target.batches[:count])]
    suspect = Hypothesis(
        kind="batch",
        mistake=tuple(names),
        domain="data",
        stage="input",
        summary=say("training.batch_differs", number=fault.number, name=name, words=words),
        hint=say("training.same_batches"),
        changes=[
            UseBatches(
                batches, label=say("common.baselines", names=", ".join(f"`{n}`" for n in names))
            )
        ],
        values=[values],
    )
    return fault.prove([suspect])


def _same(one: Value, other: Value) -> bool:
    return not difference(one.read(), other.read()).error
