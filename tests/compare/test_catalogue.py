"""catalogue/layers.yaml against the installed frameworks."""

import inspect

import mindspore
import pytest
import torch

from pytest_accuracy.catalogue.layers import MEANINGS, entries
from pytest_accuracy.runtimes.signatures import constructor_defaults
from tests.compare.checking import compare, normal, only_cause


def parameters(layer):
    named = (base for base in layer.__mro__ if inspect.isfunction(vars(base).get("__init__")))
    return {name for base in named for name in constructor_defaults(base)}


@pytest.mark.parametrize("name", entries())
def test_the_classes_and_arguments_exist(name):
    entry = entries()[name]
    baseline = parameters(getattr(torch.nn, name))
    target = parameters(getattr(mindspore.nn, entry.mindspore or name))
    assert entry.renames.keys() <= baseline
    assert set(entry.renames.values()) <= target
    for meaning in map(MEANINGS.get, entry.meanings):
        assert meaning.argument in baseline
        assert meaning.write(1).keys() <= target


@pytest.mark.parametrize(
    ("baseline", "target", "fix"),
    [
        (
            lambda: torch.nn.Conv2d(2, 2, 3, 2, (1, 2), bias=False),
            lambda: mindspore.nn.Conv2d(2, 2, 3, 2),
            'pad_mode="pad", padding=(1, 1, 2, 2)',
        ),
        (
            lambda: torch.nn.MaxPool2d(3, 2, 1),
            lambda: mindspore.nn.MaxPool2d(3, 2, "same"),
            'pad_mode="pad", padding=1',
        ),
        (lambda: torch.nn.Softmax(1), mindspore.nn.Softmax, "axis=1"),
    ],
)
def test_a_translated_argument_closes_the_gap(baseline, target, fix):
    cause = only_cause(compare(baseline, target, normal(1, 2, 8, 8), weights="copy"))
    assert cause.status == "validated"
    assert fix in cause.fix.hint
