"""The edits that only a MindSpore port needs."""

import subprocess

import pytest

from tests.fix.projects import TEST, model

pytest.importorskip("pytest_accuracy.runtimes.torch.runtime", exc_type=ImportError)
pytest.importorskip("pytest_accuracy.runtimes.mindspore.runtime", exc_type=ImportError)
ops = pytest.importorskip("mindspore.ops")
REFERENCE = model(act="nn.Dropout(0.5)", forward="torch.sin(self.act(self.norm(self.up(x))))")
PORT = """\
from mindspore import nn, ops


class Net(nn.Cell):
    def __init__(self):
        super().__init__()
        self.up = nn.Dense(8, 16)
        self.norm = nn.LayerNorm((16,), epsilon=1e-5)
        self.act = nn.Dropout(p=0.5)
        self.down = nn.Dense(16, 8)

    def construct(self, x):
        return ops.sin(self.act(self.norm(self.up(x))))


def build():
    net = Net()
    net.set_train(False)
    return net
"""


def mended(port, source, reference=REFERENCE):
    test = TEST.replace('"port:build"', '"port:build", weights="copy"')
    assert port.files(reference=reference, port=source, test_port=test).run().ret == 1
    subprocess.run(["git", "apply", "out/fix.patch"], cwd=port.path, check=True)
    assert port.run().ret == 0
    return port.source


@pytest.mark.parametrize(("right", "wrong"), [(", epsilon=1e-5", ""), ("(False)", "()")])
def test_the_patch_restores_the_right_port(port, right, wrong):
    assert mended(port, PORT.replace(right, wrong)) == PORT


def test_a_wrong_operator_gives_way_to_its_mint_function(port, monkeypatch):
    # On a CPU no operator is known that only its twin mends, so the framework gets a wrong one.
    inside_mindspore = {"__name__": "mindspore.ops", "right": ops.sin}
    exec("def sin(input): return right(input) + right(input * 7) * 0.01", inside_mindspore)
    monkeypatch.setattr(ops, "sin", inside_mindspore["sin"])
    expected = PORT.replace("ops.sin", "mint.sin")
    assert mended(port, PORT) == expected.replace("ops\n", "ops\nfrom mindspore import mint\n")


def test_a_coarse_kernel_gives_way_to_its_mint_function(port, monkeypatch):
    # MindSpore's tanh is coarse on a CPU, and so is the twin, which is made exact here.
    inside_mindspore = {"__name__": "mindspore.mint", "tanh": ops.tanh}
    exec("def exact(input): return tanh(input.double()).float()", inside_mindspore)
    monkeypatch.setattr("mindspore.mint.tanh", inside_mindspore["exact"])
    source = PORT.replace("ops.sin(", "ops.tanh(5 * ")
    changed = mended(port, source, REFERENCE.replace("torch.sin(", "torch.tanh(5 * "))
    assert port.tests("out/previous")["test_port"]["root_causes"][0]["kind"] == "coarse_kernel"
    expected = source.replace("ops.tanh", "mint.tanh")
    assert changed == expected.replace("ops\n", "ops\nfrom mindspore import mint\n")
