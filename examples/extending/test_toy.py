"""Needs the entry point in pyproject.toml: pip install -e examples/extending."""

from functools import partial

import numpy as np
import percent_cause  # noqa: F401  (Importing it registers it. A conftest.py is the usual place.)
import pytest
import torch
import toy
from models import TorchNet, ToyNet

from pytest_accuracy import AccuracyError, Pair

pytestmark = pytest.mark.accuracy(baseline=TorchNet, target=ToyNet, weights="copy")
DATA = np.random.default_rng(0).normal(size=(3, 5, 9)).astype("f4")
BATCHES = [(rows[:, :6], rows[:, 6:]) for rows in DATA]


def loss(model, batch):
    error = model(batch[0]) - batch[1]
    return (error * error).mean()


def train(accuracy, lr=0.1):
    optimizer = Pair(
        lambda model: torch.optim.SGD(model.parameters(), lr=0.1),
        lambda model: toy.SGD(model.parameters(), lr=lr),
    )
    return accuracy.train(BATCHES, optimizer=optimizer, loss=loss)


def first_cause(check):
    with pytest.raises(AccuracyError) as failure:
        check()
    cause = failure.value.result.root_causes[0]
    return cause.status, cause.kind, cause.stage, cause.fix.hint


def test_a_right_port_passes(accuracy):
    assert accuracy.compare(BATCHES[0][0]).compared == 4
    assert train(accuracy).compared == 4


def test_compare_finds_the_new_kind_of_cause(accuracy):
    wrong = accuracy.using(target=partial(ToyNet, gain_percent=0.5))
    found = first_cause(lambda: wrong.compare(BATCHES[0][0]))
    assert found == ("validated", "percent", "forward", "Pass gain_percent=50.0.")


def test_train_finds_it_where_only_the_gradient_is_wrong(accuracy):
    wrong = accuracy.using(target=partial(ToyNet, damping_percent=0.25))
    wrong.compare(BATCHES[0][0])
    found = first_cause(lambda: train(wrong))
    assert found == ("validated", "percent", "backward", "Pass damping_percent=25.0.")


def test_the_usual_causes_work_on_the_new_runtime(accuracy):
    status, _, _, hint = first_cause(lambda: train(accuracy, lr=0.2))
    assert status == "validated"
    assert "0.1" in hint
