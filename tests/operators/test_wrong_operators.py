"""Wrong operators are caught on the inputs that expose them, and right ones are left alone."""

import pytest
import torch
import torch.nn.functional as F
from mindspore import ops

from pytest_accuracy import Spec
from tests.operators.checking import check, in_float32, labels, run_repro

ROWS, ANY = [Spec("b n")], [Spec()]


class SiluWithHalfItsGradient(torch.autograd.Function):
    @staticmethod
    def forward(context, x):
        context.save_for_backward(x)
        return F.silu(x)

    @staticmethod
    def backward(context, gradient):
        return gradient * torch.sigmoid(context.saved_tensors[0])


def softmax_with_a_constant_sum(x):
    exponentials = torch.exp(x - x.amax(-1, True).detach())
    return exponentials / exponentials.sum(-1, True).detach()


def sum_without_an_odd_tail(x):
    return torch.sum(x[..., : x.shape[-1] // 2 * 2], -1)


def negation_that_ignores_strides(x):
    return torch.neg(x.as_strided(x.shape, torch.empty(x.shape).stride()))


def addition_that_repeats_to_broadcast(x, y):
    shape = torch.broadcast_shapes(x.shape, y.shape)
    times = shape.numel() // max(y.numel(), 1)
    return x + y.flatten().repeat(times).reshape(shape)


def variance_by_squares(x):
    return torch.mean(x * x, -1) - torch.mean(x, -1) ** 2


def last_of_equal_maxima(x):
    return x.shape[-1] - 1 - torch.argmax(x.flip(-1), -1)


# The baseline, the wrong target, its inputs, and a gap that must be found.
WRONG = {
    "gradient lacks a term": (
        F.silu,
        SiluWithHalfItsGradient.apply,
        ANY,
        "ordinary/gradient/values",
    ),
    "gradient skips the sum": (
        lambda x: torch.softmax(x, -1),
        softmax_with_a_constant_sum,
        ROWS,
        "ordinary/gradient/values",
    ),
    "gradient at the kink": (
        torch.abs,
        lambda x: ops.where(x >= 0, x, -x),
        ANY,
        "kinks/gradient/values",
    ),
    "halves round up": (torch.round, lambda x: ops.floor(x + 0.5), ANY, "kinks/output/values"),
    "overflows": (F.softplus, lambda x: torch.log1p(torch.exp(x)), ANY, "large/output/nan_inf"),
    "loses tiny inputs": (torch.expm1, lambda x: torch.exp(x) - 1, ANY, "tiny/output/values"),
    "cancels": (
        lambda x: torch.var(x, -1, correction=0),
        variance_by_squares,
        ROWS,
        "offset/output/values",
    ),
    "swallows NaN": (torch.relu, lambda x: torch.where(x > 0, x, 0), ANY, "nan/output/nan_inf"),
    "breaks ties otherwise": (
        lambda x: torch.argmax(x, -1),
        last_of_equal_maxima,
        ROWS,
        "ties/output/values",
    ),
    "ignores strides": (torch.neg, negation_that_ignores_strides, ANY, "strided/output/values"),
    "broadcasts wrongly": (
        torch.add,
        addition_that_repeats_to_broadcast,
        [Spec(broadcast=True)] * 2,
        "broadcast/output/values",
    ),
    "loses the sign of zero": (
        torch.reciprocal,
        lambda x: torch.reciprocal(x + 0.0),
        ANY,
        "zeros/output/nan_inf",
    ),
    "refuses an empty tensor": (
        torch.sum,
        lambda x: torch.sum(x) + 0 * x.flatten()[0].detach().nan_to_num(),
        ANY,
        "empty",
    ),
    "makes a vector of a scalar": (
        torch.sin,
        lambda x: torch.atleast_1d(x.sin()),
        ANY,
        "scalar/output/shape",
    ),
    "drops an odd tail": (
        lambda x: torch.sum(x, -1),
        sum_without_an_odd_tail,
        ROWS,
        "ordinary/output/values",
    ),
    "rounds through float16": (
        torch.sin,
        lambda x: torch.sin(x).half().float(),
        ANY,
        "ordinary/output/values",
    ),
    "widens its result": (torch.sin, lambda x: torch.sin(x.double()), ANY, "ordinary/output/dtype"),
}


@pytest.mark.parametrize("name", WRONG)
@pytest.mark.sampled
def test_a_wrong_operator_is_caught_and_its_repro_shows_it(name):
    baseline, target, specs, expected = WRONG[name]
    result = in_float32(baseline, target, *specs)
    assert result.verdict == "fail"
    assert expected in labels(result)
    # Most of them are right on plain inputs, so only the aimed family can have caught them.
    is_plainly_wrong = any(label.startswith("ordinary/output") for label in labels(result))
    assert is_plainly_wrong == expected.startswith("ordinary/output")
    assert result.root_causes[0].domain in ("model", "dtype")
    if expected == "empty":
        with pytest.raises(IndexError):
            run_repro(result)
    else:
        assert not run_repro(result)


def two_pass_layer_norm(x):
    wide = x.to(torch.promote_types(x.dtype, torch.float32))
    centred = wide - wide.mean(-1, True)
    return (centred * torch.rsqrt(centred.square().mean(-1, True) + 1e-5)).to(x.dtype)


FINITE = ("nan", "inf")
RIGHT = {
    "a sum in another order": (
        lambda x: torch.sum(x, -1),
        lambda x: torch.sum(x.flip(-1), -1),
        ROWS,
    ),
    "a product of transposes": (
        torch.mm,
        lambda x, y: torch.mm(y.T, x.T).T,
        # On CPUs with bfloat16 instructions, torch really gives NaN for Inf in one of the layouts.
        [Spec("m k", without=FINITE), Spec("k n", without=FINITE)],
    ),
    "layer norm by hand": (
        lambda x: F.layer_norm(x, x.shape[-1:]),
        two_pass_layer_norm,
        [Spec("b n+3", without=FINITE)],
    ),
    "in place": (torch.relu, lambda x: F.relu(x, inplace=True), ANY),
}


@pytest.mark.parametrize("name", RIGHT)
def test_a_right_operator_passes_in_every_dtype(name):
    baseline, target, specs = RIGHT[name]
    result = check(baseline, target, *specs)
    assert [(cell.dtype, cell.status, cell.gaps) for cell in result.cells] == [
        (dtype, "pass", []) for dtype in ("float32", "float16", "bfloat16", "float64")
    ]
    assert all(cell.gradient_cases > 15 for cell in result.cells)


def test_huge_results_do_not_drown_an_error_in_a_small_one():
    def target(x):
        return torch.exp(x) + 0.01 * (x == 0)

    result = check(torch.exp, target, torch.tensor([0.0, 1.0, 40.0]))
    assert "x=[0]" in result.root_causes[0].summary
