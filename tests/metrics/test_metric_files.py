import json
import random
from types import SimpleNamespace

import pytest

from pytest_accuracy import Accuracy, Pair
from pytest_accuracy.cli import compare as command
from pytest_accuracy.cli import main
from tests.metrics.outcomes import outcome, refusal

metric = Accuracy().metric
FORMS = {
    "a.json": '{"epoch": 3, "accuracy": ACC, "loss": 0.4, "eval_runtime": ACC, "model": "v2"}',
    "a.yaml": "accuracy: ACC\nloss: 4e-1\nconfig:\n  dropout: ACC\n",
    "long.csv": "Metric,Value\naccuracy,ACC\nloss,0.4\n",
    "wide.csv": 'accuracy;loss;seed\nACC;"0,4";1\n',
    "a.jsonl": '{"accuracy": ACC, "loss": 0.4}\n',
}


@pytest.fixture
def files(tmp_path):
    def write(name, baseline, target):
        paths = [tmp_path / f"{side}-{name}" for side in ("baseline", "target")]
        for path, text in zip(paths, (baseline, target), strict=True):
            path.write_text(text, encoding="utf-8")
        return Pair(*paths)

    return write


def summaries(files, name="a.json"):
    return files(name, FORMS[name].replace("ACC", "0.91"), FORMS[name].replace("ACC", "0.88"))


@pytest.mark.parametrize("name", FORMS)
def test_every_form_gives_the_same_scores(files, name):
    scores = outcome(metric, "run", summaries(files, name)).scores
    assert [(s.name, s.baseline, s.target, s.outcome) for s in scores] == [
        ("accuracy", 0.91, 0.88, "regressed"),
        ("loss", 0.4, 0.4, "held"),
    ]


def table(wrong, order=1):
    rows = [f"s{n},{'zh' if n < 20 else 'en'},1,{n >= wrong}" for n in range(100)]
    return "\n".join(["id,language,label,correct", *rows[::order]])


def test_samples_are_paired_by_id_and_sliced_by_their_text_columns(files):
    tables = (table(1) + "\nTotal,,100,99", table(12, order=-1))
    (score,) = outcome(metric, "run", files("s.csv", *tables)).scores
    assert (score.method, score.worse, score.better) == ("exact McNemar", 11, 0)
    assert (score.groups[0].name, score.worse_samples[0]) == ("zh", "s1")


@pytest.mark.parametrize(
    "text", ["task,accuracy\narc,{}\npiqa,0.7\n", "task,metric,value\narc,accuracy,{}\npiqa,f1,1\n"]
)
def test_one_row_for_each_task_is_not_taken_for_samples(files, text):
    result = outcome(metric, "run", files("t.csv", text.format(0.6), text.format(0.3)))
    assert result.headline == "arc/accuracy fell from 0.6 to 0.3"


def test_labels_and_predictions_alone_give_accuracy(files):
    tables = ("label,prediction\n" + f"cat,{guess}\ndog,dog\n" * 8 for guess in ("cat", "dog"))
    result = outcome(metric, "run", files("p.csv", *tables))
    assert result.headline == "accuracy fell from 1 to 0.5"
    assert result.scores[0].groups[0].name == "cat"


def test_a_column_that_is_no_score_does_not_hide_the_predictions(files):
    tables = ("label,prediction,words\n" + f"1,{guess},7\n0,0,9\n" * 8 for guess in ("1.0", "0"))
    assert outcome(metric, "run", files("p.csv", *tables)).headline == "accuracy fell from 1 to 0.5"


def test_predictions_with_a_fraction_are_scored_by_their_error(files):
    tables = ("label,prediction\n" + f"1.5,{guess}\n" * 8 for guess in (1.25, 3.5))
    assert outcome(metric, "run", files("p.csv", *tables)).headline == "mae rose from 0.25 to 2"


@pytest.mark.parametrize(
    ("text", "name"),
    [
        ('"f1": [F1]', "f1"),
        ('"tasks": [{"task": "a", "f1": F1}, {"task": "b", "f1": 1}]', "tasks/a/f1"),
        ('"f1": F1, "history": [{"step": 1, "f1": 0.1}, {"step": 2, "f1": F1}]', "f1"),
    ],
)
def test_a_list_beside_other_metrics_is_not_passed_over(files, text, name):
    texts = (f'{{"loss": 0.4, {text.replace("F1", f1)}}}' for f1 in ("0.9", "0.5"))
    result = outcome(metric, "run", files("l.json", *texts))
    assert result.headline == f"{name} fell from 0.9 to 0.5"


def test_a_count_of_errors_is_a_metric_and_a_count_of_samples_is_not(files):
    texts = (f"error_count: {n}\nsample_count: {n}" for n in (3, 9))
    assert [s.name for s in outcome(metric, "run", files("c.yaml", *texts)).scores] == [
        "error_count"
    ]


def harness_run(folder, wrong, with_samples, shots=5):
    folder.mkdir()
    stamp = "2026-01-02T03-04-05.678"
    results = {
        "results": {
            "arc": {"alias": "arc", "acc,none": 1 - wrong / 400, "acc_stderr,none": 0.02},
            "wiki": {"word_perplexity,none": 20.5, "word_perplexity_stderr,none": "N/A"},
        },
        "n-shot": {"arc": shots},
        "n-samples": {"arc": {"original": 400, "effective": 400}},
        "higher_is_better": {"arc": {"acc": True}, "wiki": {"word_perplexity": False}},
    }
    (folder / f"results_{stamp}.json").write_text(json.dumps(results))
    rows = [
        {"doc_id": n, "filter": "none", "metrics": ["acc"], "acc": float(n >= wrong)}
        | {"prompt_hash": f"{n}-{shots}", "doc": {"year": 1990}}
        for n in range(400)
    ]
    if with_samples:
        (folder / f"samples_arc_{stamp}.jsonl").write_text("\n".join(map(json.dumps, rows)))
    return folder / f"results_{stamp}.json"


def test_harness_summaries_miss_a_drop_that_their_samples_show(tmp_path):
    bare = metric("run", Pair(*(harness_run(tmp_path / f"a{n}", n, False) for n in (80, 90))))
    assert bare.score("arc/acc").method == "unpaired z-test"
    assert bare.score("arc/acc").smallest_drop == pytest.approx(0.07, abs=0.005)
    logged = Pair(*(harness_run(tmp_path / f"b{n}", n, True) for n in (80, 90)))
    assert outcome(metric, "run", logged).score("arc/acc").outcome == "regressed"
    samples = Pair(*(next((tmp_path / f"b{n}").glob("samples*")) for n in (80, 90)))
    assert outcome(metric, "run", samples).score("acc").worse == 10


def test_harness_runs_with_other_prompts_are_suspected(tmp_path):
    runs = Pair(harness_run(tmp_path / "a", 80, True), harness_run(tmp_path / "b", 120, True, 0))
    assert [cause.summary for cause in outcome(metric, "run", runs).root_causes] == [
        "400 of 400 samples had other prompts; the first is arc 0.",
        "n-shot of arc is 0 for the target and 5 for the baseline.",
    ]


@pytest.mark.parametrize(
    ("name", "baseline", "target", "words"),
    [
        ("a.json", '{"f1": 0.9, "acc": 0.9}', '{"f1": 0.9}', "lacks acc"),
        ("a.json", '{"model": "x"}', '{"model": "x"}', "holds no metric"),
        ("a.yaml", "f1: 0.9o", "f1: 0.9", "is not a number"),
        ("a.csv", "id,f1\na,1\nb,0", "id,f1\na,1\nc,0", "only one side has 2 ids"),
        ("a.csv", "id,f1\na,1\na,0", "id,f1\na,1\nb,0", "line 3 repeats the sample a"),
        ("a.csv", "id,f1\na,1\nb,\nc,1", "id,f1\na,1\nb,1\nc,1", "line 3 has no number for f1"),
        ("a.csv", "epoch,f1\n1,0.5\n2,0.6", "epoch,f1\n1,0.5", "those are not samples"),
    ],
)
def test_files_that_cannot_be_compared(files, name, baseline, target, words):
    assert words in refusal(metric, "run", files(name, baseline, target))


def test_damaged_files_are_read_or_refused(tmp_path):
    draw = random.Random(0)
    results = harness_run(tmp_path / "run", 3, False).read_text()
    pieces = ["", "null", "[]", "{}", '"x"', "1e999", "-1", "true", "\n", ",", "9" * 400]
    read = 0
    for name, text in [*FORMS.items(), ("s.csv", table(3)[:120]), ("r.json", results)] * 60:
        text = text.replace("ACC", "0.9")
        start = draw.randrange(len(text))
        path = tmp_path / name
        path.write_text(text[:start] + draw.choice(pieces) + text[start + draw.randrange(5) :])
        read += outcome(metric, "run", Pair(path, path)).verdict == "pass"
    assert 100 < read < 420


def run(pair, tmp_path, *flags):
    paths = (pair.baseline, pair.target, "--out", tmp_path / "out")
    return main(["compare", *map(str, paths), *flags])


@pytest.mark.parametrize(
    ("flags", "code"),
    [
        ([], 1),
        (["--margin", "0.05"], 0),
        (["--margin", "0.05", "--margin", "accuracy=0.01"], 1),
        (["--ignore", "acc*"], 0),
        (["--lower-is-better", "accuracy"], 0),
        (["--ignore", "acc*", "--goal", "loss=0.3"], 1),
        (["--ignore", "nothing"], 2),
        (["--margin", "much"], 2),
    ],
)
def test_the_command(files, tmp_path, flags, code):
    assert run(summaries(files), tmp_path, *flags) == code


def test_the_command_prints_the_drop_and_writes_the_report(files, tmp_path, capsys):
    run(summaries(files), tmp_path)
    assert "FAIL accuracy fell from 0.91 to 0.88" in capsys.readouterr().out
    assert json.loads((tmp_path / "out/report.json").read_text())["tests"][0]["verdict"] == "fail"


def test_one_row_that_names_its_epoch_is_not_taken_for_a_training_log(files, tmp_path, capsys):
    rows = (f"epoch,loss,accuracy\n3,0.4,{accuracy}\n" for accuracy in (0.9, 0.8))
    assert run(files("row.csv", *rows), tmp_path) == 1
    assert "accuracy fell" in capsys.readouterr().out


def test_every_other_kind_is_asked_before_metrics(files, tmp_path, capsys, monkeypatch):
    assert list(command.KINDS)[-1] == "metrics"
    logs = SimpleNamespace(recognises=lambda path: path.name.startswith("target"))
    readers = {"logs": logs, "metrics": command._reader("metrics")}
    monkeypatch.setattr(command, "KINDS", tuple(readers))
    monkeypatch.setattr(command, "_reader", readers.get)
    assert run(summaries(files), tmp_path) == 2
    assert "name the kind with --kind" in capsys.readouterr().err
    assert run(summaries(files), tmp_path, "--kind", "metrics") == 1
