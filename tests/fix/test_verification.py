"""What two runs of the tests say about a fix."""

import pytest

from pytest_accuracy.fix.runs import Results
from pytest_accuracy.fix.verification import verify
from pytest_accuracy.results.comparison import Comparison
from pytest_accuracy.results.evaluation import Evaluation
from pytest_accuracy.results.fixing import STAGES, FixAttempt
from pytest_accuracy.results.metrics import Score
from pytest_accuracy.results.operators import Cell, OperatorParity
from pytest_accuracy.results.report import summarise
from tests.fix.results import compared

ATTEMPT = FixAttempt(status="proposed", summary="", cause="", signature="norm", tests=["port"])


def run(**checks):
    tests = {nodeid: summarise(nodeid, found) for nodeid, found in checks.items()}
    return Results(tests, {nodeid: test.verdict == "pass" for nodeid, test in tests.items()})


def judged(before, after):
    return verify(ATTEMPT, run(port=[before]), run(port=[after]))


@pytest.mark.parametrize(("error", "bit_exact"), [(1e-7, False), (0.0, True)])
def test_zero_gap(error, bit_exact):
    result = judged(compared(1e-2), compared(error))
    assert (result.outcome, result.bit_exact, result.regressions) == ("zero-gap", bit_exact, [])
    assert ("bit-exact" in result.summary) == bit_exact
    assert [(step.rung, step.before.error, step.after.error) for step in result.ladder] == [
        ("module", 1e-2, error),
        ("output", 1e-2, error),
    ]
    assert set(result.not_run) == set(STAGES) - {"module", "output"}


@pytest.mark.parametrize("before", [1e-2, None])
def test_a_remaining_gap_has_its_size_and_its_cause(before):
    result = judged(compared(before, act=1e-3), compared(0.0, act=1e-3))
    assert (result.outcome, result.remaining_gap, result.regressions) == ("reduced-gap", 1e-3, [])
    assert result.next_cause.startswith("act is wrong.")
    assert result.ladder[0].after.within_limit  # The other cause's layer is not on this rung.


def test_a_slightly_larger_output_error_is_not_called_reduced():
    result = judged(compared(1e-2, act=1e-2, output=0.009), compared(0.0, act=1e-2))
    assert (result.outcome, result.regressions, result.is_cause_left) == ("unresolved", [], False)


@pytest.mark.parametrize(
    ("after", "words"),
    [
        (compared(1e-2), "no smaller: norm is wrong."),
        (compared(1e-1), "norm went from 0.01"),
        (compared(None), "to not finite"),
        (compared(0.0, act=1e-4), "act went from 0 (within the limit)"),
        (compared(0.0, output=1.0), "logits went from 0.01"),
        (Comparison(verdict="error", headline="It crashed."), "no longer be checked: It crashed."),
        (Comparison(verdict="skip"), "no longer be checked"),
    ],
)
def test_a_fix_that_is_useless_or_harmful_has_a_regression(after, words):
    result = judged(compared(1e-2), after)
    assert result.outcome == "unresolved"
    assert words in result.regressions[0]


def test_a_cause_that_only_gives_way_to_another_is_no_progress():
    after = compared(1e-2)
    after.root_causes[0].signature = "norm, with other values"
    assert "no smaller" in judged(compared(1e-2), after).regressions[0]


def test_a_test_that_is_gone_is_no_success():
    result = verify(ATTEMPT, run(port=[compared(1e-2)]), run())
    assert (result.outcome, len(result.regressions)) == ("unresolved", 1)


@pytest.mark.parametrize(("weights", "is_worse"), [("seeded", True), ("others", False)])
def test_sizes_are_compared_closely_only_on_the_same_weights(weights, is_worse):
    before = run(port=[compared(1e-2)], other=[compared(0.0, act=1e-3)])
    after = run(port=[compared(0.0)], other=[compared(0.0, act=3e-3, weights=weights)])
    assert bool(verify(ATTEMPT, before, after).regressions) == is_worse


def test_a_later_check_that_is_reached_for_the_first_time_may_fail():
    after = run(port=[compared(0.0), compared(0.0, act=1.0)])
    result = verify(ATTEMPT, run(port=[compared(1e-2)]), after)
    assert result.regressions == []
    assert result.outcome == "reduced-gap"
    assert result.next_cause.startswith("act is wrong.")


def test_the_ladder_climbs_through_the_other_tests_of_the_run():
    def others(error, verdict):
        cell = Cell(operator="norm", dtype="float32", status=verdict, error=error)
        outcome = "held" if verdict == "pass" else "regressed"
        score = Score(
            name="loss", outcome=outcome, higher_is_better=False, baseline=1.0, target=1.0 + error
        )
        return {
            "operator": [OperatorParity(verdict=verdict, cells=[cell])],
            "scores": [Evaluation(verdict=verdict, scores=[score])],
        }

    before = run(port=[compared(1e-2)], **others(0.25, "fail"))
    result = verify(ATTEMPT, before, run(port=[compared(0.0)], **others(0.0, "pass")))
    assert [(step.rung, step.before.error, step.after.error) for step in result.ladder] == [
        ("operator", 0.25, 0.0),
        ("module", 1e-2, 0.0),
        ("output", 1e-2, 0.0),
        ("evaluation", 0.25, 0.0),
    ]


def test_another_models_failure_is_the_next_cause_and_no_rung():
    score = Score(name="f1", outcome="regressed", higher_is_better=True, baseline=0.9, target=0.5)
    other = [Evaluation(verdict="fail", headline="f1 fell", scores=[score])]
    before, after = run(port=[compared(1e-2)], other=other), run(port=[compared(0.0)], other=other)
    result = verify(ATTEMPT, before, after)
    assert (result.outcome, result.next_cause) == ("zero-gap", "other: f1 fell")
    assert "evaluation" in result.not_run


@pytest.mark.parametrize(("error", "is_kept"), [(1e-2, False), (1e-3, True)])
def test_a_diagnosis_that_was_cut_short_does_not_show_that_the_cause_is_gone(error, is_kept):
    after = compared(error)
    after.root_causes, after.diagnosis_stopped = [], "The diagnosis stopped after 60 s."
    result = judged(compared(1e-2), after)
    assert "cause is gone" not in result.summary
    assert (not result.regressions) == is_kept
