"""Models whose weights accelerate keeps on the host or on disk."""

from functools import partial

import numpy as np
import pytest
import torch
from torch import nn

from pytest_accuracy import Accuracy, AccuracyError, Pair
from tests.devices import models
from tests.devices.models import IDS, decoder
from tests.devices.outcomes import compare, line_of, only_cause

accelerate = pytest.importorskip("accelerate")
X = np.random.default_rng(0).standard_normal((4, 8), np.float32)


class Block(nn.Module):
    def __init__(self, eps=1e-5, seed=0):
        super().__init__()
        torch.manual_seed(seed)
        self.linear, self.norm = nn.Linear(8, 8), nn.LayerNorm(8, eps)
        self.statistics = nn.BatchNorm1d(8)

    def forward(self, x):
        return self.statistics(self.norm(self.linear(x)))


def build(**arguments):
    return nn.Sequential(Block(), Block(**arguments)).eval()


@pytest.fixture(params=["device_map", "host", "whole blocks"])
def offloaded(request, tmp_path):
    def offload(model):
        if request.param == "host":
            return accelerate.cpu_offload(model, "cpu", offload_buffers=True)
        whole = ["Block"] if request.param == "whole blocks" else None
        options = {"offload_dir": tmp_path, "main_device": "cpu", "preload_module_classes": whole}
        return accelerate.dispatch_model(model, {"0": "cpu", "1": "disk"}, **options)

    return offload


@pytest.mark.sampled
def test_a_right_one_passes_on_either_side_and_stays_offloaded(offloaded):
    model = offloaded(build())
    for sides in ({"baseline": build, "target": model}, {"baseline": model, "target": build}):
        result = compare(X, **sides)
        assert (result.verdict, result.compared, result.warnings) == ("pass", 9, [])
        assert result.baseline.weights_hash == result.target.weights_hash
    assert model[1].linear.weight.is_meta


def test_a_wrong_argument_is_proven(offloaded):
    cause = only_cause(compare(X, baseline=build, target=lambda: offloaded(build(eps=1e-2))))
    assert (cause.kind, cause.status, cause.modules) == ("argument", "validated", ["1.norm"])


@pytest.mark.sampled
def test_other_weights_are_proven_and_lent_for_the_check_only(offloaded):
    model = offloaded(build(seed=1))
    before = model(torch.from_numpy(X))
    cause = only_cause(compare(X, baseline=build, target=model))
    assert (cause.domain, cause.modules) == ("checkpoint", ["1.linear"])
    assert cause.proof
    lent = {"weights": "random", "dtype": Pair(None, "bfloat16")}
    assert compare(X, baseline=build, target=model, **lent).verdict == "pass"
    assert torch.equal(model(torch.from_numpy(X)), before)


class Relu(models.Mlp):
    def forward(self, x):
        return self.down(nn.functional.relu(self.up(x)))


def test_a_fault_in_code_gets_its_line(tmp_path):
    target = partial(accelerate.disk_offload, decoder(mlp=Relu), tmp_path, "cpu")
    cause = only_cause(compare(IDS, baseline=decoder, target=target))
    assert cause.status == "validated"
    assert "relu" in line_of(cause)


def test_training_is_refused_with_the_reason():
    accuracy = Accuracy(baseline=accelerate.cpu_offload(build(), "cpu"), target=build)
    with pytest.raises(AccuracyError, match="offloaded"):
        accuracy.train([X], optimizer=lambda m: None, loss=lambda m, x: m(x).sum())
