"""Small helpers for tests that compare two models in this process."""

import copy
import inspect
from pathlib import Path

import numpy as np
import torch

from pytest_accuracy import Accuracy, AccuracyError


def normal(*shape, seed=0):
    return np.random.default_rng(seed).standard_normal(shape, np.float32)


def seeded(build):
    torch.manual_seed(0)
    return build().eval()


def two_copies(build):
    model = seeded(build)
    return model, copy.deepcopy(model)


def compare(baseline, target, *inputs, named=None, **keywords):
    """The result, whatever its verdict."""
    try:
        accuracy = Accuracy(baseline=baseline, target=target, **keywords)
        return accuracy.compare(*inputs, **named or {})
    except AccuracyError as error:
        return error.result


def standing(result):
    return [cause for cause in result.root_causes if cause.status != "refuted"]


def only_cause(result):
    assert result.verdict == "fail", result.headline
    assert len(standing(result)) == 1, [cause.summary for cause in standing(result)]
    return standing(result)[0]


def guilty_line(cause):
    file, _, line = cause.source.rpartition(":")
    return Path(file).read_text().splitlines()[int(line) - 1].strip()


def paired_by(result):
    return {
        row.target_module: (row.module, row.paired_by) for row in result.layers if row.paired_by
    }


class Function(torch.nn.Module):
    """A module around a function of (self, *inputs), with these children."""

    def __new__(cls, forward, **children):
        assert inspect.isfunction(forward)
        return super().__new__(type("Function", (cls,), {"forward": forward}))

    def __init__(self, forward, **children):
        super().__init__()
        for name, child in children.items():
            setattr(self, name, child)
        self.eval()
