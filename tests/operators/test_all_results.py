"""All that an operator returns or writes is judged, and a qualified pass says so."""

from types import SimpleNamespace

import numpy as np
import pytest
import torch
from mindspore import ops
from torch import nn

from pytest_accuracy import Spec
from tests.operators.checking import check, in_float32, normal, run_repro

X = normal(16, 4)
SIZES = torch.tensor([1e6, 1e-6, 1e-6, 1e-6])
SLIP = torch.tensor([1, 1, 1.5, 1])


def same(x):
    return torch.clone(x)


def in_torch(baseline, target, *args):
    def naming_torch(x):
        return target(torch.as_tensor(x))

    is_layer = isinstance(target, nn.Module)
    return check(baseline, target if is_layer else naming_torch, *args, using={"weights": "copy"})


def clobbering(x):
    result = x * 2
    x.zero_()
    return result


WRONG = {
    "text": (lambda x: (same(x), "left"), lambda x: (same(x), "right")),
    "no text": (lambda x: (same(x), "left"), same),
    "number": (lambda x: (same(x), 3), lambda x: (same(x), 4)),
    "complex number": (lambda x: (same(x), 3j), lambda x: (same(x), 4j)),
    "gradient beside a number": (lambda x: (x * 2, 0.5), lambda x: (x + x.detach(), 0.5)),
    "flag": (lambda x: (same(x), True), lambda x: (same(x), False)),
    "place of None": (lambda x: (same(x), None), lambda x: (None, same(x))),
    "key": (lambda x: {"sum": same(x)}, lambda x: {"total": same(x)}),
    "inner key": (lambda x: [{"a": x + 1, "b": x + 2}], lambda x: [{"b": x + 1, "a": x + 2}]),
    "object": (
        lambda x: (same(x), SimpleNamespace(state=x + 1)),
        lambda x: (same(x), SimpleNamespace(state=x + 2)),
    ),
    "more": (same, lambda x: (same(x), x + 1)),
    "fewer": (lambda x: (same(x), x + 1), same),
    "argument spoilt": (lambda x: x * 2, clobbering),
    "argument not written": (clobbering, lambda x: x * 2),
    "argument written wrongly": (lambda x: x.add_(1) * 0, lambda x: x.add_(2) * 0),
    "statistics": (nn.BatchNorm1d(4), nn.BatchNorm1d(4, momentum=0.9)),
    "large negatives": (lambda x: x.where(x > 0, -1e4), lambda x: x.where(x > 0, -1e9)),
    "small column": (lambda x: x * SIZES, lambda x: x * SIZES * SLIP),
    "small row": (lambda x: (x * SIZES).T, lambda x: (x * SIZES * SLIP).T),
}
RIGHT = {
    "text": (lambda x: (same(x), "left"), lambda x: [same(x), "left"]),
    "trailing None": (lambda x: (same(x), None), same),
    "tuple for dict": (lambda x: {"a": x + 1, "b": x + 2}, lambda x: (x + 1, x + 2)),
    "order of keys": (lambda x: [{"a": x + 1, "b": x + 2}], lambda x: [{"b": x + 2, "a": x + 1}]),
    "both in place": (clobbering, clobbering),
    "small column": (lambda x: x * SIZES, lambda x: x / 3 * SIZES * 3),
    "column of noise": (lambda x: x - x * 1, lambda x: x - x * 1),
    "statistics": (nn.BatchNorm1d(4), nn.BatchNorm1d(4)),
}


@pytest.mark.parametrize("pair", WRONG.values(), ids=WRONG)
@pytest.mark.sampled
def test_wrong(pair):
    result = in_torch(*pair, X)
    assert result.verdict == "fail"
    assert not result.root_causes[0].repro or not run_repro(result)


@pytest.mark.parametrize("pair", RIGHT.values(), ids=RIGHT)
def test_right(pair):
    result = in_torch(*pair, X)
    assert (result.verdict, result.warnings) == ("pass", [])


@pytest.mark.parametrize(
    ("baseline", "target", "words"),
    [
        (torch.relu_, torch.relu, "overwrites"),
        (torch.log, torch.log, "NaN"),
        (lambda x: (same(x), {1}), lambda x: (same(x), {2}), "set"),
    ],
)
def test_a_qualified_pass(baseline, target, words):
    result = in_torch(baseline, target, X)
    assert (result.verdict, [words in each for each in result.warnings]) == ("pass", [True])


def test_generated_nans_and_dtypes_that_nobody_asked_for_are_no_warning():
    result = check(torch.neg, ops.neg, Spec("n", without=("empty",)))
    assert (result.verdict, result.warnings) == ("pass", [])
    assert in_float32(torch.log, lambda x: torch.log(x), Spec("n")).warnings == []


def test_the_arguments_and_the_layers_are_left_as_they_were():
    x, layer = torch.tensor(X), nn.BatchNorm1d(4)
    state = torch.get_rng_state()
    in_torch(clobbering, lambda x: clobbering(x) + torch.rand(1), x)
    in_torch(nn.BatchNorm1d(4), layer, x)
    assert np.array_equal(x, X) and torch.equal(state, torch.get_rng_state())
    assert (layer.weight.grad, int(layer.num_batches_tracked)) == (None, 0)
    assert not layer.running_mean.any()
