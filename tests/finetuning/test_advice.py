"""A diagnosis says nothing that its own evidence denies."""

import math

import pytest

from tests.finetuning.folders import diagnosed, history, kinds, task_folder, write


def evaluations(tmp_path, losses, accuracy=None):
    rows = [{"step": 20 * n, "eval_loss": loss} for n, loss in enumerate(losses, 1)]
    rows = [row | ({} if accuracy is None else {"eval_accuracy": accuracy}) for row in rows]
    return write(tmp_path / "trainer_state.json", {"log_history": rows})


@pytest.mark.parametrize(
    ("losses", "accuracy", "verdict"),
    [
        ([0.6932] * 3, 0.495, "fail"),
        ([1.1], 0.34, "fail"),
        ([2.303, 2.302], None, "fail"),
        ([0.85] * 3, 0.5, "error"),
        ([0.69] * 3, 0.95, "pass"),
        ([1.5, 0.9, 0.69], None, "pass"),
    ],
)
def test_a_run_without_training_losses_passes_only_if_it_learned(
    tmp_path, losses, accuracy, verdict
):
    result = diagnosed(evaluations(tmp_path, losses, accuracy))
    assert (result.verdict, kinds(result.symptoms)) == (
        verdict,
        ["loss_flat"] * (verdict == "fail"),
    )


def test_a_falling_training_loss_does_not_excuse_an_evaluation_at_chance(tmp_path):
    state = history(lambda time: 0.7 - 0.3 * time, lambda time: math.log(2) - 0.03)
    state["log_history"][-1]["eval_accuracy"] = 0.5
    assert (
        "never better than guessing"
        in diagnosed(write(tmp_path / "a.json", state)).symptoms[0].evidence[0]
    )


def test_a_usual_setting_is_not_given_as_the_evidence(tmp_path):
    log = history(lambda time: 1.1 - 0.2 * time, epochs=5)
    folder = task_folder(tmp_path, config={"epochs": 5}, log=log)
    causes = {cause.kind: cause for cause in diagnosed(folder, goal=0.95).root_causes}
    assert causes["too_few_epochs"].summary.startswith("Too few epochs: It has not levelled off")
    assert "is usual" not in str([cause.evidence for cause in causes.values()])


@pytest.mark.parametrize(
    ("schedule", "words"),
    [
        (lambda time: 1 - time, "learning_rate was set to about 2e-06"),
        (lambda time: math.cos(time * math.pi / 2) ** 2, "or more, since the log only shows"),
        (lambda time: 1, "learning_rate is 2e-06"),
    ],
)
def test_a_decayed_rate_is_not_given_as_the_one_that_was_set(tmp_path, schedule, words):
    rows = [{"step": s, "loss": 1.0, "learning_rate": 2e-6 * schedule(s / 5)} for s in range(1, 6)]
    result = diagnosed(write(tmp_path / "a.json", rows))
    assert words in result.root_causes[0].summary
    assert ("from" in result.advice[0].steps[0].en) == (schedule(1) == 1)


def test_the_best_score_is_promised_only_for_the_best_checkpoint(tmp_path):
    log = history(
        lambda time: 1.1 * math.exp(-5 * time),
        lambda time: 0.5 + abs(time - 0.4),
        epochs=10,
        metric=lambda time: 0.9 - 0.1 * abs(time - 0.4),
    )
    for row in log["log_history"]:
        row["learning_rate"] = 2e-4 * (1 - row["step"] / 310)
    advice = diagnosed(task_folder(tmp_path, config={"epochs": 10}, log=log)).advice
    shorter, stopping = advice[:2]
    assert (shorter.change, shorter.gain) == ({"epochs": 6}, None)
    assert (stopping.remedy, stopping.gain) == ("early_stopping", pytest.approx(0.06))


def test_a_label_in_another_spelling_is_no_class_of_its_own(tmp_path):
    labels = ["good"] * 50 + ["GOOD", "good."] * 4 + ["A+", "A-"] * 50
    write(tmp_path / "trainer_state.json", history())
    write(tmp_path / "train.jsonl", [{"text": f"w{n}", "label": x} for n, x in enumerate(labels)])
    result = diagnosed(tmp_path)
    assert {c.label: c.train_rows for c in result.classes} == {"good": 58, "A+": 50, "A-": 50}
    assert kinds(result.symptoms) == ["format_errors"]


def test_a_goal_that_rests_on_a_guessed_direction_is_a_warning(tmp_path):
    write(tmp_path / "eval_results.json", {"eval_accuracy_drop": 0.3, "eval_accuracy": 0.3})
    assert "on a guess" in diagnosed(tmp_path, metric="accuracy_drop", goal=0.1).warnings[0]
    assert diagnosed(tmp_path, metric="accuracy", goal=0.1).warnings == []
