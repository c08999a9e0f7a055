"""Turns the ladder and the findings into the check's result."""

from __future__ import annotations

import math
from collections.abc import Iterator
from contextlib import closing
from itertools import islice

from msgspec import structs

from pytest_accuracy.diagnosis.describing import confidence
from pytest_accuracy.diagnosis.sources import Sources
from pytest_accuracy.diagnosis.training.inquiry import Finding, Inquiry, SidesAt
from pytest_accuracy.diagnosis.training.search import SPOILS, search
from pytest_accuracy.errors import CannotCheck
from pytest_accuracy.numerics.values import Store
from pytest_accuracy.results.causes import Experiment, Fix, RootCause, Stage, shorten
from pytest_accuracy.results.check import Divergence, Symptom
from pytest_accuracy.results.text import count, figure, name_modules
from pytest_accuracy.results.training import Rung, RungName, Training
from pytest_accuracy.runtimes.frames import Place
from pytest_accuracy.training.ladder import Ladder
from pytest_accuracy.training.lockstep import Bench

STEPS_BEYOND = 2
"""After the last fault, to tell a schedule from a constant."""
RUNGS: dict[RungName, tuple[Stage, str]] = {
    "forward": ("forward", "the forward pass"),
    "dropout": ("forward", "dropout"),
    "loss": ("loss", "the loss"),
    "parameters": ("update", "the set of trained parameters"),
    "gradients": ("backward", "the gradient"),
    "update": ("update", "the update"),
    "buffers": ("update", "the running statistic"),
    "state": ("update", "the optimizer's state"),
    "run": ("update", "the loss of the free run"),
}


def conclude(bench: Bench, ladder: Ladder, sides_at: SidesAt) -> Training:
    paired = {source for path in bench.twins.links for source in bench.twins.sources(path)}
    ignored = (path for path in bench.twins.links if bench.ignores(bench.names(path)))
    judged = paired.difference(*map(bench.twins.sources, ignored))
    result = Training(
        verdict="pass",
        steps=len(ladder.loss.baseline),
        compared=len(ladder.trained & judged),
        total=len(ladder.trained),
        rungs=list(ladder.rungs()),
        loss=ladder.loss,
        gradient_norm=ladder.gradient_norm,
        error_maps=list(ladder.maps(list(bench.twins.links))),
        comparison=ladder.comparison,
        notes=list(_notes(bench, ladder, sorted(ladder.trained - paired))),
    )
    total = count(result.total, "parameter")
    result.headline = f"{count(result.steps, 'step')}, {result.compared} of {total} compared"
    if ladder.faults:
        _fail(result, bench, ladder, sides_at)
    elif not result.compared or not ladder.has_moved:
        raise CannotCheck(
            "No step of the baseline changed a parameter that is paired and not ignored, so no "
            "training was compared. The step must run backward and the optimizer; if it "
            "accumulates, or warms up from a rate of 0, give more batches."
        )
    return result


def _notes(bench: Bench, ladder: Ladder, unpaired: list[str]) -> Iterator[str]:
    if "dropout" in ladder.worst:
        yield "Dropout was switched off on both sides; its rates were compared instead."
    if bench.from_backward:
        yield (
            "The two optimizers are handed different gradients, yet make the same updates. So all "
            "between backward and the new weights was judged as one stretch."
        )
    if unpaired:
        yield f"The baseline trains weights that have no counterpart: {name_modules(unpaired)}."
    if ladder.broken_at:
        yield f"The baseline's own loss is not finite at step {ladder.broken_at}."
    if bench.is_16_bit:
        yield f"A side computes in {bench.precision}, so gradients are judged coarsely."


def _fail(result: Training, bench: Bench, ladder: Ladder, sides_at: SidesAt) -> None:
    failing = {rung.name: rung for rung in result.rungs if not rung.holds}
    first = failing[next(iter(ladder.faults))]
    causes = _causes(result, bench, ladder, sides_at)
    if all(cause.status == "refuted" for cause in causes):
        causes.append(_unexplained(first))
    result.root_causes = sorted(causes, key=lambda cause: cause.status == "refuted")
    for rank, cause in enumerate(result.root_causes, 1):
        cause.rank = rank
    standing = [cause for cause in result.root_causes if cause.status != "refuted"]
    result.verdict = "fail"
    result.headline = f"{count(len(standing), 'cause')}, {result.headline}"
    result.next_actions = [cause.fix.hint for cause in standing if cause.fix]
    result.symptoms = list(_symptoms(ladder, failing))
    cause = standing[0]
    result.first_divergence = Divergence(
        stage=cause.stage if cause.stage in ("input", "weights") else RUNGS[first.name][0],
        module=next(iter(cause.modules), ""),
        target_module=next(iter(cause.target_modules), ""),
        source=cause.source,
        step=first.step,
    )


def _causes(result: Training, bench: Bench, ladder: Ladder, sides_at: SidesAt) -> list[RootCause]:
    layerwise = ladder.comparison.root_causes if ladder.comparison else []
    result.files = ladder.comparison.files if ladder.comparison else {}
    skipped: set[RungName] = set()
    if any(cause.stage != "input" and cause.status != "refuted" for cause in layerwise):
        skipped = SPOILS["forward"] | (
            {"dropout"} if any(c.kind == "mode" for c in layerwise) else set()
        )
    last = max((step for rung, step in ladder.faults.items() if rung != "run"), default=0)
    if not last:
        return []
    kept = []
    with closing(bench.course.steps(Store(bench.settings.memory_mb))) as steps:
        for step in islice(steps, result.steps):
            kept.append(step)
            if step.number >= last + STEPS_BEYOND and step.raw:
                break
    inquiry = Inquiry(bench, kept, Sources(bench.settings.root, bench.course.files), sides_at)
    findings = search(inquiry, skipped)
    result.experiments_run = inquiry.spent
    if any(each.suspect.kind == "batch" and each.status == "validated" for each in findings):
        layerwise = [cause for cause in layerwise if cause.stage != "input"]
    return [*map(structs.replace, layerwise), *(_cause(each) for each in findings)]


def _cause(finding: Finding) -> RootCause:
    suspect, fault, after = finding.suspect, finding.fault, finding.after
    sources, gap = fault.sources, fault.gap
    where = f" of {gap.name}" if gap.name and not fault.replay else ""
    measured = (
        f"In step {fault.number}, the error of {fault.subject}{where} is {figure(gap.error)} "
        f"(limit {figure(gap.limit)})."
    )
    cause = RootCause(
        status=finding.status,
        confidence=_confidence(finding),
        domain=suspect.domain,
        stage=suspect.stage,
        kind=suspect.kind,
        signature=":".join(
            sources.name(p) if isinstance(p, Place) else str(p) for p in suspect.key
        ),
        modules=suspect.modules,
        target_modules=suspect.target_modules,
        operator=suspect.operator,
        source=sources.name(suspect.places[0]) if suspect.places else None,
        sources=list(dict.fromkeys(map(sources.name, suspect.places))),
        excerpt=sources.excerpt(suspect.places[0]) if suspect.places else None,
        summary=shorten(suspect.summary),
        values=suspect.values,
        evidence=[measured, *suspect.evidence],
        checks=["No experiment could test it."],
    )
    if after:
        cause.experiments = [
            Experiment(
                change=suspect.change, before=gap.error, after=after.error, limit=after.limit
            )
        ]
        cause.checks = [
            f"With {suspect.change}, the error of {fault.subject} goes from {figure(gap.error)} "
            f"to {figure(after.error)} (limit {figure(after.limit)})."
        ]
    if finding.status != "refuted":
        others = (
            m for m in fault.bench.target.structure.modules if m.path not in suspect.target_modules
        )
        also = sorted(module.path for module in others if not suspect.is_unaffected(module))
        edits = [structs.replace(edit, also_builds=also) for edit in suspect.edits]
        cause.fix = Fix(hint=suspect.hint, edits=edits)
    return cause


def _confidence(finding: Finding) -> float:
    after = finding.after.error if finding.after else None
    return confidence(finding.status, finding.suspect.kind, finding.fault.gap.error, after)


def _said(rung: Rung) -> str:
    where = f" of {rung.where}" if rung.where else ""
    size = f"is off by {figure(rung.error)} (limit {figure(rung.limit)})"
    size = size if rung.limit else "differs"
    size = "has a NaN or Inf that the baseline's has not" if rung.error == math.inf else size
    return f"In step {rung.step}, {RUNGS[rung.name][1]}{where} {size}."


def _unexplained(rung: Rung) -> RootCause:
    hint = "Next, look for state that the step keeps outside the saved weights and the optimizer."
    return RootCause(
        status="suspected",
        confidence=0.1,
        domain="model",
        stage=RUNGS[rung.name][0],
        kind="unexplained",
        signature=f"unexplained:{rung.name}",
        modules=[""],
        summary=shorten(f"Unexplained: {_said(rung)}"),
        evidence=[_said(rung)],
        checks=["No experiment could test it."],
        fix=Fix(hint=hint),
    )


def _symptoms(ladder: Ladder, failing: dict[RungName, Rung]) -> Iterator[Symptom]:
    evidence = [_said(failing[name]) for name in ladder.faults]
    if ladder.first_nan:
        step, name, where = ladder.first_nan
        found = Rung(name=name, holds=False, step=step, where=where, error=math.inf)
        yield Symptom(kind="nan_inf", evidence=[_said(found)])
    is_at_once = any(ladder.faults.get(name) == 1 for name in ("forward", "loss"))
    yield Symptom(kind="step1_loss" if is_at_once else "later_divergence", evidence=evidence)
