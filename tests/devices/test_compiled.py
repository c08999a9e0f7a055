from functools import partial

import mindspore as ms
import numpy as np
import pytest
import torch
from torch import nn

from pytest_accuracy import Pair
from pytest_accuracy.runtimes.mindspore import private
from tests.devices import models
from tests.devices.models import IDS, decoder
from tests.devices.outcomes import compare, line_of, only_cause

X = np.random.default_rng(0).standard_normal((4, 8), np.float32)


def faithful(graph, _inputs):
    return graph.forward


def wrong_silu(graph, _inputs):
    """A compiler with a bug in one kernel."""
    for node in graph.graph.nodes:
        if node.target is nn.functional.silu:
            node.target = nn.functional.hardswish
    graph.recompile()
    return graph.forward


@pytest.fixture(autouse=True)
def _fresh_compiler():
    yield
    torch._dynamo.reset()


def in_place(backend):
    model = decoder()
    model.compile(backend=backend)
    return model


def wrapped(backend):
    return torch.compile(decoder(), backend=backend, fullgraph=True)


def one_block(backend):
    model = decoder()
    model.blocks[1].compile(backend=backend)
    return model


def test_a_faithful_compiler_passes_and_says_that_it_was_run():
    result = compare(IDS, baseline=decoder, target=partial(wrapped, faithful))
    assert (result.verdict, result.compared) == ("pass", result.total)
    assert any("Under torch.compile (faithful)" in note for note in result.notes)


@pytest.mark.parametrize(
    ("build", "module"),
    [(wrapped, "blocks.0.mlp"), (in_place, "blocks.0.mlp"), (one_block, "blocks.1.mlp")],
)
@pytest.mark.sampled
def test_a_gap_is_narrowed_to_the_smallest_module(build, module):
    cause = only_cause(compare(IDS, baseline=decoder, target=partial(build, wrong_silu)))
    assert (cause.kind, cause.domain, cause.modules) == ("compiled", "framework", [module])


def test_a_compiled_function_is_found_at_the_line_that_calls_it():
    activation = torch.compile(lambda x: nn.functional.silu(x), backend=wrong_silu)

    class Mlp(models.Mlp):
        def forward(self, x):
            return self.down(activation(self.up(x)))

    check = partial(compare, IDS, baseline=decoder, target=partial(decoder, mlp=Mlp))
    cause = only_cause(check())
    assert "activation(" in line_of(cause)
    accepted = check(accept={"compiled": 1.1 * cause.output_gap})
    assert (accepted.verdict, accepted.accepted[0].modules) == ("pass", ["blocks.0.mlp"])
    assert check(accept={"compiled": 0.9 * cause.output_gap}).verdict == "fail"


def test_a_model_that_does_not_compile_is_an_error():
    def broken(_graph, _inputs):
        raise ValueError("no lowering")

    result = compare(IDS, baseline=decoder, target=partial(one_block, broken))
    assert result.verdict == "error"
    assert "though it runs eagerly" in result.headline


def test_an_eager_model_is_not_run_again():
    result = compare(IDS, baseline=decoder, target=decoder)
    assert not any("Under" in note for note in result.notes)


class Scale(ms.nn.Cell):
    def construct(self, x):
        return x * 2


class Aliasing(ms.nn.Cell):
    """Eagerly `+=` makes a new tensor; in a graph it changes the one that `residual` names too."""

    def construct(self, x):
        residual = y = x * 1
        y += x
        return y + residual - x


class Net(ms.nn.Cell):
    def __init__(self, scale=Scale):
        super().__init__()
        self.first, self.scale, self.last = ms.nn.Dense(8, 8), scale(), ms.nn.Dense(8, 2)

    def construct(self, x):
        return self.last(self.scale(self.first(x)))


@pytest.fixture
def graph_mode(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    ms.set_context(mode=ms.GRAPH_MODE)
    yield
    ms.set_context(mode=ms.PYNATIVE_MODE)


def jitted(scale, **options):
    class Jitted(Net):
        @ms.jit(**options)
        def construct(self, x):
            return self.last(self.scale(self.first(x)))

    return Jitted(scale)


@pytest.mark.parametrize("capture_mode", ["ast", "bytecode", "trace"])
def test_layers_under_each_form_of_jit_are_compared(capture_mode, monkeypatch):
    # MindSpore's tracer cannot read the stack of `python -m pytest`, whose first frame has no file.
    monkeypatch.setattr(private.find("jit_trace"), "_get_caller_lines", lambda: ([__file__], [1]))
    target = partial(jitted, Scale, capture_mode=capture_mode)
    result = compare(X, baseline=Net, target=target, weights="copy")
    assert (result.verdict, result.compared) == ("pass", 4), result.problem
    assert any("Under mindspore.jit" in note for note in result.notes)


def test_a_gap_under_jit_is_narrowed():
    cause = only_cause(compare(X, baseline=Net, target=partial(jitted, Aliasing), weights="copy"))
    assert cause.modules == ["scale"]


@pytest.mark.usefixtures("graph_mode")
def test_a_gap_in_graph_mode_is_narrowed():
    assert compare(X, baseline=Net, target=Net, weights="copy").verdict == "pass"
    cause = only_cause(compare(X, baseline=Net, target=partial(Net, Aliasing), weights="copy"))
    assert cause.modules == ["scale"]
    assert "graph mode" in cause.summary


@pytest.mark.usefixtures("graph_mode")
def test_a_graph_made_for_cast_weights_is_not_left_behind():
    def build():
        return ms.nn.SequentialCell(ms.nn.Embedding(models.VOCAB, 8), ms.nn.Dense(8, 2))

    target = build()
    result = compare(
        IDS, baseline=build, target=target, weights="random", dtype=Pair(None, "float16")
    )
    assert result.verdict == "pass"
    assert target(ms.Tensor(IDS)).dtype == ms.float32
