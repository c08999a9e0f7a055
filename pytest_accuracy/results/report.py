"""report.json: every test of one run."""

from __future__ import annotations

from typing import Literal

from msgspec import Struct, field, structs

from pytest_accuracy.messages import say
from pytest_accuracy.results.behaviour import Behaviour
from pytest_accuracy.results.causes import RootCause
from pytest_accuracy.results.check import Divergence, Problem, Symptom, Verdict
from pytest_accuracy.results.comparison import Comparison
from pytest_accuracy.results.conversion import Conversion
from pytest_accuracy.results.evaluation import Evaluation
from pytest_accuracy.results.exploration import Exploration
from pytest_accuracy.results.finetuning import Finetuning
from pytest_accuracy.results.fixing import FixAttempt
from pytest_accuracy.results.generation import Generation
from pytest_accuracy.results.invariants import Invariants
from pytest_accuracy.results.metrics import Metrics
from pytest_accuracy.results.operators import OperatorParity
from pytest_accuracy.results.text import count
from pytest_accuracy.results.training import Training

FORMAT = 1
AnyCheck = (
    Comparison | Training | OperatorParity | Metrics | Evaluation | Generation | Behaviour
    | Finetuning | Exploration | Invariants | Conversion
)  # fmt: skip
WORST_FIRST: tuple[Verdict, ...] = ("error", "fail", "pass", "skip")


class TestResult(Struct, kw_only=True):
    __test__ = False  # Not a class for pytest to collect.

    nodeid: str
    verdict: Verdict
    checks: list[AnyCheck] = []
    symptoms: list[Symptom] = []
    first_divergence: Divergence | None = None
    root_causes: list[RootCause] = []
    next_actions: list[str] = []
    problem: Problem | None = None
    """Why a check could not run, or why the test failed outside its checks."""
    skip_reason: str | None = None
    expected: bool = False
    """The test did not pass its checks and pytest accepts that: xfail, or the error was caught."""
    location: str | None = None
    """The file and line of the test function."""
    command: str | None = None
    """Runs this test alone, from the project's root."""

    @property
    def blocks(self) -> bool:
        """Whether this test should stop a pipeline."""
        return self.verdict in ("fail", "error") and not self.expected

    @property
    def standing_causes(self) -> list[RootCause]:
        return [cause for cause in self.root_causes if cause.status != "refuted"]

    @property
    def warnings(self) -> list[str]:
        return list(dict.fromkeys(each for check in self.checks for each in check.warnings))

    @property
    def headline(self) -> str:
        telling = (check.headline for check in self.checks if check.verdict == self.verdict)
        found = next(telling, self.problem.message if self.problem else self.skip_reason or "")
        if self.verdict == "pass" and self.warnings:
            warnings = count(len(self.warnings), "warning")
            return say("results.with_warnings", headline=found, warnings=warnings)
        return found


class Run(Struct, kw_only=True):
    """All that tells one run from another, so that `tests` can be compared between runs."""

    id: str = ""
    status: Literal["complete", "interrupted", "unfinished"] = "complete"
    """"unfinished" is written at the start, and is what a killed run leaves."""
    started: str = ""
    command: str = ""
    folder: str = "."
    """Where the command ran, relative to the project's root."""
    git_commit: str | None = None
    git_dirty: bool = False
    versions: dict[str, str] = {}
    problems: list[str] = []
    """Each fails the run as a whole, whatever the tests say."""


class Report(Struct, kw_only=True):
    format: int = FORMAT
    run: Run = field(default_factory=Run)
    shards: list[Run] = []
    """The runs that a merged report was made from."""
    tests: list[TestResult]
    fix: FixAttempt | None = None
    files: dict[str, str] = {}
    """Like a check's `files`, for what belongs to the whole run."""

    @property
    def blocks(self) -> bool:
        return bool(self.run.problems) or any(test.blocks for test in self.tests)


def _is_repeated(first: RootCause, later: RootCause) -> bool:
    have_two_fixes = first.has_other_fix_than(later) and later.has_other_fix_than(first)
    return first.key == later.key and not have_two_fixes


def summarise(nodeid: str, checks: list[AnyCheck]) -> TestResult:
    """One test's checks as one entry. A mistake that several inputs show is one cause."""
    causes: list[RootCause] = []
    found = [cause for check in checks for cause in check.root_causes]
    for cause in sorted(found, key=lambda cause: cause.status == "refuted"):
        first = next((each for each in causes if _is_repeated(each, cause)), None)
        if first is None:
            causes.append(structs.replace(cause))
        elif first.status == cause.status:
            first.modules = list(dict.fromkeys(first.modules + cause.modules))
            first.sources = list(dict.fromkeys(first.sources + cause.sources))
    for rank, cause in enumerate(causes, 1):
        cause.rank = rank
    return TestResult(
        nodeid=nodeid,
        verdict=min((check.verdict for check in checks), key=WORST_FIRST.index, default="error"),
        checks=checks,
        symptoms=[symptom for check in checks for symptom in check.symptoms],
        first_divergence=next((c.first_divergence for c in checks if c.first_divergence), None),
        root_causes=causes,
        next_actions=list(dict.fromkeys(step for check in checks for step in check.next_actions)),
        problem=next((check.problem for check in checks if check.problem), None),
    )
