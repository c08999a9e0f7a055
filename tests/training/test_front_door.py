"""The manual's example, and a failing check's report, in real pytest runs."""

import json
import re
from pathlib import Path

import pytest

MANUAL = Path(__file__).parents[2] / "docs/training.md"


@pytest.fixture
def example():
    return re.search(r"```python\n(.*?)```", MANUAL.read_text(), re.DOTALL)[1]


def test_the_example_passes(pytester, example):
    pytester.makepyfile(test_example=example)
    pytester.runpytest().assert_outcomes(passed=1)


def test_a_fault_reaches_the_terminal_and_the_reports(pytester, example):
    pytester.makepyfile(test_example=example.replace("fused=True", "eps=1e-3"))
    run = pytester.runpytest()
    run.assert_outcomes(failed=1)
    run.stdout.fnmatch_lines(["*first divergence: the model (update, step 1)*", "*eps=0.001*"])
    (test,) = json.loads((pytester.path / "out/report.json").read_text())["tests"]
    assert [symptom["kind"] for symptom in test["symptoms"]] == ["later_divergence"]
    assert test["root_causes"][0]["source"] == "test_example.py:18"
    page = (pytester.path / "out/report.html").read_text()
    assert "Gradient norm at the optimizer" in page
    assert "Updates: error as a multiple of its limit" in page
    assert "could not be drawn" not in page
