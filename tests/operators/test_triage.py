"""A gap is shrunk, explained by experiment in the order of the four steps, and written out."""

import ast
import functools
import json
import re

import pytest
import torch
import torch.nn.functional as F
from mindspore import mint, nn, ops

from pytest_accuracy import Spec
from pytest_accuracy.catalogue.specs import SHAPE_FAMILIES, VALUE_FAMILIES
from pytest_accuracy.results.text import describe
from tests.operators.checking import check, in_float32, labels, normal, run_repro


def steps(cause):
    return [(step.step, step.outcome) for step in cause.triage]


def test_a_default_under_another_name_is_found_and_what_remains_is_a_second_cause():
    x = normal(3, 5)
    x[1, 1] = 0
    result = check(F.leaky_relu, ops.leaky_relu, x)
    first, second = result.root_causes
    assert (first.status, first.domain) == ("validated", "api_parameters")
    assert first.fix.hint == "Pass alpha=0.01 in place of alpha=0.2."
    assert steps(first) == [
        ("arguments", "closed"),
        ("repro", "open"),
        ("mint", "not_needed"),
        ("rewrite", "not_needed"),
    ]
    assert (second.domain, second.stage) == ("framework", "backward")
    assert "x=[[0]]" in second.summary and "0.505" in second.summary
    assert steps(second)[2:] == [("mint", "untested"), ("rewrite", "closed")]
    assert not run_repro(result)
    assert run_repro(result, edit=("ops.leaky_relu(x", "ops.leaky_relu(x, 0.01"))


def test_a_default_that_no_signature_shows_is_found():
    result = check(torch.var, ops.var, normal(4, 6), -1)
    assert result.root_causes[0].fix.hint == "Pass ddof=1 in place of ddof=0."
    assert result.root_causes[0].source.startswith("tests/operators/checking.py:")
    assert any(".operator(" in line for line in result.root_causes[0].excerpt.lines)


def test_the_mint_function_comes_before_a_rewrite():
    result = check(torch.flatten, lambda x: ops.flatten(x * 1), normal(2, 3, 4))
    assert result.root_causes[0].triage[2].detail == "Use `mint.flatten`."
    assert "start_dim=0" in result.root_causes[0].fix.hint  # The user's own code is kept.
    assert steps(result.root_causes[0])[2:] == [("mint", "closed"), ("rewrite", "not_needed")]


def test_a_gap_that_nothing_closes_is_only_suspected():
    cause = check(torch.sin, functools.partial(torch.fmod, other=0.3), normal(5)).root_causes[0]
    assert (cause.status, cause.fix) == ("suspected", None)


def test_the_accept_line_works_until_the_gap_grows():
    x = normal(300, scale=10)
    result = check(torch.tanh, ops.tanh, x)
    assert (result.root_causes[0].domain, result.cells[0].nearer) == ("framework", "baseline")
    accept = ast.literal_eval(describe(result).rpartition("accept=")[2])
    accepted = check(torch.tanh, ops.tanh, x, using={"accept": accept})
    assert (accepted.verdict, accepted.cells[0].status) == ("pass", "known_gap")
    assert accepted.accepted
    tighter = {pattern: size / 10 for pattern, size in accept.items()}
    assert check(torch.tanh, ops.tanh, x, using={"accept": tighter}).verdict == "fail"


def test_a_bare_name_accepts_no_lost_nan():
    x = torch.tensor([1.0, float("nan")])
    assert check(torch.relu, ops.relu, x, using={"accept": {"relu": 1.0}}).verdict == "fail"


def test_shrinking_keeps_shapes_and_indices_valid():
    def target(x, y):
        return torch.gather(x, 1, y.clamp(max=2))

    specs = Spec("m n"), Spec("m k", dtype="int64", low=0, high="n")
    result = in_float32(lambda x, y: torch.gather(x, 1, y), target, *specs)
    assert "y=[[3]]" in result.root_causes[0].summary
    assert not run_repro(result)


def test_a_constant_among_the_arguments_is_tried_as_a_kink():
    def target(x, lambd):
        return torch.where(x.abs() < lambd, 0, x)

    result = in_float32(F.hardshrink, target, Spec(), lambd=0.375)
    assert "kinks/output/values" in labels(result)


def test_a_repro_carries_partials_and_what_a_function_closes_over():
    scale = 1.5

    def scaled(x, shift):
        return torch.sin(x) * scale + shift

    result = check(torch.sin, functools.partial(scaled, shift=0.0), normal(4))
    assert not run_repro(result)
    assert run_repro(result, edit=("scale = 1.5", "scale = 1.0"))


@pytest.mark.parametrize(
    ("build", "hint"),
    [
        (lambda: (torch.nn.GELU(), nn.GELU()), "Pass approximate=False"),
        (lambda: (torch.nn.LayerNorm(4), nn.LayerNorm((4,))), "Pass epsilon=1e-05"),
        (lambda: (torch.nn.BatchNorm1d(4), nn.BatchNorm1d(4)), "Put both layers in one mode"),
    ],
)
def test_a_layer_is_rebuilt_with_other_arguments(build, hint):
    result = check(*build(), normal(6, 4, scale=0.3), using={"weights": "random"})
    assert result.root_causes[0].fix.hint.startswith(hint)
    assert not run_repro(result)


def test_a_weight_gradient_has_its_repro():
    layers = torch.nn.Embedding(5, 2, padding_idx=0), nn.Embedding(5, 2, padding_idx=0)
    result = check(*layers, torch.tensor([0, 3, 0, 1]), using={"weights": "copy"})
    assert labels(result) == {"given/gradient/values"}
    assert "the gradient of layer.weight" in result.root_causes[0].summary
    assert not run_repro(result)


def test_a_softmax_row_that_is_masked_out_entirely_is_rediscovered():
    others = tuple({*SHAPE_FAMILIES, *VALUE_FAMILIES} - {"inf"})
    # The upper bound rules out +Inf, so only a row of -inf can make a NaN.
    result = in_float32(torch.softmax, ops.softmax, Spec("b n", high=0, without=others), -1)
    assert labels(result) == {"inf/output/varies"}
    assert re.search(r"\[-inf(, -inf)*\].* uninitialised memory", result.root_causes[0].summary)


def test_a_result_that_is_never_written_does_not_pass_on_memory_that_holds_zeros():
    ops.zeros(2**16).asnumpy()
    result = check(torch.zeros_like, lambda x: mint.empty(x.shape) + 0 * x, normal(3, 4))
    assert labels(result) == {"given/output/varies"}


def test_a_target_that_draws_random_numbers_is_said_to_vary():
    (cause,) = check(lambda x: x * 1, F.dropout, normal(200)).root_causes
    assert "in one run and" in cause.summary


def test_steps_that_the_budget_cut_short_say_so(pytester):
    pytester.makepyfile("""
        import torch
        from mindspore import ops
        from pytest_accuracy import Pair

        def test_tanh(accuracy):
            accuracy.operator(Pair(torch.tanh, ops.tanh), torch.linspace(-9, 9, 300))
    """)
    pytester.runpytest("-o", "accuracy_experiments=1").assert_outcomes(failed=1)
    (test,) = json.loads((pytester.path / "out/report.json").read_text())["tests"]
    assert "raise accuracy_experiments" in test["root_causes"][-1]["triage"][-1]["detail"]
