"""What differs between versions of MindSpore. `make compat` runs this on the oldest, too."""

import re
import sys
from pathlib import Path

import mindspore as ms
import numpy as np
import pytest
from mindspore import mint, nn, ops

from pytest_accuracy import Accuracy, AccuracyError, Pair
from pytest_accuracy.runtimes import registry
from pytest_accuracy.runtimes.mindspore import private
from tests.devices.outcomes import compare, line_of, only_cause

X = np.random.default_rng(0).standard_normal((4, 8), np.float32)


class Net(nn.Cell):
    def __init__(self, epsilon=1e-5):
        super().__init__()
        self.dense, self.norm = nn.Dense(8, 8), nn.LayerNorm([8], epsilon=epsilon)

    def construct(self, x):
        return self.norm(self.dense(x)) * 0.5


class Rounded(Net):
    def construct(self, x):
        return self.norm(self.dense(x)).astype(ms.float16).astype(ms.float32) * 0.5


@pytest.fixture
def without(monkeypatch):
    find = private.find

    def remove(name):
        monkeypatch.setattr(private, "find", lambda each: None if each == name else find(each))

    return remove


@pytest.mark.parametrize("name", [None, *private.HOMES])
@pytest.mark.sampled
def test_compare_needs_no_private_name(name, without):
    without(name)
    cause = only_cause(compare(X, baseline=Net, target=lambda: Net(1e-2), weights="copy"))
    assert (cause.kind, cause.status) == ("argument", "validated")


def test_a_check_that_needs_a_missing_name_says_which(without):
    without("_pynative_executor")
    with pytest.raises(AccuracyError, match="has no _pynative_executor"):
        Accuracy().operator(Pair(ops.tanh, mint.tanh), X)


def test_operations_are_seen_without_a_dispatch_mode(without):
    without("MsDispatchMode")
    runtime, seen, x = registry.named("mindspore"), [], ms.Tensor(X)
    before = dict(vars(ms.Tensor)), ops.Primitive.__call__
    with runtime.intercept_kernels(lambda k: (seen.append(k.name), k.run(k.arguments))[1]):
        result = mint.add(ops.softmax(x.tanh() + x, -1), x).unsqueeze(0)
    assert seen == ["Tanh", "Add", "Softmax", "Add", "ExpandDims"]
    assert result.shape == (1, 4, 8)
    assert (dict(vars(ms.Tensor)), ops.Primitive.__call__) == before
    cause = only_cause(compare(X, baseline=Net, target=Rounded, weights="copy"))
    assert (cause.kind, cause.status) == ("narrowing_cast", "validated")
    assert "float16" in line_of(cause)


def test_an_older_version_is_named(monkeypatch):
    monkeypatch.setattr(ms, "__version__", "2.5.0")
    result = compare(X, baseline=Net, target=Net)
    assert result.verdict == "error"
    assert "mindspore 2.5.0 is not supported" in result.headline


@pytest.mark.parametrize("version", ["2.5.0", "9.0.0"])
def test_an_unsupported_version_does_not_disturb_torch(monkeypatch, version):
    torch = pytest.importorskip("torch")
    monkeypatch.setattr(ms, "__version__", version)
    monkeypatch.setitem(sys.modules, registry.frameworks()["mindspore"].module, None)
    assert compare(X, baseline=torch.nn.Tanh, target=torch.nn.Tanh).verdict == "pass"
    assert "ZeroDivisionError" in compare(X, baseline=torch.nn.Tanh, target=lambda: 1 / 0).headline
    headline = compare(X, baseline=torch.nn.Tanh, target=nn.Tanh).headline
    assert f"mindspore {version} is not supported" in headline


def test_the_oldest_versions_are_those_that_the_package_declares():
    declared = (Path(__file__).parents[2] / "pyproject.toml").read_text()
    assert dict(re.findall(r'"(torch|mindspore)>=([\d.]+)', declared)) == registry.OLDEST
