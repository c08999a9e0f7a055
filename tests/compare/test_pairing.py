"""Right ports pass with no mapping, however they are put together."""

from collections import OrderedDict, namedtuple
from dataclasses import dataclass

import mindspore as ms
import numpy as np
import pytest
import torch
from mindspore import nn as mnn
from mindspore import ops
from torch import nn

from pytest_accuracy import Pair
from tests.compare.checking import (
    Function,
    compare,
    normal,
    only_cause,
    paired_by,
    seeded,
    two_copies,
)
from tests.ports import models

X = normal(2, 5, 8)


def attend(q, k, v, heads=2):
    q, k, v = (each.unflatten(-1, (heads, -1)).transpose(1, 2) for each in (q, k, v))
    return nn.functional.scaled_dot_product_attention(q, k, v).transpose(1, 2).flatten(2)


def split(names="q k v"):
    def forward(self, x):
        return self.out(attend(self.q(x), self.k(x), self.v(x)))

    return Function(forward, **{name: nn.Linear(8, 8) for name in [*names.split(), "out"]})


def fused(order=(0, 1, 2), interleaved=False):
    def forward(self, x):
        mixed = self.mixed(x)
        parts = mixed.chunk(3, -1)
        if interleaved:
            parts = [each.flatten(2) for each in mixed.unflatten(-1, (2, 3, 4)).unbind(3)]
        return self.last(attend(*(parts[index] for index in order)))

    return Function(forward, mixed=nn.Linear(8, 24), last=nn.Linear(8, 8))


@pytest.mark.parametrize("direction", [1, -1], ids=["torch_to_mindspore", "mindspore_to_torch"])
def test_either_framework_can_be_the_baseline(direction):
    sides = [models.torch_tagger, models.mindspore_tagger][::direction]
    ids, keep = np.arange(12).reshape(2, 6), np.arange(6) < np.array([[6], [4]])
    result = compare(*sides, ids, keep, weights="random")
    assert result.verdict == "pass"
    assert result.compared >= 10


@pytest.mark.parametrize("build", [models.torch_classifier, models.mindspore_classifier])
def test_each_framework_against_itself_is_exact(build):
    result = compare(build, build, normal(2, 3, 8, 8), weights="random", tolerance="exact")
    assert result.verdict == "pass"
    assert result.compared == result.total
    assert result.outputs[0].bit_exact


def test_other_names_and_nesting_pair_by_the_weights_values():
    baseline = seeded(lambda: nn.Sequential(nn.Linear(8, 8), nn.Tanh(), nn.Linear(8, 8)))
    first, last = nn.Linear(8, 8), nn.Linear(8, 8)
    first.load_state_dict(baseline[0].state_dict())
    last.load_state_dict(baseline[2].state_dict())
    body = nn.Sequential(OrderedDict(up=first, act=nn.Tanh()))
    target = Function(lambda self, x: self.down(self.body(x)), down=last, body=body)
    pairs = paired_by(compare(baseline, target, X))
    assert pairs["down"] == ("2", "value")
    assert pairs["body.up"] == ("0", "value")
    assert pairs["body.act"] == ("1", "data flow")


@pytest.mark.parametrize("sides", [(split, fused), (fused, split)], ids=["fuses", "splits"])
def test_fused_against_split_weights(sides):
    result = compare(*sides, X, weights="random")
    assert result.verdict == "pass"
    assert result.compared == result.total


def test_numbered_experts_may_run_in_any_order():
    def mixture(name, order):
        def forward(self, x):
            experts = getattr(self, name)
            rows = x if name == "experts" else x[:, :3]  # The port spares rows that it drops.
            return sum(experts[number](rows)[:, :3] * (number + 1) for number in order)

        return Function(forward, **{name: nn.ModuleList(nn.Linear(8, 8) for _ in order)})

    sides = mixture("experts", (0, 1, 2)), mixture("specialists", (2, 1, 0))
    assert compare(*sides, X, weights="random").verdict == "pass"


def test_each_side_may_fuse_in_another_block():
    def stack(*blocks):
        return nn.Sequential(*(build() for build in blocks))

    assert compare(stack(fused, split), stack(split, fused), X, weights="random").verdict == "pass"


def test_names_give_the_order_of_a_fused_layer_before_definition_does():
    assert compare(lambda: split("k v q"), fused, X, weights="random").verdict == "pass"


@pytest.mark.parametrize(
    "target", [lambda: fused((1, 0, 2)), lambda: fused(interleaved=True)], ids=["order", "heads"]
)
def test_another_order_fails_and_prints_the_mapping_that_accepts_it(target):
    cause = only_cause(compare(split, target, X, weights="random"))
    assert (cause.status, cause.domain) == ("validated", "checkpoint")
    mapping = eval(cause.fix.hint.partition("mapping=")[2])
    assert compare(split, target, X, weights="random", mapping=mapping).verdict == "pass"


def test_siblings_in_another_order_fail_until_they_are_mapped():
    def gated(self, x):
        return self.a(x).sigmoid() * self.b(x)

    def swapped(self, x):
        return self.second(x).sigmoid() * self.first(x)

    sides = (
        Function(gated, a=nn.Linear(8, 8), b=nn.Linear(8, 8)),
        Function(swapped, first=nn.Linear(8, 8), second=nn.Linear(8, 8)),
    )
    mapping = eval(only_cause(compare(*sides, X, weights="copy")).fix.hint.partition("=")[2])
    assert mapping == {"a": "second", "b": "first"}
    assert compare(*sides, X, weights="copy", mapping=mapping).verdict == "pass"


class InOut(nn.Module):
    def __init__(self, fan_in, fan_out):
        super().__init__()
        self.weight = nn.Parameter(torch.zeros(fan_in, fan_out))
        self.bias = nn.Parameter(torch.zeros(fan_out))

    def forward(self, x):
        return x @ self.weight + self.bias


def test_a_class_that_stores_oblong_weights_transposed_stores_square_ones_so_too():
    baseline = seeded(lambda: nn.Sequential(nn.Linear(8, 8), nn.Linear(8, 3)))
    assert (
        compare(baseline, nn.Sequential(InOut(8, 8), InOut(8, 3)), X, weights="copy").verdict
        == "pass"
    )


def test_a_square_transpose_alone_is_never_adopted():
    sides = seeded(lambda: nn.Sequential(nn.Linear(8, 8))), nn.Sequential(InOut(8, 8))
    mapping = eval(only_cause(compare(*sides, X, weights="copy")).fix.hint.partition("=")[2])
    assert mapping == {"*.weight": "*.weight.T"}
    assert compare(*sides, X, weights="copy", mapping=mapping).verdict == "pass"


def test_data_flow_corrects_a_guess_from_call_order():
    def late(self, x):
        return self.b(self.a(x).relu()) + self.c(x.sin())

    def early(self, x):
        skip = self.u(x.sin())
        return self.w(self.v(x).relu()) + skip

    sides = [
        Function(f, **{n: nn.Linear(8, 8) for n in names})
        for f, names in ((late, "abc"), (early, "uvw"))
    ]
    result = compare(*sides, X, weights="random")
    assert result.verdict == "pass"
    assert [paired_by(result)[name][0] for name in "uvw"] == list("cab")


def test_a_reused_layer_is_compared_at_each_call():
    def thrice(self, x):
        for _ in range(3):
            x = self.step(x).tanh()
        return x

    result = compare(*(Function(thrice, step=nn.Linear(8, 8)) for _ in "ab"), X, weights="copy")
    assert [row.call for row in result.layers if row.module == "step"] == [0, 1, 2]
    assert result.compared == 4


def test_flattened_and_sequence_first_activations_are_still_isolated():
    def rows(self, x):
        x = self.one(x.reshape(-1, 8)).reshape(x.shape)
        return self.two(x.transpose(0, 1)).transpose(0, 1)

    baseline = seeded(lambda: nn.Sequential(nn.Linear(8, 8), nn.Linear(8, 8)))
    target = Function(rows, one=nn.Linear(8, 8), two=nn.Linear(8, 8))
    result = compare(baseline, target, X, weights="copy")
    assert (result.verdict, result.compared) == ("pass", 3)
    assert not any(row.status == "boundary" for row in result.layers)


def test_a_scale_folded_into_a_weight_is_another_boundary_not_a_fault():
    def scaled(self, x):
        return self.two((self.one(x) * 0.25).tanh())

    def folded(self, x):
        return self.two(self.one(x).tanh())

    baseline, target = (
        Function(f, one=nn.Linear(8, 8), two=nn.Linear(8, 8)) for f in (scaled, folded)
    )
    target.load_state_dict(
        {n: v * (0.25 if "one" in n else 1) for n, v in baseline.state_dict().items()}
    )
    assert compare(baseline, target, X).verdict == "pass"
    target.two.bias.data += 0.01
    assert only_cause(compare(baseline, target, X)).modules == ["two"]


@dataclass(frozen=True)
class Output:
    attention: object
    logits: object


Named = namedtuple("Named", "hidden logits")


@pytest.mark.parametrize(
    "pack",
    [
        lambda h, y: (y, h),
        lambda h, y: y,
        lambda h, y: Output(h, y),
        Named,
        lambda h, y: [None, y],
    ],
)
def test_outputs_pair_across_containers(pack):
    def build(pack):
        return seeded(
            lambda: Function(lambda self, x: pack(x * 2, self.head(x)), head=nn.Linear(8, 3))
        )

    baseline, target = build(lambda h, y: {"hidden": h, "logits": y}), build(pack)
    assert compare(baseline, target, X).verdict == "pass"
    target.head.bias.data += 0.1
    assert compare(baseline, target, X).verdict == "fail"


def test_two_outputs_in_each_others_place_fail():
    sides = Function(lambda _, x: (x.sin(), x.cos())), Function(lambda _, x: (x.cos(), x.sin()))
    assert compare(*sides, X).verdict == "fail"


def test_inputs_may_be_tensors_of_either_framework_in_containers_or_pairs():
    class Sum(mnn.Cell):
        def construct(self, parts, scale):
            return ops.add(parts["a"], parts["b"][0]) * scale

    baseline = Function(lambda _, parts, scale: (parts["a"] + parts["b"][0]) * scale * 2)
    parts = {"a": torch.from_numpy(X), "b": [ms.Tensor(X)]}
    assert compare(baseline, Sum(), parts, named={"scale": Pair(1.0, 2.0)}).verdict == "pass"


@pytest.mark.parametrize(
    ("keywords", "words"),
    [
        ({"mapping": {"nowhere.*": "0"}}, "needs as many"),
        ({"mapping": {"7": "0"}}, "the baseline has no '7'"),
        ({"mapping": {"0": "body"}}, "the target has no 'body'"),
        ({"mapping": {"0.weight": "0.bias"}}, "shapes do not fit"),
        ({"mapping": {"0": "0[0]"}}, "do not add up"),
        ({"ignore": ["pooler*"]}, "matches no module"),
    ],
)
def test_an_entry_that_matches_nothing_is_an_error(keywords, words):
    result = compare(*two_copies(lambda: nn.Sequential(nn.Linear(8, 3))), X, **keywords)
    assert result.verdict == "error"
    assert words in result.headline


def test_a_fused_key_and_value_beside_a_query():
    def forward(self, x):
        return self.last(attend(self.to_q(x), *self.to_kv(x).chunk(2, -1)))

    layers = {"to_q": nn.Linear(8, 8), "to_kv": nn.Linear(8, 16), "last": nn.Linear(8, 8)}
    assert compare(split, Function(forward, **layers), X, weights="random").verdict == "pass"


def test_numbered_layers_with_swapped_weights_are_a_fault_of_the_checkpoint():
    def chain(name):
        def forward(self, x):
            return sum(layer(x) * (index + 1) for index, layer in enumerate(getattr(self, name)))

        return seeded(
            lambda: Function(forward, **{name: nn.ModuleList(nn.Linear(8, 8) for _ in "ab")})
        )

    baseline, target = chain("experts"), chain("mlps")
    target.mlps = target.mlps[::-1]
    cause = only_cause(compare(baseline, target, X))
    assert (cause.domain, cause.modules) == ("checkpoint", ["experts.0", "experts.1"])


def test_a_routing_fault_is_blamed_on_the_router_and_later_layers_are_still_judged():
    def routed(threshold, eps):
        def forward(self, x):
            out, rows = torch.zeros_like(x), x[..., 0] > self.threshold
            out[rows] = self.expert(x[rows])
            return out

        mixture = seeded(lambda: Function(forward, expert=nn.Linear(8, 8), threshold=threshold))
        return nn.Sequential(mixture, nn.LayerNorm(8, eps=eps))

    result = compare(routed(0.0, 1e-5), routed(0.5, 1e-3), X)
    assert [(cause.modules, cause.status) for cause in result.root_causes] == [
        (["0"], "validated"),
        (["1"], "validated"),
    ]


@pytest.mark.parametrize(("eps", "verdict"), [(1e-5, "pass"), (1e-7, "fail")])
def test_a_layer_that_the_port_calls_in_chunks_is_still_isolated(eps, verdict):
    def whole(self, x):
        return x + 0.01 * self.norm(x)

    def chunked(self, x):
        return x + 0.01 * torch.cat([self.norm(part) for part in x.split(2, 1)], 1)

    sides = Function(whole, norm=nn.LayerNorm(8)), Function(chunked, norm=nn.LayerNorm(8, eps=eps))
    assert compare(*sides, X).verdict == verdict


def test_a_faint_step_that_moved_into_the_caller_is_no_fault():
    inside = Function(lambda s, x: s.log(x.abs()), log=Function(lambda _, x: (x + 1e-5).log()))
    outside = Function(lambda s, x: s.log(x.abs() + 1e-5), log=Function(lambda _, x: x.log()))
    assert compare(inside, outside, X).verdict == "pass"


@pytest.mark.parametrize(("gate", "verdict"), [(torch.sigmoid, "pass"), (torch.tanh, "fail")])
def test_a_port_may_route_its_tokens_in_its_own_way(gate, verdict):
    def sparse(self, x):
        out, rows = torch.zeros_like(x), x[..., 0] > 0
        out[rows] = self.expert(x[rows])
        return torch.sigmoid(out)

    def backwards(self, x):
        out, rows = torch.zeros_like(x), x[..., 0] > 0
        out[rows] = self.expert(x[rows].flip(0)).flip(0)
        return gate(out)

    def dense(self, x):
        return gate(self.expert(x) * (x[..., :1] > 0))

    def build(forward):
        def layers():
            expert = nn.Sequential(nn.Linear(8, 8), nn.ReLU(), nn.Linear(8, 8))
            return nn.Sequential(Function(forward, expert=expert), nn.LayerNorm(8))

        return seeded(layers)

    for forward in (backwards, dense):
        assert compare(build(sparse), build(forward), X).verdict == verdict


def writes_a_tensor(self, x):
    hidden = self.head(x)
    self.child(hidden)
    return hidden


def fills_a_list(self, x):
    skips = [self.head(x)]
    self.child(skips)
    return skips[0] + skips[1]


def reads_an_attribute(self, x):
    return self.child(self.head(x)) + self.child.kept


def packs(self, x):
    packed = nn.utils.rnn.pack_padded_sequence(self.head(x), [5, 3], batch_first=True)
    return self.child(packed)[0].data


@pytest.mark.parametrize(
    ("forward", "child"),
    [
        (writes_a_tensor, lambda: nn.ReLU(inplace=True)),
        (fills_a_list, lambda: Function(lambda _, skips: skips.append(skips[0].sin()))),
        (reads_an_attribute, lambda: Function(lambda self, x: setattr(self, "kept", x.sin()) or x)),
        (packs, lambda: nn.GRU(8, 4)),
    ],
)
def test_a_child_may_do_more_than_return_a_tensor(forward, child):
    baseline, target = (
        seeded(lambda: Function(forward, head=nn.Linear(8, 8), child=child())) for _ in "ab"
    )
    target.head.weight.data *= 1 + 2e-7  # So that there is something to replace.
    assert compare(baseline, target, X).verdict == "pass"
    target.head.bias.data += 0.1
    assert only_cause(compare(baseline, target, X)).modules == ["head"]


def test_a_block_whose_layers_are_in_a_list_is_paired():
    def listed():
        layers = nn.ModuleList([nn.Linear(8, 8), nn.Linear(8, 8)])
        block = Function(lambda self, x: self.layer[1](self.layer[0](x)), layer=layers)
        return Function(lambda self, x: self.head(self.block(x)), block=block, head=nn.Linear(8, 2))

    def named():
        body = Function(lambda self, x: self.b(self.a(x)), a=nn.Linear(8, 8), b=nn.Linear(8, 8))
        return Function(lambda self, x: self.out(self.body(x)), body=body, out=nn.Linear(8, 2))

    assert paired_by(compare(seeded(listed), seeded(named), normal(4, 8)))["body"][0] == "block"
    assert paired_by(compare(seeded(named), seeded(listed), normal(4, 8)))["block"][0] == "body"


def test_a_block_is_paired_though_the_port_keeps_one_of_its_weights_elsewhere():
    def layers():
        return {name: nn.Linear(8, 8) for name in "ab"}

    def inside():
        own = layers() | {"table": nn.Parameter(torch.randn(8))}
        block = Function(lambda self, x: self.b(self.a(x) + self.table), **own)
        return Function(lambda self, x: self.head(self.block(x)), block=block, head=nn.Linear(8, 2))

    def outside():
        body = Function(lambda self, x, shift: self.b(self.a(x) + shift), **layers())
        own = {"body": body, "shift": nn.Parameter(torch.randn(8)), "out": nn.Linear(8, 2)}
        return Function(lambda self, x: self.out(self.body(x, self.shift)), **own)

    result = compare(seeded(inside), seeded(outside), normal(4, 8))
    assert (result.verdict, paired_by(result)["body"]) == ("pass", ("block", "most contents"))


def test_loaded_rows_tell_the_order_of_a_fused_layer_whose_name_does_not():
    def split():
        own = {name: nn.Linear(8, 6, bias=False) for name in ("wi_0", "wi_1")}
        return Function(lambda self, x: self.wi_0(x).tanh() * self.wi_1(x), **own)

    def gated(self, x):
        up, gate = self.both(x).chunk(2, -1)
        return gate.tanh() * up

    baseline, target = seeded(split), Function(gated, both=nn.Linear(8, 12, bias=False))
    target.both.weight.data = torch.cat([baseline.wi_1.weight.data, baseline.wi_0.weight.data])
    result = compare(baseline, target, normal(4, 8))
    assert (result.verdict, result.notes, result.compared) == ("pass", [], 3)


def test_a_packed_sequence_is_not_compared_with_a_padded_one():
    def packed(self, x):
        sequence = nn.utils.rnn.pack_padded_sequence(x, [5, 5, 5])
        return nn.utils.rnn.pad_packed_sequence(self.rnn(sequence)[0])[0]

    baseline = seeded(lambda: Function(packed, rnn=nn.GRU(4, 6)))
    target = seeded(lambda: Function(lambda self, x: self.rnn(x)[0], rnn=nn.GRU(4, 6)))
    assert compare(baseline, target, normal(5, 3, 4)).verdict == "pass"
    target.rnn.weight_hh_l0.data = target.rnn.weight_hh_l0.data.roll(6, 0)
    cause = only_cause(compare(baseline, target, normal(5, 3, 4)))
    assert (cause.modules, cause.domain, cause.status) == (["rnn"], "checkpoint", "validated")
