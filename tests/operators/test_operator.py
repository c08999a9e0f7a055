"""What `accuracy.operator` takes, what it refuses, and what it leaves behind."""

import mindspore as ms
import numpy as np
import pytest
import torch
import torch.nn.functional as F
from mindspore import mint, nn, ops

from pytest_accuracy import Accuracy, AccuracyError, Pair, Spec, Tolerance
from pytest_accuracy.catalogue.specs import VALUE_FAMILIES
from tests.operators.checking import check, in_float32, labels, normal

X = normal(3, 4)


@pytest.mark.parametrize(
    "make",
    [
        lambda: X,
        lambda: X.T,
        lambda: torch.tensor(X)[:, ::2],
        lambda: ms.Tensor(X),
        lambda: Pair(torch.tensor(X), ms.Tensor(X)),
    ],
)
def test_any_kind_of_array_is_an_input(make):
    (cell,) = check(torch.sin, ops.sin, make()).cells
    assert (cell.status, cell.cases, cell.gradient_cases) == ("pass", 1, 1)
    assert 0 < cell.baseline_error < 1e-7


def test_containers_pairs_and_names_of_functions():
    assert check("torch:cat", "mindspore.ops:cat", [X, X + 1], 1).verdict == "pass"
    assert check(torch.softmax, ops.softmax, X, Pair(1, -1)).verdict == "pass"
    assert check(torch.softmax, ops.softmax, X, Pair(0, -1)).verdict == "fail"


def test_every_output_is_compared():
    assert labels(check(torch.sort, ops.sort, X)) == {"given/output/dtype"}
    assert labels(check(torch.max, ops.max, X)) == {"given/output/shape"}


def test_large_integers_are_told_apart():
    x = np.array([2**60])
    assert labels(check(torch.abs, lambda x: torch.abs(x) + 1, x)) == {"given/output/values"}


def test_it_says_when_the_target_is_nearer_the_truth():
    result = check(lambda x: torch.exp(x) - 1, torch.expm1, X * 1e-4)
    assert (result.verdict, result.cells[0].nearer) == ("pass", "target")


def test_tolerances():
    def verdict(tolerance, error):
        def target(x):
            return torch.sin(x) * (1 + error)

        return check(torch.sin, target, X, using={"tolerance": tolerance}).verdict

    assert [verdict("auto", 2e-7), verdict("exact", 2e-7), verdict("exact", 0)] == [
        "pass",
        "fail",
        "pass",
    ]
    assert [verdict(Tolerance(floors=floors), 1e-5) for floors in (30, 1000)] == ["fail", "pass"]
    assert [verdict(Tolerance(rtol=rtol, atol=0), 1e-3) for rtol in (1e-4, 1e-2)] == [
        "fail",
        "pass",
    ]


def test_a_dtype_without_a_kernel_is_skipped_and_said():
    result = check(torch.relu, ops.relu, Spec((3,), without=VALUE_FAMILIES))
    assert [cell.status for cell in result.cells] == ["pass", "pass", "skip", "pass"]
    assert "bfloat16 skipped" in result.headline


def test_a_missing_backward_kernel_is_said():
    result = check(F.softplus, mint.nn.functional.softplus, X)
    assert result.cells[0].gradient_cases == 0
    assert "gradients missing in float32" in result.headline


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ((F.gelu, mint.nn.functional.gelu, X), "has no CPU kernel"),
        ((torch.sin, ops.sin), "given no input"),
        ((torch.sin, 3, X), "takes a Pair of functions"),
        ((torch.mm, ops.matmul, X, X), "The baseline crashed in matmul"),
        ((torch.sin, lambda x: ops.sin(x, 1, 2), X), "The target crashed in sin"),
        ((torch.sin, lambda x: ops.sin(x) is None or None, X), "returned no tensor"),
        ((F.dropout, ops.dropout, X), "another result each time"),
        ((torch.sin, ops.sin, Spec("n", dtype="int64", high="m")), "no shape has that size"),
        ((torch.sin, ops.sin, Spec("9999 9999")), "past the limit"),
    ],
)
def test_what_compared_nothing_is_an_error(arguments, words):
    result = check(*arguments)
    assert result.verdict == "error"
    assert words in result.headline


def test_one_function_needs_a_second_runtime():
    with pytest.raises(AccuracyError, match="--accuracy-target"):
        Accuracy().operator(torch.sin, X)


def test_layers_are_lent_weights_only_when_asked_and_keep_their_own():
    baseline, target = torch.nn.Linear(4, 2), nn.Dense(4, 2)
    before = baseline.weight.detach().numpy().copy(), target.weight.asnumpy().copy()
    assert "weights='copy'" in check(baseline, target, X).headline
    for using in ({"weights": "copy"}, {"weights": "random", "dtype": "float16"}):
        assert check(baseline, target, X, using=using).cells[0].status == "pass"
    assert "do not pair up" in check(baseline, nn.Dense(4, 2, has_bias=False), X).headline
    assert np.array_equal(baseline.weight.detach(), before[0]) and baseline.weight.grad is None
    assert np.array_equal(target.weight.asnumpy(), before[1])
    assert target(ms.Tensor(X)).dtype == ms.float32


def test_an_empty_input_does_not_spoil_later_gradients():
    """MindSpore's cached softmax backward kernel does no work once it has seen one."""
    for x in (normal(3, 3, 3), normal(3, 3, 0), normal(3, 3, 3)):
        assert check(torch.softmax, ops.softmax, x, 0).verdict == "pass"


def test_runs_repeat_and_leave_the_generators_alone():
    state = torch.get_rng_state(), np.random.get_state()[1].copy()
    first, second = (in_float32(torch.expm1, lambda x: torch.exp(x) - 1, Spec()) for _ in "12")
    assert first == second
    assert torch.equal(torch.get_rng_state(), state[0])
    assert np.array_equal(np.random.get_state()[1], state[1])


def test_an_operator_known_to_end_the_process_is_spared_those_inputs():
    specs = (Spec(shape, without=VALUE_FAMILIES) for shape in ("b c n", "c"))
    result = in_float32(F.prelu, ops.prelu, *specs)
    assert "end the process on empty inputs" in result.notes[0]


def test_a_layer_in_training_mode_counts_no_batches():
    layers = torch.nn.BatchNorm1d(4), torch.nn.BatchNorm1d(4)
    assert check(*layers, X).verdict == "pass"
    assert [int(layer.num_batches_tracked) for layer in layers] == [0, 0]
