"""A right port on a coarse kernel gets one cause, in the framework, and a line that allows it."""

import math

import mindspore as ms
import numpy as np
import pytest
import torch
from mindspore import nn as mnn
from mindspore import ops

from tests.compare.checking import Function, compare, normal, only_cause
from tests.plugin.projects import project  # noqa: F401

X = normal(16, 32)


def gelu_new(f, x):
    return 0.5 * x * (1.0 + f.tanh(math.sqrt(2.0 / math.pi) * (x + 0.044715 * x * x * x)))


def in_layers(*formulas):
    class Layer(mnn.Cell):
        def __init__(self, formula):
            super().__init__()
            self.formula = formula

        def construct(self, x):
            return self.formula(ops, x)

    class Port(mnn.Cell):
        def __init__(self):
            super().__init__()
            self.layers = mnn.CellList([Layer(each) for each in formulas])

        def construct(self, x):
            return [layer(x) for layer in self.layers]

    layers = [Function(lambda _, x, formula=each: formula(torch, x)) for each in formulas]
    baseline = Function(
        lambda self, x: [layer(x) for layer in self.layers], layers=torch.nn.ModuleList(layers)
    )
    return baseline, Port


@pytest.mark.parametrize(
    ("formulas", "x", "kernels"),
    [
        ([gelu_new], 4 * X, {"tanh"}),
        ([gelu_new], -3 - abs(X) / 2, {"tanh"}),
        ([lambda f, x: 1 - f.tanh(x)], 4.5 + abs(X) / 2, {"tanh"}),
        ([lambda f, x: f.tanh(x), lambda f, x: 1 - f.tanh(3 + x.abs() / 8)], 8 * X, {"tanh"}),
        (
            [lambda f, x: f.tanh(x) + f.exp(x - 20 * x.abs() / x.abs().max()).clamp(0, 2)],
            10 * X,
            {"tanh"},
        ),
        (
            [lambda f, x: f.tanh(x[0]) + 1e-9 * f.exp(x[1])],
            np.stack([8 * X, 20 + X / 2]),
            {"exp", "tanh"},
        ),
    ],
    ids=["gelu", "cancelling", "gross", "two sizes", "in a sum", "two kernels"],
)
@pytest.mark.sampled
def test_the_printed_line_makes_the_test_pass(formulas, x, kernels):
    sides = in_layers(*formulas)
    cause = only_cause(compare(*sides, x))
    assert (cause.status, cause.domain) == ("validated", "framework"), cause.summary
    accept = eval(cause.fix.hint.partition("accept=")[2].partition(" to ")[0])
    assert set(accept) == kernels
    assert compare(*sides, x, accept=accept).verdict == "pass"


def test_accepting_a_kernel_does_not_let_a_wrong_formula_through():
    def mistyped(f, x):
        return gelu_new(f, x) * (1.0001 if f is ms.ops else 1)

    assert compare(*in_layers(mistyped), 4 * X, accept={"tanh": 1e-3}).verdict == "fail"


SUITE = """
    from tests.compare.test_coarse_kernels import X, in_layers

    def check(accuracy, formula, x):
        baseline, target = in_layers(formula)
        accuracy.using(baseline=baseline, target=target).compare(x)

    def test_small_gap(accuracy): check(accuracy, lambda f, x: f.tanh(x), 8 * X)
    def test_large_gap(accuracy): check(accuracy, lambda f, x: 1 - f.tanh(x), 3 + abs(X) / 8)
    def test_other_kernel(accuracy): check(accuracy, lambda f, x: f.exp(x), 20 + X / 2)
"""


@pytest.mark.parametrize(
    ("file", "section"),
    [("pytest.ini", "[pytest]"), ("pyproject.toml", "[tool.pytest.ini_options]")],
)
def test_the_summary_ends_with_one_line_that_accepts_every_kernel(project, file, section):  # noqa: F811
    lines = project.write(SUITE).run("-qq").stdout.lines
    assert lines[-1].startswith('accuracy_accept = ["exp = ')
    (project.path / file).write_text(f"{section}\n{lines[-1]}\n")
    assert project.run().ret == 0


def test_no_line_is_offered_beside_another_cause(project):  # noqa: F811
    project.write(SUITE + "    def test_wrong(accuracy): hand_in(accuracy, failing())")
    assert "accuracy_accept" not in str(project.run("-k", "small or wrong").stdout)


def test_a_kernel_that_fails_only_the_output_is_accepted_too():
    # An exponent at which the kernel is off by about half of a layer's limit.
    tried = np.linspace(0.1, 1, 200, dtype="f")
    errors = abs(ops.exp(ms.Tensor(tried)).asnumpy() / np.exp(tried.astype("d")) - 1)
    step = float(tried[abs(errors - 1e-6).argmin()])

    class Layer(mnn.Cell):
        def construct(self, x):
            return x * ops.exp(ops.ones_like(x) * step)

    layers = [Function(lambda _, x: x * torch.exp(torch.ones_like(x) * step)) for _ in range(12)]
    sides = torch.nn.Sequential(*layers), lambda: mnn.SequentialCell([Layer() for _ in layers])
    result = compare(*sides, X)
    assert {row.status for row in result.layers} == {"ok"}
    accept = only_cause(result).accept
    assert compare(*sides, X, accept=accept).accepted[0].pattern == "exp"
    assert compare(*sides, X, accept={"exp": accept["exp"] / 10}).verdict == "fail"
