"""The suspects for each fault of a free run. No experiment can run, so none is proven."""

from __future__ import annotations

from collections.abc import Iterator

from pytest_accuracy.diagnosis.sources import Sources
from pytest_accuracy.diagnosis.stored import changes
from pytest_accuracy.diagnosis.stored.weights import weight_causes
from pytest_accuracy.measuring.free_runs import FreeRuns, Reading
from pytest_accuracy.numerics.relations import relate
from pytest_accuracy.results.causes import Fix, RootCause, Values, shorten
from pytest_accuracy.results.text import figure

NO_EXPERIMENT = "No experiment could test it: the runs are stored, and cannot be repeated."


def causes_of(runs: FreeRuns) -> list[RootCause]:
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
            found.setdefault(cause.signature, cause).evidence.insert(0, measured(fault))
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
    pairs = {call.module: partner.call.module for call, partner in runs.partners.items()}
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
    summary = measured(fault)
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
        evidence=[measured(fault), f"The largest error before it is {figure(fault.inherited)}."]
        if fault.inherited
        else [measured(fault), "Every paired tensor before it is within its limit."],
        checks=[NO_EXPERIMENT],
        fix=Fix(
            hint="Give both sides the same inputs."
            if is_input
            else f"Compare {where} on both sides, or run accuracy.compare on whole tensors."
        ),
    )


def measured(reading: Reading) -> str:
    slot, found = reading.slot, reading.gap.difference
    name = f"The {slot.end} {slot.name}".rstrip() + f" of {slot.call.module.path or 'the model'}"
    if found.problem == "shape":
        return f"{name} has shape {slot.value.shape}; the baseline's {reading.counterpart.shape}."
    if found.problem:
        return f"{name} has NaN or Inf where the baseline has none, or lacks the baseline's."
    return f"{name} is off by {figure(reading.error)} (limit {figure(reading.limit)})."
