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
    baseline, target, sides = fault.baseline_step.batch, fault.target_step.batch, fault.sides
    found = {n: difference(baseline[n].read(), target[n].read()) for n in target if n in baseline}
    names = [name for name, each in found.items() if each.error > sides.near / 100]
    if not names:
        return []
    name, first = names[0], found[names[0]]
    relation = relate(baseline[name].read(), target[name].read(), 1e-5)
    place, new, old = "shape", str(baseline[name].shape), str(target[name].shape)
    if first.index is not None:
        place = f"{name}{list(first.index)}"
        new, old = f"{first.expected:.6g}", f"{first.actual:.6g}"
    steps = fault.diagnosis.steps
    if same := [s for s in steps if name in s.batch and _same(s.batch[name], target[name])]:
        how = say("training.batch_order_differs", number=same[0].number)
    elif relation:
        how = say("training.batch_is", relation=relation.words)
    else:
        how = say("training.batch_value_differs", name=place, old=old, new=new)

    def swapped(number: int, batch: object) -> object:
        given = steps[number].batch

        def swap(key: str, old: Value) -> Value:
            return Value.of(given[key].read().astype(old.dtype)) if key in names else old

        return tree.rebuild(batch, is_value, swap, objects=True)

    batches = [swapped(n, each) for n, each in enumerate(fault.target.batches[: len(steps)])]
    label = say("common.baselines", names=", ".join(f"`{n}`" for n in names))
    hypothesis = Hypothesis(
        kind="batch",
        mistake=tuple(names),
        domain="data",
        stage="input",
        summary=say("training.batch_differs", number=fault.number, name=name, how=how),
        hint=say("training.same_batches"),
        changes=[UseBatches(batches, label=label)],
        values=[Values(name=place, baseline=new, target=old)],
    )
    return fault.prove([hypothesis])


def _same(one: Value, other: Value) -> bool:
    return not difference(one.read(), other.read()).error
