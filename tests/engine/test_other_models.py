"""Models that are not plain trees of layers get a verdict or a clear error, never our crash."""

import warnings

import pytest
import torch
from torch import nn

from pytest_accuracy import Accuracy, AccuracyError

X = torch.linspace(-1, 1, 12).reshape(3, 4)


def scripted(slope):
    torch.manual_seed(0)
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # Scripting is deprecated, and still in use.
        norm = torch.jit.script(nn.BatchNorm1d(4))
    return nn.Sequential(norm, nn.LeakyReLU(slope))


def test_a_scripted_layer_is_compared_and_its_statistics_are_put_back():
    baseline, target = scripted(0.1), scripted(0.1)
    assert Accuracy(baseline=baseline, target=target).compare(X).verdict == "pass"
    assert not target[0].running_mean.any()
    with pytest.raises(AccuracyError, match="negative_slope"):
        Accuracy(baseline=baseline, target=scripted(0.2)).compare(X)


class Mapped(nn.Module):
    def __init__(self, activation=nn.Tanh):
        super().__init__()
        self.norm, self.activation = nn.LayerNorm(4), activation()

    def forward(self, x):
        return torch.vmap(self.activation)(self.norm(x))


def test_a_layer_inside_vmap_is_judged_through_its_caller():
    assert Accuracy(baseline=Mapped, target=Mapped).compare(X).verdict == "pass"
    with pytest.raises(AccuracyError) as failure:
        Accuracy(baseline=Mapped, target=lambda: Mapped(nn.Sigmoid)).compare(X)
    assert failure.value.result.verdict == "fail"


def test_weights_without_values_are_an_error_that_says_so():
    accuracy = Accuracy(baseline=nn.Linear(4, 4), target=nn.Linear(4, 4, device="meta"))
    with pytest.raises(AccuracyError, match="meta") as failure:
        accuracy.compare(X)
    assert failure.value.result.verdict == "error"


class Remembering(nn.Module):
    def __init__(self):
        super().__init__()
        self.seen = []

    def forward(self, x):
        self.seen.append(x)
        return x * len(self.seen)


def test_a_list_that_a_layer_appends_to_is_put_back():
    baseline, target = Remembering(), Remembering()
    assert Accuracy(baseline=baseline, target=target).compare(X).verdict == "pass"
    assert baseline.seen == target.seen == []


class Config:
    def __init__(self, scale):
        self.scale, self.eps = scale, 0.25


class Configured(nn.Module):
    def __init__(self, scale):
        super().__init__()
        self.config = Config(scale)

    def forward(self, x):
        self.config.eps = vars(self.config).pop("eps")
        return (x * self.config.scale).tanh() + self.config.eps


def test_a_config_whose_keys_move_during_the_search_is_diagnosed():
    with pytest.raises(AccuracyError) as failure:
        Accuracy(baseline=lambda: Configured(0.5), target=lambda: Configured(0.7)).compare(X)
    cause = failure.value.result.root_causes[0]
    assert (cause.status, cause.fix.hint) == ("validated", "Set scale to 0.5.")
