"""Small projects for fix mode: real torch models, and a stand-in that starts quickly."""

from textwrap import dedent

import pytest

from tests.plugin.projects import ROOT, Project

FIX = ("--accuracy-mode=fix", "--accuracy-yes")
MODEL = """\
import torch
from torch import nn
{top}

class Net(nn.Module):
    def __init__(self):
        super().__init__()
        self.up = nn.Linear(8, 16)
        self.norm = {norm}
        self.act = {act}
        self.down = nn.Linear(16, 8)
        {more}

    def forward(self, x):
        return {forward}


def build():
    torch.manual_seed(0)
    model = Net()
    {last}
"""
RIGHT = {
    "top": "",
    "norm": "nn.LayerNorm(16)",
    "act": "nn.LeakyReLU(0.1)",
    "more": "self.width = 8",
    "forward": "self.down(self.act(self.norm(self.up(x))))",
    "last": "return model.eval()",
}
WRONG_EPS = "nn.LayerNorm(16, eps=1e-2)"
TEST = """\
import numpy, pytest

X = numpy.random.default_rng(0).normal(size=(4, 8)).astype("float32")

@pytest.mark.accuracy(baseline="reference:build", target="port:build")
def test_port(accuracy):
    accuracy.compare(X)
"""
# Its result is worked out from port.py, with no framework to import.
QUICK_TEST = """\
import os, signal
import port
from tests.fix.results import compared, edit_of
from tests.plugin.projects import hand_in

def test_port(accuracy):
    edits = [edit_of(port.__file__, "1e-2", new="1e-5")] if port.EPS == 1e-2 else []
    hand_in(accuracy, compared(abs(port.EPS - 1e-5), edits=edits))
"""


def model(**changes):
    return MODEL.format(**RIGHT | changes)


class Port(Project):
    def files(self, **sources):
        for name, source in sources.items():
            (self.path / f"{name}.py").write_text(dedent(source), encoding="utf-8")
        self.pytester.makeini("[pytest]\npythonpath = .")
        return self

    def of_torch(self, both=None, **changes):
        both = both or {}
        return self.files(reference=model(**both), port=model(**both | changes), test_port=TEST)

    def quick(self, more_tests=""):
        return self.files(port="EPS = 1e-2\n", test_port=QUICK_TEST + dedent(more_tests))

    @property
    def source(self):
        return (self.path / "port.py").read_text(encoding="utf-8")

    def sources(self):
        paths = (path for path in self.path.rglob("*.py") if self.out not in path.parents)
        return {path: path.read_bytes() for path in paths}

    @property
    def fix(self):
        return self.report()["fix"]

    def added_lines(self):
        lines = self.fix["diff"].splitlines()[2:]
        return [line[1:].strip() for line in lines if line.startswith("+")]


@pytest.fixture
def port(pytester, monkeypatch):
    monkeypatch.setenv("PYTHONPATH", str(ROOT))
    monkeypatch.delenv("GITHUB_ACTIONS", raising=False)
    # `git apply` may change a file within the second, and keep its size.
    monkeypatch.setattr("sys.dont_write_bytecode", True)
    return Port(pytester)
