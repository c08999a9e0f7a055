"""Each column of a metric file is judged as what it is, or the run says why it cannot be."""

import json
import math
import os
import subprocess
import sys

import pytest

from pytest_accuracy import Pair
from pytest_accuracy.checks.metrics.stored import document
from pytest_accuracy.cli import main
from tests.metrics.outcomes import outcome, refusal
from tests.metrics.test_metric_files import files, harness_run, metric, run  # noqa: F401

ANIMALS = ("cat", "dog")


@pytest.fixture
def both(files):  # noqa: F811
    """Writes `text(False)` as the baseline and `text(True)` as the target."""

    def write(name, text):
        texts = (text(False), text(True))
        return files(name, *(each if isinstance(each, str) else json.dumps(each) for each in texts))

    return write


def answers(header, row):
    """Forty rows, of which the target gets the first half wrong."""

    def text(is_worse):
        pairs = ((n, n % 2, (n + (is_worse and n < 20)) % 2) for n in range(40))
        return header + "".join(
            "\n" + row.format(n=n, y=y, p=p, label=ANIMALS[y], guess=ANIMALS[p])
            for n, y, p in pairs
        )

    return text


@pytest.mark.parametrize(
    ("header", "row", "labels", "predictions"),
    [
        ("id,y_true,y_pred", "{n},{y},{p}.0", "y_true", "y_pred"),
        ("label,prediction,latency_ms,loss", "{y},{p},9,0.5", "label", "prediction"),
        ("Image,Actual,Predicted,Prob", "{n}.png,{label},{guess},.9", "actual", "predicted"),
        ("id,expected,actual", "{n},{label},{guess}", "expected", "actual"),
        ("id,answer,model_answer", "{n},{label},{guess}", "answer", "model_answer"),
        (",target,output", "{n},tensor({y}),tensor({p})", "target", "output"),
        ("id,a,b", "{n},{y},{p}", "a", "b"),
        ("id,expected,got,loss", "{n},{label},{guess},0.5", "expected", "got"),
    ],
)  # fmt: skip
def test_predictions_are_scored_by_their_labels(both, header, row, labels, predictions):
    result = outcome(metric, "run", both("p.csv", answers(header, row)))
    assert result.headline == "accuracy fell from 1 to 0.5"
    assert f"Labels: {labels}. Predictions: {predictions}." in " ".join(result.notes)


def test_lists_side_by_side_are_a_table(both):
    pair = both("p.json", lambda worse: {"labels": [0, 1] * 20, "preds": [int(worse), 1] * 20})
    assert outcome(metric, "run", pair).headline == "accuracy fell from 1 to 0.5"


def test_a_guessed_reading_cannot_pass_until_it_is_confirmed(both):
    def text(is_target):
        return "id,a,b\n" + "".join(
            f"{n},{n % 2},{(n + (n == is_target)) % 2}\n" for n in range(99)
        )

    pair = both("p.csv", text)
    assert "--column a=label --column b=prediction" in refusal(metric, "run", pair)
    result = metric("run", pair, columns={"a": "label", "B": "prediction"})
    assert ([score.name for score in result.scores], result.warnings) == (["accuracy"], [])


def rows(header, row, size):
    """The target's second row has collapsed."""
    return lambda worse: (
        header
        + "".join("\n" + row.format(n=n, v=1 if worse and n == 1 else 30) for n in range(size))
    )


@pytest.mark.parametrize(
    ("text", "name"),
    [
        (rows("language,bleu", "l{n},{v}", 400), "l1/bleu"),
        (rows("id,lang,bleu", "{n},l{n},{v}", 20), "l1/bleu"),
        (rows("corpus,chrf", "c{n},{v}", 20), "c1/chrf"),
        (rows("label,recall", "{n},{v}", 20), "1/recall"),
        (rows(",recall,support", "{n},{v},9", 40), "1/recall"),
        (rows("Task;Top-1;Time (s)", "t{n};{v},5;{v}", 20), "t1/top-1"),
    ],
)
def test_no_task_makes_up_for_another(both, text, name):
    result = outcome(metric, "run", both("t.csv", text))
    assert [score.name for score in result.scores if not score.passed] == [name]
    assert result.verdict == "fail"


def test_rows_that_may_be_samples_or_tasks_need_the_option(both, tmp_path, capsys):
    pair = both("t.csv", rows("corpus,chrf", "c{n},{v}", 100))
    assert run(pair, tmp_path) == 2
    assert "--column corpus=id or --column corpus=task" in capsys.readouterr().err
    assert [run(pair, tmp_path, f"--column=corpus={role}") for role in ("id", "task")] == [0, 1]


@pytest.mark.parametrize(
    "tree",
    [
        lambda value: {"f1_per_label": value},
        lambda value: {"f1": {"DATE": value}},
        lambda value: {"val_acc_epoch": value},
        lambda value: {"mnli_accuracy": f"{value} ± 0.01"},
        lambda value: {"per_class_f1": [value] + [0.9] * 30},
        lambda value: {"passed": value > 0.5},
        lambda value: {"f1": value if value > 0.5 else None},
    ],
)
def test_a_score_is_judged_however_it_is_named_or_written(both, tree):
    pair = both("m.json", lambda worse: {"loss": 0.3} | tree(0.1 if worse else 0.9))
    assert outcome(metric, "run", pair).verdict == "fail"


def test_what_differs_and_is_not_judged_is_named(both):
    def tree(n):
        return {
            "f1": 0.9,
            "runtime": n + 1,
            "seed": 1,
            "eval_samples": 9 + n,
            "config": {"key": f"s3cret{n}"},
        }

    result = metric("run", both("m.json", tree))
    assert result.notes[1:3] == [
        "The files were read as named numbers. "
        "Metrics: f1. Skipped: runtime, seed, eval_samples, config.",
        "Not judged, though it differs between the files: runtime, eval_samples, config/key.",
    ]
    assert ["eval_samples" in warning for warning in result.warnings] == [True]


@pytest.mark.parametrize(
    ("name", "text", "words"),
    [
        ("a.csv", answers("id,label,prob", "{n},{y},0.{p}5"), "prob differs between the files"),
        ("a.csv", answers("id,y_true,y_score", "{n},{y},0.{p}5"), "y_score differs between"),
        ("a.csv", answers("label,prediction", "{label},{p}"), "hardly ever equals label"),
        ("a.csv", answers("label,prediction", "{p},{p}"), "The labels in label differ"),
        ("a.json", lambda worse: {"accuracy": 55 if worse else 0.91}, "the other percentages"),
        ("a.csv", lambda worse: "f1,0.9\nloss,0.3\n", "Put a row of column names above"),
        ("a.csv", lambda worse: 'metric,value\nloss,"1,234"\nf1,1', "may mark thousands"),
    ],
)
def test_a_reading_in_doubt_is_refused(both, name, text, words):
    assert words in refusal(metric, "run", both(name, text))


@pytest.mark.parametrize(
    ("columns", "words"),
    [({"f2": "skip"}, "No column is named f2"), ({"f1": "x"}, "Give one of id")],
)
def test_a_misspelt_column_or_role_is_refused(both, columns, words):
    assert words in refusal(metric, "run", both("m.json", lambda _: {"f1": 1}), columns=columns)


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.csv", lambda worse: f"metric;value\nloss;1,{234 + 500 * worse}\nf1;0,5"),
        ("a.csv", lambda worse: f",mine\nloss,{1.234 + worse / 2}\nf1,0.5"),
        ("a.txt", lambda worse: f"epoch = 3\nloss = {1.234 + worse / 2}\n"),
        ("a.yaml", lambda worse: f"step: 3\nloss: {1.234 + worse / 2}\nlr: 0.1\nx: [1]"),
    ],
)
def test_the_command_reads_other_forms_of_a_summary(both, tmp_path, capsys, name, text):
    assert run(both(name, text), tmp_path) == 1
    assert "loss rose from 1.234 to 1.734" in capsys.readouterr().out


def test_an_id_pairs_with_itself_as_a_float(files):  # noqa: F811
    pair = files("s.csv", "id,f1\n1,1\n10,0\n1.10,1", "id,f1\n10.0,0\n1.0,1\n1.10,1")
    assert metric("run", pair).scores[0].samples == 3


def test_a_row_for_each_sample_and_metric_is_read_as_samples(both):
    pair = both("s.csv", answers("id,metric,value", "{n},em,{p}\n{n},f1,0.5"))
    assert [(s.name, s.samples) for s in metric("run", pair).scores] == [("em", 40), ("f1", 40)]


def test_a_score_that_turns_blank_is_not_finite(files):  # noqa: F811
    result = outcome(metric, "run", files("s.csv", "id,loss\n1,1\n2,2", "id,loss\n1,1\n2,"))
    assert math.isnan(result.scores[0].target) and result.verdict == "fail"


def test_too_many_rows_are_refused_before_any_is_read(both, monkeypatch):
    monkeypatch.setattr(document, "MOST_ROWS", 5)
    assert "limit of 5 rows" in refusal(metric, "run", both("s.jsonl", lambda _: "{broken\n" * 9))
    long_cells = both("s.csv", lambda _: "f1,text\n" + '1,"a\nb\nc"\n' * 5)
    assert metric("run", long_cells).scores[0].samples == 5


def test_harness_samples_that_list_no_metrics_and_name_no_filter(tmp_path):
    def older_run(folder, wrong):
        path = harness_run(folder, wrong, with_samples=False)
        results = json.loads(path.read_text())
        results["results"]["arc"] = {"acc,strict": 0.0, "acc,loose": 1 - wrong / 400}
        path.write_text(json.dumps(results))
        samples = [
            {
                "doc_id": n,
                "target": 1,
                "resps": [],
                "doc_hash": "a",
                "acc": float(loose and n >= wrong),
            }
            for loose in (False, True)
            for n in range(400)
        ]
        beside = path.with_name(path.name.replace("results", "samples_arc") + "l")
        beside.write_text("\n".join(map(json.dumps, samples)))
        return path

    runs = Pair(older_run(tmp_path / "a", 80), older_run(tmp_path / "b", 90))
    score = outcome(metric, "run", runs).score("arc/acc,loose")
    assert (score.method, score.worse, score.outcome) == ("exact McNemar", 10, "regressed")


def test_a_closed_pipe_costs_neither_the_report_nor_the_exit_code(both, tmp_path):
    pair = both("m.json", lambda worse: {"f1": 0.9 - worse / 2})
    reader, writer = os.pipe()
    os.close(reader)
    program = f"import sys, {main.__module__} as cli; sys.exit(cli.main())"
    command = [
        sys.executable,
        "-c",
        program,
        "compare",
        pair.baseline,
        pair.target,
        "--out",
        tmp_path,
    ]
    done = subprocess.run(command, stdout=writer, stderr=subprocess.PIPE, check=False)
    os.close(writer)
    assert (done.returncode, done.stderr, (tmp_path / "report.json").exists()) == (1, b"", True)
