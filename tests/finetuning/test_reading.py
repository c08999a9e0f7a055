"""Task folders as they really come: any key may be missing, or spelled another way."""

import copy
import random

import pytest

from pytest_accuracy.checks.finetuning.reading import rows as row_reader
from tests.finetuning.folders import (
    CONFIG,
    LABELS,
    diagnosed,
    history,
    kinds,
    results,
    rows,
    task_folder,
    write,
)

MATRIX = [[90, 10, 0], [10, 90, 0], [35, 35, 30]]
F1 = dict(zip(LABELS, [0.766, 0.766, 0.4615], strict=True))
PREDICTIONS = [
    {"expected": LABELS[i], "prediction": LABELS[j]}
    for i in range(3)
    for j in range(3)
    for _ in range(MATRIX[i][j])
]


@pytest.mark.parametrize(
    "scores",
    [
        {"metrics": {"Macro-F1": 0.6645, "per_class": F1}},
        {"f1_macro": "66.45%", "per_class": {k: {"f1": 100 * v} for k, v in F1.items()}},
        {**{k: {"f1-score": v} for k, v in F1.items()}, "macro avg": {"f1-score": 0.6645}},
        {"per_class_metrics": [{"label": k, "f1": v} for k, v in F1.items()]},
        {"confusion_matrix": MATRIX},
        {"confusion_matrix": {"labels": LABELS, "matrix": MATRIX}},
        {"predictions": PREDICTIONS},
    ],
)
def test_results_in_any_shape_give_the_same_diagnosis(tmp_path, scores):
    result = diagnosed(task_folder(tmp_path, scores=scores))
    assert result.score == pytest.approx(0.6645, abs=1e-4)
    assert [entry.label for entry in result.classes if entry.weak] == ["中立"]


def test_a_bare_matrix_gets_the_label_order_that_fits_the_scores(tmp_path):
    flipped = [row[::-1] for row in MATRIX[::-1]]
    scores = {"per_class": dict(reversed(F1.items())), "confusion_matrix": flipped}
    assert diagnosed(task_folder(tmp_path, scores=scores)).confusion.labels == LABELS[::-1]


def test_predictions_outside_the_matrix_are_format_errors(tmp_path):
    result = diagnosed(
        task_folder(tmp_path, scores={"confusion_matrix": MATRIX, "test_samples": 340})
    )
    assert "40 of 340" in {s.kind: s for s in result.symptoms}["format_errors"].evidence[0]


def test_a_lineage_alone_is_enough(tmp_path):
    write(tmp_path / "task.yaml", "version: 2025-01-07\nsuccess_criteria: {threshold: 0.8}\n")
    write(
        tmp_path / "versions/2025-01-07/lineage.yaml",
        "data: {class_distribution: {yes: 900, no: 100}}\n"
        "config: {learning_rate: 1e-4, lora_r: 8}\n"
        "results: {macro_f1: 0.7, per_class: {yes: 0.95, no: 0.45}}\n",
    )
    result = diagnosed(tmp_path)
    assert (result.version, result.advice[0].change) == ("2025-01-07", {"oversample": {"no": 9}})
    assert any("no training log was found" in note for note in result.notes)


def test_each_version_is_judged_by_its_own_log(tmp_path):
    task_folder(tmp_path)
    for name in ("v10", "v1.1"):
        write(tmp_path / f"versions/{name}/lineage.yaml", {"config": CONFIG})
        write(tmp_path / f"logs/{name}/trainer_state.json", history(lambda time: 1.0))
    assert diagnosed(tmp_path).verdict == "pass"
    assert "loss_flat" in kinds(diagnosed(tmp_path, version="v10").symptoms)


def test_a_trainer_folder_is_weighed_against_its_adapter(tmp_path):
    state = history(lambda time: 1.0)
    state["log_history"][0]["learning_rate"] = 2e-5
    write(tmp_path / "checkpoint-300/trainer_state.json", state)
    write(tmp_path / "adapter_config.json", {"r": 8, "base_model_name_or_path": None})
    write(tmp_path / "eval_results.json", {"eval_accuracy": 0.4})
    result = diagnosed(tmp_path, metric="accuracy", goal=0.8)
    assert result.symptoms[0].evidence == ["accuracy is 0.4, which misses the goal of 0.8 by 0.4."]
    assert "2e-05; 5e-05 to 0.001 is usual" in result.root_causes[0].summary


def test_a_label_may_be_named_for_what_it_is(tmp_path):
    write(tmp_path / "task.yaml", {"task_name": "no schema"})
    named = [{"text": row["text"], "intent": row["label"]} for row in rows([20, 10, 2], seed=1)]
    write(tmp_path / "data/train.jsonl", named)
    assert "class_imbalance" in kinds(diagnosed(tmp_path).symptoms)


def test_chat_rows_are_read_past_the_sample(tmp_path, monkeypatch):
    monkeypatch.setattr(row_reader, "SAMPLE_SIZE", 50)
    plain = rows([100, 100, 10], seed=1)
    chat = [
        {
            "messages": [
                {"role": "system", "content": "判斷情緒"},
                {"role": "user", "content": row["text"]},
                {"role": "assistant", "content": f'{{"sentiment": "{row["label"]}"}}'},
            ]
        }
        for row in plain
    ]
    retyped = [row | {"text": f" {row['text']}！"} for row in plain[-20:]]
    result = diagnosed(task_folder(tmp_path, train=chat, test=retyped))
    assert [entry.train_rows for entry in result.classes] == [100, 100, 10]
    assert result.symptoms[0].evidence[0].startswith("20 of 20 rows")


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("task.yaml", "- a list", "must hold keys"),
        ("task.yaml", "version: ../elsewhere", "has no version '../elsewhere'. It has: v1"),
        ("versions/v1/lineage.yaml", "config: {epochs: many}", "epochs: 'many' is not a number"),
        ("benchmarks/results/v1_results.json", '{"macro_f1": 0.', "line 1, column"),
        ("benchmarks/results/v1_results.json", {"confusion_matrix": [[1, 2]]}, "not square"),
        ("data/train.jsonl", '{"text": "a"}\n[1]\n', "line 2 is not an object"),
        ("data/train.jsonl", "", "has no rows"),
    ],
)
def test_unusable_input_is_an_error_that_names_the_cause(tmp_path, name, content, message):
    write(task_folder(tmp_path) / name, content)
    result = diagnosed(tmp_path)
    assert result.verdict == "error"
    assert message in result.problem.message


def test_nothing_to_check_is_not_a_pass(tmp_path):
    write(tmp_path / "task.yaml", {"task_name": "empty"})
    assert "nothing to diagnose" in diagnosed(tmp_path).problem.message


def test_a_version_that_was_never_trained_is_not_a_pass(tmp_path):
    write(task_folder(tmp_path) / "versions/v2/lineage.yaml", {"data": {"train_count": 5000}})
    assert "Train and evaluate it first" in diagnosed(tmp_path, version="v2").problem.message


def test_a_goal_that_cannot_be_checked_is_not_a_pass(tmp_path):
    result = diagnosed(task_folder(tmp_path), metric="bleu", goal=30)
    assert "no value for bleu" in result.problem.message


def test_a_sound_log_does_not_pass_a_goal_without_a_score(tmp_path):
    result = diagnosed(task_folder(tmp_path, scores={"macro_f1": float("nan"), "accuracy": 0.9}))
    assert result.verdict == "error"
    assert "goal of 0.8 can't be checked" in result.problem.message
    assert "name one of its metrics: accuracy, loss." in result.problem.message


def test_a_symptom_is_reported_though_the_goal_has_no_score(tmp_path):
    result = diagnosed(write(tmp_path / "a.json", history(lambda time: 1.0)), goal=0.8)
    assert result.verdict == "fail"
    assert "goal 0.8 not checked" in result.headline


def test_two_losses_are_too_few_to_pass(tmp_path):
    log = write(tmp_path / "a.csv", "step,loss\n1,2.0\n2,2.1\n")
    assert "nothing to diagnose" in diagnosed(log).problem.message


def test_a_goal_may_stand_under_its_metric(tmp_path):
    write(task_folder(tmp_path) / "task.yaml", {"success_criteria": {"Accuracy": "95%"}})
    result = diagnosed(tmp_path)
    assert (result.metric, result.goal, result.verdict) == ("accuracy", 0.95, "fail")


def test_naming_the_metric_keeps_a_goal_that_had_none(tmp_path):
    write(task_folder(tmp_path) / "task.yaml", {"success_criteria": {"threshold": 0.95}})
    assert kinds(diagnosed(tmp_path, metric="accuracy").symptoms) == ["below_target"]


@pytest.mark.parametrize(
    ("metric", "score", "goal", "verdict"),
    [
        ("rougeL", 36.7, 0.4, "fail"),
        ("rougeL", 36.7, 0.3, "pass"),
        ("wer", 0.74, 20, "error"),
        ("wer", 0.15, 20, "pass"),
        ("accuracy", 0.7, 80, "fail"),
    ],
)
def test_a_share_is_not_held_against_a_percentage(tmp_path, metric, score, goal, verdict):
    # A Trainer's folder that has its scores and no log.
    write(tmp_path / "eval_results.json", {f"eval_{metric}": score})
    assert diagnosed(tmp_path, metric=metric, goal=goal).verdict == verdict


def test_a_lineage_that_loops_ends(tmp_path):
    write(task_folder(tmp_path) / "versions/v1/lineage.yaml", {"parent": "v1"})
    assert [step.version for step in diagnosed(tmp_path).lineage] == ["v1"]


def places(value):
    for key, entry in value.items() if isinstance(value, dict) else enumerate(value):
        yield value, key
        if isinstance(entry, dict | list):
            yield from places(entry)


def test_any_value_in_any_place_gets_a_verdict_and_never_crashes(tmp_path):
    rng = random.Random(0)
    data = {"train_count": 300, "class_distribution": dict(zip(LABELS, [200, 90, 10], strict=True))}
    documents = {
        "task.yaml": {
            "version": "v2",
            "success_criteria": {"metric": "macro_f1", "threshold": 0.8},
        },
        "versions/v2/lineage.yaml": {"parent": "v1", "config": CONFIG, "data": data, "changes": []},
        "benchmarks/results/v2_results.json": results(0.8, 0.8, 0.4)
        | {"confusion_matrix": MATRIX, "test_samples": 320, "error_samples": PREDICTIONS[-2:]},
    }
    logs = [history(lambda t: 1.0), history(lambda t: 1 - t * 0.9, lambda t: 1 + t), []]
    task_folder(tmp_path)
    verdicts = set()
    for _ in range(150):
        spoiled = copy.deepcopy(documents)
        for _ in range(3):
            holder, key = rng.choice([p for d in spoiled.values() for p in places(d)])
            holder[key] = rng.choice([None, 0, -1, 0.5, 1e30, "", "x", [], {}, True, float("nan")])
        for name, content in (spoiled | {"logs/v2/history.json": rng.choice(logs)}).items():
            write(tmp_path / name, content)
        verdicts.add(diagnosed(tmp_path).verdict)
    assert {"fail", "error"} <= verdicts
