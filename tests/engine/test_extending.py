"""A runtime and a kind of cause, each one file outside the package, serve compare and train."""

import re

from tests.engine.outside import EXAMPLE, run_with_adapter


def test_the_example_passes(pytester, monkeypatch):
    run_with_adapter(pytester, monkeypatch, "toy_runtime:ToyRuntime").assert_outcomes(passed=4)


def test_the_manual_quotes_the_example_as_it_is():
    page = (EXAMPLE.parents[1] / "docs/extending.md").read_text("utf-8")
    sources = "".join(file.read_text("utf-8") for file in EXAMPLE.glob("*.py"))
    quoted = re.findall(r"```python\n(.*?)```", page, re.DOTALL)
    assert len(quoted) == 2
    assert [each for each in quoted if each not in sources] == []
