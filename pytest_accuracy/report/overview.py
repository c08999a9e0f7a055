"""What a run comes to, across its tests."""

from __future__ import annotations

import math
from collections import Counter, defaultdict
from dataclasses import dataclass, field
from typing import NamedTuple

from pytest_accuracy.report.blocks import QUOTED, Badge, Tone
from pytest_accuracy.report.labels import Labels
from pytest_accuracy.results.causes import BEST_FIRST, RootCause
from pytest_accuracy.results.check import Divergence, Verdict
from pytest_accuracy.results.report import Report, TestResult

VERDICTS: tuple[Verdict, ...] = ("fail", "error", "pass", "skip")
TONES: dict[str, Tone] = {
    "fail": "bad", "error": "warn", "pass": "good", "validated": "good", "located": "warn",
    "suspected": "warn",
}  # fmt: skip


class Occurrence(NamedTuple):
    test: TestResult
    cause: RootCause

    @property
    def models(self) -> set[str]:
        return {check.target.model if check.target else "" for check in self.test.checks}

    @property
    def weight(self) -> float:
        """Its error, or a later cause's if that is larger: a test's own order is kept."""
        causes = (each for each in self.test.standing_causes if each.rank >= self.cause.rank)
        return max(size(each) for each in causes if each.standing == self.cause.standing)


@dataclass
class SharedCause:
    """One fix, and the causes in any test that it removes."""

    first: Occurrence
    """The one whose words and fix stand for all."""
    members: list[Occurrence] = field(default_factory=list)

    @property
    def cause(self) -> RootCause:
        return self.first.cause

    @property
    def nodeids(self) -> list[str]:
        return list(dict.fromkeys(each.test.nodeid for each in self.members))

    @property
    def sources(self) -> list[str]:
        causes = (each.cause for each in (self.first, *self.members))
        return list(dict.fromkeys(place for cause in causes for place in cause.places))

    @property
    def error(self) -> float:
        return max(size(each.cause) for each in self.members)

    def covers(self, other: Occurrence) -> bool:
        is_same_model = bool(self.first.models & other.models)
        return other.cause.is_fixed_with(self.cause, is_same_model=is_same_model)


def shared_causes(tests: list[TestResult]) -> list[SharedCause]:
    """The best proven first, then the most widespread, then the largest. None is refuted."""
    found = [Occurrence(test, cause) for test in tests for cause in test.standing_causes]
    alike: dict[str, list[SharedCause]] = defaultdict(list)
    for each in sorted(found, key=_widest_fix_first):
        if not any(group.covers(each) for group in alike[each.cause.key]):
            alike[each.cause.key].append(SharedCause(each))
    for each in found:
        next(g for g in alike[each.cause.key] if g.first is each or g.covers(each)).members.append(
            each
        )
    return sorted((group for groups in alike.values() for group in groups), key=_importance)


def _widest_fix_first(each: Occurrence) -> tuple[float, ...]:
    cause = each.cause
    reach = max(cause.accept.values(), default=0), len(cause.places), len(cause.target_modules)
    return BEST_FIRST.index(cause.standing), *(-number for number in reach)


def _importance(group: SharedCause) -> tuple[float, ...]:
    return (
        not any(each.test.blocks for each in group.members),
        BEST_FIRST.index(group.cause.standing),
        -len(group.nodeids),
        -max(each.weight for each in group.members),
        group.cause.rank,
    )


def size(cause: RootCause) -> float:
    """The output's error from it alone, or else the error where it was tested; 0 if unknown."""
    if cause.output_gap is not None:
        return cause.output_gap
    errors = (each.before for each in cause.experiments if each.unit is None)
    return max((math.inf if error is None else error for error in errors), default=0.0)


def ranking(t: Labels) -> str:
    return t(
        "Ranked by how well each is proven, then by its number of tests, then by its error. "
        "One test's causes keep their order."
    )


def search_terms(test: TestResult, t: Labels) -> dict[str, list[str]]:
    """What the page's filter knows of a test, besides its name and headline."""
    causes = test.standing_causes
    words: dict[str, list[str]] = {
        "status": [test.verdict, *(cause.standing for cause in causes)],
        "domain": [cause.domain for cause in causes],
    }
    tags = (f"{name}:{w}" for name, own in words.items() for word in own for w in (word, t(word)))
    texts = [test.location, test.first_divergence.source if test.first_divergence else None]
    for cause in causes:
        texts += [cause.summary, *cause.places, *cause.modules, *cause.target_modules]
    return {"tags": sorted(set(tags)), "texts": list(dict.fromkeys(filter(None, texts)))}


def worst_first(tests: list[TestResult]) -> list[TestResult]:
    return sorted(tests, key=lambda test: (not test.blocks, VERDICTS.index(test.verdict)))


def tally(tests: list[TestResult]) -> dict[Verdict, int]:
    counts = Counter(test.verdict for test in tests)
    return {verdict: counts[verdict] for verdict in VERDICTS if counts[verdict]}


def badge(word: str, t: Labels) -> Badge:
    """For a verdict or a cause's status."""
    return Badge(t(word), TONES.get(word, "neutral"))


def outcome(report: Report, t: Labels) -> Badge:
    """The run in one sentence. It is good only if something passed and nothing blocks."""
    blocking = Counter(test.verdict for test in report.tests if test.blocks)
    passed, total = tally(report.tests).get("pass", 0), len(report.tests)
    if report.run.status == "unfinished":
        return Badge(t("This run has not finished"), "warn")
    if report.run.status == "interrupted" and not blocking["fail"]:
        return Badge(t("This run was interrupted"), "warn")
    if failed := blocking["fail"]:
        text = t("{n} of {total} tests failed", n=failed, total=total)
        return Badge(t("The test failed") if total == 1 else text, "bad")
    if errors := blocking["error"]:
        text = t("{n} of {total} tests could not be checked", n=errors, total=total)
        return Badge(t("The test could not be checked") if total == 1 else text, "warn")
    if report.run.problems:
        return Badge(t("This run failed"), "bad")
    if not passed:
        return Badge(t("No test passed"), "neutral")
    text = t("{n} of {total} tests passed", n=passed, total=total)
    return Badge(t("The test passed") if total == 1 else text, "good")


def place(divergence: Divergence | None, t: Labels) -> str:
    """A first divergence in a few words: "blocks.0.norm (forward, step 3)"."""
    if divergence is None:
        return ""
    when = t(divergence.stage)
    if divergence.step is not None:
        when += ", " + t("step {n}", n=divergence.step)
    if divergence.module is None:
        return when
    return f"{divergence.module or t('the model')} ({when})"


def top_cause(test: TestResult, t: Labels) -> str:
    """As plain text."""
    for cause in test.standing_causes:
        return QUOTED.sub(r"\1", f"{t(cause.domain)}: {cause.summary}")
    return ""
