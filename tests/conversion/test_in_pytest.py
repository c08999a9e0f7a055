import re

import torch
from safetensors.torch import load_file

from pytest_accuracy.errors import CannotCheck
from tests.fix.projects import FIX
from tests.recordings.projects import RECORD, RECORDED

MIX = {"more": "self.mix = nn.Linear(8, 8)", "forward": "self.mix(self.down(self.up(x)))"}
TWO_MISTAKES = """model.mix.weight.data = model.mix.weight.data.T.clone()
    torch.seed(), model.up.reset_parameters()
    return model.eval()"""
MORE_TESTS = """

@pytest.mark.accuracy(baseline="reference:build", target="port:build")
def test_other_inputs_and_a_later_check(accuracy):
    accuracy.compare(X[:2])
    accuracy.compare(X * 2)

@pytest.mark.accuracy(baseline="reference:build", target="port:build")
def test_convert(accuracy):
    accuracy.convert("converted.safetensors", X)
"""


def test_a_recorded_baseline_is_converted_and_strictness_withholds_the_file(project):
    project.start().edit("test_it.py", "compare(X)", "convert('port.safetensors', X)")
    project.edit("port.py", "import torch", "import torch, absent").edit("port.py", "(0)", "(1)")
    assert project.run(RECORD)["verdict"] == "skip"
    project.edit("port.py", ", absent", "").write("original.py", "raise SystemExit")
    project.edit(
        "port.py",
        "    return model",
        "    model.register_buffer('own', torch.rand(2))\n    return model",
    )
    assert project.run(RECORDED, "--accuracy-strict")["verdict"] == "fail"
    assert not list(project.path.glob("*.safetensors"))
    assert project.run(RECORDED)["verdict"] == "pass"
    assert "converted: port.safetensors. Load it with `model.load_state_dict(" in project.output
    torch.manual_seed(0)
    first = load_file(project.path / "port.safetensors")["blocks.0.mix.weight"]
    assert torch.equal(first, torch.nn.Linear(16, 16).weight)
    assert "Name in the checkpoint" in (project.path / "out/report.html").read_text("utf-8")


def test_fix_mode_writes_a_verified_copy_that_mends_the_target(port):
    port.of_torch(MIX, last=TWO_MISTAKES)
    port.files(test_port=(port.path / "test_port.py").read_text() + MORE_TESTS)
    port.run("-k", "not convert")
    assert not (port.out / "checkpoints").exists()
    sources, printed = port.sources(), port.run(FIX[0]).stdout.str()
    (copy,) = (port.out / "checkpoints").iterdir()
    assert (port.fix["status"], port.fix["files"]) == ("written", [f"out/checkpoints/{copy.name}"])
    assert (port.fix["verification"]["outcome"], len(port.fix["tests"])) == ("zero-gap", 2)
    assert port.sources() == sources
    loading = re.search(r"as in `(.*)`", printed)[1]
    typed = f"import safetensors.torch\n    {loading}\n    return model"
    port.files(port=port.source.replace("return model", typed))
    assert port.run("-k", "not convert").ret == 0


def test_a_copy_that_does_not_verify_is_deleted(port, monkeypatch):
    def dies(*_):
        raise CannotCheck("It died.")

    monkeypatch.setattr("pytest_accuracy.plugin.fix_mode.steps.rerun", dies)
    port.of_torch(MIX, last=TWO_MISTAKES).run(*FIX)
    assert (port.fix["status"], list((port.out / "checkpoints").iterdir())) == ("rolled_back", [])
    assert port.tests()["test_port"]["root_causes"][0]["fix"]["checkpoint"] is None
