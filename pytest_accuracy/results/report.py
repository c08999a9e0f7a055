"""report.json: every test of one run."""

from __future__ import annotations

from msgspec import Struct, structs

from pytest_accuracy.results.behaviour import Behaviour
from pytest_accuracy.results.causes import RootCause
from pytest_accuracy.results.check import Divergence, Problem, Symptom, Verdict
from pytest_accuracy.results.comparison import Comparison
from pytest_accuracy.results.evaluation import Evaluation
from pytest_accuracy.results.finetuning import Finetuning
from pytest_accuracy.results.generation import Generation
from pytest_accuracy.results.metrics import Metrics
from pytest_accuracy.results.operators import OperatorParity
from pytest_accuracy.results.training import Training

FORMAT = 1
AnyCheck = (
    Comparison
    | Training
    | OperatorParity
    | Metrics
    | Evaluation
    | Generation
    | Behaviour
    | Finetuning
)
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


class Report(Struct, kw_only=True):
    format: int = FORMAT
    tests: list[TestResult]


def summarise(nodeid: str, checks: list[AnyCheck]) -> TestResult:
    """One test's checks as one entry. A mistake that several inputs show is one cause."""
    causes: dict[str, RootCause] = {}
    found = [cause for check in checks for cause in check.root_causes]
    for cause in sorted(found, key=lambda cause: cause.status == "refuted"):
        first = causes.setdefault(cause.signature or cause.summary, structs.replace(cause))
        if first.status == cause.status:
            first.modules = list(dict.fromkeys(first.modules + cause.modules))
            first.sources = list(dict.fromkeys(first.sources + cause.sources))
    for rank, cause in enumerate(causes.values(), 1):
        cause.rank = rank
    return TestResult(
        nodeid=nodeid,
        verdict=min((check.verdict for check in checks), key=WORST_FIRST.index, default="error"),
        checks=checks,
        symptoms=[symptom for check in checks for symptom in check.symptoms],
        first_divergence=next((c.first_divergence for c in checks if c.first_divergence), None),
        root_causes=list(causes.values()),
        next_actions=list(dict.fromkeys(step for check in checks for step in check.next_actions)),
        problem=next((check.problem for check in checks if check.problem), None),
    )
