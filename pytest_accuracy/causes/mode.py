"""Training mode on one side only."""

from __future__ import annotations

from collections.abc import Iterator

from pytest_accuracy.causes.registry import register
from pytest_accuracy.engine.hypothesis import Hypothesis
from pytest_accuracy.engine.layer_fault import LayerFault
from pytest_accuracy.messages import say
from pytest_accuracy.results.causes import Edit, Values
from pytest_accuracy.traces.changes import SetModes

MODES = {True: "training", False: "eval"}


@register("difference", order=1, only=LayerFault)
def differences(fault: LayerFault) -> Iterator[Hypothesis]:
    usual = fault.segment.baseline_call.module
    wanted = {module: fault.matches.get(module, usual).training for module in fault.modules}
    wrong = {module: mode for module, mode in wanted.items() if module.training != mode}
    if not wrong:
        return
    first = next(iter(wrong))
    actual, expected = MODES[first.training], MODES[not first.training]
    call = fault.target.mode_call(training=not first.training)
    hint = say("causes.set_target_mode", call=call)
    if not first.training:
        hint = say("causes.set_baseline_mode", call=call)
    edits = _edits(fault, call) if first.training else []
    yield Hypothesis(
        kind="mode",
        mistake=(first.training,),
        domain="config",
        summary=say("causes.mode_differs", type=first.type, target=actual, baseline=expected),
        hint=hint,
        changes=[SetModes(wrong, label=say("causes.mode_name", mode=expected), edits=edits)],
        values=[Values(name="mode", baseline=expected, target=actual)],
    )


def _edits(fault: LayerFault, call: str) -> list[Edit]:
    """The edit points at the call that builds the model. `source.eval_mode` finds its place."""
    file, built = fault.sources.constructor_calls(fault.target.structure.root)
    if file is None or fault.sides.baseline.structure.root.training:
        return []
    return [fault.sources.edit(file, each, action="set_eval_mode", new=call) for each in built[:1]]
