"""A small user's project whose model and test can be edited between runs."""

import json
from pathlib import Path

import pytest

from pytest_accuracy.cli import main

ROOT = Path(__file__).parents[2]
MODEL = """\
import torch
from torch import nn


class Block(nn.Module):
    def __init__(self):
        super().__init__()
        self.norm = nn.LayerNorm(16, eps=1e-5)
        self.mix = nn.Linear(16, 16)

    def forward(self, x):
        update = self.mix(self.norm(x))
        gate = torch.sigmoid(update * 1.702)
        return x + update * gate


class Net(nn.Module):
    def __init__(self):
        super().__init__()
        self.blocks = nn.Sequential(Block(), Block())
        self.head = nn.Linear(16, 4)

    def forward(self, x, scale=1.0):
        return self.head(self.blocks(x)) * scale


def build():
    torch.manual_seed(0)
    model = Net().eval()
    return model
"""
TEST = """\
import numpy as np
import pytest
from pytest_accuracy import Pair

X = np.random.default_rng(0).standard_normal((3, 5, 16), np.float32)


@pytest.mark.accuracy({models})
def test_net(accuracy):
    accuracy.compare(X)
"""
ONE = 'target="port:build"'
TWO = 'baseline="original:build", target="port:build"'
RECORD, RECORDED = "--accuracy-record", "--accuracy-baseline=recorded"
MANIFEST = "baselines/test_it/test_net.compare.yaml"


class Project:
    def __init__(self, pytester):
        self.pytester, self.path = pytester, pytester.path
        self.manifest = self.path / MANIFEST

    def start(self, models=TWO):
        self.write("original.py", MODEL).write("port.py", MODEL).write("pytest.ini", "[pytest]\n")
        return self.write("test_it.py", TEST.format(models=models))

    def write(self, name, text):
        (self.path / name).write_text(text, encoding="utf-8")
        return self

    def edit(self, name, old, new):
        text = (self.path / name).read_text(encoding="utf-8")
        assert old in text
        return self.write(name, text.replace(old, new))

    def run(self, *arguments):
        """Returns the first test's entry in the report."""
        self.result = self.pytester.runpytest_inprocess("-rs", *arguments)
        self.output = self.result.stdout.str()
        return self._first_test()

    def compare(self, *arguments):
        self.status = main(["compare", *map(str, arguments)])
        return None if self.status == 2 else self._first_test()

    def stored(self):
        files = (path for path in (self.path / "baselines").rglob("*") if path.is_file())
        return {path: path.read_bytes() for path in files}

    def _first_test(self):
        report = json.loads((self.path / "out/report.json").read_text(encoding="utf-8"))
        return next(iter(report["tests"]), None)


def standing(test):
    return [cause for cause in test["root_causes"] if cause["status"] != "refuted"]


@pytest.fixture
def project(pytester, monkeypatch):
    monkeypatch.delenv("GITHUB_ACTIONS", raising=False)
    monkeypatch.setattr("sys.dont_write_bytecode", True)  # An edit within a second is missed.
    pytester.syspathinsert()
    return Project(pytester)
