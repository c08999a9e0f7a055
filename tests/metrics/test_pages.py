"""The manual's examples run, and each check's panel reaches the report."""

import re
from pathlib import Path

import pytest

from pytest_accuracy import Accuracy, Pair
from pytest_accuracy.report import write_reports
from pytest_accuracy.report.storage import read_report
from pytest_accuracy.results.report import Report, summarise
from tests.behaviour.test_stages import CASES, model
from tests.metrics import models
from tests.metrics.outcomes import flips, outcome

DOCS = Path(__file__).parents[2] / "docs"
MARKUP = "<script>alert(1)</script>"


@pytest.mark.parametrize("page", ["metrics", "generation", "behaviour"])
def test_the_manuals_examples_pass(pytester, page):
    blocks = re.findall(r"```python\n(.*?)```", (DOCS / f"{page}.md").read_text(), re.DOTALL)
    pytester.makepyfile(**{f"test_{page}_{n}": block for n, block in enumerate(blocks)})
    pytester.runpytest_inprocess().assert_outcomes(passed=len(blocks))
    assert blocks


@pytest.fixture(scope="module")
def report():
    classifiers = Accuracy(baseline=models.classifier, target=lambda: models.classifier(0.6))
    writer = Accuracy(target=models.LanguageModel)
    loops = Pair(models.cached_loop, models.loop_without_start)
    checks = [
        outcome(Accuracy().metric, "f1", flips(9, 0, 40), slices=[MARKUP] * 20 + ["b"] * 20),
        outcome(Accuracy().metric, "f1", Pair(0.9, float("nan"))),
        outcome(Accuracy().metric, "f1", flips(0, 0, 3), margin=0.1),
        outcome(classifiers.evaluate, models.labelled_data(), classes=[MARKUP, "b", "c", "d"]),
        outcome(writer.generate, Pair([1, 5, 9], [1, 1, 5, 9]), decode=loops, max_new_tokens=6),
        outcome(Accuracy().behaviour, [{"prompt": "known 1", "expected": MARKUP}, *CASES], model),
    ]
    return Report(tests=[summarise(f"test_{n}", [check]) for n, check in enumerate(checks)])


@pytest.mark.parametrize(
    ("language", "titles"),
    [
        ("en", ["95% interval", "Confusion matrices", "Token ids", "On the held-out half"]),
        ("zh-TW", ["95% 區間", "混淆矩陣", "Token 編號", "保留的一半案例"]),
    ],
)
def test_panels_are_drawn_also_from_a_stored_report(report, tmp_path, language, titles):
    write_reports(report, tmp_path / "first", language)
    write_reports(read_report(tmp_path / "first/report.json"), tmp_path / "again", language)
    for folder in ("first", "again"):
        page = (tmp_path / folder / "report.html").read_text(encoding="utf-8")
        assert [title for title in titles if title not in page] == []
        assert "Traceback" not in page
        assert MARKUP not in page
    assert len(list((tmp_path / "first/behaviour").glob("*/*.jsonl"))) == 2
