import json
import math
import random

import pytest

from pytest_accuracy import Tolerance
from pytest_accuracy.checks.finetuning import of_files as compare_logs
from pytest_accuracy.cli import main
from pytest_accuracy.errors import CannotCheck
from pytest_accuracy.settings import Settings
from tests.finetuning import simulated
from tests.finetuning.folders import kinds, write


def log(path, gap=lambda step: 0, rate=1e-4, steps=range(1, 101)):
    rows = (
        f"{s},{1 + 2 * math.exp(-s / 30) + 0.1 * math.sin(s * s) + gap(s)},{rate}\n" for s in steps
    )
    return write(path, "step,loss,lr\n" + "".join(rows))


def compared(tmp_path, tolerance="auto", **target):
    logs = log(tmp_path / "a.csv"), log(tmp_path / "b.csv", **target)
    return compare_logs.compare(*logs, Settings(tolerance=tolerance))


@pytest.mark.parametrize(
    ("gap", "shape", "steps", "symptoms"),
    [
        (lambda step: 0.03, "first_step", [1], ["step1_loss"]),
        (lambda step: 0.004 * max(0, step - 30), "drifting", range(31, 37), ["later_divergence"]),
        (lambda step: 0.2 * (step >= 60), "sudden", [60], ["later_divergence"]),
        (lambda step: 2 * (step == 60), "sudden", [60], ["later_divergence"]),
        (
            lambda step: math.nan if step > 79 else 0,
            "sudden",
            [80],
            ["later_divergence", "nan_inf"],
        ),
    ],
)
def test_where_and_how_the_curves_diverge(tmp_path, gap, shape, steps, symptoms):
    result = compared(tmp_path, gap=gap)
    assert (result.parting.shape, kinds(result.symptoms)) == (shape, symptoms)
    assert result.first_divergence.step in steps


def test_a_nan_evaluation_loss_fails_at_a_step_that_the_baseline_did_not_evaluate(tmp_path):
    def evaluated(name, losses):
        rows = [{"step": s, "loss": 1 / s, "eval_loss": losses.get(s)} for s in range(1, 11)]
        return write(tmp_path / name, rows)

    logs = evaluated("a.jsonl", {10: 0.5}), evaluated("b.jsonl", {5: math.nan, 10: 0.5})
    assert "nan_inf" in kinds(compare_logs.compare(*logs, Settings()).symptoms)


def test_rounding_passes_unless_the_tolerance_forbids_it(tmp_path):
    def verdict(tolerance):
        return compared(tmp_path, tolerance, gap=lambda step: 1e-4).verdict

    tolerances = ["auto", Tolerance(rtol=1e-3, atol=0), Tolerance(rtol=1e-6, atol=0), "exact"]
    assert list(map(verdict, tolerances)) == ["pass", "pass", "fail", "fail"]


def test_a_target_that_alone_is_noisy_fails(tmp_path):
    assert compared(tmp_path, gap=lambda step: (-1) ** step * 4 * (step > 1)).verdict == "fail"


def test_another_learning_rate_is_the_suspect(tmp_path):
    result = compared(tmp_path, gap=lambda step: 0.002 * step, rate=5e-5)
    assert kinds(result.root_causes) == ["other_learning_rate"]


def evaluated(tmp_path, baseline, target, batches=0):
    """Two Trainer logs, each with a function from a step to what its evaluation gave."""
    paths = []
    for side, evaluate, seed in (("a", baseline, 0), ("b", target, batches)):
        rng = random.Random(seed)
        rows = [
            {"step": s, "loss": (1 + 2 * math.exp(-s / 30)) * rng.gauss(1, 0.1)}
            | (evaluate(s) if s % 20 == 0 else {})
            for s in range(1, 101)
        ]
        paths.append(write(tmp_path / f"{side}.json", rows))
    return compare_logs.compare(*paths, Settings())


@pytest.mark.parametrize("batches", [0, 1])
@pytest.mark.parametrize(
    ("name", "ours", "theirs", "symptoms"),
    [
        ("eval_accuracy", 0.9, 0.6, ["metric_regression"]),
        ("eval_accuracy", 0.6, 0.9, ["later_divergence"]),
        ("eval_accuracy", 0.9, math.nan, ["metric_regression"]),
        ("eval_accuracy", 0.9, 0.89, []),
        ("eval_wer", 20, 30, ["metric_regression"]),
        ("eval_mse", 0.001, 0.01, ["metric_regression"]),
        ("eval_loss", 1.0, 1.5, ["metric_regression"]),
        ("eval_num_tokens", 100, 900, []),
    ],
)
def test_evaluations_count_where_the_losses_agree(tmp_path, batches, name, ours, theirs, symptoms):
    result = evaluated(tmp_path, lambda step: {name: ours}, lambda step: {name: theirs}, batches)
    assert kinds(result.symptoms) == symptoms
    if symptoms:
        assert (result.first_divergence.stage, result.first_divergence.step) == ("metric", 20)


def test_on_other_batches_the_evaluation_loss_may_differ_a_little(tmp_path):
    sides = (lambda step: {"eval_loss": 1.0}), (lambda step: {"eval_loss": 1.04})
    assert evaluated(tmp_path, *sides).verdict == "fail"
    result = evaluated(tmp_path, *sides, batches=1)
    assert result.verdict == "pass"
    assert "different batches" in result.notes[0]


def test_a_score_that_only_one_side_logged_is_named(tmp_path):
    result = evaluated(tmp_path, lambda step: {"eval_f1": 0.9}, lambda step: {})
    assert result.warnings == ["Not compared, for lack of a common step: eval_f1."]


def test_a_nan_after_the_baseline_ended_fails(tmp_path):
    result = compared(tmp_path, gap=lambda step: math.nan if step > 110 else 0, steps=range(1, 121))
    assert (kinds(result.symptoms), result.parting.step) == (["later_divergence", "nan_inf"], 111)


def test_logs_without_a_common_step_are_an_error(tmp_path):
    with pytest.raises(CannotCheck, match="no loss at a common step"):
        compared(tmp_path, steps=range(200, 300))


@pytest.mark.parametrize("same_batches", [True, False])
@pytest.mark.parametrize("gap", [None, *simulated.GAPS])
def test_simulated_pairs(gap, same_batches):
    found = [simulated.parting(seed, gap, same_batches) for seed in range(30)]
    assert found.count(gap) >= 28
    assert found.count(None) == (0 if gap else 30)


def test_the_command_tells_logs_from_metric_files(tmp_path, capsys):
    assert not compare_logs.recognises(write(tmp_path / "m.json", {"loss": 0.3, "accuracy": 0.9}))
    logs = log(tmp_path / "a.csv"), log(tmp_path / "b.csv", lambda step: 0.2 * (step >= 60))
    assert main(["compare", *map(str, logs), "--out", str(tmp_path / "out")]) == 1
    assert "A sudden gap: the curves agree, then diverge at step 60." in capsys.readouterr().out
    report = json.loads((tmp_path / "out/report.json").read_text(encoding="utf-8"))
    assert report["tests"][0]["first_divergence"]["step"] == 60
