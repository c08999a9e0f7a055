"""What needs no accelerator, not even a stand-in."""

from functools import partial
from types import SimpleNamespace

import mindspore as ms
import numpy as np
import pytest
import torch
from torch import nn

from pytest_accuracy import Tolerance, cli
from pytest_accuracy.checks.context import Context
from pytest_accuracy.checks.forward.check import compare
from pytest_accuracy.checks.forward.judging import compare_sides
from pytest_accuracy.errors import CannotCheck
from pytest_accuracy.runtimes import registry
from pytest_accuracy.runtimes.torch import switches
from pytest_accuracy.settings import Settings

X = np.random.default_rng(0).standard_normal((4, 64), np.float32)


@pytest.mark.parametrize(
    ("runtime", "reason"),
    [
        ("torch:cuda:63", "cuda:63 is absent"),
        ("torch_npu:63", "torch_npu cannot be imported|npu:63 is absent"),
        ("mindspore:Ascend:63", "cannot use the device Ascend:63"),
    ],
)
def test_an_absent_device_is_an_error_with_its_reason(runtime, reason):
    model = partial(ms.nn.Dense if "mindspore" in runtime else nn.Linear, 64, 2)
    with pytest.raises(CannotCheck, match=reason):
        compare(Context(Settings(baseline=model, target_runtime=runtime)), X)


@pytest.mark.parametrize(
    ("tolerance", "verdict"), [("auto", "fail"), (Tolerance(floors=30), "pass")]
)
def test_torch_npu_against_ascend_must_be_exact_unless_told_otherwise(tolerance, verdict):
    settings = Settings(
        baseline=lambda: nn.Sequential(nn.Linear(64, 64), nn.Tanh()).eval(),
        target=lambda: ms.nn.SequentialCell(ms.nn.Dense(64, 64), ms.nn.Tanh()),
        weights="copy",
        tolerance=tolerance,
    )
    with Context(settings).sides((X,), {}) as sides:
        assert compare_sides(sides).verdict == "pass"
        for side, device in ((sides.baseline, "npu:0"), (sides.target, "Ascend:0")):
            for weight in side.structure.weights:
                weight.device = device
        result = compare_sides(sides)
    assert result.verdict == verdict
    assert all(cause.domain != "framework" for cause in result.root_causes)
    assert any("'exact'" in note for note in result.notes) == (verdict == "fail")


def test_tf32_is_switched_off_and_put_back():
    before = torch.backends.cudnn.allow_tf32
    (switch,) = [each for each in switches.shortcuts("cuda") if "cudnn" in each.name]
    assert switch.is_on == before
    with switch.off():
        assert not torch.backends.cudnn.allow_tf32
    assert torch.backends.cudnn.allow_tf32 == before


def test_the_settings_of_mindspore_on_ascend_are_recorded(monkeypatch):
    chosen = SimpleNamespace(matmul_allow_hf32=lambda: "", conv_allow_hf32=lambda: "")
    home = ms.device_context.ascend.op_precision
    settings = SimpleNamespace(get_instance=lambda: chosen)
    monkeypatch.setattr(home, "AscendOpPrecisionConf", settings, raising=False)
    monkeypatch.setattr(ms, "get_current_device", lambda: ("Ascend", 2))
    monkeypatch.setenv("MS_ASCEND_CHECK_OVERFLOW_MODE", "SATURATION_MODE")
    found = registry.named("mindspore").environment()
    assert (found.devices, found.switches["overflow"]) == (["Ascend:2"], "saturation")
    on = [name for name, value in found.switches.items() if value == "True"]
    assert on == [f"{home.__name__}.conv_allow_hf32"]


def test_mindspore_qualifies_on_the_cpu(capsys):
    assert cli.main(["qualify", "mindspore:CPU"]) == 0, capsys.readouterr().out
    assert capsys.readouterr().out.count("ok     ") == 7


def test_a_device_with_a_wrong_kernel_does_not_qualify(monkeypatch, capsys):
    monkeypatch.setattr(ms.nn.Flatten, "construct", lambda _, x: x.reshape(4, -1) * 1.01)
    assert cli.main(["qualify", "mindspore:CPU"]) == 1
    assert "NOT qualified" in capsys.readouterr().out


def test_an_output_of_zeros_is_no_pass():
    def silent():
        model = nn.Linear(64, 2, bias=False).eval()
        model.weight.data.zero_()
        return model

    result = compare(Context(Settings(baseline=silent, target=silent)), X)
    assert result.verdict == "error"
    assert "all zeros" in result.headline
