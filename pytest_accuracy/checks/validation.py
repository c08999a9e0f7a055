"""What a check's whole run says of a fix that closed the gap in one part of it."""

from __future__ import annotations

from dataclasses import replace

from pytest_accuracy.engine.hypothesis import Finding
from pytest_accuracy.engine.prove import proven
from pytest_accuracy.messages import say


def only_located(finding: Finding, objection: str = "") -> Finding:
    """`objection` says what was still wrong. The change then proves the place and no more."""
    changes = [replace(each, is_fix=False) for each in finding.hypothesis.changes]
    located = proven(replace(finding.hypothesis, changes=changes), finding.fault, finding.after)
    return with_check(located, not_enough(objection)) if objection else located


def not_enough(objection: str) -> str:
    return say("checks.not_enough", objection=objection)


def with_check(finding: Finding, sentence: str) -> Finding:
    """Puts the sentence after that of the experiment, where a failing test prints it."""
    hypothesis, after = finding.hypothesis, finding.after
    tested = finding.fault.tested(hypothesis.change, after) if after else ""
    checks = [f"{tested} {sentence}".strip(), *hypothesis.checks]
    return replace(finding, hypothesis=replace(hypothesis, checks=checks))
