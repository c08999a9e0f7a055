"""Small projects for the plugin's tests. Their checks hand in ready results, to need no model."""

import json
from pathlib import Path
from textwrap import dedent

import pytest

from pytest_accuracy.checks.accuracy import _public
from pytest_accuracy.results.comparison import Comparison

ROOT = Path(__file__).parents[2]
HEADER = """\
import os, signal, time
import pytest
from pytest_accuracy import Tolerance
from tests.plugin.projects import hand_in
from tests.report.samples import MARKUP, failing, passing
"""
MIXED = """
    def test_wrong(accuracy): hand_in(accuracy, failing())
    def test_right(accuracy): hand_in(accuracy, passing())
    def test_also_wrong(accuracy): hand_in(accuracy, failing())
    def test_unrelated(): pass
"""
PASSING = "def test_right(accuracy): hand_in(accuracy, passing())"

hand_in = _public(lambda _context, result: result, Comparison)


class Project:
    def __init__(self, pytester):
        self.pytester = pytester
        self.path = pytester.path
        self.out = pytester.path / "out"

    def write(self, source, name="test_it.py"):
        (self.path / name).write_text(HEADER + dedent(source), encoding="utf-8")
        return self

    def run(self, *arguments, **options):
        return self.pytester.runpytest_inprocess(*arguments, **options)

    def run_apart(self, *arguments):
        return self.pytester.runpytest_subprocess(*arguments, timeout=300)

    def report(self, folder="out"):
        text = (self.path / folder / "report.json").read_text(encoding="utf-8")
        return json.loads(text, parse_constant=pytest.fail)

    def tests(self, folder="out"):
        return {test["nodeid"].rpartition("::")[2]: test for test in self.report(folder)["tests"]}

    def verdicts(self, folder="out"):
        return {name: test["verdict"] for name, test in self.tests(folder).items()}


@pytest.fixture
def project(pytester, monkeypatch):
    monkeypatch.setenv("PYTHONPATH", str(ROOT))
    monkeypatch.delenv("GITHUB_ACTIONS", raising=False)
    return Project(pytester)
