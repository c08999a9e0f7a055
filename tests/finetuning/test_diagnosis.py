"""Each planted fault gives its symptoms, its cause first, and advice that undoes it."""

import json
import math
import random

import pytest

from pytest_accuracy.checks.finetuning.advice.remedies import REMEDIES
from pytest_accuracy.engine.lab import RAISE_BUGS
from pytest_accuracy.messages.wording import templates
from tests.finetuning import simulated
from tests.finetuning.folders import (
    CONFIG,
    LABELS,
    diagnosed,
    healthy_loss,
    history,
    kinds,
    results,
    rows,
    task_folder,
    write,
)

POOR = results(0.72, 0.7, 0.68)
WEAK = results(0.88, 0.86, 0.5)
TRAIN = rows([100, 100, 100], seed=1)
OTHER_WORDS = ["球隊", "教練", "賽季", "球迷", "主場", "聯盟", "投手", "先發"]


def memorising(time):
    return 1.1 * math.exp(-6 * time)


def turning(time):
    return healthy_loss(time) + max(0, time - 0.4)


def spiking(time):
    return healthy_loss(time) + 2 * (round(time * 30) in (8, 16, 23))


OVERFIT = {"config": {"epochs": 10}, "log": history(memorising, turning, epochs=10)}
FLAT = history(lambda time: math.log(3))
AS_JSON = [{"input": r["text"], "output": json.dumps({"sentiment": r["label"]})} for r in TRAIN]
AS_PROSE = [{"input": r["text"], "output": f"情緒是{r['label']}。"} for r in TRAIN]
ASKED_TWICE = [{"input": str(n), "predictions": [LABELS[0], LABELS[n % 2]]} for n in range(10)]

FAULTS = {
    "imbalance": (
        {"scores": WEAK, "train": rows([150, 150, 15], seed=1)},
        ["below_target", "weak_class", "class_imbalance"],
        {"oversample": {"中立": 10}},
    ),
    "ambiguous_examples": ({"scores": WEAK, "train": TRAIN}, ["below_target", "weak_class"], {}),
    "too_little_data": (
        {"scores": POOR, "train": rows([20, 20, 20], seed=1)},
        ["below_target", "too_little_data"],
        {},
    ),
    "leakage": ({"train": TRAIN, "test": TRAIN[:30] + rows([30] * 3, seed=2)}, ["leakage"], {}),
    "distribution_shift": (
        {"scores": POOR, "train": TRAIN, "test": rows([40] * 3, seed=2, filler=OTHER_WORDS)},
        ["below_target", "distribution_shift"],
        {},
    ),
    "mixed_formats": (
        {"scores": POOR | {"format_error_rate": 0.2}, "train": AS_JSON[:220] + AS_PROSE[220:]},
        ["below_target", "format_errors"],
        {},
    ),
    "too_many_epochs": (OVERFIT, ["overfitting"], {"epochs": 4}),
    "high_rank": (
        {
            "config": {"lora": {"r": 256, "alpha": 512}},
            "scores": POOR,
            "log": history(memorising, lambda time: 0.7),
        },
        ["below_target", "overfitting"],
        {"lora_r": 16, "lora_alpha": 32},
    ),
    "low_learning_rate": (
        {"config": {"learning_rate": "1e-6"}, "scores": POOR, "log": FLAT},
        ["below_target", "loss_flat", "underfitting"],
        {"learning_rate": 5e-4},
    ),
    "too_few_epochs": (
        {
            "config": {"epochs": 1},
            "scores": POOR,
            "log": history(lambda t: 1.1 - 0.6 * t, epochs=1),
        },
        ["below_target", "underfitting"],
        {"epochs": 3},
    ),
    "low_rank": (
        {
            "config": {"lora": {"r": 2}},
            "scores": POOR,
            "log": history(lambda time: 0.8 + 0.3 * math.exp(-9 * time)),
        },
        ["below_target", "underfitting"],
        {"lora_r": 16},
    ),
    "high_learning_rate": (
        {"config": {"learning_rate": 5e-3}, "log": history(spiking, healthy_loss)},
        ["unstable_training"],
        {"learning_rate": 5e-4},
    ),
    "small_batch": (
        {"config": {"batch_size": 1}, "log": history(spiking, healthy_loss)},
        ["unstable_training"],
        {"batch_size": 16},
    ),
    "small_model": (
        {"config": {"base_model": "Qwen/Qwen3-0.6B"}, "scores": POOR},
        ["below_target"],
        {},
    ),
    "seed_sensitivity": (
        {"scores": {"macro_f1": 0.85, "runs": [{"macro_f1": f1} for f1 in (0.85, 0.72, 0.8)]}},
        ["run_variance"],
        {},
    ),
    "sampling": (
        {"scores": {"macro_f1": 0.85, "predictions": ASKED_TWICE}},
        ["inconsistent_predictions"],
        {},
    ),
}


@pytest.mark.parametrize("cause", FAULTS)
def test_a_planted_fault_comes_first(tmp_path, cause):
    planted, symptoms, change = FAULTS[cause]
    result = diagnosed(task_folder(tmp_path, **planted))
    assert kinds(result.symptoms) == symptoms
    assert (result.root_causes[0].kind, result.root_causes[0].status) == (cause, "suspected")
    assert (result.advice[0].cause, result.advice[0].change) == (cause, change)
    assert all(any(c.isdigit() for c in symptom.evidence[0]) for symptom in result.symptoms)


def test_a_healthy_run_has_no_symptom_and_says_what_was_not_checked(tmp_path):
    result = diagnosed(task_folder(tmp_path, train=TRAIN))
    assert (result.verdict, result.symptoms, result.advice) == ("pass", [], [])
    assert "run_variance did not run: there is no second run with another seed." in result.notes


@pytest.mark.parametrize(
    ("planted", "remark"),
    [
        ({"train": rows([200, 200, 20], seed=1)}, "do not score worse"),
        ({"train": rows([15, 15, 15], seed=1)}, "45 training rows"),
        ({"log": history(lambda t: healthy_loss(t) + 0.7 * (t == 0.5), healthy_loss)}, "Spikes"),
    ],
)
def test_what_did_no_harm_is_a_remark(tmp_path, planted, remark):
    result = diagnosed(task_folder(tmp_path, **planted))
    assert result.verdict == "pass"
    assert any(remark in note for note in result.notes)


def test_a_class_with_few_test_rows_may_be_unlucky(tmp_path):
    scores = results(0.9, 0.9, 0.7)
    scores["per_class"]["中立"]["support"] = 6
    assert diagnosed(task_folder(tmp_path, scores=scores)).verdict == "pass"


@pytest.mark.parametrize("test_is_noisy_too", [False, True])
def test_noisy_labels_come_with_their_rows(tmp_path, test_is_noisy_too):
    rng = random.Random(0)

    def flip(clean):
        lines = set(rng.sample(range(1, len(clean) + 1), len(clean) // 5))
        wrong = {label: [other for other in LABELS if other != label] for label in LABELS}
        return lines, [
            row | {"label": rng.choice(wrong[row["label"]])} if line in lines else row
            for line, row in enumerate(clean, 1)
        ]

    flipped, train = flip(TRAIN)
    test = flip(rows([40] * 3, seed=2))[1] if test_is_noisy_too else None
    result = diagnosed(task_folder(tmp_path, scores=POOR, train=train, test=test))
    suspects = {row.line for row in result.suspect_rows}
    assert result.root_causes[0].kind == "noisy_labels"
    assert len(suspects & flipped) >= 0.8 * len(suspects) >= 0.4 * len(flipped)
    assert result.advice[0].change == {"exclude_rows": sorted(suspects)}
    assert [text.count("\n") for text in result.files.values()] == [len(suspects) + 1]
    if not test_is_noisy_too:
        assert [item.remedy for item in diagnosed(tmp_path, goal=0.6).advice] == ["relabel"]


def test_one_class_filed_under_another_is_noise_and_not_imbalance(tmp_path):
    clean = rows([100, 100, 100], seed=1, telling=1, stray=1)
    flipped = {line for line, row in enumerate(clean, 1) if row["label"] == "中立" and line % 5 < 2}
    train = [row | {"label": "正面"} if n in flipped else row for n, row in enumerate(clean, 1)]
    test = rows([150] * 3, seed=2, telling=1, stray=1)
    result = diagnosed(task_folder(tmp_path, scores=WEAK, train=train, test=test))
    assert kinds(result.root_causes)[:2] == ["noisy_labels", "imbalance"]
    assert "labelled “正面” for “中立”" in result.root_causes[0].summary
    suspects = {row.line for row in result.suspect_rows}
    assert len(suspects & flipped) >= 0.5 * len(suspects) >= 0.25 * len(flipped)
    assert "noisy_labels" not in kinds(diagnosed(tmp_path, goal=0.7).symptoms)


def test_labels_that_words_cannot_predict_are_not_called_noisy(tmp_path):
    rng = random.Random(0)
    train, test = (
        [row | {"label": rng.choice(LABELS)} for row in rows([100] * 3, seed)] for seed in (1, 2)
    )
    result = diagnosed(task_folder(tmp_path, scores=POOR, train=train, test=test))
    assert kinds(result.symptoms) == ["below_target"]


def test_gains_are_computed_and_ranked(tmp_path):
    log = history(memorising, turning, 10, metric=lambda time: 0.8 - 0.1 * abs(time - 0.4))
    folder = task_folder(tmp_path, scores=WEAK, log=log, train=rows([150, 150, 15], seed=1))
    advice = diagnosed(folder).advice
    assert [item.gain for item in advice] == pytest.approx([(0.87 - 0.5) / 3] * 4 + [0.06] * 2)
    assert [item.difficulty for item in advice[:4]] == ["low", "low", "medium", "medium"]


@pytest.mark.parametrize(
    ("metric", "train", "luck"),
    [
        (lambda time: 0.9 - 0.05 * time, None, False),
        (lambda time: 0.9 - 0.05 * time, TRAIN, True),
        (lambda time: 0.85 + 0.02 * math.sin(50 * time), None, True),
    ],
    ids=["steady", "few-held-out-rows", "scattered"],
)
def test_a_best_score_that_may_be_luck_says_so(tmp_path, metric, train, luck):
    folder = task_folder(tmp_path, log=history(memorising, turning, 10, metric), train=train)
    assert ("may be luck" in diagnosed(folder).advice[0].gain_basis.en) == luck


def test_a_gain_without_a_basis_is_not_invented(tmp_path):
    first = diagnosed(task_folder(tmp_path, **FAULTS["small_model"][0])).advice[0]
    assert (first.gain, first.gain_basis.en) == (None, "not estimable")


def test_a_rising_loss_with_a_rising_metric_gives_both_facts(tmp_path):
    log = history(memorising, turning, 10, metric=lambda time: 0.8 + 0.05 * time)
    result = diagnosed(task_folder(tmp_path, config={"epochs": 10}, log=log))
    evidence = " ".join(result.symptoms[0].evidence)
    assert "then rose to" in evidence
    assert "macro_f1 improved from 0.82 to 0.85" in evidence
    assert result.advice[0].change == {"early_stopping_patience": 2}


def child(folder, config, scores):
    write(folder / "versions/v2/lineage.yaml", {"parent": "v1", "config": CONFIG | config})
    write(folder / "benchmarks/results/v2_results.json", scores)
    return diagnosed(folder, version="v2")


def test_the_one_change_since_a_better_parent_is_the_cause(tmp_path):
    result = child(task_folder(tmp_path), {"lora": {"r": 8, "alpha": 16}}, POOR)
    assert result.root_causes[0].kind == "low_rank"
    assert result.advice[0].change == {"lora_r": 16, "lora_alpha": 32}
    assert result.advice[0].gain == pytest.approx((0.88 + 0.86 + 0.83) / 3 - 0.7)
    assert [step.version for step in result.lineage] == ["v1", "v2"]
    assert not any("Warning" in note for note in result.notes)


def test_several_changes_at_once_get_a_warning(tmp_path):
    result = child(task_folder(tmp_path), {"epochs": 5, "learning_rate": 1e-4}, POOR)
    assert "Changed since v1: epochs 3 → 5, learning_rate 0.0002 → 0.0001." in result.notes
    assert any("several things (2) changed at once" in note for note in result.notes)


def test_simulated_healthy_curves_raise_no_alarm():
    assert [seed for seed in range(100) if simulated.symptoms(seed, None)] == []


@pytest.mark.parametrize("fault", simulated.FAULTS)
def test_simulated_faults_are_found(fault):
    assert sum(fault in simulated.symptoms(seed, fault) for seed in range(40)) >= 34


def test_every_cause_with_a_remedy_has_a_title():
    assert {f"cause_{kind}" for kind in REMEDIES} <= templates("en", "finetuning.titles").keys()


@pytest.mark.parametrize(("value", "verdict"), [(0.3, "pass"), (2.0, "fail")])
def test_a_goal_for_a_cross_entropy_is_an_upper_bound(tmp_path, value, verdict):
    write(tmp_path / "eval_results.json", {"eval_cross_entropy": value})
    assert diagnosed(tmp_path, metric="cross_entropy", goal=0.5).verdict == verdict


def test_a_bug_in_the_advice_keeps_the_verdict(tmp_path, monkeypatch):
    monkeypatch.delenv(RAISE_BUGS)
    monkeypatch.setitem(REMEDIES, "too_many_epochs", None)
    result = diagnosed(task_folder(tmp_path, **OVERFIT))
    assert (result.verdict, kinds(result.symptoms)) == ("fail", ["overfitting"])
    assert "a bug in pytest-accuracy" in result.diagnosis_stopped
