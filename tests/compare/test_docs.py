"""The first examples of the README and the manual run as they are printed. They need only torch."""

import json
import re
import shutil
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
MODELS = """
import torch
from torch import nn

def build_baseline():
    return nn.Sequential(nn.Linear(8, 8), nn.GELU()).eval()

def build_target():
    return nn.Sequential(nn.Sequential(nn.Linear(8, 8)), nn.GELU(approximate={form!r})).eval()
"""


@pytest.mark.parametrize("page", ["README.md", "docs/ports.md"])
@pytest.mark.parametrize(("form", "verdict"), [("none", "pass"), ("tanh", "fail")])
def test_the_first_example(pytester, page, form, verdict):
    example = re.search(r"```python\n(.*?)```", (ROOT / page).read_text("utf-8"), re.DOTALL)[1]
    pytester.makepyfile(models=MODELS.format(form=form), test_port=example)
    pytester.syspathinsert()
    run = pytester.runpytest_inprocess()
    (test,) = json.loads((pytester.path / "out/report.json").read_text("utf-8"))["tests"]
    assert (test["verdict"], run.ret) == (verdict, int(verdict == "fail"))
    assert [cause["source"] for cause in test["root_causes"]] == ["models.py:8"] * run.ret
    assert "pytest_accuracy/" not in run.stdout.str()


def test_every_page_is_listed_and_every_link_leads_somewhere():
    readme = (ROOT / "README.md").read_text("utf-8")
    pages = sorted((ROOT / "docs").glob("*.md"))
    assert [page.name for page in pages if f"(docs/{page.name})" not in readme] == []
    for page in [ROOT / "README.md", *pages]:
        links = re.findall(r"\]\((?!https?:|#)([\w./-]+)", page.read_text("utf-8"))
        assert [link for link in links if not (page.parent / link).exists()] == [], page.name


def test_the_walkthrough_ends_green(pytester):
    page, demo = (ROOT / "docs/walkthrough.md").read_text("utf-8"), pytester.path / "demo"
    shutil.copytree(ROOT / "examples/demo", demo)
    printed = pytester.runpytest_inprocess("demo", "--accuracy-baseline=torch").stdout.str()
    for line in re.search(r"```text\n(.*?)```", page, re.DOTALL)[1].splitlines():
        assert line.strip().partition(" goes from")[0] in printed
    port, test = demo / "port.py", demo / "test_vit.py"
    fixed = port.read_text().replace("axis=2", "axis=-1")
    port.write_text(fixed.replace("GELU()", "GELU(approximate=False)"))
    test.write_text(test.read_text().replace("compare", "explore"))
    assert pytester.runpytest_inprocess("demo", "-o", "accuracy_cases=4").ret == 0
