"""The catalogue, a model's operators and the manual's examples, through pytest itself."""

import json
import re
import shutil
from pathlib import Path

import mindspore  # noqa: F401 (at collection, for tests/conftest.py)
import pytest
import yaml

PAGE = (Path(__file__).parents[2] / "docs/operators.md").read_text(encoding="utf-8")
REDISCOVERED = {
    "tanh": "wide/output/values",
    "exp": "wide/output/values",
    "relu": "nan/output/nan_inf",
    "softmax": "inf/output/nan_inf",
}
CHANGED_GAPS = """
gaps:
- framework: mindspore
  version: 2.10.0
  device: cpu
  sizes:
    tanh-mindspore-float32: {}
    exp-mindspore-float32: {}
    relu-mindspore-float32: {}
    softmax-mindspore-float32: {}
    softmax-mint-float32: {inf/output/varies: 1}
    expm1-mindspore-float32: {tiny/output/values: 0.01}
    sin-mindspore-float32: {large/output/values: 0.01}
  erratic:
    softmax-mint-float32: [nan]
"""
SLICE = [
    *(f"{name}-mindspore-float32" for name in (*REDISCOVERED, "expm1", "sin", "swish", "Conv2d")),
    "log1p-mint-float32", "gelu-mint-float32", "var-unaligned-float32", "prelu-mindspore-float32",
    "add-mindspore-int32", "softmax-mint-float32", "swish-mindspore-float16",
]  # fmt: skip


def example(language):
    return re.search(rf"```{language}\n(.*?)```", PAGE, re.DOTALL)[1]


def report_of(pytester):
    return json.loads((pytester.path / "out/report.json").read_text(encoding="utf-8"))


def test_a_slice_of_the_catalogue_under_xdist(pytester):
    pytester.makefile(".yaml", own=example("yaml"), changed=CHANGED_GAPS)
    pytester.makepyfile("def test_of_the_project(): assert False")
    run = pytester.runpytest_subprocess(
        "--accuracy-catalogue",
        "--accuracy-operators=own.yaml",
        "--accuracy-operators=changed.yaml",
        "-n1",
        "-k",
        " or ".join(["project", *(f"[{name}]" for name in SLICE)]),
        timeout=900,
    )
    tests = {test["nodeid"].partition("[")[2][:-1]: test for test in report_of(pytester)["tests"]}
    cells = {name: test["checks"][0]["cells"][0] for name, test in tests.items()}
    for name, label in REDISCOVERED.items():
        gaps = cells[f"{name}-mindspore-float32"]["gaps"]
        found = {f"{gap['inputs']}/{gap['part']}/{gap['kind']}": gap for gap in gaps}
        assert (found[label]["status"], found[label]["nearer"]) == ("new", "baseline")
    assert [gap["status"] for gap in cells["expm1-mindspore-float32"]["gaps"]] == ["grown"]
    assert cells["log1p-mint-float32"]["status"] == "known_gap"
    assert cells["softmax-mint-float32"]["status"] == "known_gap"
    assert cells["var-unaligned-float32"]["gaps"][0]["fix"] == "Use `ops.var(x, -1, ddof=1)`."
    assert cells["prelu-mindspore-float32"]["gaps"][0]["kind"] == "crashes"
    assert "no CPU kernel" in tests["gelu-mint-float32"]["skip_reason"]
    assert tests["swish-mindspore-float32"]["verdict"] == "pass"
    outcomes = run.parseoutcomes()
    assert (outcomes["failed"], outcomes["skipped"]) == (5, 2)
    run.stdout.fnmatch_lines(
        [
            "operators by dtype: * 5 differ, 2 skipped",
            "known gap vanished: sin-* large/output/values",
        ]
    )
    out = pytester.path / "out"
    assert "Operators by dtype" in (out / "report.html").read_text(encoding="utf-8")
    assert "could not be drawn" not in (out / "report.html").read_text(encoding="utf-8")
    assert "`ops.relu(x)`" in (out / "operators/differences.md").read_text(encoding="utf-8")
    (measured,) = yaml.safe_load((out / "operators/known-gaps.yaml").read_text())["gaps"]
    assert 1e-5 < measured["sizes"]["tanh-mindspore-float32"]["wide/output/values"] < 3e-5
    assert (out / tests["tanh-mindspore-float32"]["root_causes"][0]["repro"]).exists()


def test_the_catalogue_compares_torch_with_itself_on_another_runtime(pytester):
    run = pytester.runpytest("--accuracy-catalogue", "--accuracy-target=torch:cpu", "-k", "[neg-")
    run.assert_outcomes(passed=5)


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["--accuracy-target=torch:cuda:63"], "*cuda:63 is absent*"),
        (["--accuracy-operators=absent.yaml"], "*Cannot read*absent.yaml*"),
        (["--accuracy-target=torch", "-k", "no_such_operator"], "*No operator was compared*"),
    ],
)
def test_a_catalogue_run_that_compares_nothing_fails(pytester, arguments, words):
    run = pytester.runpytest("--accuracy-catalogue", *arguments)
    assert run.ret != 0
    run.stdout.fnmatch_lines([words])


def test_the_manuals_example(pytester):
    pytester.makepyfile(example("python"))
    run = pytester.runpytest()
    run.assert_outcomes(passed=1, failed=1)
    assert all(line in run.stdout.str() for line in example("text").splitlines())


MODELS = """
import mindspore as ms, numpy as np, pytest, torch

class InMindSpore(ms.nn.Cell):
    def construct(self, x):
        for _ in range(3):
            y = ms.ops.sin(x) + x
        return ms.ops.tanh(y)

def in_torch():
    torch.manual_seed(0)
    layers = torch.nn.Conv1d(4, 4, 3), torch.nn.BatchNorm1d(4), torch.nn.ReLU(inplace=True)
    return torch.nn.Sequential(*layers, torch.nn.TransformerEncoderLayer(8, 2, 8)).eval()

X = np.random.default_rng(0).normal(size=(2, 4, 10)).astype("float32")

@pytest.mark.accuracy(baseline=InMindSpore, target=InMindSpore)
def test_mindspore(accuracy):
    accuracy.compare(5 * X)

@pytest.mark.accuracy(baseline=in_torch, target=in_torch)
def test_torch(accuracy):
    accuracy.compare(X)
"""


def test_a_models_own_calls_find_a_coarse_kernel_without_a_port(pytester):
    pytester.makepyfile(test_models=MODELS)
    pytester.runpytest("--accuracy-each-operator").assert_outcomes(passed=1, failed=1)
    coarse, sound = report_of(pytester)["tests"]
    operators, comparison = coarse["checks"]
    assert comparison["verdict"] == "pass"
    statuses = [(cell["operator"], cell["status"]) for cell in operators["cells"]]
    assert statuses == [("Sin", "pass"), ("AddExt", "pass"), ("Tanh", "fail")]
    assert coarse["root_causes"][0]["source"] == "test_models.py:7"
    names = {cell["operator"] for cell in sound["checks"][0]["cells"] if cell.get("gradient_cases")}
    assert {"convolution", "relu_", "native_layer_norm"} <= names


def test_a_later_skip_does_not_hide_a_failed_operator(pytester):
    pytester.makepyfile(test_models=MODELS)
    pytester.makeconftest("""
        import pytest

        @pytest.hookimpl(wrapper=True)
        def pytest_pyfunc_call():
            yield
            pytest.skip("later")
    """)
    pytester.runpytest("--accuracy-each-operator").assert_outcomes(skipped=1, failed=1)


A_BAD_SIGMOID = """
import torch
from torch_npu import NpuTensor

sound = NpuTensor.__torch_dispatch__

def coarse(cls, func, *rest, **named):
    result = sound(func, *rest, **named)
    if func is torch.ops.aten.sigmoid.default:
        result.host.copy_(result.host.half())
    return result

NpuTensor.__torch_dispatch__ = classmethod(coarse)
"""
ON_A_DEVICE = """
import numpy as np, pytest, torch

X = np.random.default_rng(0).normal(size=(2, 4)).astype("float32")

def build():
    return torch.nn.Sequential(torch.nn.Linear(4, 4), torch.nn.Sigmoid()).eval()

def test_right_kernel(accuracy):
    accuracy.operator(torch.sin, X)

def test_bad_kernel(accuracy):
    accuracy.operator(torch.sigmoid, X)

@pytest.mark.accuracy(baseline=build)
def test_model(accuracy):
    accuracy.compare(X)
"""


def test_a_bad_kernel_on_another_device_is_found_in_all_three_ways(pytester):
    shutil.copy(Path(__file__).parents[1] / "devices/stand_in/torch_npu.py", pytester.path)
    pytester.makeconftest(A_BAD_SIGMOID)
    pytester.makepyfile(test_device=ON_A_DEVICE)
    flags = ["--accuracy-target=torch_npu", "--accuracy-each-operator", "--accuracy-catalogue"]
    chosen = "test_device.py or [sigmoid-torch-float32 or [LayerNorm-torch-float32"
    pytester.runpytest_subprocess("test_device.py", *flags, "-k", chosen, timeout=900)
    statuses = [
        {cell["operator"]: cell["status"] for cell in test["checks"][0]["cells"]}
        for test in report_of(pytester)["tests"]
    ]
    assert statuses == [
        {"sin": "pass"},
        {"sigmoid": "fail"},
        {"addmm": "pass", "sigmoid": "fail"},
        {"sigmoid": "fail"},
        {"LayerNorm": "pass"},
    ]
