"""A qualified pass says so, and fails under --accuracy-strict."""

from __future__ import annotations

from pytest_accuracy.messages import say
from pytest_accuracy.results.check import Check, Symptom
from pytest_accuracy.results.text import figure, name_modules

ALLOWED_BY_THE_USER = "warnings.allowed_"
"""A warning whose kind starts so is about a gap that the user has accepted, which never fails."""


def settle_warnings(result: Check, is_strict: bool) -> None:
    """The last step of every check. A check itself only adds to `warnings` and `accepted`."""
    accepted = (
        say(
            "warnings.allowed_gap",
            pattern=gap.pattern,
            error=figure(gap.error),
            allowed=figure(gap.allowed),
            modules=name_modules(gap.modules),
        )
        for gap in result.accepted
    )
    result.warnings = list(dict.fromkeys([*accepted, *result.warnings]))
    result.notes += [each for each in result.warnings if each not in result.notes]
    others = [
        each
        for each in result.warnings
        if not getattr(each, "kind", "").startswith(ALLOWED_BY_THE_USER)
    ]
    if is_strict and others and result.verdict == "pass":
        result.verdict, result.headline = "fail", say("warnings.strict", first=others[0])
        result.symptoms.append(Symptom(kind="warning", evidence=others))
