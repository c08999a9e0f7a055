"""Every sentence of a report is in the reader's language, and report.json stays English."""

import html
import json
import re
from pathlib import Path

import pytest

from pytest_accuracy.cli import main
from pytest_accuracy.messages import say
from pytest_accuracy.report import write_reports
from pytest_accuracy.report.storage import read_report
from pytest_accuracy.results.finetuning import ClassScore, Finetuning
from pytest_accuracy.results.report import Report, summarise
from tests.finetuning.folders import task_folder
from tests.finetuning.test_diagnosis import OVERFIT

WITHOUT_MODELS = """
import pytest
from pytest_accuracy import Accuracy, Pair

def test_metric(accuracy):
    accuracy.metric("f1", Pair([1] * 50, [0] * 25 + [1] * 25))

def test_error(accuracy):
    accuracy.metric("f1", Pair([1, 0], [1, 0, 1]))

@pytest.mark.accuracy
def test_behaviour():
    Accuracy().behaviour([{"prompt": "1+1", "expected": "3"}], lambda prompt: "2")

@pytest.mark.accuracy
def test_nothing():
    pass
"""
WITH_MODELS = """
import numpy as np, pytest, torch
from pytest_accuracy import Pair

X = np.linspace(-2, 2, 8, dtype="float32").reshape(2, 4)

def net(eps):
    return torch.nn.Sequential(torch.nn.Linear(4, 4), torch.nn.LayerNorm(4, eps=eps))

@pytest.mark.accuracy(baseline=lambda: net(1e-5), target=lambda: net(0.1), weights="random")
def test_compare(accuracy):
    accuracy.compare(X)

@pytest.mark.accuracy(baseline=lambda: net(0.1), target=lambda: net(0.1), weights="random")
def test_train(accuracy):
    def sgd(rate):
        return lambda model: torch.optim.SGD(model.parameters(), rate)

    accuracy.train([X], optimizer=Pair(sgd(0.1), sgd(0.2)), loss=lambda m, x: m(x)[0, 0])

def test_operator(accuracy):
    accuracy.operator(Pair(torch.tanh, torch.sigmoid), X)
"""
NOT_PROSE = re.compile(r"<(style|script|pre|code)\b.*?</\1>|```.*?```|`[^`\n]*`|<[^>]*>", re.S)
ENGLISH = re.compile(r"(?<![\w.-])[A-Za-z][a-z]+(?: [a-z']{2,})+\b")
TERMS = {"accuracy marker", "teacher forcing"}
"""Chinese engineers say these in English."""


def english_in(out):
    """Runs of English words, outside of code."""
    texts = ((out / name).read_text(encoding="utf-8") for name in ("report.html", "report.md"))
    found = (ENGLISH.findall(html.unescape(NOT_PROSE.sub("\n", text))) for text in texts)
    return {words for each in found for words in each} - TERMS


def stored_tests(out):
    return json.loads((out / "report.json").read_bytes())["tests"]


def test_a_run_is_drawn_in_one_language_and_again_in_the_others(pytester):
    pytester.makepyfile(test_a=WITHOUT_MODELS, test_b=WITH_MODELS)
    pytester.runpytest_inprocess("--accuracy-lang=zh-CN").assert_outcomes(failed=7)
    out = pytester.path / "out"
    assert english_in(out) == set()
    assert "标杆的 LayerNorm 为 eps=1e-5" in (out / "report.md").read_text(encoding="utf-8")
    tests = stored_tests(out)
    assert all(json.dumps(t | {"translations": 0}, ensure_ascii=False).isascii() for t in tests)

    main(["report", "out", "--out", "taiwan", "--lang", "zh-TW"])
    assert english_in(Path("taiwan")) == set()
    assert "基準的 LayerNorm 為 eps=1e-5" in Path("taiwan/report.md").read_text(encoding="utf-8")
    assert stored_tests(Path("taiwan")) == tests

    main(["report", "taiwan", "--out", "english"])
    assert not re.search("[一-鿿]", Path("english/report.md").read_text(encoding="utf-8"))


def test_sentences_from_a_worker_are_translated(pytester):
    pytest.importorskip("xdist")
    pytester.makepyfile(WITHOUT_MODELS)
    pytester.runpytest_inprocess("-n1", "--accuracy-lang=zh-TW").assert_outcomes(failed=4)
    assert english_in(pytester.path / "out") == set()


def test_a_diagnosis_of_fine_tuning_says_each_cause_once(tmp_path):
    main(["diagnose", str(task_folder(tmp_path / "t", **OVERFIT)), "--out", str(tmp_path / "a")])
    main(["report", str(tmp_path / "a"), "--out", str(tmp_path), "--lang", "zh-CN"])
    assert english_in(tmp_path) == set()
    page = (tmp_path / "report.html").read_text(encoding="utf-8")
    assert NOT_PROSE.sub("", page).count("训练轮数过多") == 1


def test_a_users_text_is_not_taken_for_a_sentence_of_ours(tmp_path):
    title = say("finetuning.titles.symptom_overfitting")
    check = Finetuning(verdict="fail", headline=title, classes=[ClassScore(label=str(title))])
    write_reports(Report(tests=[summarise("test", [check])]), tmp_path)
    (stored,) = read_report(tmp_path).tests[0].checks
    assert stored.headline.to("zh-CN") == "过拟合"
    assert type(stored.classes[0].label) is str


def test_the_first_releases_chinese_is_still_shown(tmp_path):
    path = Path(__file__).parents[1] / "released/report_format_1"
    main(["report", str(path), "--out", str(tmp_path), "--lang", "zh-TW"])
    checks = [check for test in stored_tests(path) for check in test["checks"]]
    (cause, *_) = next(check["causes"] for check in checks if check["kind"] == "finetune")
    page = html.unescape((tmp_path / "report.html").read_text(encoding="utf-8"))
    assert cause["title"]["zh_tw"] in page
    assert cause["title"]["en"] not in page


def test_damaged_translations_are_reported(tmp_path, capsys):
    path = write_reports(Report(tests=[]), tmp_path).with_name("report.json")
    path.write_text(json.dumps(json.loads(path.read_bytes()) | {"translations": {"a": 1}}))
    assert main(["report", str(path), "--out", str(tmp_path / "again")]) == 2
    assert "is damaged" in capsys.readouterr().err
