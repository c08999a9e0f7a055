"""What passes, what fails, and what is an error."""

import random
import subprocess
import sys

import mindspore as ms
import numpy as np
import pytest
import torch
from mindspore import nn as mnn
from torch import nn

from pytest_accuracy import Accuracy, AccuracyError, Tolerance
from tests.compare.checking import (
    Function,
    compare,
    normal,
    only_cause,
    seeded,
    standing,
    two_copies,
)

X = normal(4, 16)


def mlp():
    return nn.Sequential(nn.Linear(16, 16), nn.LayerNorm(16), nn.Tanh(), nn.Linear(16, 16))


def off_by(factor):
    return Function(lambda _, x: x.sin()), Function(lambda _, x: x.sin() * factor)


def test_every_pair_has_its_figures():
    baseline, target = two_copies(mlp)
    target[0].bias.data[3] += 0.5
    rows = {row.module: row for row in compare(baseline, target, X).layers}
    assert rows["0"].status == "fault"
    assert rows["0"].own_error > rows["0"].limit
    assert 0.9 < rows["0"].cosine < 1
    assert rows["0"].worst.index[1] == 3
    assert (rows["3"].status, rows["3"].own_error) == ("ok", 0)
    assert rows["3"].inherited_error > 0.01


def test_a_faint_fault_fails_although_the_output_hides_it():
    def build():
        return Function(lambda self, x: x + 1e-3 * self.norm(x), norm=nn.LayerNorm(16))

    baseline, target = build(), build()
    target.norm.eps = 1e-7
    result = compare(baseline, target, X)
    assert result.outputs[0].within_limit
    assert only_cause(result).modules == ["norm"]


def test_errors_within_each_layers_limit_fail_when_they_add_up():
    def chain(factor):
        return nn.Sequential(*(Function(lambda _, x: x * factor) for _ in range(60)))

    result = compare(chain(1.0), chain(1 + 1e-6), X)
    assert not any(row.status == "fault" for row in result.layers)
    assert "add up" in only_cause(result).summary


def test_the_limit_follows_the_baselines_own_rounding():
    def centred(self, x):
        return (x + 1000) - (x + 1000).mean(-1, keepdim=True)

    result = compare(Function(centred), Function(lambda _, x: x - x.mean(-1, keepdim=True)), X)
    assert result.verdict == "pass"
    assert result.layers[0].own_error > 1e-5


def test_a_fully_masked_row_does_not_widen_the_limit():
    def attend(scale):
        return Function(lambda _, x, mask: (x * scale + mask).softmax(-1))

    mask = np.zeros_like(X)
    mask[0] = -1e9
    assert compare(attend(1.0), attend(1.001), X, mask).verdict == "fail"


@pytest.mark.parametrize(
    ("tolerance", "factor", "verdict"),
    [
        ("auto", 1 + 2e-7, "pass"),
        ("exact", 1 + 2e-7, "fail"),
        ("auto", 1 + 1e-5, "fail"),
        (Tolerance(floors=1000), 1 + 1e-5, "pass"),
        (Tolerance(rtol=1e-3, atol=0), 1.0009, "pass"),
        (Tolerance(rtol=1e-3, atol=0), 1.0011, "fail"),
    ],
)
def test_tolerances(tolerance, factor, verdict):
    assert compare(*off_by(factor), X, tolerance=tolerance).verdict == verdict


def test_exact_tells_the_zeros_apart():
    sides = Function(lambda _, x: x.relu()), Function(lambda _, x: x * (x > 0))
    assert compare(*sides, X).verdict == "pass"
    assert compare(*sides, X, tolerance="exact").verdict == "fail"


@pytest.mark.parametrize(
    "keywords", [{"rtol": 1e-3}, {"floors": -1}, {"rtol": 0, "atol": 0, "floors": 3}]
)
def test_an_ambiguous_tolerance_is_refused(keywords):
    with pytest.raises(ValueError, match="Tolerance"):
        Tolerance(**keywords)


def test_infinities_in_the_same_places_are_fine_and_do_not_hide_the_rest():
    def masked(scale):
        return Function(lambda _, x: (x * scale).masked_fill(x < 0, -torch.inf))

    assert compare(masked(1.0), masked(1.0), X).verdict == "pass"
    assert compare(masked(1.0), masked(1.01), X).verdict == "fail"


def test_the_first_new_nan_is_named_with_its_operand():
    def build(inner):
        return nn.Sequential(nn.Tanh(), Function(inner), nn.Tanh())

    result = compare(build(lambda _, x: x.abs().sqrt()), build(lambda _, x: x.sqrt()), X)
    assert "nan_inf" in [symptom.kind for symptom in result.symptoms]
    assert only_cause(result).modules == ["1"]
    assert "sqrt produces the first NaN, from -0." in only_cause(result).summary


def test_integers_are_compared_exactly():
    ids = np.arange(10**6, 10**6 + 4000)
    sides = Function(lambda _, x: x), Function(lambda _, x: x + (x == 10**6))
    assert compare(*sides, ids).verdict == "fail"


def test_a_plain_number_in_the_output_is_compared():
    baseline = Function(lambda _, x: (x, x.abs().sum().item()))
    assert compare(baseline, Function(lambda _, x: (x, x.abs().sum().item())), X).verdict == "pass"
    assert compare(baseline, Function(lambda _, x: (x, x.abs().max().item())), X).verdict == "fail"


def test_an_argmax_that_agrees_excuses_nothing():
    baseline, target = (
        Function(lambda self, x: self.head(x).argmax(-1), head=seeded(lambda: nn.Linear(16, 3)))
        for _ in "ab"
    )
    target.head.bias.data += 1
    assert only_cause(compare(baseline, target, X)).modules == ["head"]


@pytest.mark.parametrize("head", [nn.Identity, lambda: nn.Linear(8, 2)], ids=["output", "crash"])
def test_the_layer_where_shapes_part_is_named(head):
    def build(stride):
        return seeded(lambda: nn.Sequential(nn.Tanh(), nn.MaxPool1d(2, stride), nn.Tanh(), head()))

    cause = only_cause(compare(build(2), build(1), X))
    assert (cause.modules, cause.status) == (["1"], "validated")
    assert "stride=1" in cause.summary


def test_a_difference_without_effect_is_a_note():
    sides = (seeded(lambda p=p: nn.Sequential(nn.Tanh(), nn.Dropout(p))) for p in (0.1, 0.3))
    result = compare(*sides, X)
    assert result.verdict == "pass"
    assert any("p=0.3" in note and "no effect" in note for note in result.notes)


def two_heads():
    def forward(self, x):
        x = self.body(x)
        return {"logits": self.head(x), "pooled": self.pooler(x)}

    return seeded(
        lambda: Function(forward, **{n: nn.Linear(16, 16) for n in ("body", "head", "pooler")})
    )


def test_ignore_leaves_out_that_module_and_no_other():
    baseline, target = two_heads(), two_heads()
    target.pooler.reset_parameters()
    assert compare(baseline, target, X, ignore=["pooler*"]).verdict == "pass"
    target.body.bias.data += 0.1
    assert only_cause(compare(baseline, target, X, ignore=["pooler*"])).modules == ["body"]


def test_an_ignored_layer_does_not_wipe_out_the_fault_before_it():
    baseline, target = two_copies(mlp)
    target[0].bias.data[0] += 0.5
    assert only_cause(compare(baseline, target, X, ignore=["1"])).modules == ["0"]


def test_an_accepted_gap_passes_until_it_grows():
    baseline, target = two_copies(mlp)
    target[1].eps = 1e-4
    result = compare(baseline, target, X, accept={"1": 1e-3})
    assert (result.verdict, result.accepted[0].modules) == ("pass", ["1"])
    target[1].eps = 1e-2
    assert compare(baseline, target, X, accept={"1": 1e-3}).verdict == "fail"


def test_a_baseline_that_is_not_repeatable_is_an_error_not_a_wider_limit():
    result = compare(nn.Sequential(nn.Dropout(0.5)), nn.Sequential(nn.Dropout(0.5)).eval(), X)
    assert result.verdict == "error"
    assert "not repeatable" in result.headline


def test_a_baseline_of_nan_is_an_error():
    sides = (Function(lambda _, x: x * torch.nan) for _ in "ab")
    assert "all NaN" in compare(*sides, X).headline


class Hidden(nn.Module):
    def __init__(self):
        super().__init__()
        self.inner = nn.Tanh()

    def forward(self, x):
        return self.inner.forward(x)


class Unsupported(mnn.Cell):
    def construct(self, x):
        return ms.mint.nn.functional.gelu(x)


@pytest.mark.parametrize(
    ("baseline", "target", "words"),
    [
        (Hidden, Hidden, "No layer of the baseline was captured"),
        (nn.Tanh, Unsupported, "has no CPU kernel"),
        (nn.Tanh, lambda: Function(lambda _, x: None), "No output was compared"),
        (nn.Tanh, lambda: None, "returned None"),
        (nn.Tanh, lambda: "model", "is a str, which cannot be run"),
        (nn.Tanh, "no_such_package.models:build", "Cannot import"),
        (nn.Tanh, None, "nothing to compare it with"),
        (None, None, "There is no model"),
    ],
)
def test_a_check_that_cannot_run_is_an_error(baseline, target, words):
    result = compare(baseline, target, X)
    assert result.verdict == "error"
    assert words in result.headline
    assert compare(nn.ReLU, mnn.ReLU, X).verdict == "pass"


def test_the_same_object_on_both_sides_is_an_error():
    model = mlp()
    assert "same object" in compare(lambda: model, lambda: model, X).headline


@pytest.mark.parametrize("side", ["baseline", "target"])
def test_a_crash_names_its_side_and_layer_with_only_the_users_traceback(side):
    def broken(self, x):
        raise KeyError("oops")

    sides = {name: nn.Sequential(nn.Tanh(), nn.Tanh()) for name in ("baseline", "target")}
    sides[side][1] = Function(broken)
    problem = compare(*sides.values(), X).problem
    assert (problem.side, problem.module) == (side, "1")
    assert 'raise KeyError("oops")' in problem.traceback
    assert "pytest_accuracy" not in problem.traceback


SCRIPT = """
import sys, numpy, torch
from pytest_accuracy import Accuracy, AccuracyError
def check(target):
    try:
        print(Accuracy(baseline=torch.nn.ReLU, target=target).compare(numpy.ones(3, "f")).verdict)
    except AccuracyError as error:
        print(error.result.headline)
def late_error():
    import mindspore as ms
    class Lookup(ms.nn.Cell):
        def construct(self, x):
            ms.ops.gather(x, ms.Tensor([9]), 0)
            return x
    return ms.nn.SequentialCell(ms.nn.ReLU(), Lookup(), ms.nn.ReLU())
sys.modules["mindspore"] = None
check(late_error)
del sys.modules["mindspore"]
check(late_error)
check("mindspore.nn:ReLU")
numpy.__version__ = "2.1.0"
check("mindspore.nn:ReLU")
"""


def test_a_missing_framework_a_late_error_and_numpy_2_each_get_a_sentence():
    done = subprocess.run(
        [sys.executable, "-c", SCRIPT], capture_output=True, text=True, check=True
    )
    missing, late, after, numpy_2 = done.stdout.splitlines()
    assert "mindspore is not installed" in missing
    assert late.startswith("The target crashed in 1 ")
    assert after == "pass"
    assert "numpy<2" in numpy_2


def state_of(model):
    weights = {name: value.clone() for name, value in model.state_dict().items()}
    return weights, [(module.training, set(vars(module))) for module in model.modules()]


@pytest.mark.parametrize("weights", ["check", "copy", "random"])
@pytest.mark.parametrize("crashes", [False, True])
def test_everything_is_left_as_it_was(weights, crashes):
    def caching(self, x):
        self.cache = x
        return x[9] if crashes else x + torch.rand(())

    baseline = nn.Sequential(nn.Linear(16, 16), nn.BatchNorm1d(16), nn.Identity())
    target = nn.Sequential(nn.Linear(16, 16), nn.BatchNorm1d(16, eps=0.1), Function(caching))

    def generators():
        return random.getstate(), np.random.get_state()[1].tolist(), torch.get_rng_state().tolist()

    before, seeds, call = [state_of(baseline), state_of(target)], generators(), nn.Module.__call__
    result = compare(baseline, target, X, weights=weights)
    assert result.verdict == "error" if crashes else standing(result)
    for model, (values, modules) in zip((baseline, target), before, strict=True):
        torch.testing.assert_close(model.state_dict(), values, rtol=0, atol=0)
        assert state_of(model)[1] == modules
    assert generators() == seeds
    assert nn.Module.__call__ is call
    assert torch.backends.mha.get_fastpath_enabled()


def test_a_mindspore_model_gets_its_weights_back():
    target = mnn.Dense(16, 4)
    before = target.weight.asnumpy().copy()
    assert compare(nn.Linear(16, 4), target, X, weights="random").verdict == "pass"
    assert np.array_equal(target.weight.asnumpy(), before)


def test_using_shares_the_built_models_and_the_error_carries_the_result():
    built = []

    def target():
        built.append(off_by(1.001)[1])
        return built[-1]

    accuracy = Accuracy(baseline=off_by(1)[0], target=target)
    assert accuracy.using(tolerance=Tolerance(rtol=0.01, atol=0)).compare(X).verdict == "pass"
    with pytest.raises(AssertionError, match="1 cause, 1 of 1 layer compared") as failure:
        accuracy.compare(X)
    assert isinstance(failure.value, AccuracyError)
    assert failure.value.result.first_divergence.module == ""
    assert len(built) == 1


def test_a_small_layer_scale_excuses_nothing():
    sides = (Function(lambda s, x: x + 1e-6 * s.act(x), act=act) for act in (nn.GELU(), nn.ReLU()))
    assert only_cause(compare(*sides, X)).modules == ["act"]


def test_ties_in_a_quantiser_do_not_open_the_limit():
    def quantised(scale):
        return Function(lambda _, x: (x * 0.1 * 10).floor() * scale)

    whole_numbers = np.arange(-64, 64, dtype=np.float32) % 7
    assert compare(quantised(1.0), quantised(1.05), whole_numbers).verdict == "fail"


def test_an_output_of_zeros_is_an_error():
    assert "all zeros" in compare(*(Function(lambda _, x: x * 0) for _ in "ab"), X).headline


@pytest.mark.parametrize(
    ("expected", "actual"),
    [
        (lambda x: {"y": x, "loss": x.sum()}, lambda x: {"y": x, "loss": None}),
        (lambda x: [x, x.sin(), x.cos()], lambda x: [x, x.sin()]),
        (lambda x: {"y": x, "pooled": x.mean(0)}, lambda x: (x, x.mean(1))),
        (lambda x: (x, x.sin()), lambda x: (x.sin(), x, x.cos())),
        (lambda x: (x, x.argmax(-1).tolist()), lambda x: (x, x.argmin(-1).tolist())),
    ],
    ids=["none", "short", "shape", "swapped", "list"],
)
def test_a_wrong_second_output_fails(expected, actual):
    sides = Function(lambda _, x: expected(x)), Function(lambda _, x: actual(x))
    assert standing(compare(*sides, X))


def test_a_lazy_layer_must_have_run():
    assert "Run the model once" in compare(nn.LazyLinear(2), nn.LazyLinear(2), X).headline


def test_a_zero_gate_excuses_no_fault_before_it():
    def build(activation):
        gate = nn.Parameter(torch.zeros(8))
        branch = nn.Sequential(nn.Linear(8, 8), activation, nn.Linear(8, 8))
        return Function(lambda self, x: x + self.gate * self.branch(x), branch=branch, gate=gate)

    sides = seeded(lambda: build(nn.GELU())), seeded(lambda: build(nn.ReLU()))
    assert only_cause(compare(*sides, normal(4, 8))).modules == ["branch.1"]


def attention_with_a_bias(adds_mask_early, residual=lambda x, normed: x):
    def attend(self, x, bias, mask):
        scores = self.query(x) @ x.mT + bias
        return (scores if adds_mask_early else scores + mask).softmax(-1) @ x

    def block(self, x, bias, mask):
        normed = self.norm(x)
        return self.out(residual(x, normed) + self.attention(normed, bias, mask))

    def stack(self, x):
        mask = torch.full((6, 6), torch.finfo().min).triu(1)
        return self.block(x, self.table + mask if adds_mask_early else self.table * 1, mask)

    attention = Function(attend, query=nn.Linear(8, 8))
    layers = Function(block, norm=nn.LayerNorm(8), attention=attention, out=nn.Linear(8, 8))
    return Function(stack, block=layers, table=nn.Parameter(torch.randn(6, 6)))


def test_a_mask_may_be_added_to_a_bias_early_or_late():
    baseline = seeded(lambda: attention_with_a_bias(True))
    right = seeded(lambda: attention_with_a_bias(False))
    assert compare(baseline, right, normal(2, 6, 8)).verdict == "pass"
    wrong = seeded(lambda: attention_with_a_bias(False, lambda x, normed: normed))
    assert only_cause(compare(baseline, wrong, normal(2, 6, 8))).modules == ["block"]


def masked_stack(depth, keeps, scale=1.0):
    def attend(self, x, mask):
        scores = self.query(x) @ x.mT * scale
        return x + scores.masked_fill(~mask if keeps else mask, -1e9).softmax(-1) @ x / depth

    def stack(self, x):
        hidden = torch.ones(6, 6, dtype=torch.bool).triu(1)
        mask = ~hidden if keeps else hidden
        for layer in self.layers:
            x = layer(x, mask)
        return x

    layers = nn.ModuleList(Function(attend, query=nn.Linear(8, 8)) for _ in range(depth))
    return Function(stack, layers=layers)


def test_a_mask_of_what_to_keep_for_one_of_what_to_hide():
    baseline, x = seeded(lambda: masked_stack(12, False)), normal(2, 6, 8)
    assert compare(baseline, seeded(lambda: masked_stack(12, True)), x).verdict == "pass"
    cause = only_cause(compare(baseline, seeded(lambda: masked_stack(12, True, 0.5)), x))
    # Both sides run this line, so it is located and no edit of it is advised.
    assert (cause.proof, len(cause.modules)) == ("place", 12)
    assert "0.5 times the baseline's" in cause.summary


def test_a_tuple_in_another_order_than_the_baselines_dict_is_noted():
    baseline = Function(lambda _, x: {"mean": x.sin(), "spread": x.cos()})
    result = compare(baseline, Function(lambda _, x: (x.cos(), x.sin())), normal(4, 8))
    assert any(note.endswith("in another order: spread, mean.") for note in result.notes)


def test_mindspore_runs_unqueued_during_a_check_and_not_afterwards():
    seen = set()

    class Port(mnn.Cell):
        def construct(self, x):
            seen.add(ms.get_context("pynative_synchronize"))
            return x * 2

    assert compare(Function(lambda _, x: x * 2), Port, normal(4)).verdict == "pass"
    assert (seen, ms.get_context("pynative_synchronize")) == ({True}, False)
