"""An operator that the user wrote is searched for an edit, as a layer is."""

import pytest
import torch

from pytest_accuracy import Accuracy, AccuracyError, Pair

X = torch.linspace(-2, 3, 24).reshape(4, 6)


def scaled(x):
    return x * torch.rsqrt(x.square().mean(-1, keepdim=True) + 0.5)


def scaled_by_the_sum(x):
    total = x.square().sum(-1, keepdim=True)
    return x * torch.rsqrt(total + 0.5)


def test_a_function_of_the_users_own_gets_its_edit():
    with pytest.raises(AccuracyError) as failure:
        Accuracy().operator(Pair(scaled, scaled_by_the_sum), X)
    (cause,) = failure.value.result.root_causes
    assert (cause.status, cause.fix.edits[0].new) == ("validated", "x.square().mean")
