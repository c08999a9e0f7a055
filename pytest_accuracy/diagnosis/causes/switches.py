"""Process-wide settings: TF32 and HF32, and kernels that are free to differ between runs."""

from __future__ import annotations

import re
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

from pytest_accuracy.diagnosis.case import Case
from pytest_accuracy.diagnosis.hypothesis import Hypothesis, Outcome
from pytest_accuracy.measuring.baseline import LiveBaseline
from pytest_accuracy.measuring.operations import Operation
from pytest_accuracy.numerics.difference import relative_error
from pytest_accuracy.results.causes import Values
from pytest_accuracy.results.text import figure
from pytest_accuracy.runtimes.model import Model
from pytest_accuracy.runtimes.switches import CONVOLUTION, MATMUL, Switch

LARGEST_GAP = 0.02  # These formats keep 8 to 11 bits.
USUAL_GAP = 2e-3


def differences(case: Case) -> Iterator[Hypothesis]:
    if switches := _on(case.target):
        shared = {(each.word, each.kernels) for each in _on_for_baseline(case)}
        switches = [each for each in switches if (each.word, each.kernels) not in shared]
    if switches:
        operations = case.stretch.trace()
        for switch in switches:
            if affected := _affected(switch, operations):
                yield _hypothesis(case, switch, affected, "target")


def of_baseline(case: Case) -> Outcome | None:
    """The target may be the more exact side: convolutions take these shortcuts by default."""
    baseline, boundary = case.sides.baseline, case.boundary
    if case.error > LARGEST_GAP or len(boundary.counterpart.slots) > 1:
        return None
    shared = {(each.word, each.kernels) for each in _on(case.target)}
    switches = [
        each
        for each in _on_for_baseline(case)
        if (each.word, each.kernels) not in shared and _affected(each, case.baseline_operations)
    ]
    if not switches:
        return None
    affected = _affected(switches[0], case.baseline_operations)
    hypothesis = _hypothesis(case, switches[0], affected, "baseline")
    hypothesis.mend = None
    baseline.needed_live(f"Rerunning the baseline with {switches[0].word.upper()} off.")
    if switches[0].off is None or not isinstance(baseline, LiveBaseline):
        return Outcome(hypothesis, "suspected") if case.error < USUAL_GAP else None
    with _all_off(switches):
        exact = baseline.again(boundary.counterpart.slots[0], case.lab.measurement.fixed)
        ours = case.rerun()  # In one process the switch may be the target's too.
    if exact is None or ours is None:
        return None
    layout = boundary.counterpart.layout
    error = relative_error(layout.apply(exact) if layout else exact, ours)
    return Outcome(hypothesis, "validated", error) if case.closes(error) else None


def unrepeatable(case: Case) -> Outcome | None:
    runtime = case.target.runtime
    if runtime.deterministically() is None or case.target.device in (None, "cpu"):
        return None
    hypothesis = Hypothesis(
        kind="nondeterministic",
        domain="config",
        summary=f"The target's kernels on {case.target.device} are free to differ between runs; "
        "with deterministic ones it agrees with the baseline.",
        hint="Call torch.use_deterministic_algorithms(True) before the test.",
        change="deterministic kernels",
        mend=runtime.deterministically,  # type: ignore[arg-type]
        places=case.stretch.scope.module.built_at[:1],
        values=[Values(name="deterministic", baseline="True", target="False")],
    )
    error = case.attempt([hypothesis])
    return Outcome(hypothesis, "validated", error) if case.closes(error) else None


def _on(model: Model) -> list[Switch]:
    return [each for each in model.runtime.shortcuts(model.device or "cpu") if each.is_on]


def _on_for_baseline(case: Case) -> list[Switch]:
    baseline = case.sides.baseline
    if isinstance(baseline, LiveBaseline):
        return _on(baseline.model)
    recorded = baseline.environment()
    if {device.lower() for device in recorded.devices} <= {"cpu"}:
        return []
    return [
        Switch(name, word[0], kernels, value, True, f"{name} off, and record again,", None)
        for name, value in recorded.switches.items()
        if value in ("True", "tf32") and (word := re.search("[th]f32", f"{name} {value}"))
        for kernels in [MATMUL if "matmul" in name else CONVOLUTION]
    ]


def _affected(switch: Switch, operations: list[Operation]) -> list[Operation]:
    return [
        operation
        for operation in operations
        if re.search(switch.kernels, operation.word)
        and any(value.dtype == "float32" for value in operation.inputs.values())
    ]


@contextmanager
def _all_off(switches: list[Switch]) -> Iterator[None]:
    with ExitStack() as stack:
        for each in switches:
            if each.off is None:
                raise NotImplementedError(f"{each.name} cannot be changed in a running process.")
            stack.enter_context(each.off())
        yield


def _hypothesis(case: Case, switch: Switch, affected: list[Operation], side: str) -> Hypothesis:
    word, first = switch.word, affected[0]
    hint = f"Set {switch.source} before the {side} runs."
    faint = [each.error for each in case.lab.measurement.faults if each.error <= LARGEST_GAP]
    if faint:
        hint += f' Or, to allow it, add accept={{"{word}": {figure(1.5 * max(faint))}}}.'
    on = {side: switch.value}
    return Hypothesis(
        kind="reduced_precision_switch",
        mistake=(switch.name, side),
        domain="config",
        summary=f"{word.upper()} is on for the {side} ({switch.name} is {switch.value}), so its "
        f"float32 {first.word} drops about half of each operand's digits.",
        hint=hint,
        change=f"{word.upper()} off for the {side}",
        mend=lambda: _all_off([switch]),
        places=(first.module.built_at[:1] or first.places[:1]) if side == "target" else [],
        operator=word,
        values=[
            Values(name=word, baseline=on.get("baseline", "off"), target=on.get("target", "off"))
        ],
    )
