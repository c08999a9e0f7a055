"""Groups the findings about one mistake into one root cause, and ranks the causes."""

from __future__ import annotations

import hashlib
import math
import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from itertools import chain

from msgspec import structs

from pytest_accuracy.engine.hypothesis import Fault, Finding, Hypothesis
from pytest_accuracy.engine.judging.gaps import Gap
from pytest_accuracy.engine.lab import Lab
from pytest_accuracy.messages import joined, say, sentences
from pytest_accuracy.results.causes import (
    BEST_FIRST,
    Experiment,
    Fix,
    RootCause,
    Stage,
    largest_entries,
    shorten,
)
from pytest_accuracy.results.check import Check, Divergence
from pytest_accuracy.results.text import count, name_modules
from pytest_accuracy.settings import Settings
from pytest_accuracy.source.files import Sources
from pytest_accuracy.traces.code import Place
from pytest_accuracy.traces.structure import Weight

MOST_SHOWN = 6
MOST_RANKED = 12
Group = list[Finding]


def conclude(
    findings: Iterable[Finding], effect: Callable[[Group, list[Group]], float | None] | None = None
) -> list[RootCause]:
    """In the order of the findings, with refuted causes last.

    With `effect`, the largest comes first. It measures the output's error when one group is left
    and the others are fixed.
    """
    groups = grouped(findings)
    causes = [_root_cause(group) for group in groups]
    standing = [group for group in groups if group[0].status != "refuted"]
    if effect:
        for group, cause in zip(groups, causes, strict=True):
            if group in standing[:MOST_RANKED]:
                cause.output_gap = effect(group, [each for each in standing if each is not group])
        causes.sort(key=lambda cause: (-(cause.output_gap or 0), -cause.confidence))
    return ranked(causes)


def suspected(stage: Stage, hypotheses: Iterable[Hypothesis]) -> list[RootCause]:
    """The causes for observations in files, where there is nothing to run an experiment on."""
    fault = Fault(lab=Lab(Settings()), stage=stage)
    return conclude(Finding(each, fault) for each in hypotheses)


def grouped(findings: Iterable[Finding]) -> list[Group]:
    """A mistake that is refuted in one layer and proven in another is proven."""
    groups: dict[object, Group] = defaultdict(list)
    for finding in findings:
        groups[finding.hypothesis.key].append(finding)
    # A group's first finding gives the cause its text. Of those with the best status, that is one
    # with a NaN, an Inf or another shape, or else the earliest.
    return [
        sorted(
            [each for each in group if each.status != "refuted"] or group,
            key=lambda each: (BEST_FIRST.index(each.standing), math.isfinite(each.fault.gap.error)),
        )
        for group in groups.values()
    ]


def ranked(causes: Iterable[RootCause]) -> list[RootCause]:
    """Numbered copies of the causes, without duplicates, and with the refuted ones last."""
    by_key: dict[str, RootCause] = {}
    for cause in sorted(causes, key=lambda each: each.status == "refuted"):
        by_key.setdefault(cause.key, cause)
    return [structs.replace(cause, rank=rank) for rank, cause in enumerate(by_key.values(), 1)]


def add_causes(result: Check, causes: Sequence[RootCause]) -> None:
    """They go after those that the result has. Their hints become its next actions."""
    result.root_causes = ranked([*result.root_causes, *causes])
    hints = (cause.fix.hint for cause in causes if cause.fix)
    result.next_actions = list(dict.fromkeys([*result.next_actions, *hints]))


def with_count(result: Check, summary: str, kind: str = "common.clauses") -> str:
    """A failure's headline. The message `kind` joins its two parts."""
    standing = sum(cause.status != "refuted" for cause in result.root_causes)
    outcome = count(standing, "cause") if standing else say("engine.failed")
    return joined(kind, [outcome, summary])


def divergence_of(cause: RootCause, step: int | None = None) -> Divergence:
    return Divergence(
        stage=cause.stage,
        module=next(iter(cause.modules), None),
        target_module=next(iter(cause.target_modules), None),
        source=cause.source,
        step=step,
    )


def _root_cause(group: Group) -> RootCause:
    first = group[0]
    hypothesis, sources = first.hypothesis, first.fault.lab.sources
    hypotheses = list(dict.fromkeys(each.hypothesis for each in group))
    places = list(dict.fromkeys(place for each in hypotheses for place in each.places))
    distinct = {(each.fault, each.hypothesis.change): each for each in group}.values()
    tested = [(each, each.after) for each in distinct if each.after][:MOST_SHOWN]
    modules, target_modules = zip(*map(_modules, group), strict=True)
    measured = (line for each in group[:MOST_SHOWN] for line in each.fault.measured())
    checks = [each.fault.tested(each.hypothesis.change, after) for each, after in tested]
    experiments = [_experiment(each, after) for each, after in tested]
    weights = {weight: how for each in hypotheses for weight, how in each.weights.items()}
    has_triage = first.status == "validated" or hypothesis.is_certain
    cause = RootCause(
        status=first.status,
        proof=first.proof,
        confidence=_confidence(first),
        domain=hypothesis.domain,
        stage=hypothesis.stage or first.fault.stage,
        kind=hypothesis.kind,
        signature="" if hypothesis.mistake is None else _signature(hypothesis, weights, sources),
        modules=list(dict.fromkeys(chain(*modules))),
        target_modules=list(dict.fromkeys(chain(*target_modules))),
        operator=hypothesis.operator,
        source=sources.name(places[0]) if places else None,
        sources=list(dict.fromkeys(map(sources.name, places))),
        baseline_source=hypothesis.baseline_place and sources.name(hypothesis.baseline_place),
        excerpt=sources.excerpt(places[0]) if places else None,
        summary=shorten(hypothesis.summary),
        computation=hypothesis.computation,
        values=list(hypothesis.values),
        evidence=list(dict.fromkeys([*hypothesis.evidence, *measured])),
        checks=list(dict.fromkeys([*hypothesis.checks, *checks])) or [say("engine.not_tested")],
        experiments=[*first.earlier, *experiments],
        triage=list(hypothesis.triage) if has_triage else [],
    )
    if first.status != "refuted":
        cause.fix = Fix(hint=_hint(hypothesis, weights)) if hypothesis.hint else None
        cause.accept = largest_entries(each.accept for each in hypotheses)
        with first.fault.lab.catching():
            _add_edits(cause, first.fault, hypotheses)
        with first.fault.lab.contained():
            _add_repro(cause, first)
    return cause


def _experiment(finding: Finding, after: Gap) -> Experiment:
    before = finding.fault.gap
    if before.unit and after.unit is None and not after.is_fault:
        # Nothing is left to count, and what was measured instead is a rounding error.
        after = replace(before, error=0.0)
    return Experiment(
        change=finding.hypothesis.change,
        before=before.error,
        after=after.error,
        limit=after.limit,
        unit=before.unit,
    )


def _hint(first: Hypothesis, weights: Mapping[Weight, str]) -> str:
    """The first hypothesis speaks of one weight, and the experiments fixed them all."""
    alike = defaultdict(list)
    for weight, conversion in list(weights.items())[1:]:
        alike["" if conversion == first.hint else conversion].append(weight.path)
    same = name_modules(alike.pop("", []))
    others = (say("pages.for_weights", weights=name_modules(p), hint=h) for h, p in alike.items())
    same = same and say("pages.same_for_weights", weights=same)
    return sentences(first.hint, same, *others, first.alternative)


def _modules(finding: Finding) -> tuple[Sequence[str], Sequence[str]]:
    hypothesis = finding.hypothesis
    if hypothesis.modules is None:
        return finding.fault.located(hypothesis)
    return hypothesis.modules, hypothesis.target_modules or []


def _add_edits(cause: RootCause, fault: Fault, hypotheses: list[Hypothesis]) -> None:
    """Each edit says what else it would change, so that fix mode can refuse it."""
    edits = {(edit.file, edit.span): (edit, each) for each in hypotheses for edit in each.edits}
    if not (edits and cause.fix):
        return
    named = {edit.line for edit in hypotheses[0].edits}
    more = [f"{edit.file}:{edit.line}" for edit, _ in edits.values() if edit.line not in named]
    if more and cause.kind.startswith("code_"):
        places = ", ".join(dict.fromkeys(more))
        cause.fix.hint = sentences(cause.fix.hint, say("engine.same_change_at", places=places))
    baseline_files = set(map(fault.lab.sources.relative, fault.baseline.files_run()))
    others = [each for each in fault.running_modules() if each.path not in cause.target_modules]
    cause.fix.edits = [
        structs.replace(
            edit,
            also_builds=sorted(each.path for each in others if not hypothesis.is_unaffected(each)),
            baseline_runs_file=edit.file in baseline_files,
        )
        for edit, hypothesis in edits.values()
    ]


def _add_repro(cause: RootCause, finding: Finding) -> None:
    if finding.hypothesis.repro and (script := finding.hypothesis.repro()):
        digest = hashlib.sha256(script.encode()).hexdigest()[:8]
        stem = re.sub(r"[^a-z0-9_]", "", (cause.operator or "").lower())[:40]
        cause.repro = f"repro/{stem}_{digest}.py"
        finding.fault.lab.files[cause.repro] = script


def _confidence(finding: Finding) -> float:
    """docs/how-it-works.md states this rule."""
    hypothesis, before, after = finding.hypothesis, finding.fault.gap.error, finding.after
    if finding.status == "refuted":
        return 0.02
    if hypothesis.confidence is not None:
        return hypothesis.confidence
    if finding.proof is None:
        return 0.1 if hypothesis.kind == "unexplained" else 0.3 if after is None else 0.5
    fall = math.log10(before / after.error) if before and after and after.error else 2
    return round((0.9 if finding.proof == "fix" else 0.7) + 0.04 * min(max(fall, 0), 2), 2)


def _signature(hypothesis: Hypothesis, weights: Mapping[Weight, str], sources: Sources) -> str:
    parts = [sources.name(p) if isinstance(p, Place) else str(p) for p in hypothesis.key]
    if weights:
        # Two models may use one path, so the line that builds the layer is part of the name.
        names = sorted((w.path, *map(sources.name, w.owner.built_at[:1])) for w in weights)
        parts.append(hashlib.sha256(repr(names).encode()).hexdigest()[:8])
    return ":".join(parts)
