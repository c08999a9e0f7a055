"""Right models that are hard to judge, each beside a wrong one that must still fail."""

import mindspore as ms
import numpy as np
import pytest
import torch
from torch import nn
from torch.nn.functional import scaled_dot_product_attention

from tests.compare.checking import Function, compare, normal, only_cause, seeded, standing

X = normal(6, 8)


# Rows and channels


def beside(large, small):
    return Function(lambda _, x: torch.cat([large + x, small(x)[:, :1]], 1))


@pytest.mark.parametrize("large", [600.0, 4e5, 1e9])
def test_a_large_column_hides_no_small_one(large):
    baseline = beside(large, lambda x: 0.02 * x.sigmoid())
    assert compare(baseline, beside(large, lambda x: 0.02 / (1 + (-x).exp())), X).verdict == "pass"
    result = compare(baseline, beside(large, lambda x: 0.0204 * x.sigmoid()), X)
    assert any("slice [:, 8]" in line for line in only_cause(result).evidence)
    assert not result.outputs[0].within_limit


def test_an_outlier_activation_hides_no_fault_in_its_layer():
    def build(approximate):
        def forward(self, x):
            x = x.clone()
            x[0, 0] = 3e4
            return self.norm(self.act(x))[:1]

        return Function(forward, act=nn.GELU(approximate), norm=nn.LayerNorm(8))

    cause = only_cause(compare(build("none"), build("tanh"), X))
    assert (cause.modules, cause.status) == (["act"], "validated")


def test_a_row_that_rounds_coarsely_widens_only_its_own_limit():
    def attend(scale):
        return Function(lambda _, x, mask: (x * scale + mask).softmax(-1))

    mask = np.zeros_like(X)
    mask[0] = -1e4
    other_order = Function(lambda _, x, mask: (x / 2 + mask + x / 2).softmax(-1))
    assert compare(attend(1.0), other_order, X, mask).verdict == "pass"
    assert compare(attend(1.0), attend(1.0005), X, mask).verdict == "fail"


def test_sums_that_cancel_by_chance_raise_no_alarm():
    weight = torch.tensor(normal(4000, 64) * 100)
    sides = Function(lambda _, x: weight @ x), Function(lambda _, x: (weight * x).flip(1).sum(1))
    assert all(compare(*sides, normal(64, seed=seed)).verdict == "pass" for seed in range(5))


# Ties


def tied_router(score, choose=lambda s: s.topk(2), scale=1.0):
    weight = torch.tensor(normal(8, 64) * 0.1)
    weight[1] = weight[0] + 1e-8 * torch.tensor(normal(64, seed=1))

    def route(self, x):
        gates, chosen = choose(score(x, weight).softmax(-1))
        return self.out((scale * gates[..., None] * self.experts[chosen]).sum(1)), chosen

    return seeded(lambda: Function(route, experts=nn.Buffer(torch.randn(8, 4)), out=nn.Tanh()))


def by_matmul(x, weight):
    return x @ weight.T


def by_sum(x, weight):
    return (x[:, None] * weight).sum(-1)


@pytest.mark.parametrize(
    "choose",
    [
        lambda s: s.topk(2),
        lambda s: [each[:, :2] for each in s.sort(-1, True)],
        lambda s: (s.gather(1, chosen := (-s.log()).topk(2, largest=False)[1]), chosen),
    ],
)
def test_a_choice_within_a_rounding_of_a_tie_is_a_warning(choose):
    baseline, x = tied_router(by_matmul), normal(128, 64)
    result = compare(baseline, tied_router(by_sum, choose), x)
    assert result.verdict == "pass"
    assert "tied within rounding" in result.warnings[0]
    assert result.outputs[0].error > 0.01
    assert compare(baseline, tied_router(by_sum, choose, 1.0001), x).verdict == "fail"


@pytest.mark.parametrize(
    "target",
    [
        lambda: tied_router(lambda x, weight: by_sum(x, weight) * 1.00002),
        lambda: tied_router(by_sum, lambda s: [each.flip(1) for each in s.topk(2)]),
        lambda: tied_router(by_sum, lambda s: s.topk(2, largest=False)),
    ],
)
def test_a_tie_excuses_no_wrong_score_and_no_wrong_choice(target):
    assert compare(tied_router(by_matmul), target(), normal(128, 64)).verdict == "fail"


def test_scores_that_only_the_target_has_tied_excuse_nothing():
    sides = Function(lambda _, x: x.argmax(-1)), Function(lambda _, x: (x + 1e9).argmax(-1))
    assert compare(*sides, X).verdict == "fail"


def test_another_framework_may_break_an_exact_tie_in_another_way():
    class Port(ms.nn.Cell):
        def construct(self, x):
            return ms.ops.topk(x, 20)

    scores = normal(4, 50).round()
    result = compare(Function(lambda _, x: tuple(x.topk(20))), Port, scores)
    assert (result.verdict, len(result.warnings)) == ("pass", 1)


# Padding

IDS = np.random.default_rng(0).integers(1, 20, (2, 8))
MASK = (np.arange(8) >= np.array([[0], [3]])).astype("int64")


def decoder(is_fused, ends=lambda y, mask: y, masks=True):
    """Its width is its length, so the size of an axis cannot tell which holds the positions."""

    def attend(self, x, allowed):
        if is_fused:
            return self.out(scaled_dot_product_attention(self.query(x), x, x, allowed))
        scores = (self.query(x) @ x.mT / 8**0.5).masked_fill(~allowed, torch.finfo().min)
        return self.out(scores.softmax(-1) @ x)

    def forward(self, input_ids, attention_mask):
        allowed = torch.ones(2, 8, 8).tril().bool()
        allowed = allowed & attention_mask[:, None].bool() if masks else allowed
        x = self.embed(input_ids)
        for layer in self.layers:
            x = x + layer(x, allowed)
        return ends(x, attention_mask)

    def build():
        layers = (Function(attend, query=nn.Linear(8, 8), out=nn.Linear(8, 8)) for _ in range(2))
        return Function(forward, embed=nn.Embedding(20, 8), layers=nn.ModuleList(layers))

    return seeded(build)


@pytest.mark.parametrize("is_fused", [False, True])
@pytest.mark.parametrize(
    "ends", [lambda y, _: y, lambda y, _: y.permute(2, 1, 0), lambda y, _: y.flatten(0, 1)]
)
@pytest.mark.sampled
def test_differences_that_stay_at_the_padding_pass(is_fused, ends):
    sides = decoder(is_fused, ends), decoder(not is_fused, ends)
    result = compare(*sides, IDS, MASK)
    assert (result.verdict, result.warnings, result.outputs[0].bit_exact) == ("pass", [], False)
    assert compare(*sides, IDS, MASK, layers=False).verdict == "pass"
    assert compare(*sides, IDS, MASK, padding=None).verdict == "fail"


@pytest.mark.parametrize(
    ("ends", "target"),
    [
        (lambda y, _: y, lambda: decoder(True, masks=False)),
        (lambda y, _: y, lambda: decoder(True, lambda y, mask: y + 1 - mask[:, None])),
        (lambda y, _: y.mT, lambda: decoder(True, lambda y, mask: y.mT + 1 - mask[..., None])),
        (lambda y, _: y.mean(1), lambda: decoder(True, lambda y, _: y.mean(1))),
        (lambda y, _: y[:, -1], lambda: decoder(True, lambda y, mask: y[:, -1] + 1 - mask)),
    ],
    ids=["no mask", "channels", "transposed", "pooled with the padding", "last position"],
)
def test_padding_hides_no_difference_at_another_place(ends, target):
    assert compare(decoder(False, ends), target(), IDS, MASK).verdict == "fail"


def test_padding_is_found_behind_a_layer_that_zeroes_it():
    def build(ends):
        def forward(_, x, attention_mask):
            x = x * attention_mask[..., None]
            return ends(x + x.mean(1, keepdim=True), attention_mask)

        return Function(forward)

    baseline, inputs = build(lambda y, _: y), (normal(2, 8, 8), MASK)
    assert compare(baseline, build(lambda y, mask: y * mask[..., None]), *inputs).verdict == "pass"
    assert compare(baseline, build(lambda y, mask: y * mask[:, None]), *inputs).verdict == "fail"


def test_a_tie_is_broken_beside_padding_that_chooses_otherwise():
    def build(sign, factor):
        def forward(_, x, attention_mask):
            x = torch.where(attention_mask[..., None] > 0, x, sign * x)
            return torch.cat([x, x * factor], -1).argmax(-1)

        return Function(forward)

    result = compare(build(1, 1), build(-1, 1 + 2e-7), normal(2, 8, 3), MASK)
    assert (result.verdict, len(result.warnings)) == ("pass", 1)


def test_an_encoders_mask_hides_nothing_of_the_decoder():
    def build(last):
        def forward(_, x, decoder_x, attention_mask):
            y = decoder_x.cumsum(1) + (x * attention_mask[..., None]).sum(1, keepdim=True)
            return torch.cat([y[:, :-1], y[:, -1:] * last], 1)

        return Function(forward)

    inputs = normal(2, 8, 4), normal(2, 8, 4, seed=1), np.tile(np.arange(8) < 5, (2, 1))
    assert compare(build(1), build(2), *inputs).verdict == "fail"


def test_a_fault_beside_the_padding_is_the_only_cause():
    target = decoder(True)
    target.layers[1].out.bias.data += 0.1
    cause = only_cause(compare(decoder(False), target, IDS, MASK))
    assert (cause.modules, cause.status) == (["layers.1.out"], "validated")


@pytest.mark.parametrize("is_padding", [True, False])
def test_a_named_mask_may_mark_the_padding_or_the_rest(is_padding):
    def pooled(at_padding, elsewhere):
        def forward(_, x, marks):
            padded = (marks if is_padding else ~marks)[..., None]
            mixed = x + x.masked_fill(padded, 0).sum(1, keepdim=True)
            return mixed + torch.where(padded, at_padding, elsewhere)

        return Function(forward)

    inputs = normal(2, 8, 8), (MASK == 0) == is_padding
    assert compare(pooled(0, 0), pooled(1, 0), *inputs, padding="marks").verdict == "pass"
    assert compare(pooled(0, 0), pooled(0, 1), *inputs, padding="marks").verdict == "fail"
    assert "names no input" in compare(pooled(0, 0), pooled(0, 0), *inputs, padding="m").headline


# Tensors and modes that are out of the ordinary


def test_layers_under_vmap():
    def build(shift):
        return seeded(
            lambda: Function(lambda s, x: torch.vmap(s.fc)(x) + shift, fc=nn.Linear(8, 3))
        )

    looped = seeded(
        lambda: Function(lambda s, x: torch.stack([s.fc(r) for r in x]), fc=nn.Linear(8, 3))
    )
    for sides in ((build(0), build(0)), (looped, build(0)), (build(0), looped)):
        result = compare(*sides, X)
        assert (result.verdict, ["vmap" in each for each in result.warnings]) == ("pass", [True])
    assert standing(compare(build(0), build(1), X))
    assert standing(compare(looped, build(1), X))


def test_layers_under_mindspores_vmap():
    class Port(ms.nn.Cell):
        def __init__(self):
            super().__init__()
            self.fc = ms.nn.Dense(8, 3)

        def construct(self, x):
            return ms.vmap(self.fc)(x)

    for shift, verdict in ((0, "pass"), (1, "fail")):
        baseline = Function(lambda self, x, shift=shift: self.fc(x) + shift, fc=nn.Linear(8, 3))
        assert compare(baseline, Port, X, weights="copy").verdict == verdict


def test_a_baseline_in_bfloat16_with_any_width():
    def build(order):
        return seeded(lambda: Function(lambda s, x: order(s.fc(x)), fc=nn.Linear(8, 6)).bfloat16())

    sides = build(lambda y: y + 64 - 64), build(lambda y: y + 0)
    assert compare(*sides, torch.tensor(X).bfloat16()).verdict == "pass"


@pytest.mark.parametrize("weights", ["check", "copy", "random"])
@pytest.mark.parametrize("sparse", [torch.Tensor.to_sparse, torch.Tensor.to_sparse_csr])
@pytest.mark.filterwarnings("ignore:Sparse")
@pytest.mark.sampled
def test_sparse_tensors(sparse, weights):
    def build(factor):
        def convolve(self, x, edges):
            return edges @ self.fc(x) * factor + edges.values().sum()

        def forward(self, x, edges):
            return self.loops @ self.conv(x, edges), sparse(x.relu())

        conv = seeded(lambda: Function(convolve, fc=nn.Linear(8, 8)))
        return Function(forward, conv=conv, loops=nn.Buffer(sparse(torch.eye(6))))

    edges = sparse(torch.tensor(normal(6, 6)).relu())
    assert compare(build(1), build(1), X, edges, weights=weights).verdict == "pass"
    assert only_cause(compare(build(1), build(2), X, edges, weights=weights)).modules == ["conv"]


@pytest.mark.parametrize("weights", ["check", "copy", "random"])
def test_an_expanded_buffer(weights):
    def build(start):
        table = nn.Buffer(torch.arange(start, start + 8.0).expand(6, 8))
        return seeded(
            lambda: Function(lambda s, x: s.fc(x) + s.table, fc=nn.Linear(8, 8), table=table)
        )

    target = build(1)
    assert compare(build(0), build(0), X, weights=weights).verdict == "pass"
    assert (compare(build(0), target, X, weights=weights).verdict == "fail") == (weights == "check")
    assert (target.table.stride(), target.table[0, 0]) == ((0, 1), 1)


def test_an_array_of_text_as_an_input():
    def build(factor):
        inner = Function(lambda _, x, words: x * factor * sum(map(len, words)))
        return Function(lambda self, x, words: (self.inner(x, words), words), inner=inner)

    words = np.array(["one", "three"])
    assert compare(build(1), build(1), X, words).verdict == "pass"
    assert only_cause(compare(build(1), build(2), X, words)).modules == ["inner"]


def test_autocast_under_inference_mode():
    class Mixed(nn.Sequential):
        def forward(self, x):
            with torch.inference_mode(), torch.autocast("cpu", torch.bfloat16):
                return super().forward(x)

    def build(kind, eps=1e-5):
        return seeded(lambda: kind(nn.Linear(8, 32), nn.LayerNorm(32, eps), nn.Linear(32, 8)))

    assert compare(build(nn.Sequential), build(Mixed), X).verdict == "pass"
    assert only_cause(compare(build(nn.Sequential), build(Mixed, 1e-4), X)).modules == ["1"]


def test_an_accepted_kernel_inside_a_formula():
    class Port(ms.nn.Cell):
        def construct(self, x):
            return x * (1 + ms.ops.tanh(1.3 * x))

    baseline = Function(lambda _, x: x * (1 + (1.3 * x).tanh()))
    results = [
        compare(baseline, Port, normal(999, seed=n), accept={"tanh": 1e-4}) for n in range(6)
    ]
    assert {each.verdict for each in results} == {"pass"}
    assert any(each.accepted for each in results)
