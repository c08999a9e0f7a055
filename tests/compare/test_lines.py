"""The line that a cause names, and what it says of it."""

from dataclasses import dataclass

import mindspore
import numpy as np
import pytest
import torch
from torch import nn

from tests.compare.checking import Function, compare, guilty_line, normal, only_cause, seeded


@dataclass
class TheirConfig:
    softening: float = 0.5
    start_position: int = 0


@dataclass
class OurConfig:
    softening: float = 0.25
    first_position: int = 2


class Softened(nn.Module):
    def __init__(self, config):
        super().__init__()
        self.amount = config.softening

    def forward(self, x):
        return x / (x.abs() + self.amount)


def test_an_attribute_is_followed_into_the_config():
    result = compare(lambda: Softened(TheirConfig()), lambda: Softened(OurConfig()), normal(4, 8))
    cause = only_cause(result)
    assert guilty_line(cause) == "softening: float = 0.25"
    assert [(edit.old, edit.new) for edit in cause.fix.edits] == [("0.25", "0.5")]


def test_a_config_that_is_read_as_the_model_runs():
    baseline = Function(lambda self, x: x.roll(self.config.start_position, 1), config=TheirConfig())
    target = Function(lambda self, x: x.roll(self.config.first_position, 1), config=OurConfig())
    cause = only_cause(compare(baseline, target, normal(4, 8)))
    assert (cause.domain, cause.status) == ("config", "validated")
    assert "first_position=2" in cause.summary and "start_position=0" in cause.summary
    assert (guilty_line(cause), target.config.first_position) == ("first_position: int = 2", 2)


def test_a_function_is_named_by_the_module_that_it_is_in_the_baseline():
    def port(self, x):
        return self.head(torch.cat([x.cos(), x.sin()], -1))

    def build():
        waves = Function(lambda _, x: torch.cat([x.sin(), x.cos()], -1))
        return Function(lambda self, x: self.head(self.waves(x)), waves=waves, head=nn.Linear(8, 2))

    target = seeded(lambda: Function(port, head=nn.Linear(8, 2)))
    assert only_cause(compare(seeded(build), target, normal(3, 4))).modules == ["", "waves"]


def test_a_tensor_that_the_port_does_not_pass():
    def build(forward):
        inner = Function(
            lambda self, x, bias=None: self.a(x if bias is None else x + bias), a=nn.Linear(8, 8)
        )
        return Function(forward, inner=inner)

    def forgetful(self, x):
        return self.inner(x)

    baseline = seeded(lambda: build(lambda self, x: self.inner(x, x.cumsum(0).sin())))
    cause = only_cause(compare(baseline, seeded(lambda: build(forgetful)), normal(4, 8)))
    assert (cause.proof, guilty_line(cause)) == ("place", "return self.inner(x)")
    assert "without bias" in cause.summary


def test_two_layers_in_each_others_place():
    def build(forward):
        return Function(forward, gate=nn.Linear(8, 8), up=nn.Linear(8, 8))

    def right(self, x):
        return self.gate(x).tanh() * self.up(x)

    def wrong(self, x):
        return self.up(x).tanh() * self.gate(x)

    result = compare(seeded(lambda: build(right)), seeded(lambda: build(wrong)), normal(4, 8))
    assert only_cause(result).fix.edits[0].new == "self.gate(x).tanh() * self.up(x)"


def test_a_clip_that_was_left_out():
    sides = Function(lambda _, x: (2 * x).clamp(-1, 1.5)), Function(lambda _, x: 2 * x)
    cause = only_cause(compare(*sides, normal(4, 8)))
    assert (cause.status, cause.fix.edits[0].new) == ("validated", "(2 * x).clamp(-1, 1.5)")


def test_padding_at_the_wrong_end():
    def causal(_, x):
        return nn.functional.pad(x, (3, 0))

    def centred(_, x):
        return nn.functional.pad(x, (1, 2))

    cause = only_cause(compare(Function(causal), Function(centred), normal(4, 8)))
    assert [(edit.old, edit.new) for edit in cause.fix.edits] == [("(1, 2)", "(3, 0)")]


def test_mindspores_one_dimensional_convolution_is_rebuilt():
    def port():
        return mindspore.nn.SequentialCell([mindspore.nn.Conv1d(2, 3, 3, stride=2, has_bias=True)])

    baseline = seeded(lambda: nn.Sequential(nn.Conv1d(2, 3, 3, stride=2, padding=1)))
    result = compare(baseline, port, normal(1, 2, 8), weights="copy")
    cause = only_cause(result)
    assert (cause.status, cause.fix.hint) == (
        "validated",
        'Pass pad_mode="pad", padding=1 to Conv1d.',
    )
    assert not any("kernel_size" in each.summary for each in result.root_causes)


def test_a_term_that_is_not_added_before_an_activation_that_has_moved():
    def summed(self, x):
        h = self.a(x)
        return h.flip(0) * 3 + h * 3

    def forgetful(self, x):
        h = self.a(x) * 3
        total = h.flip(0)
        return self.act(total)

    def baseline():
        layer = Function(summed, a=nn.Linear(8, 8))
        own = {"layer": layer, "act": nn.Softplus(), "head": nn.Linear(8, 2)}
        return Function(lambda self, x: self.head(self.act(self.layer(x))), **own)

    def target():
        body = Function(forgetful, a=nn.Linear(8, 8), act=nn.Softplus())
        return Function(lambda self, x: self.out(self.body(x)), body=body, out=nn.Linear(8, 2))

    cause = only_cause(compare(seeded(baseline), seeded(target), normal(4, 8)))
    assert (cause.status, cause.modules) == ("validated", ["layer"])


@pytest.mark.parametrize(
    ("baseline", "port", "hint"),
    [
        (
            lambda: nn.GRU(4, 6, batch_first=True),
            lambda: mindspore.nn.GRU(4, 6),
            "Pass batch_first=True to GRU.",
        ),
        (
            lambda: nn.TransformerEncoderLayer(4, 2, 6, 0.0, norm_first=True),
            lambda: mindspore.nn.TransformerEncoderLayer(4, 2, 6, 0.0),
            "Pass norm_first=True to TransformerEncoderLayer.",
        ),
        (
            lambda: nn.Sequential(nn.Linear(4, 4), nn.Linear(4, 4), nn.Linear(4, 4)),
            lambda: mindspore.nn.SequentialCell(
                mindspore.nn.Dense(4, 4),
                mindspore.nn.Dense(4, 4),
                mindspore.nn.Dense(4, 4).to_float(mindspore.float16),
            ),
            "Keep this layer in float32: take it out of `to_float` or `autocast`.",
        ),
    ],
    ids=["recurrent", "with-layers-inside", "mixed-precision"],
)
def test_a_built_in_layer(baseline, port, hint):
    cause = only_cause(compare(seeded(baseline), port, normal(3, 5, 4), weights="copy"))
    assert (cause.status, cause.fix.hint) == ("validated", hint)


def test_a_square_matrix_that_was_loaded_as_it_is_stored():
    baseline = Function(
        lambda self, x: x @ self.proj, proj=nn.Parameter(torch.from_numpy(normal(8, 8)))
    )
    target = Function(lambda self, x: self.head(x), head=nn.Linear(8, 8, bias=False))
    target.head.weight.data = baseline.proj.data.clone()
    cause = only_cause(compare(baseline, target, normal(4, 8)))
    assert cause.domain == "checkpoint"
    assert cause.fix.hint.startswith("Transpose this weight when converting the checkpoint. Or let")


def test_no_experiment_indexes_out_of_range():
    """MindSpore's kernel would end the process."""

    class Port(mindspore.nn.Cell):
        def construct(self, x, lengths):
            return x[mindspore.ops.arange(x.shape[0]), lengths - 1].cumsum(0)

    baseline = Function(lambda _, x, lengths: x[torch.arange(3), lengths - 1].sort(0)[0])
    result = compare(baseline, Port, normal(3, 5, 4), np.array([5, 2, 4]))
    assert result.verdict == "fail" and result.experiments_run > 10


def test_a_fault_in_more_layers_costs_only_one_more_experiment_for_each():
    def right(self, x):
        return x + self.a(x).softmax(-1) @ self.a.weight

    def wrong(self, x):
        weights = (self.a(x) - 2).sigmoid() / 8
        return x + weights @ self.a.weight

    def check(depth):
        def stack(forward):
            return nn.Sequential(*(Function(forward, a=nn.Linear(8, 8)) for _ in range(depth)))

        return compare(seeded(lambda: stack(right)), seeded(lambda: stack(wrong)), normal(4, 8))

    few, many = check(2), check(6)
    cause = only_cause(many)
    assert (cause.status, len(cause.modules)) == ("validated", 6)
    assert guilty_line(cause).startswith("weights =")
    assert many.experiments_run == few.experiments_run + 4
