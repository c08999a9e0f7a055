"""A user's tests, which test_npu.py runs with --accuracy-target=torch_npu."""

from functools import partial

import numpy as np
import pytest
import torch
import torch_npu  # noqa: F401
from torch import nn

from pytest_accuracy import Pair, cli
from pytest_accuracy.checks.context import Context
from pytest_accuracy.checks.forward.check import compare
from pytest_accuracy.settings import Settings
from tests.devices import models
from tests.devices.models import IDS, decoder

IMAGES = np.random.default_rng(0).standard_normal((2, 3, 8, 8), np.float32)


def convnet(eps=1e-5, padding_mode="zeros"):
    torch.manual_seed(0)
    layers = nn.Conv2d(3, 8, 3, padding=1, padding_mode=padding_mode), nn.BatchNorm2d(8, eps)
    return nn.Sequential(*layers, nn.ReLU()).eval()


class OnTheHost(models.Mlp):
    def forward(self, x):
        hidden = self.up(x).cpu()
        return self.down(nn.functional.silu(hidden).to(x.device))


class ThroughNumpy(models.Mlp):
    def forward(self, x):
        hidden = self.up(x).cpu().numpy()
        return self.down(torch.from_numpy(hidden / (1 + np.exp(-hidden))).to(x.device))


class Logging(models.Mlp):
    def forward(self, x):
        self.seen = float(x.cpu().abs().mean())
        return super().forward(x)


def test_right(accuracy):
    model = decoder(mlp=Logging)
    accuracy.using(baseline=model).compare(IDS)
    assert {each.device.type for each in model.parameters()} == {"cpu"}


@pytest.mark.accuracy(baseline=decoder, dtype=Pair(None, "bfloat16"))
def test_right_in_bfloat16(accuracy):
    accuracy.compare(IDS)


@pytest.mark.accuracy(baseline=convnet)
def test_hf32(accuracy):
    try:
        accuracy.compare(IMAGES)
    finally:
        assert torch.npu.conv.allow_hf32


@pytest.mark.accuracy(baseline=convnet, accept={"hf32": 1e-3})
def test_hf32_accepted(accuracy):
    accuracy.compare(IMAGES)


@pytest.mark.accuracy(baseline=convnet, target=partial(convnet, padding_mode="reflect"))
def test_a_fault_beside_hf32(accuracy):
    accuracy.compare(IMAGES)


@pytest.mark.accuracy(baseline=decoder, target=partial(decoder, mlp=OnTheHost))
def test_on_the_host(accuracy):
    accuracy.compare(IDS)


@pytest.mark.accuracy(baseline=decoder, target=partial(decoder, mlp=ThroughNumpy))
def test_through_numpy(accuracy):
    accuracy.compare(IDS)


class Summing(nn.Linear):
    def forward(self, x):
        return super().forward(x).cumsum(-1)


@pytest.mark.accuracy(baseline=partial(Summing, 8, 8))
def test_unrepeatable(accuracy):
    accuracy.compare(IMAGES)


def test_hf32_in_the_baseline():
    settings = Settings(baseline=convnet, target=convnet, baseline_runtime="torch_npu")
    (cause,) = compare(Context(settings), IMAGES).root_causes
    assert (cause.status, cause.operator) == ("validated", "hf32")
    assert "on for the baseline" in cause.summary


def test_a_faint_fault_with_hf32_on_both_sides():
    class Scaled(nn.Conv2d):
        def forward(self, x):
            return super().forward(x) * 1.0001

    model = partial(nn.Conv2d, 3, 8, 3)
    on_the_card = {"baseline_runtime": "torch_npu", "target_runtime": "torch_npu"}
    settings = Settings(
        baseline=model, target=partial(Scaled, 3, 8, 3), weights="copy", **on_the_card
    )
    (cause,) = compare(Context(settings), IMAGES).root_causes
    assert (cause.status, cause.domain) == ("validated", "model")


def test_qualify():
    assert cli.main(["qualify", "torch_npu"]) == 0
    assert cli.main(["qualify", "torch_npu:1"]) == 2
