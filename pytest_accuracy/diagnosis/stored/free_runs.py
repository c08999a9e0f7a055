"""The result of comparing two free runs."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator
from fnmatch import filter as matching

from pytest_accuracy.diagnosis.stored.causes import causes_of, measured
from pytest_accuracy.errors import CannotCheck
from pytest_accuracy.measuring.free_runs import FreeRuns, Reading
from pytest_accuracy.measuring.layers import tensor_detail
from pytest_accuracy.pairing.calls import Call
from pytest_accuracy.results.check import AcceptedGap, Divergence, Symptom
from pytest_accuracy.results.comparison import Comparison, Layer, LayerStatus, Output
from pytest_accuracy.results.text import count, name_modules

STATUSES: dict[str, LayerStatus] = {
    "fault": "fault", "untrusted": "untrusted", "inherited": "untrusted", "boundary": "boundary",
    "accepted": "accepted", "ignored": "ignored", "ok": "ok",
}  # fmt: skip
"""Worst first. Behind a fault, a layer's own error cannot be told from what it inherits."""


def conclude(runs: FreeRuns) -> Comparison:
    finals = _require_comparison(runs)
    judged = (runs.partners[each.slot.call] for each in runs.having("ok", "fault", "inherited"))
    result = Comparison(
        verdict="fail" if runs.having("fault") else "pass",
        layers=_rows(runs),
        compared=len({call for partner in judged for call in partner.calls}),
        total=sum(bool(call.inputs or call.outputs) for call in runs.baseline.calls),
        outputs=[
            Output(
                name=each.counterpart.slots[0].name or "output",
                error=each.error,
                limit=each.limit,
                within_limit=each.error <= each.limit,
                bit_exact=each.error == 0 and not runs.is_summarised,
            )
            for each in finals
        ],
        accepted=list(_accepted(runs)),
        baseline=runs.baseline.environment,
        target=runs.target.environment,
    )
    result.headline = f"{result.compared} of {count(result.total, 'layer')} compared"
    if moved := runs.having("boundary"):
        names = name_modules(each.counterpart.slots[0].call.module.path for each in moved)
        result.notes.append(f"Tensors at {names} differ, but the enclosing code agrees.")
    if result.verdict == "fail":
        _fail(result, runs)
    return result


def _require_comparison(runs: FreeRuns) -> list[Reading]:
    paths = [m.path for run in (runs.baseline, runs.target) for m in run.structure.modules[1:]]
    for pattern in runs.settings.ignore:
        if not matching([*paths, *runs.baseline.calls[0].outputs], pattern):
            raise CannotCheck(f"ignore entry {pattern!r} matches nothing. Correct it or remove it.")
    finals = [each for each in runs.outputs(runs.target.calls[0]) if each.state != "ignored"]
    if runs.having("fault"):
        return finals
    if runs.having("untrusted"):
        raise CannotCheck("The baseline was not repeatable. Put it in eval mode, and record again.")
    if runs.having("inherited"):
        raise CannotCheck(
            "An ignored layer differs, and the layers after it inherit that, so they cannot be "
            "judged. Only a live baseline or a full recording can take its place."
        )
    if not any(0 not in each.counterpart.shape for each in finals):
        raise CannotCheck(
            "No output was compared: the two sides have no layer in common. Check that they are "
            "the same model, or give a mapping."
        )
    paired = {call for partner in runs.partners.values() for call in partner.calls}
    last = max((each.position for call in paired if call.parent for each in call.walk()), default=0)
    # Without the model's own output, nothing else would show that a dump was cut short.
    late = [call for call in runs.baseline.calls[last + 1 :] if call.module.weights]
    if late and not runs.target.calls[0].outputs:
        raise CannotCheck(
            f"The target ends before the baseline's {late[0].module.path}. Check that its run "
            "did not crash, or give a mapping."
        )
    return finals


def _accepted(runs: FreeRuns) -> Iterator[AcceptedGap]:
    for pattern, allowed in runs.settings.accept.items():
        if found := [each for each in runs.having("accepted") if runs.matches(pattern, each)]:
            paths = [runs.partners[each.scope].call.module.path for each in found]
            error = max(each.error for each in found)
            yield AcceptedGap(pattern=pattern, modules=paths, error=error, allowed=allowed)


def _rows(runs: FreeRuns) -> list[Layer]:
    made = defaultdict(list)
    for reading in runs.readings.values():
        made[reading.scope].append(reading)
    rows = [_row(runs, call, made[call]) for call in runs.target.calls]
    row_of = {c: ours.position for ours, partner in runs.partners.items() for c in partner.calls}
    for call in (each for each in runs.baseline.calls if each not in row_of):
        row_of[call] = len(rows)
        row = Layer(module=call.module.path, target_module=None, status="unpaired", call=call.index)
        row.parent, row.type = row_of[call.parent] if call.parent else None, call.module.type
        rows.append(row)
    return rows


def _row(runs: FreeRuns, call: Call, made: list[Reading]) -> Layer:
    row = Layer(module=None, target_module=call.module.path, status="unpaired", call=call.index)
    row.parent, row.target_type = call.parent.position if call.parent else None, call.module.type
    row.shape = next((list(value.shape) for value in call.outputs.values()), [])
    if partner := runs.partners.get(call):
        row.module, row.type = partner.call.module.path, partner.call.module.type
        row.paired_by = partner.method
    if made:
        worst = min(made, key=lambda each: (list(STATUSES).index(each.state), -each.error))
        row.status, row.limit, row.inherited_error = STATUSES[worst.state], worst.limit, worst.error
        row.own_error = worst.error if worst.state == "fault" else None
    return row


def _fail(result: Comparison, runs: FreeRuns) -> None:
    result.root_causes = causes = causes_of(runs)
    for rank, cause in enumerate(causes, 1):
        cause.rank = rank
    first = runs.having("fault")[0]
    module = runs.partners[first.scope].call.module.path
    result.headline = f"{count(len(causes), 'cause')}, {result.headline}"
    result.first_divergence = Divergence(
        stage=causes[0].stage,
        module=module,
        target_module=first.scope.module.path,
        source=causes[0].source,
    )
    result.symptoms = [Symptom(kind="wrong_output", evidence=[measured(first)])]
    if broken := [each for each in runs.having("fault") if each.gap.difference.problem == "nan"]:
        result.symptoms.append(Symptom(kind="nan_inf", evidence=[measured(broken[0])]))
    theirs, ours = (run.environment.devices for run in (runs.baseline, runs.target))
    if theirs and ours and str(theirs).lower() != str(ours).lower():
        devices = f"The baseline ran on {', '.join(theirs)} and the target on {', '.join(ours)}."
        result.symptoms.append(Symptom(kind="cross_platform", evidence=[devices]))
    if not runs.is_summarised and first.gap.difference.problem != "shape":
        tensors = first.counterpart.read(), first.slot.value.read()
        result.tensors = [tensor_detail(module, f"{first.slot.end} {first.slot.name}", *tensors)]
    result.next_actions = [cause.fix.hint for cause in causes if cause.fix]
    result.notes.append(
        "Both sides ran freely, so layers after the first fault inherit its error and are not "
        "judged. A fault there that is not much larger shows once the first is mended."
    )
