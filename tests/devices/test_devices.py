"""What needs no accelerator, not even a stand-in."""

import warnings
from functools import partial

import mindspore as ms
import numpy as np
import pytest
import torch
from torch import nn

from pytest_accuracy import cli
from pytest_accuracy.checks.context import Context
from pytest_accuracy.checks.forward.check import compare
from pytest_accuracy.errors import CannotCheck
from pytest_accuracy.runtimes import registry
from pytest_accuracy.settings import Settings
from tests.devices import outcomes
from tests.devices.ascend import as_if_on_ascend
from tests.devices.outcomes import only_cause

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


def cuda(monkeypatch, capability):
    """Only what torch tells of a card. Its switches exist on every build."""
    monkeypatch.setattr(torch.cuda, "is_available", lambda: True)
    monkeypatch.setattr(torch.cuda, "is_initialized", lambda: True)
    monkeypatch.setattr(torch.cuda, "get_device_name", lambda: "A card")
    monkeypatch.setattr(torch.cuda, "get_device_capability", lambda: capability)
    return registry.named("torch")


@pytest.mark.parametrize(
    ("capability", "override", "is_on"),
    [((8, 0), "1", True), ((12, 0), "1", True), ((7, 5), "1", False), ((9, 0), "0", False)],
)
def test_tf32_counts_only_where_it_has_an_effect(monkeypatch, capability, override, is_on):
    monkeypatch.setenv("NVIDIA_TF32_OVERRIDE", override)
    names = [each.name for each in cuda(monkeypatch, capability).shortcuts("cuda:0")]
    assert names == ["torch.backends.cudnn.allow_tf32"] * is_on


@pytest.mark.parametrize("precision", ["high", "medium"])
def test_each_switch_is_turned_off_and_put_back(monkeypatch, precision):
    runtime = cuda(monkeypatch, (9, 0))

    def state():
        return torch.get_float32_matmul_precision(), runtime.switches()

    torch.set_float32_matmul_precision(precision)
    try:
        before = state()
        assert len(runtime.shortcuts("cuda:0")) == 2
        for device in ("cuda:0", "cpu"):
            for switch in runtime.shortcuts(device):
                with switch.off():
                    assert switch.name not in [each.name for each in runtime.shortcuts(device)]
                    torch.get_float32_matmul_precision()  # It raises in a mixed state.
                assert state() == before
    finally:
        torch.set_float32_matmul_precision("highest")


@pytest.mark.filterwarnings("ignore:.*deterministic")
def test_an_operation_that_is_never_deterministic_does_not_end_that_experiment():
    with registry.named("torch").deterministically():
        assert torch.zeros(2).put_(torch.tensor([1]), torch.ones(1)).tolist() == [0, 1]
    assert not torch.are_deterministic_algorithms_enabled()


@pytest.mark.parametrize(
    ("soc", "mode", "words"),
    [
        ("ascend910b", "", ["hf32"]),
        ("ascend910b", "force_fp16", ["fp16", "fp16"]),
        ("ascend910b", "must_keep_origin_dtype", []),
        ("ascend910", "", ["fp16", "fp16"]),
    ],
)
def test_the_settings_of_mindspore_on_ascend_are_recorded(monkeypatch, soc, mode, words):
    as_if_on_ascend(monkeypatch, soc, mode)
    monkeypatch.setenv("MS_ASCEND_CHECK_OVERFLOW_MODE", "SATURATION_MODE")
    runtime = registry.named("mindspore")
    found = runtime.environment()
    assert (found.devices, found.switches["overflow"]) == (["Ascend:2"], "saturation")
    assert [each.word for each in runtime.shortcuts("Ascend:2")] == words
    assert not any(each.off for each in runtime.shortcuts("Ascend:2"))


@pytest.mark.parametrize(("soc", "mode"), [("ascend910b", "inf_nan"), ("ascend310p", "saturation")])
def test_some_cards_always_saturate(monkeypatch, soc, mode):
    as_if_on_ascend(monkeypatch, soc)
    assert registry.named("mindspore").switches()["overflow"] == mode


@pytest.mark.filterwarnings("error")
def test_a_flag_that_torch_calls_deprecated_is_read_quietly(monkeypatch):
    flag = property(lambda _: warnings.warn("deprecated", stacklevel=1) or True)
    with monkeypatch.context() as patch:
        patch.setattr(torch.backends, "cudnn", type("Cudnn", (), {"allow_tf32": flag})())
        assert cuda(patch, (9, 0)).switches()["torch.backends.cudnn.allow_tf32"] == "True"


def test_a_kernel_of_mindspore_on_ascend_is_proven_in_numpy(monkeypatch):
    as_if_on_ascend(monkeypatch)
    cause = only_cause(outcomes.compare(10 * X, baseline=nn.Tanh, target=ms.nn.Tanh))
    assert (cause.kind, cause.status, cause.operator) == ("device_kernel", "validated", "tanh")
    # MindSpore's GELU is the tanh form by default, and that is the port's doing.
    cause = only_cause(outcomes.compare(X, baseline=nn.GELU, target=ms.nn.GELU))
    assert cause.domain == "api_parameters"


def test_hf32_that_mindspore_cannot_switch_off_is_suspected_and_can_be_accepted(monkeypatch):
    as_if_on_ascend(monkeypatch)
    exact = ms.nn.Conv2d.construct
    monkeypatch.setattr(ms.nn.Conv2d, "construct", lambda self, x: exact(self, x) * 1.0002)
    sides = {
        "baseline": lambda: nn.Conv2d(4, 4, 1, bias=False).eval(),
        "target": partial(ms.nn.Conv2d, 4, 4, 1),
        "weights": "copy",
    }
    cause = only_cause(outcomes.compare(X.reshape(1, 4, 8, 8), **sides))
    assert (cause.status, cause.operator) == ("suspected", "hf32")
    assert "conv_allow_hf32(False)" in cause.fix.hint
    assert outcomes.compare(X.reshape(1, 4, 8, 8), accept=cause.accept, **sides).verdict == "pass"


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
