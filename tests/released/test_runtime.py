"""An adapter that was written for the first release still compares and diagnoses."""

import json
import shutil
from pathlib import Path

from tests.engine.outside import run_with_adapter

TESTS = """
import numpy as np, pytest, toy

class Net(toy.Layer):
    def __init__(self, gain=0.5):
        super().__init__()
        self.linear, self.gain = toy.Linear(6, 3), gain

    def forward(self, x):
        return (self.linear(x) * self.gain).tanh()

@pytest.mark.parametrize("gain", [0.5, 0.6])
def test_it(accuracy, gain):
    sides = accuracy.using(baseline=Net, target=lambda: Net(gain), weights="copy")
    sides.compare(np.ones((2, 6), "f4"))
"""


def test_a_released_subclass_of_runtime_works(pytester, monkeypatch):
    shutil.copy(Path(__file__).with_name("first_runtime.py"), pytester.path)
    pytester.makepyfile(test_it=TESTS)
    run_with_adapter(pytester, monkeypatch, "first_runtime:FirstRuntime", "test_it.py")
    right, wrong = json.loads((pytester.path / "out/report.json").read_bytes())["tests"]
    assert (right["verdict"], wrong["verdict"]) == ("pass", "fail")
    assert right["baseline"]["versions"]["toy"] == "1"
    cause = wrong["root_causes"][0]
    assert (cause["status"], "gain" in cause["summary"]) == ("validated", True)
