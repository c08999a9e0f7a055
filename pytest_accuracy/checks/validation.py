"""What a check's whole run says of a fix that closed the gap in one part of it."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import replace

from msgspec import structs

from pytest_accuracy.engine.hypothesis import Finding, Hypothesis
from pytest_accuracy.engine.lab import Lab
from pytest_accuracy.engine.prove import proven
from pytest_accuracy.messages import say, sentences, without_full_stop
from pytest_accuracy.results.causes import LONGEST_SUMMARY, Edit, Fix, RootCause
from pytest_accuracy.traces.changes import EditSource
from pytest_accuracy.traces.code import Definition
from pytest_accuracy.traces.runner import Runner

LOCATED_CONFIDENCE = 0.7


def only_located(finding: Finding, objection: str = "") -> Finding:
    """`objection` says what was still wrong. The change then proves the place and no more."""
    changes = [replace(each, is_fix=False) for each in finding.hypothesis.changes]
    hypothesis = replace(finding.hypothesis, changes=changes)
    if objection:
        hypothesis.checks = [_not_enough(hypothesis.change, objection), *hypothesis.checks]
    return proven(hypothesis, finding.fault, finding.after)


def _not_enough(change: str, objection: str) -> str:
    return say("checks.not_enough", change=without_full_stop(change), objection=objection)


def with_evidence(finding: Finding, sentence: str) -> Finding:
    evidence = [*finding.hypothesis.evidence, sentence]
    return replace(finding, hypothesis=replace(finding.hypothesis, evidence=evidence))


def with_code(finding: Finding, found: Finding | None) -> Finding:
    """A cause that names a stage keeps its words, and gets what a search in the code found."""
    if found is None:
        return finding
    cause, code = finding.hypothesis, found.hypothesis
    if found.proof != "fix":
        return replace(finding, hypothesis=with_lines(cause, code))
    fixed = replace(
        with_lines(cause, code),
        mistake=(*code.places, *code.key),
        hint=code.hint,
        changes=code.changes,
        checks=code.checks,
    )
    located = finding.fault.located(cause) if cause.modules is None else None
    if located:
        fixed.modules, fixed.target_modules = located
    return replace(found, hypothesis=fixed)


def with_lines(cause: Hypothesis, code: Hypothesis) -> Hypothesis:
    """A library's line says less than the user's own, so then the cause keeps its place."""
    own = [place for place in code.places if "-packages" not in place.file]
    if not (own or code.edits):
        return cause
    both = sentences(cause.summary, code.summary)
    return replace(
        cause,
        summary=both if len(both) <= LONGEST_SUMMARY else cause.summary,
        places=list(dict.fromkeys([*(own or code.places), *cause.places])),
        baseline_place=code.baseline_place or cause.baseline_place,
        computation=code.computation or cause.computation,
        evidence=[*cause.evidence, *code.evidence],
    )


def with_edits_confirmed(
    lab: Lab, causes: list[RootCause], target: Runner, objection: Callable[[], str], seconds: float
) -> list[RootCause]:
    """For the causes of a layer-wise comparison, which saw one input of the many.

    If edits of running code claim to mend everything, they are made, and `objection` is asked.
    """
    standing = [each for each in causes if each.status != "refuted"]
    edits = [each.fix.edits if each.fix and each.proof == "fix" else [] for each in standing]
    functions = [f for module in target.structure.modules for f in target.code_of(module).methods]
    homes = [(function_around(lab, edit, functions), edit) for each in edits for edit in each]
    if not (standing and all(edits) and all(function for function, _ in homes)):
        return causes

    def run() -> str:
        with target.changed([EditSource(f, edits=[edit]) for f, edit in homes if f]):
            return objection()

    found = None
    with lab.contained():
        found = lab.experiment(say("common.the_model"), run, seconds, cost=0)
    doubt = say("checks.whole_run_not_made") if found is None else found
    return [_doubted(each, doubt) if found != "" and each in standing else each for each in causes]


def function_around(lab: Lab, edit: Edit, functions: Sequence[Definition]) -> Definition | None:
    """The outermost, since an inner function is made anew each time."""
    around = (
        each
        for each in functions
        if each.line <= edit.line <= each.last_line and not each.name.startswith("<")
        if lab.sources.relative(each.file) == edit.file
    )
    return min(around, key=lambda each: each.line, default=None)


def _doubted(cause: RootCause, doubt: str) -> RootCause:
    checks = [_not_enough(cause.experiments[-1].change, doubt), *cause.checks]
    return structs.replace(
        cause,
        status="suspected",
        proof="place",
        confidence=LOCATED_CONFIDENCE,
        checks=checks,
        fix=Fix(hint=say("checks.look_near_edit")),
    )
