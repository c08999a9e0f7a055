"""What the first release recorded in format 1 is read, and judged, by every later one."""

import re
import shutil
from pathlib import Path

import msgspec
import pytest

from pytest_accuracy.checks.metrics.recorded import Scores
from pytest_accuracy.recordings.manifest import Manifest
from pytest_accuracy.recordings.pool import Reference
from pytest_accuracy.recordings.steps import Steps
from tests.recordings.projects import RECORDED, ROOT, standing

# No generator is used, since none promises the same numbers in a later version.
MODEL = """\
import torch
from torch import nn


class Net(nn.Module):
    def __init__(self):
        super().__init__()
        self.mix = nn.Linear(4, 4)
        self.norm = nn.BatchNorm1d(4, eps=1e-5)
        self.drop = nn.Dropout(0.1)
        self.head = nn.Linear(4, 3)
        for start, each in enumerate(self.parameters()):
            each.data = ((torch.arange(each.numel()) + start) ** 2 % 11 / 8 - 0.6).view_as(each)

    def forward(self, x, mask=0.0):
        return self.head(x + self.drop(self.norm(self.mix(x)))) * 1.5 + mask


def build():
    return Net().eval()


def optimizer(model):
    return torch.optim.SGD(model.parameters(), lr=0.01, momentum=0.9)


def loss(model, batch):
    return nn.functional.mse_loss(model(batch), batch[:, :3])
"""
TESTS = """\
import numpy as np
import pytest

pytestmark = pytest.mark.accuracy(baseline="original:build", target="port:build")
X = (np.arange(24, dtype="f4").reshape(6, 4) ** 2 % 13 - 6) / 4


def test_full(accuracy):
    accuracy.compare(X)


def test_compact(accuracy):
    accuracy.compare(np.tile(X, (400, 1)), mask=np.array([0, 0, -1e4], "f4"))


def test_train(accuracy):
    accuracy.train([X, X / 2], optimizer="port:optimizer", loss="port:loss")


def test_metric(accuracy):
    accuracy.metric("accuracy", {"all": [1] * 40, "few": 0.5})
"""


@pytest.fixture
def recorded(project):
    shutil.copytree(Path(__file__).with_name("format_1"), project.path / "baselines")
    return project.write("port.py", MODEL).write("test_it.py", TESTS)


def test_the_same_model_passes(recorded):
    recorded.run(RECORDED)
    recorded.result.assert_outcomes(passed=4)


@pytest.mark.parametrize(
    ("test", "old", "new", "status", "words"),
    [
        ("full", "* 1.5", "* 2.5", "validated", "1.5"),
        ("compact", "* 1.5", "* 1.501", "suspected", "output of Net"),
        ("train", "momentum=0.9", "momentum=0.5", "validated", "momentum=0.9"),
        ("train", "x + self.drop(", "self.drop(x + ", "validated", "another tensor"),
    ],
)
def test_a_fault_is_found(recorded, test, old, new, status, words):
    (cause,) = standing(recorded.edit("port.py", old, new).run(RECORDED, "-k", test))
    assert (cause["status"], words in cause["summary"]) == (status, True), cause


def test_the_manual_names_every_stored_field():
    page = (ROOT / "docs/recordings.md").read_text(encoding="utf-8")
    named = set(re.findall(r"`(\w+)", page.partition("## The format")[2]))
    _, stored = msgspec.json.schema_components([Manifest, Reference, Steps, Scores])
    del stored["Environment"]  # It is report.json's.
    assert {field for each in stored.values() for field in each.get("properties", ())} <= named
