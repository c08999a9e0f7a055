"""Puts the findings about one mistake into words, as one cause."""

from __future__ import annotations

import hashlib
import math
import re

from msgspec import structs

from pytest_accuracy.diagnosis.case import Case, Lab
from pytest_accuracy.diagnosis.code import inlined
from pytest_accuracy.diagnosis.hypothesis import Hypothesis, Outcome
from pytest_accuracy.diagnosis.sources import Sources
from pytest_accuracy.results.causes import Experiment, Fix, RootCause, Status, shorten
from pytest_accuracy.results.text import figure, name_modules
from pytest_accuracy.runtimes.frames import Place
from pytest_accuracy.runtimes.structure import Module, join

MOST_SHOWN = 6
Finding = tuple[Case, Outcome]


def root_cause(lab: Lab, group: list[Finding], files: dict[str, str]) -> RootCause:
    """The first finding speaks for all. A repro script is added to `files`."""
    case, outcome = group[0]
    first, sources = outcome.hypothesis, lab.sources
    hypotheses = list(dict.fromkeys(each.hypothesis for _, each in group))
    ours = list(dict.fromkeys(o.hypothesis.module or c.stretch.scope.module for c, o in group))
    places = list(dict.fromkeys(place for each in hypotheses for place in each.places))
    tested = [(c, o) for c, o in group if o.after is not None][:MOST_SHOWN]
    cause = RootCause(
        status=outcome.status,
        confidence=confidence(outcome.status, first.kind, case.error, outcome.after),
        domain=first.domain,
        stage=first.stage,
        kind=first.kind,
        signature=_signature(first, sources),
        modules=_baseline_paths(lab, group),
        target_modules=[module.path for module in ours],
        operator=first.operator,
        source=sources.name(places[0]) if places else None,
        sources=[sources.name(place) for place in places],
        excerpt=sources.excerpt(places[0]) if places else None,
        summary=shorten(first.summary),
        values=first.values,
        evidence=[*first.evidence, *(_measured(each) for each, _ in group[:MOST_SHOWN])],
        checks=[_check(*each) for each in tested] or ["No experiment could test it."],
        experiments=[
            Experiment(change=o.hypothesis.change, before=c.error, after=o.after, limit=c.limit)
            for c, o in tested
        ],
        triage=first.triage if outcome.status == "validated" else [],
    )
    if outcome.status == "refuted":
        return cause
    edits = {(e.file, e.span): (e, each) for each in hypotheses for e in each.edits}
    called = lab.called.difference(ours)
    cause.fix = Fix(
        hint=first.hint,
        edits=[
            structs.replace(
                edit,
                also_builds=sorted(m.path for m in called if not h.is_unaffected(m)),
                baseline_runs_file=edit.file in lab.baseline_files,
            )
            for edit, h in edits.values()
        ],
    )
    if first.repro and (script := first.repro()):
        digest = hashlib.sha256(script.encode()).hexdigest()[:8]
        cause.repro = f"repro/{re.sub(r'[^a-z0-9_]', '', first.operator or '')}_{digest}.py"
        files[cause.repro] = script
    return cause


def _own_partner(case: Case, outcome: Outcome) -> list[Module]:
    """The baseline's module, where the hypothesis is about another than the stretch's own."""
    module = outcome.hypothesis.module
    if module is None or module is case.stretch.scope.module:
        return []
    if module in case.lab.partners:
        return [case.lab.partners[module]]
    links = case.sides.links.of(module) if outcome.hypothesis.stage == "weights" else []
    return [link.sources[0].owner for link in links[:1]]


def _baseline_paths(lab: Lab, group: list[Finding]) -> list[str]:
    found = [
        module
        for case, outcome in group
        for module in _own_partner(case, outcome) or lab.measurement.blamed(case.boundary)
    ]
    paths = [module.path for module in found]
    case, outcome = group[0]
    is_in_code = outcome.hypothesis.stage == "forward" and not _own_partner(case, outcome)
    if outcome.status != "refuted" and is_in_code and (inner := inlined.module_within(case)):
        wanted = {join(path, inner) for path in paths}
        paths += [each.path for module in found for each in module.walk() if each.path in wanted]
    return list(dict.fromkeys(paths))


def confidence(status: Status, kind: str, before: float, after: float | None) -> float:
    """docs/how-it-works.md states this rule."""
    if status == "refuted":
        return 0.02
    if status == "suspected":
        return 0.1 if kind == "unexplained" else 0.3 if after is None else 0.5
    fall = math.log10(before / after) if before and after else 2
    return round((0.8 if kind == "code" else 0.9) + 0.04 * min(max(fall, 0), 2), 2)


def _signature(hypothesis: Hypothesis, sources: Sources) -> str:
    def text(part: object) -> str:
        return sources.name(part) if isinstance(part, Place) else str(part)

    return ":".join(map(text, hypothesis.key))


def _measured(case: Case) -> str:
    slot, found = case.boundary.slot, case.boundary.gap.difference
    theirs = case.boundary.counterpart.slots[0]
    name = f"{theirs.call.module.path or 'The model'}'s {slot.end} {slot.name}".rstrip()
    if found.problem == "shape":
        assert case.boundary.actual is not None
        return (
            f"{name} has shape {case.boundary.actual.shape}; the baseline's {case.expected.shape}."
        )
    worst = f"{found.actual:.6g} for {found.expected:.6g} at {list(found.index or ())}"
    if found.problem:
        return f"{name} has its first new NaN or Inf: {worst}."
    return f"{name} is off by {figure(case.error)} (limit {figure(case.limit)}); worst: {worst}."


def _check(case: Case, outcome: Outcome) -> str:
    path = case.stretch.partners[0].module.path or "the model"
    before, after = figure(case.error), figure(outcome.after)
    if problem := case.boundary.gap.difference.problem:
        before = "another shape" if problem == "shape" else "NaN or Inf"
        after = before if outcome.after == case.error else after
    if before == after:
        return f"With {outcome.hypothesis.change}, the error of {path} stays at {before}."
    return (
        f"With {outcome.hypothesis.change}, the error of {path} goes from {before} to {after} "
        f"(limit {figure(case.limit)})."
    )


def missing_outputs(outputs: list[str]) -> RootCause:
    return RootCause(
        status="suspected",
        confidence=0.3,
        domain="model",
        stage="forward",
        kind="missing_outputs",
        modules=[""],
        target_modules=[""],
        summary=shorten(
            f"An output is missing: only the baseline returns {name_modules(outputs)}."
        ),
        checks=["No experiment could test it."],
        fix=Fix(hint=f"Return it from the target too, or add ignore={outputs[:3]!r}."),
    )
