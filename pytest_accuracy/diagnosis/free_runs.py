"""The result of comparing two free runs. No experiment can run, so every cause is suspected."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator
from fnmatch import filter as matching

from pytest_accuracy.diagnosis import changes
from pytest_accuracy.diagnosis.sources import Sources
from pytest_accuracy.diagnosis.stored_weights import weight_causes
from pytest_accuracy.errors import CannotCheck
from pytest_accuracy.measuring.free_runs import FreeRuns, Reading
from pytest_accuracy.measuring.layers import tensor_detail
from pytest_accuracy.numerics.relations import relate
from pytest_accuracy.pairing.calls import Call
from pytest_accuracy.results.causes import Fix, RootCause, Values, shorten
from pytest_accuracy.results.check import Divergence, Symptom
from pytest_accuracy.results.comparison import Comparison, Layer, LayerStatus, Output
from pytest_accuracy.results.text import count, figure, name_modules
from pytest_accuracy.runtimes.structure import Module

NO_EXPERIMENT = "No experiment could test it: the runs are stored, and cannot be repeated."
STATUSES: dict[str, LayerStatus] = {
    "fault": "fault", "untrusted": "untrusted", "inherited": "untrusted", "boundary": "boundary",
    "ignored": "ignored", "ok": "ok",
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


def module_pairs(runs: FreeRuns) -> dict[Module, Module]:
    return {call.module: partner.call.module for call, partner in runs.partners.items()}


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
    result.root_causes = causes = _causes(runs)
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
    result.symptoms = [Symptom(kind="wrong_output", evidence=[_measured(first)])]
    if broken := [each for each in runs.having("fault") if each.gap.difference.problem == "nan"]:
        result.symptoms.append(Symptom(kind="nan_inf", evidence=[_measured(broken[0])]))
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


def _causes(runs: FreeRuns) -> list[RootCause]:
    """Each fault's own suspects, in the order of the run; then weights that differ further on."""
    gaps = [(link, changes.weight_gap(link)) for link in runs.links.by_target.values()]
    structures = runs.baseline.structure, runs.target.structure
    weights = list(weight_causes([g for g in gaps if g[1]], *structures, runs.links, "suspected"))
    settings = list(_setting_causes(runs))
    found: dict[str, RootCause] = {}
    for fault in runs.having("fault"):
        scope = fault.scope.module
        called = {call.module for call in fault.scope.children if call in runs.partners}
        paths = {scope.path, *(child.path for child in scope.children if child not in called)}
        known = [each for each in weights + settings if paths.intersection(each.target_modules)]
        for cause in known if fault.slot.call.parent or fault.slot.end == "output" else []:
            found.setdefault(cause.signature, cause).evidence.insert(0, _measured(fault))
        if not any(cause.signature in found for cause in known):
            cause = _unexplained(runs, fault)
            found.setdefault(cause.signature, cause)
    for fault in runs.having("fault"):
        sources, site = Sources(runs.settings.root, set()), fault.slot.call.site
        place = site if fault.slot.end == "input" else next(iter(fault.scope.module.built_at), site)
        for cause in found.values():
            is_here = fault.scope.module.path in cause.target_modules and cause.stage == "forward"
            if place and is_here and not cause.source:
                cause.source, cause.excerpt = sources.name(place), sources.excerpt(place)
                cause.sources = [cause.source]
    return [*found.values(), *(each for each in weights if each.signature not in found)]


def _setting_causes(runs: FreeRuns) -> Iterator[RootCause]:
    pairs = module_pairs(runs)
    for setting, modules in changes.differing_settings(pairs).items():
        name, old, new = setting.name, setting.baseline, setting.target
        yield RootCause(
            status="suspected",
            confidence=0.5,
            domain="api_parameters" if modules[0].builtin and setting.type else "config",
            stage="forward",
            kind="argument",
            signature=f"argument:{setting.type}:{name}:{old}:{new}",
            modules=[pairs[module].path for module in modules],
            target_modules=[module.path for module in modules],
            summary=shorten(f"{setting.type or 'It'} has {name}={new}; the baseline has {old}."),
            values=[Values(name=name, baseline=old, target=new)],
            checks=[NO_EXPERIMENT],
            fix=Fix(hint=f"Give it the baseline's {name}={old}."),
        )


def _unexplained(runs: FreeRuns, fault: Reading) -> RootCause:
    slot, scope = fault.slot, fault.scope.module
    is_first = not runs.target.calls[0].inputs and slot.call is runs.target.calls[1]
    is_input = slot.end == "input" and (slot.call.parent is None or is_first)
    summary = _measured(fault)
    if not runs.is_summarised and not fault.gap.difference.problem:
        limit = max(fault.limit, 3 * fault.inherited)
        if relation := relate(fault.counterpart.read(), slot.value.read(), limit):
            summary += f" It is {relation.words}."
    where = "the code before it" if slot.end == "input" else f"{scope.type}'s arguments and code"
    return RootCause(
        status="suspected",
        confidence=0.3,
        domain="data" if is_input else "model",
        stage="input" if is_input else "forward",
        kind="input" if is_input else "unexplained",
        signature=f"unexplained:{scope.type}:{slot.call.module.type}:{slot.end}",
        modules=[call.module.path for call in runs.partners[fault.scope].calls],
        target_modules=[scope.path],
        summary=shorten(summary),
        evidence=[_measured(fault), f"The largest error before it is {figure(fault.inherited)}."]
        if fault.inherited
        else [_measured(fault), "Every paired tensor before it is within its limit."],
        checks=[NO_EXPERIMENT],
        fix=Fix(
            hint="Give both sides the same inputs."
            if is_input
            else f"Compare {where} on both sides, or run accuracy.compare on whole tensors."
        ),
    )


def _measured(reading: Reading) -> str:
    slot, found = reading.slot, reading.gap.difference
    name = f"The {slot.end} {slot.name}".rstrip() + f" of {slot.call.module.path or 'the model'}"
    if found.problem == "shape":
        return f"{name} has shape {slot.value.shape}; the baseline's {reading.counterpart.shape}."
    if found.problem:
        return f"{name} has NaN or Inf where the baseline has none, or lacks the baseline's."
    return f"{name} is off by {figure(reading.error)} (limit {figure(reading.limit)})."
