"""What torch_npu's source says of a card, tried on the stand-in. test_npu.py runs these."""

from functools import partial

import numpy as np
import pytest
import torch
import torch_npu
from torch import nn
from torch.nn import functional

from pytest_accuracy import Accuracy, AccuracyError, Pair, Spec, cli
from pytest_accuracy.checks.context import Context
from pytest_accuracy.checks.forward import check as forward
from pytest_accuracy.recordings.folder import RecordingFolder
from pytest_accuracy.results.causes import largest_entries
from pytest_accuracy.results.check import Environment
from pytest_accuracy.runtimes import registry
from pytest_accuracy.runtimes.live.model import Model
from pytest_accuracy.settings import Settings
from tests.devices.outcomes import only_cause

X = 2 * np.random.default_rng(0).standard_normal((4, 16), np.float32)
IMAGES = X.reshape(1, 1, 8, 8)
aten = torch.ops.aten


def run(check, *args, on="target", keywords=None, **settings):
    context = Context(Settings(**{f"{on}_runtime": "torch_npu"} | settings))
    try:
        return getattr(Accuracy._within(context), check)(*args, **keywords or {})
    except AccuracyError as error:
        return error.result


compare, operator = partial(run, "compare"), partial(run, "operator")


class Mlp(nn.Module):
    def __init__(self, activation=functional.gelu):
        super().__init__()
        torch.manual_seed(0)
        self.up, self.activation = nn.Linear(16, 16), activation

    def forward(self, x):
        return self.activation(self.up(x))


def convolution():
    torch.manual_seed(0)
    return nn.Conv2d(1, 4, 3).eval()


@pytest.mark.parametrize("on", ["target", "baseline"])
@pytest.mark.parametrize("activation", [functional.gelu, nn.GELU()], ids=["function", "layer"])
def test_gelu_is_the_frameworks_doing_and_each_advice_works(activation, on, monkeypatch):
    sides = {"baseline": partial(Mlp, activation), "target": partial(Mlp, activation), "on": on}
    cause = only_cause(compare(X, **sides))
    assert (cause.kind, cause.status, cause.domain) == ("device_kernel", "validated", "framework")
    assert f"The {on}'s code is right" in cause.summary
    assert "TORCH_NPU_USE_COMPATIBLE_IMPL=1" in cause.fix.hint
    assert compare(X, accept=cause.accept, **sides).verdict == "pass"
    monkeypatch.setenv("TORCH_NPU_USE_COMPATIBLE_IMPL", "1")
    assert compare(X, **sides).verdict == "pass"


def test_accepting_gelu_lets_no_fault_beside_it_through():
    target = partial(Mlp, lambda x: functional.gelu(x) * 1.0001)
    assert compare(X, baseline=Mlp, target=target, accept={"gelu": 1e-2}).verdict == "fail"


@pytest.mark.parametrize(
    ("kernel", "activation", "spoil"),
    [
        (aten.sin.default, torch.sin, lambda result: result * 1.1),
        (aten.argmax.default, lambda x: x + x.argmax(-1, True), lambda result: result + 1),
    ],
    ids=["floats", "indices"],
)
def test_a_kernel_that_the_catalogue_does_not_know(kernel, activation, spoil, monkeypatch, capsys):
    monkeypatch.setitem(torch_npu.KERNELS, kernel, lambda *a, **k: spoil(kernel(*a, **k)))
    result = compare(X, baseline=partial(Mlp, activation))
    cause = only_cause(result)
    assert (cause.kind, cause.status) == ("device_kernel", "validated")
    assert cause.operator == kernel.__name__.partition(".")[0]
    exec(result.files[cause.repro], {})
    assert float(capsys.readouterr().out.split()[-1]) > 0.01


def attend(x, scale=None):
    x = x.reshape(1, 1, 4, 16)
    return functional.scaled_dot_product_attention(x / 4, x / 4, x, scale=scale)


def test_attention_is_traced_in_steps_and_a_wrong_fused_kernel_is_named(monkeypatch):
    runtime, seen = registry.named("torch_npu"), []
    x = runtime.to_tensor(X)
    with runtime.intercept_kernels(lambda k: (seen.append(k.name), k.run(k.arguments))[1]):
        attend(x)
    assert any("softmax" in name for name in seen)
    fused = aten.scaled_dot_product_attention.default
    monkeypatch.setitem(torch_npu.KERNELS, fused, lambda *a, **k: fused(*a, **k) * 1.001)
    cause = only_cause(compare(X, baseline=partial(Mlp, attend)))
    assert (cause.status, cause.operator) == ("validated", "attention")
    assert compare(X, baseline=partial(Mlp, attend), accept=cause.accept).verdict == "pass"


def test_an_unstable_formula_is_shown_with_no_float64_on_the_card():
    def variance(x):
        x = x + 100
        return (x * x).mean(-1) - x.mean(-1) ** 2

    sides = {"baseline": partial(Mlp, lambda x: x.var(-1, False)), "target": partial(Mlp, variance)}
    cause = only_cause(compare(X, **sides))
    assert cause.proof, cause.summary
    assert cause.domain != "framework"


class Halved(Mlp):
    def __init__(self, gain=1.0):
        super().__init__(torch.relu)
        self.gain = gain
        self.up.half()

    def forward(self, x):
        return super().forward(x.to(torch.float16)).to(torch.float32) * self.gain


def test_a_cast_that_arrives_whole_is_ignored_in_the_float32_look():
    baseline = partial(Mlp, torch.relu)
    assert compare(X, baseline=baseline, target=Halved).verdict == "pass"
    assert compare(X, baseline=baseline, target=partial(Halved, 1.0002)).verdict == "fail"


@pytest.mark.parametrize(
    ("setting", "word"),
    [
        ("torch.npu.matmul.allow_hf32 = True", "hf32"),
        ("torch.npu.matmul.cube_math_type = torch.npu.CubeMathType.USE_FP16", "fp16"),
        ("torch.npu.set_option({'ACL_PRECISION_MODE': 'allow_fp32_to_fp16'})", "fp16"),
    ],
)
@pytest.mark.parametrize(
    "check",
    [partial(compare, X, baseline=partial(Mlp, torch.relu)), partial(operator, torch.mm, X, X.T)],
    ids=["compare", "operator"],
)
def test_a_switch_is_named_and_both_pieces_of_advice_work(setting, word, check, monkeypatch):
    monkeypatch.setattr(torch.npu, "matmul", type(torch.npu.matmul)(**vars(torch.npu.matmul)))
    monkeypatch.setattr(torch_npu.card, "options", {})
    exec(setting)
    before = registry.named("torch_npu").switches()
    cause = only_cause(check())
    assert (cause.status, cause.domain, list(cause.accept)) == ("validated", "config", [word])
    assert registry.named("torch_npu").switches() == before
    assert check(accept=cause.accept).verdict == "pass"
    exec(cause.fix.hint.removeprefix("Set ").partition(" before")[0])
    assert check().verdict == "pass"


def test_accepting_a_switch_lets_no_wrong_operator_through():
    kernel = np.ones((2, 1, 3, 3), np.float32) / 3
    wrong = Pair(functional.conv2d, lambda x, y: functional.conv2d(x, y) * 1.0005)
    assert operator(functional.conv2d, IMAGES, kernel, accept={"hf32": 5e-3}).verdict == "pass"
    assert operator(wrong, IMAGES, kernel, accept={"hf32": 5e-3}).verdict == "fail"


def test_accepting_a_switch_needs_the_gap_to_close_without_it(monkeypatch):
    def build(gain=1.0):
        first, last = convolution(), nn.Conv2d(4, 4, 3)
        last._conv_forward = lambda *args: nn.Conv2d._conv_forward(last, *args) * gain
        return nn.Sequential(first, last).eval()

    sides = {"baseline": build, "accept": {"hf32": 1e-3}}
    assert compare(IMAGES, **sides).verdict == "pass"
    monkeypatch.setattr(Settings, "experiments", 1)  # The first layer uses them up.
    assert compare(IMAGES, target=partial(build, 1.0005), experiments=1, **sides).verdict == "fail"


def test_a_kernel_of_the_baselines_card_does_not_count_as_rounding():
    def activation(x, gain=1.0):
        return functional.gelu(0.3 * x) * gain

    sides = {"baseline": partial(Mlp, activation), "baseline_runtime": "torch_npu"}
    target = partial(Mlp, partial(activation, gain=1.0001))
    assert compare(0.3 * X, target=target, **sides).verdict == "fail"


def test_one_setting_for_the_host_and_the_card_is_blamed_on_the_card(monkeypatch):
    """As with CUDA, whose TF32 follows the call that also gives some processors bfloat16."""

    class Matmul:
        cube_math_type = None
        allow_hf32 = property(
            lambda _: torch.get_float32_matmul_precision() != "highest",
            lambda _, on: torch.set_float32_matmul_precision("medium" if on else "highest"),
        )

    monkeypatch.setattr(torch.npu, "matmul", Matmul())
    monkeypatch.setattr(torch.npu.matmul, "allow_hf32", True)
    causes = compare(X, baseline=partial(Mlp, torch.relu)).root_causes
    assert "hf32" in [each.operator for each in causes if each.status == "validated"]


def test_a_product_with_a_vector_follows_the_matmul_switch(monkeypatch):
    monkeypatch.setattr(torch.npu.matmul, "allow_hf32", True)
    assert operator(torch.mv, X, X[0], accept={"hf32": 5e-3}).accepted


def test_operator_knows_gelu_and_leaves_float64_out():
    assert "tanh form" in only_cause(operator(functional.gelu, X)).fix.hint
    cells = {each.dtype: each for each in operator(torch.neg, Spec()).cells}
    assert (cells["float32"].status, cells["float64"].status) == ("pass", "skip")
    assert "does not compute in float64" in cells["float64"].reason
    assert "does not compute in float64" in compare(X, baseline=Mlp, dtype="float64").headline


def test_an_older_card_is_named_and_qualifies(monkeypatch, capsys):
    monkeypatch.setattr(torch_npu.card, "soc_version", torch_npu.ASCEND_910A)
    cause = only_cause(compare(IMAGES, baseline=convolution))
    assert (cause.status, cause.domain, cause.operator) == ("validated", "framework", "fp16")
    assert operator(torch.mm, X, X.T, accept=only_cause(operator(torch.mm, X, X.T)).accept).accepted
    assert cli.main(["qualify", "torch_npu"]) == 0
    said = capsys.readouterr().out
    assert 'accept={"fp16"' in said
    assert "does not compute in bfloat16" in said


def test_transfer_to_npu_makes_no_second_card(monkeypatch):
    torch_npu.transfer_to_npu(monkeypatch.setattr)
    found = registry.named("torch:cuda").environment()
    assert (found.runtime, found.devices) == ("torch:npu:0", ["cpu", "npu:0"])
    assert not [name for name in found.switches if "tf32" in name]


def test_training_passes_with_hf32_accepted_though_it_flips_a_relu():
    def build():
        torch.manual_seed(0)
        return nn.Sequential(nn.Conv2d(3, 16, 3), nn.ReLU(), nn.Conv2d(16, 2, 3))

    batch = np.random.default_rng(0).standard_normal((4, 3, 24, 24), np.float32)
    keywords = {
        "optimizer": lambda model: torch.optim.SGD(model.parameters(), 0.1, foreach=False),
        "loss": lambda model, x: (model(x) * x[:, :2, 4:, 4:]).mean(),
    }
    result = run("train", [batch], keywords=keywords, baseline=build, accept={"hf32": 1e-3})
    assert result.verdict == "pass", result.root_causes


@pytest.mark.parametrize("form", ["full", "compact"])
def test_a_tf32_recording_against_hf32_names_both(form, monkeypatch, tmp_path):
    def check(is_recording, **settings):
        folder = RecordingFolder(tmp_path, "t.py::test", is_recording=is_recording, form=form)
        context = Context(Settings(baseline=convolution, **settings), recordings=folder)
        return forward.compare(context, IMAGES)

    def tf32(x):
        return (x.contiguous().view(torch.int32) & ~0x1FFF).view(torch.float32)

    as_cuda = Environment(
        runtime="torch:cuda:0",
        devices=["cuda:0"],
        switches={"torch.backends.cudnn.allow_tf32": "True"},
    )
    with monkeypatch.context() as patch:
        exact = nn.Conv2d.forward
        patch.setattr(nn.Conv2d, "forward", lambda self, x: exact(self, tf32(x)))
        patch.setattr(Model, "environment", lambda *_: as_cuda)
        check(True)
    sides = {"baseline_runtime": "recorded", "target_runtime": "torch_npu"}
    causes = check(False, **sides).root_causes
    assert {each.operator: each.status for each in causes} == dict.fromkeys(
        ("tf32", "hf32"), "suspected"
    )
    assert any("Record the baseline again" in each.fix.hint for each in causes)
    if form == "full":
        accept = largest_entries(each.accept for each in causes)
        assert check(False, accept=accept, **sides).verdict == "pass"


def test_against_mindspore_on_ascend_rounding_passes_with_a_note(monkeypatch, capsys):
    import mindspore as ms

    from tests.devices.ascend import as_if_on_ascend

    as_if_on_ascend(monkeypatch)
    sides = {
        "baseline": lambda: nn.Sequential(nn.Linear(16, 64), nn.ReLU()).eval(),
        "target": lambda: ms.nn.SequentialCell(ms.nn.Dense(16, 64), ms.nn.ReLU()),
        "weights": "random",
        "on": "baseline",
    }
    exact = ms.nn.Dense.construct  # One rounding more, whatever this machine's kernels do.
    monkeypatch.setattr(ms.nn.Dense, "construct", lambda self, x: exact(self, x) * 3 / 3)
    for tolerance, verdict in (("auto", "pass"), ("exact", "fail")):
        result = compare(X, tolerance=tolerance, **sides)
        assert result.verdict == verdict
        (note,) = [each for each in result.notes if "differ by rounding" in each]
        assert "in 0." in note
        assert "mint.nn.Linear" in note
    result = compare(X, baseline=nn.ReLU, target=ms.nn.ReLU, on="baseline")
    assert any("agree in every bit" in each for each in result.notes)
    monkeypatch.setattr(torch.npu.conv, "allow_hf32", False)
    assert cli.main(["qualify", "mindspore", "--baseline", "torch_npu"]) == 0
    assert "mint.nn.Linear" in capsys.readouterr().out
