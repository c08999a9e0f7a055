"""What a run comes to, across its tests."""

from __future__ import annotations

from collections import Counter
from dataclasses import dataclass, field

from pytest_accuracy.report.blocks import Badge, Tone
from pytest_accuracy.report.labels import Labels
from pytest_accuracy.results.causes import BEST_FIRST, RootCause
from pytest_accuracy.results.check import Divergence, Verdict
from pytest_accuracy.results.report import Report, TestResult

VERDICTS: tuple[Verdict, ...] = ("fail", "error", "pass", "skip")
TONES: dict[str, Tone] = {
    "fail": "bad", "error": "warn", "pass": "good", "validated": "good", "located": "warn",
    "suspected": "warn",
}  # fmt: skip


@dataclass
class SharedCause:
    """One mistake, and the tests that it breaks."""

    cause: RootCause
    nodeids: list[str] = field(default_factory=list)
    sources: list[str] = field(default_factory=list)


def shared_causes(tests: list[TestResult]) -> list[SharedCause]:
    """The best proven first, then the most widespread. Refuted ones are left out."""
    found = [(cause, test) for test in tests for cause in test.standing_causes]
    groups: dict[str, SharedCause] = {}
    for cause, test in sorted(found, key=lambda pair: BEST_FIRST.index(pair[0].standing)):
        group = groups.setdefault(cause.key, SharedCause(cause))
        group.nodeids.append(test.nodeid)
        group.sources = list(dict.fromkeys([*group.sources, *sources(cause)]))
    return sorted(
        groups.values(),
        key=lambda g: (BEST_FIRST.index(g.cause.standing), -len(g.nodeids), g.cause.rank),
    )


def sources(cause: RootCause) -> list[str]:
    return list(dict.fromkeys(filter(None, [cause.source, *cause.sources])))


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
    for cause in test.standing_causes:
        return f"{t(cause.domain)}: {cause.summary}"
    return ""
