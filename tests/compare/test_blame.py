"""Which code gets the blame, and how often."""

import functools
import json

import pytest
import torch
import typing_extensions
from torch import nn

from tests.compare.checking import Function, compare, guilty_line, normal, only_cause

X = normal(4, 16)


def block(forward):
    torch.manual_seed(0)
    return Function(forward, drop=nn.Dropout(), fc=nn.Linear(16, 16), out=nn.Linear(16, 16))


RESIDUALS = {
    "a child returns its input": (
        lambda self, x: self.out(x + self.fc(self.drop(x).sin())),
        lambda self, x: self.out(x + self.fc(self.drop(x))),
    ),
    "computed": (
        lambda self, x: self.out((h := 2 * x) + self.fc(h.sin()) + h),
        lambda self, x: self.out((h := 2 * x) + self.fc(h) + h),
    ),
    "wrong for both": (
        lambda self, x: self.out(self.fc(h := x.sin()) + h),
        lambda self, x: self.out(self.fc(x) + x),
    ),
}


@pytest.mark.parametrize("case", RESIDUALS)
def test_a_wrong_input_that_is_also_the_residual_is_one_fault(case):
    right, wrong = RESIDUALS[case]
    result = compare(block(right), block(wrong), X)
    assert only_cause(result).modules == [""]


def test_a_librarys_decorator_is_not_blamed():
    old_name = typing_extensions.deprecated("Use cos.")(functools.partial(torch.cos))

    def forward(self, x):
        return old_name(x)

    with pytest.deprecated_call():
        cause = only_cause(compare(Function(lambda _, x: x.erf().cumsum(0)), Function(forward), X))
    assert guilty_line(cause) == "return old_name(x)"


LIBRARY = """
import torch

def weigh(x):
    return torch.softmax(x, 0)

class Scale(torch.nn.Module):
    def __init__(self, factor):
        super().__init__()
        self.factor = factor

    def forward(self, x):
        return x * self.factor
"""
TESTS = """
import numpy, torch
from kit import layers

class Weigh(torch.nn.Module):
    def forward(self, x):
        return layers.weigh(x)

class Scale(layers.Scale):
    pass

X = numpy.random.default_rng(0).normal(size=(4, 8)).astype("float32")

def test_function(accuracy):
    accuracy.using(baseline=lambda: torch.nn.Softmax(-1), target=Weigh).compare(X)

def wrong():
    return Scale(3.0)

def test_layer(accuracy):
    accuracy.using(baseline=lambda: Scale(2.0), target=wrong).compare(X)
"""


def test_the_callers_of_framework_code_get_the_blame(pytester):
    pytester.makepyfile(**{"kit/layers": LIBRARY, "test_port": TESTS})
    pytester.makeini("[pytest]\npythonpath = .\naccuracy_framework_code = kit")
    output = pytester.runpytest_inprocess("-p", "no:cacheprovider").stdout
    output.fnmatch_lines(["*1. * test_port.py:6*", "*1. validated * test_port.py:17*"])
    report = json.loads((pytester.path / "out/report.json").read_text())
    causes = [cause for test in report["tests"] for cause in test["root_causes"]]
    named = [edit["file"] for cause in causes for edit in cause["fix"]["edits"]]
    assert not any("kit" in each for each in [*named, *(s for c in causes for s in c["sources"])])
