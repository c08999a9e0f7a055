import numpy as np
import pytest

from benchmarks.metrics import error_rates
from pytest_accuracy import Accuracy, AccuracyError, Pair
from pytest_accuracy.checks.metrics.direction import higher_is_better
from tests.metrics.outcomes import flips, outcome, refusal

metric = Accuracy().metric


def test_a_real_drop_fails_and_says_how_sure_it_is():
    with pytest.raises(AccuracyError) as raised:
        metric("accuracy", flips(50, 10, 2000))
    text, result = str(raised.value), raised.value.result
    assert "accuracy fell from 0.995 to 0.975" in text
    assert "50 worse, 10 better; the smallest drop that 2000 samples can show is" in text
    score = result.score("accuracy")
    assert score.interval[0] < -0.02 < score.interval[1] < 0
    assert (score.worse_samples[0], score.better_samples[0]) == ("0", "50")
    assert [symptom.kind for symptom in result.symptoms] == ["metric_regression"]


def test_a_drop_within_chance_passes_and_says_what_could_have_been_seen():
    result = metric("accuracy", flips(33, 27, 2000))
    assert "the smallest drop that 2000 samples can show is 0.01" in result.headline


def test_the_simulation_meets_its_bounds_on_a_few_trials():
    equal, worse = (next(iter(group.values())) for group in (error_rates.EQUAL, error_rates.WORSE))
    assert error_rates.alarm_rate(equal, 200) <= 0.05
    assert error_rates.alarm_rate(worse, 50) >= 0.9


@pytest.mark.parametrize(
    ("value", "options", "verdict"),
    [
        (flips(50, 10, 2000), {"margin": 0.03}, "pass"),
        (flips(50, 10, 2000), {"margin": 0.02}, "pass"),
        (flips(50, 10, 2000), {"margin": 0.015}, "fail"),
        (flips(50, 10, 2000), {"higher_is_better": False}, "pass"),
        (flips(10, 50, 2000), {"higher_is_better": False}, "fail"),
        (flips(20, 0, 50), {"margin": 0.01}, "fail"),
        (flips(0, 20, 50), {"margin": 0.01}, "pass"),
        (flips(0, 0, 50), {"margin": 0.01}, "error"),
        (flips(0, 0, 50), {"margin": 0}, "pass"),
        (Pair([0, 0.5, 1] * 10, [0, 0.5, 1] * 10), {"margin": 0.01}, "error"),
        (Pair([0.9, 0.8, 0.9], [0.1, 0.2, 0.1]), {}, "error"),
        (flips(4, 0, 4), {}, "error"),
        (flips(0, 0, 4), {}, "pass"),
        (Pair([0.9], [0.1]), {}, "fail"),
        (Pair(0.91, 0.90), {}, "fail"),
        (Pair(0.91, 0.90), {"margin": 0.01}, "pass"),
        (Pair(0.91, np.float32(0.91)), {}, "pass"),
        (Pair(0.5, 0.6), {"goal": 0.7}, "fail"),
        (np.float32(0.9), {"goal": 0.9}, "pass"),
        ([1, 1, 1, 0], {"goal": 0.8}, "fail"),
        (Pair(0.9, float("nan")), {}, "fail"),
        (Pair([1.0, 1.0], [1.0, float("inf")]), {}, "fail"),
    ],
)
def test_verdicts(value, options, verdict):
    assert outcome(metric, "accuracy", value, **options).verdict == verdict


def test_too_little_data_for_a_margin_says_how_much_is_needed():
    result = outcome(metric, "accuracy", flips(1, 1, 100), margin=0.01)
    needed = result.scores[0].samples_needed
    assert f"Use about {needed:,} samples" in result.headline
    enough = round(needed * 1.05, -2)
    assert metric("accuracy", flips(*[int(enough) // 100] * 2, int(enough)), margin=0.01)


def test_a_steady_difference_in_the_last_digits_is_no_regression():
    losses = np.random.default_rng(0).uniform(1, 3, 500)
    assert metric("loss", Pair(losses, losses * (1 + 2e-7))).scores[0].worse == 0
    assert outcome(metric, "loss", Pair(losses, losses * 1.001)).verdict == "fail"


def test_several_metrics_are_corrected_together():
    alone, steady = flips(14, 5, 500), flips(9, 9, 500)
    assert outcome(metric, "f1", alone).verdict == "fail"
    many = Pair(
        {"f1": alone.baseline, "acc": steady.baseline}, {"f1": alone.target, "acc": steady.target}
    )
    assert metric("dev", many).score("dev/f1").p_value == pytest.approx(2 * 0.0318, abs=1e-3)


def test_the_slice_that_carries_the_drop_comes_first():
    language = ["zh"] * 40 + ["en", "de", "zh"] * 120
    result = outcome(metric, "accuracy", flips(30, 0, 400), slices={"language": language})
    group = result.scores[0].groups[0]
    assert (group.by, group.name, group.worse, group.share) == ("language", "zh", 30, 1.0)


def test_a_slice_that_falls_while_the_whole_holds_is_noted():
    result = metric("accuracy", flips(20, 20, 400), slices=["a"] * 20 + ["b"] * 380)
    assert "passed overall, but got worse in slice a" in result.notes[0]


@pytest.mark.parametrize(
    ("names", "direction"),
    [
        ("accuracy eval_f1 top5 Top-1 mAP@50 rougeL pass@1 arc/acc_norm neg_log_loss R2", True),
        ("loss word_perplexity top5_error brier_score RMSE valLoss pass/wer error_rate", False),
        ("speed magic", None),
    ],
)
def test_direction_by_name(names, direction):
    assert {name: higher_is_better(name) for name in names.split()} == dict.fromkeys(
        names.split(), direction
    )


def test_an_unknown_direction_matters_only_once_the_score_moves():
    assert metric("magic", flips(9, 9, 500)).verdict == "pass"
    assert "higher_is_better" in refusal(metric, "magic", flips(0, 30, 500))


@pytest.mark.parametrize(
    ("value", "options", "words"),
    [
        (Pair([1, 0], [1, 0, 1]), {}, "2 scores for the baseline and 3"),
        (Pair([], []), {}, "no samples"),
        (Pair(None, 0.9), {"goal": 0.5}, "Only one side"),
        (Pair("high", 0.9), {}, "Give a number"),
        (Pair(np.ones((3, 2)), np.ones((3, 2))), {}, "flat array"),
        (Pair(float("nan"), 0.9), {}, "cannot be trusted"),
        (Pair(0.9, 0.9), {"margin": -1}, "margin=-1 must be"),
        (Pair(0.9, 0.9), {"goal": {"acuracy": 0.95}}, "none of the metrics"),
        (flips(1, 1, 9), {"slices": ["a"]}, "1 entries for 9 samples"),
        (0.9, {}, "a goal"),
    ],
)
def test_bad_input_is_an_error(value, options, words):
    assert words in refusal(metric, "accuracy", value, **options)


def test_a_single_value_is_held_against_its_recording(pytester, monkeypatch):
    pytester.makepyfile(
        test_scores="""
        import os

        def test_number(accuracy):
            accuracy.metric("f1", float(os.environ["F1"]))

        def test_samples(accuracy):
            accuracy.metric("accuracy", [n / 100 < float(os.environ["F1"]) for n in range(100)])
        """
    )

    def run(value, *flags):
        monkeypatch.setenv("F1", value)
        return pytester.runpytest_inprocess(*flags)

    run("0.9").stdout.fnmatch_lines(["*is missing*--accuracy-record*"])
    run("0.9", "--accuracy-record").assert_outcomes(passed=2)
    run("0.95").assert_outcomes(passed=2)
    run("nan", "--accuracy-record", "-k", "number").assert_outcomes(failed=1)
    worse = run("0.8")
    worse.assert_outcomes(failed=2)
    worse.stdout.fnmatch_lines(["*f1 fell from 0.9 to 0.8*", "*10 worse, 0 better*"])
