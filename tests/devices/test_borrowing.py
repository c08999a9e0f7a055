"""Operators without a CPU kernel get a stand-in, which the report names and no cause blames."""

import inspect
from dataclasses import replace

import mindspore as ms
import numpy as np
import pytest
import torch
from mindspore import mint, ops
from mindspore.mint.nn.functional import gelu

from pytest_accuracy import Accuracy, Pair
from pytest_accuracy.catalogue.operators import shipped
from pytest_accuracy.checks.operators.inputs import generate
from pytest_accuracy.runtimes import registry
from pytest_accuracy.runtimes.borrowing import borrowing, take_used
from pytest_accuracy.runtimes.operators import expressions, weights
from tests.compare.checking import compare, guilty_line, normal, only_cause
from tests.plugin.projects import project  # noqa: F401

IDS = np.random.default_rng(0).integers(0, 9, (2, 6))


@pytest.fixture
def borrowed():
    take_used()
    with borrowing():
        yield
    take_used()


class Baseline(torch.nn.Module):
    def __init__(self):
        super().__init__()
        self.words = torch.nn.Embedding(9, 8)
        self.mix = torch.nn.Conv1d(6, 6, 3, padding=1)
        self.norm = torch.nn.LayerNorm(8)

    def forward(self, ids):
        x = torch.nn.functional.gelu(self.mix(self.words(ids)))
        x = x + torch.cumsum(x, 1)
        return self.norm(x)


class Port(ms.nn.Cell):
    def __init__(self, eps=1e-5):
        super().__init__()
        self.words = mint.nn.Embedding(9, 8)
        self.mix = mint.nn.Conv1d(6, 6, 3, padding=1)
        self.norm = mint.nn.LayerNorm(8, eps=eps)
        self.mix.bias.data.zero_()

    def construct(self, ids):
        x = gelu(self.mix(self.words(ids)))
        x = x + mint.cumsum(x, 1)
        return self.norm(x)


class WrongAxis(Port):
    def construct(self, ids):
        x = gelu(self.mix(self.words(ids)))
        x = x + mint.cumsum(x, 2)
        return self.norm(x)


def checked(port, **keywords):
    return compare(lambda: Baseline().eval(), port, IDS, weights="random", **keywords)


def test_without_the_flag_the_error_names_it():
    result = checked(Port)
    assert result.verdict == "error"
    assert "--accuracy-missing-kernels=borrow" in result.headline


def test_a_right_port_passes_and_says_what_went_untested(borrowed):
    result = checked(Port)
    assert result.verdict == "pass"
    functions = [f"mint.nn.functional.{n}" for n in ("conv1d", "embedding", "gelu", "layer_norm")]
    assert result.borrowed == ["Tensor.zero_", "mint.cumsum", *functions]
    assert "went untested: Tensor.zero_, mint.cumsum" in result.warnings[0]


def test_the_port_gets_the_blame_for_what_it_gives_a_stand_in(borrowed):
    cause = only_cause(checked(WrongAxis))
    assert (cause.status, guilty_line(cause)) == ("validated", "x = x + mint.cumsum(x, 2)")
    cause = only_cause(checked(lambda: Port(eps=0.1)))
    assert (cause.status, cause.domain, cause.modules) == ("validated", "api_parameters", ["norm"])


def test_gradients_pass_through_stand_ins(borrowed):
    def loss(model, ids):
        return (model(ids)[..., 0] ** 2).mean()

    optimizer = Pair(
        lambda model: torch.optim.SGD(model.parameters(), 0.1),
        lambda model: ms.nn.SGD(model.trainable_params(), 0.1),
    )
    accuracy = Accuracy(baseline=Baseline, target=Port, weights="random")
    assert "mint.cumsum" in accuracy.train([IDS] * 2, optimizer=optimizer, loss=loss).borrowed


def test_everything_is_put_back():
    def state():
        return gelu.__code__, dict(vars(gelu)), dict(vars(ms.Tensor)), ops.Primitive.__call__

    before, signature, seed = state(), inspect.signature(mint.full), torch.get_rng_state()
    with pytest.raises(KeyError), borrowing():
        assert inspect.signature(mint.full) == signature
        mint.randn(2)
        raise KeyError
    assert state() == before
    assert torch.equal(seed, torch.get_rng_state())
    with pytest.raises(RuntimeError, match="unregistered"):
        gelu(ms.Tensor(normal(2))).asnumpy()


def test_only_the_missing_dtype_is_replaced_and_it_keeps_mindspores_meaning(borrowed):
    x = ms.Tensor([-1.0, 2.0, 4.0])
    ops.tanh(x), mint.log(x), ops.var(x)
    assert not take_used()
    assert mint.log(ms.Tensor([1])).asnumpy().tolist() == [0.0]
    variance = ops.var(x.astype(ms.bfloat16))
    assert variance.dtype == ms.bfloat16
    assert float(variance) == pytest.approx(np.var([-1, 2, 4]), 0.02)  # Not torch's n - 1.
    assert ms.nn.Dense(3, 2, dtype=ms.bfloat16)(x.astype(ms.bfloat16)[None]).dtype == ms.bfloat16


def test_a_mistake_is_still_an_error(borrowed):
    with pytest.raises(RuntimeError, match=r"mint\.einsum was given arguments that torch"):
        mint.einsum("ab,bc->ac", ms.Tensor(normal(2, 3)), ms.Tensor(normal(4, 2)))
    with pytest.raises(TypeError):
        ops.dense(ms.Tensor(normal(2, 3)), ms.Tensor(normal(2, 3), ms.float16)).asnumpy()


def test_in_place_methods_write_to_the_tensor_and_through_a_slice(borrowed):
    x = ms.Tensor(np.ones((2, 3), "f"))
    x[:, 1].fill_(5)
    assert x.add_(1) is x
    assert x.masked_fill_(x > 4, 0).asnumpy().tolist() == [[2, 0, 2]] * 2
    assert take_used() == dict.fromkeys(
        ["Tensor.fill_", "Tensor.add_", "Tensor.masked_fill_"], False
    )
    (x > 1).bitwise_or_(x < 1)
    assert take_used() == {"Tensor.bitwise_or_": True}


def test_draws_follow_mindspores_seed(borrowed):
    def draws(seed):
        with registry.named("mindspore").seeded(seed):
            return [mint.randn(3).asnumpy().tolist() for _ in range(2)]

    assert draws(0) == draws(0) != draws(1)
    assert draws(0)[0] != draws(0)[1]


def test_compiled_code_still_compiles(borrowed):
    def double(x):
        return mint.add(x, x).sum()

    assert float(ms.jit(double)(ms.Tensor([1.0, 2.0]))) == 6


def test_a_graph_that_lacks_a_kernel_is_compared_eagerly_and_says_so(borrowed):
    class Compiled(ms.nn.Cell):
        @ms.jit
        def construct(self, x):
            return gelu(x)

    result = compare(lambda: torch.nn.GELU(), Compiled, normal(4, 8))
    assert result.verdict == "pass"
    assert result.warnings[0].startswith("The target was compared only eagerly.")


def test_each_stand_in_agrees_with_the_catalogue(borrowed):
    """On one ordinary input each, with gradients. `--accuracy-catalogue` tries all of them."""
    runtimes, compared = [registry.named(name) for name in ("torch", "mindspore")], set()
    only_in_ops = [shipped()[name] for name in ("rms_norm", "InstanceNorm2d", "einsum")]
    forms = [(each, each.mint) for each in shipped().values() if each.mint]
    for entry, form in [*forms, *((each, each.mindspore) for each in only_in_ops)]:
        try:
            baseline, target = (
                expressions.implement(text, entry.inputs, runtime, entry.training)
                for text, runtime in zip((entry.torch, form), runtimes, strict=True)
            )
        except expressions.Absent:
            continue
        target = replace(target, weights=weights.paired(baseline.weights, target.weights))
        cases = generate(entry.inputs, "float32", expressions.constants(entry.torch))
        case = next(each for each in cases if each.family == "ordinary")
        case = weights.with_weights(case, baseline.weights, random=True)
        actual = target.run(case)
        assert not actual.error or baseline.run(case).error, form
        if take_used():
            expected = baseline.run(case)
            for one, other in zip(_arrays(actual), _arrays(expected), strict=True):
                np.testing.assert_allclose(one, other, 1e-4, 1e-5, err_msg=form)
            compared.add(entry.name)
    assert len(compared) > 80


def _arrays(outcome):
    return [*outcome.outputs, *(outcome.gradients[name] for name in sorted(outcome.gradients))]


PROJECT = """
    from tests.devices.test_borrowing import IDS, Baseline, Port, gelu, ms, normal

    @pytest.fixture
    def target_model():
        return Port()

    @pytest.mark.parametrize("repeat", range(2))
    @pytest.mark.accuracy(baseline=lambda: Baseline().eval(), weights="random")
    def test_port(accuracy, target_model, repeat):
        accuracy.compare(IDS)

    def test_other_tests_get_no_stand_in():
        with pytest.raises(RuntimeError):
            gelu(ms.Tensor(normal(2))).asnumpy()
"""


@pytest.mark.parametrize(
    "option", ["--accuracy-missing-kernels=borrow", "-oaccuracy_missing_kernels=borrow"]
)
def test_the_flag_covers_fixtures_and_the_summary_has_one_list(project, option):  # noqa: F811
    result = project.write(PROJECT).run(option)
    result.assert_outcomes(passed=3)
    result.stdout.fnmatch_lines(["  warning in 2 tests", "*went untested: Tensor.zero_, mint.cum*"])
    assert str(result.stdout).count("went untested") == 1
    assert "went untested" in (project.out / "report.html").read_text(encoding="utf-8")


def test_another_value_is_refused(project):  # noqa: F811
    result = project.write(PROJECT).run("--accuracy-missing-kernels=skip")
    result.stderr.fnmatch_lines(["*is 'skip'. Use error or borrow."])
