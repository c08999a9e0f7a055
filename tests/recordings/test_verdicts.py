"""A recording judges what a live baseline does: all results, state, channels, ties and padding."""

import pytest

from tests.recordings.projects import ONE, RECORD, RECORDED, TWO, standing

MODEL = """\
import torch
from torch import nn


class Net(nn.Module):
    def __init__(self):
        super().__init__()
        torch.manual_seed(0)
        self.fc = nn.Linear(4, 4)
        self.register_buffer("total", torch.zeros(4))
        self.longest = 0

    def forward(self, x, attention_mask, cache):
        y = self.fc(x) + 0 * (1 - attention_mask[..., None])
        self.total += y[0, 0]
        self.longest = max(self.longest, x.shape[1])
        cache[0] = y[0, 0]
        place = torch.stack([1e7 + y[..., 0], y[..., 1].sigmoid()], -1)
        tied = torch.stack([y[0, :, 0], y[0, :, 0] * 1.0], -1)
        return {"y": y / self.longest, "place": place, "best": tied.argmax(-1), "label": "cat"}


def build():
    return Net().eval()
"""
TEST = """\
import numpy as np
import pytest

X = np.random.default_rng(0).standard_normal((2, 5, 4), np.float32)
MASK = np.array([[1, 1, 1, 1, 1], [1, 1, 0, 0, 0]], "f")


@pytest.mark.accuracy({models}, stateful=True)
def test_net(accuracy):
    for length in (5, 3):
        accuracy.compare(X[:, :length], MASK[:, :length], np.zeros((2, 4), "f"))
"""
WRONG = [
    ('"cat"', '"dog"'),
    ("self.total += y", "self.total -= y"),
    ("cache[0] = y[0, 0]", "pass"),
    ("y[..., 1].sigmoid()", "y[..., 1].sigmoid() * 1.1"),
    ("max(self.longest, x.shape[1])", "x.shape[1]"),
    ("0 * (1 - attention_mask[..., None])", "attention_mask[..., None]"),
]
RIGHT = [("0 * (1 -", "7 * (1 -"), ("* 1.0]", "* 1.0000002]")]


def verdicts_after(project, edits):
    for old, new in edits:
        project.write("port.py", MODEL).edit("port.py", old, new)
        yield project.run(RECORDED, "--accuracy-diagnosis-seconds=0")["verdict"]


@pytest.mark.parametrize("form", [[], ["--accuracy-compact"]], ids=["full", "compact"])
def test_a_recording_holds_all_that_a_call_returns_and_writes(project, form):
    project.start().write("original.py", MODEL).write("port.py", MODEL)
    project.write("test_it.py", TEST.format(models=TWO)).run(RECORD, *form)
    test = project.run(RECORDED)
    assert [(each["verdict"], each["warnings"]) for each in test["checks"]] == [("pass", [])] * 2
    assert list(verdicts_after(project, WRONG)) == ["fail"] * len(WRONG)
    assert list(verdicts_after(project, RIGHT)) == ["pass"] * len(RIGHT)


def test_state_is_carried_on_with_the_recorded_weights(project):
    project.start().write("original.py", MODEL).write("port.py", MODEL)
    project.edit("port.py", "manual_seed(0)", "manual_seed(1)")
    project.write("test_it.py", TEST.format(models=f'{TWO}, weights="copy"'))
    for name in ("original.py", "port.py"):
        project.edit(name, "self.longest = 0", "self.longest, self.seen = 0, []")
        project.edit(name, "cache[0] = y[0, 0]", "self.seen.append(y.sum()); y = y + self.seen[0]")
    project.run(RECORD)
    assert project.run(RECORDED)["verdict"] == "pass"


def test_a_model_that_loses_precision_fails_its_own_recording(project):
    project.start(ONE).edit("port.py", "return model", "return model.bfloat16().float()")
    project.edit("port.py", "self.blocks(x)", "self.blocks(x.to(self.head.weight.dtype))")
    project.run(RECORD)
    project.edit("port.py", ".float()", "")
    causes = standing(project.run())
    assert "now computes in bfloat16, and it was recorded in float32" in causes[-1]["summary"]
    project.edit("test_it.py", ONE, f'{ONE}, dtype=Pair(None, "bfloat16")')
    assert project.run()["verdict"] == "pass"
