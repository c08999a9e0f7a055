"""Independent branches pair in any order of calls and definitions, and wrong wiring still fails."""

from itertools import product

import numpy as np
import pytest
import torch
from torch import nn

from tests.compare.checking import Function, compare, normal, only_cause, seeded

X = normal(2, 4, 6, 6)


def conv(kernel=1, stride=1, into=4, of=4):
    return nn.Conv2d(of, into, kernel, stride, kernel // 2)


def unit(*arguments):
    return [conv(*arguments), nn.BatchNorm2d(4)]


class Scaled(nn.Module):
    def __init__(self):
        super().__init__()
        self.gamma, self.mix = nn.Parameter(torch.randn(4, 1, 1)), conv()

    def forward(self, x):
        return self.mix(x) * self.gamma


def same(x):
    return x


# For each design: its branches, each with what it does to the input, and how they are joined.
DESIGNS = {
    "strided_shortcut": lambda: (
        [(same, [*unit(), *unit(3, 2), *unit()]), (same, unit(1, 2))],
        lambda main, shortcut: main + 2 * shortcut,
    ),
    "shortcut": lambda: (
        [(same, [*unit(), *unit(3), *unit()]), (same, unit())],
        lambda main, shortcut: main + 2 * shortcut,
    ),
    "inception": lambda: (
        [
            (same, unit()),
            (same, [*unit(), *unit(3)]),
            (same, [*unit(), *unit(5)]),
            (torch.sin, unit()),
        ],
        lambda *parts: torch.cat(parts, 1)[:, ::4] + parts[1] - parts[2],
    ),
    "excitation": lambda: (
        [(same, unit()), (lambda x: x.mean((2, 3), True), [conv(), conv()])],
        lambda main, gate: main * gate.sigmoid(),
    ),
    "towers": lambda: (
        [(before, [*unit(), Scaled(), *unit()]) for before in (torch.sin, torch.cos)],
        lambda left, right: left - right,
    ),
}


class Block(nn.Module):
    def __init__(self, design, prefix="a", defined=1, called=1, is_nested=True, fault=None):
        super().__init__()
        self.branches, self.join = DESIGNS[design]()
        self.called, self.fault, self.chains = called, fault, {}
        for index, (_, layers) in list(enumerate(self.branches))[::defined]:
            name = prefix + "xyzw"[index]
            self.chains[index] = [step for each in layers for step in (each, torch.tanh)]
            if is_nested:
                own = {f"{prefix}{place}": each for place, each in enumerate(layers)}
                setattr(self, name, Function(lambda _, x, i=index: self.run(i, x), **own))
            else:
                for place, layer in enumerate(layers):
                    setattr(self, f"{name}{place}", layer)
        self.prefix = prefix

    def run(self, index, x):
        for step in self.chains[index]:
            x = step(x)
        return x

    def forward(self, x):
        parts = {}
        for index, (before, _) in list(enumerate(self.branches))[:: self.called]:
            nested = getattr(self, self.prefix + "xyzw"[index], None)
            parts[index] = nested(before(x)) if nested else self.run(index, before(x))
        parts = [parts[index] for index in sorted(parts)]
        return self.join(*(self.fault(parts) if self.fault else parts))


def model(design, **port):
    def build():
        blocks = [Block(design, **port) for _ in range(1)]
        name = "port" if port else "body"
        layers = nn.Sequential(*blocks, conv())
        return Function(lambda self, x: getattr(self, name)(x), **{name: layers})

    return seeded(build)


def load(target, baseline):
    """As a converter would. The norms keep their first values, so no value tells them apart."""
    for ours, theirs in zip(target.port[:1], baseline.body[:1], strict=True):
        for (_, layers), (_, sources) in zip(ours.branches, theirs.branches, strict=True):
            for layer, source in zip(layers, sources, strict=True):
                layer.load_state_dict(source.state_dict())
    target.port[1].load_state_dict(baseline.body[1].state_dict())


def check(design, weights, **port):
    baseline, target = model(design), model(design, prefix="b", **port)
    if weights == "check":
        load(target, baseline)
    return compare(baseline, target, X, weights=weights)


ORDERS = list(product([1, -1], [1, -1], [True, False]))


@pytest.mark.parametrize("design", DESIGNS)
@pytest.mark.parametrize("weights", ["random", "copy", "check"])
@pytest.mark.sampled
def test_branches_pair_in_any_order(design, weights):
    for defined, called, is_nested in ORDERS:
        result = check(design, weights, defined=defined, called=called, is_nested=is_nested)
        assert result.verdict == "pass", (defined, called, is_nested, result.headline)
        assert not any(row.status == "boundary" for row in result.layers)


@pytest.mark.parametrize("design", DESIGNS)
@pytest.mark.parametrize("weights", ["random", "check"])
@pytest.mark.sampled
def test_branches_that_are_joined_in_each_others_place_fail(design, weights):
    def swap(parts):
        return [parts[1], parts[0], *parts[2:]]

    assert check(design, weights, defined=-1, called=-1, fault=swap).verdict == "fail"


def wrapped(name, forward, **layers):
    """Under a name that the other side does not have."""
    block = nn.ModuleDict({name: nn.Sequential(Function(forward, **layers))})
    return Function(lambda self, x: getattr(self, name)[name][0](x), **{name: block})


def gated(name, gate, up, activated):
    def forward(self, x):
        parts = {each: getattr(self, each)(x) for each in sorted([gate, up])}
        return self.down(parts.pop(activated).sigmoid() * parts.popitem()[1])

    return wrapped(name, forward, **{each: conv() for each in (*sorted([gate, up])[::-1], "down")})


@pytest.mark.parametrize(("activated", "verdict"), [("w_gate", "pass"), ("up", "fail")])
def test_names_tell_a_gate_from_its_twin(activated, verdict):
    baseline = gated("mlp", "gate_proj", "up_proj", "gate_proj")
    target = gated("ffn", "w_gate", "up", activated)
    assert compare(baseline, target, X, weights="random").verdict == verdict


def test_a_fault_before_a_fork_is_the_only_one():
    def build(name, scale, *names):
        def forward(self, x):
            x = self.first(x) * scale
            return getattr(self, names[0])(x).sin() * getattr(self, names[1])(x)

        return wrapped(name, forward, first=conv(3), **{each: conv() for each in sorted(names)})

    sides = build("a", 2.0, "key", "value"), build("b", 3.0, "wk", "v")
    assert "1.5 times" in only_cause(compare(*sides, X, weights="random")).summary


def test_names_win_over_what_follows_a_layer():
    def right(self, x):
        return self.norm(self.key(x)) * self.value(x).sin()

    def wrong(self, x):
        return self.norm(self.v(x)) * self.k(x).sin()

    baseline = wrapped("a", right, key=conv(), value=conv(), norm=nn.BatchNorm2d(4))
    target = wrapped("b", wrong, k=conv(), v=conv(), norm=nn.BatchNorm2d(4))
    assert compare(baseline, target, X, weights="random").verdict == "fail"


@pytest.mark.parametrize(
    "wrong",
    [
        lambda self, x: self.norm2(x.sin()) - self.norm1(x.cos()),
        lambda self, x: -self.norm1(x.cos()) + self.norm2(x.sin()),
    ],
)
def test_layers_of_the_same_names_in_each_others_place_fail(wrong):
    def right(self, x):
        return self.norm1(x.sin()) - self.norm2(x.cos())

    sides = (
        wrapped(name, forward, norm1=nn.BatchNorm2d(4), norm2=nn.BatchNorm2d(4))
        for name, forward in (("a", right), ("b", wrong))
    )
    assert compare(*sides, X, weights="random").verdict == "fail"


@pytest.mark.parametrize("name", ["a", "b"], ids=["same_paths", "other_paths"])
@pytest.mark.parametrize("order", [1, -1])
@pytest.mark.sampled
def test_named_towers_that_get_each_others_input_fail(name, order):
    def build(name, inputs, order, head):
        def forward(self, x):
            towers = list(zip([self.text, self.image], inputs, strict=True))[::order]
            made = {before: tower(before(x)) for tower, before in towers}
            return getattr(self, head)(made[torch.sin] - made[torch.cos])

        towers = {each: nn.Sequential(conv()) for each in ("text", "image")}
        return wrapped(name, forward, **towers, **{head: nn.Sequential(conv(3), conv(3))})

    baseline = build("a", [torch.sin, torch.cos], 1, "head")
    for inputs, verdict in (([torch.sin, torch.cos], "pass"), ([torch.cos, torch.sin], "fail")):
        target = build(name, inputs, order, "top")
        assert compare(baseline, target, X, weights="random").verdict == verdict


class NormWithActivation(nn.BatchNorm2d):
    def __init__(self):
        super().__init__(4)
        self.act = nn.ReLU()

    def forward(self, x):
        return self.act(super().forward(x))


@pytest.mark.parametrize(("activation", "verdict"), [(nn.ReLU, "pass"), (nn.Identity, "fail")])
def test_a_norm_that_calls_its_own_activation(activation, verdict):
    baseline = seeded(lambda: nn.Sequential(conv(), NormWithActivation(), nn.AvgPool2d(2), conv()))
    target = seeded(lambda: nn.Sequential(*unit(), activation(), nn.AvgPool2d(2), conv()))
    assert compare(baseline, target, X, weights="random").verdict == verdict
    assert compare(target, baseline, X, weights="random").verdict == verdict


def test_an_embedding_of_a_fused_layers_shape_is_not_taken_for_it():
    def apart(self, ids):
        x = self.words(ids)
        return self.q(x) * self.k(x).sum(-1, keepdim=True) + self.v(x).sum(-1, keepdim=True)

    def fused(self, ids):
        q, k, v = self.qkv(self.table(ids)).split([8, 4, 4], -1)
        return q * k.sum(-1, keepdim=True) + v.sum(-1, keepdim=True)

    parts = {name: nn.Linear(8, 8 if name == "q" else 4, bias=False) for name in "qkv"}
    baseline = Function(apart, words=nn.Embedding(16, 8), **parts)
    target = Function(fused, table=nn.Embedding(16, 8), qkv=nn.Linear(8, 16, bias=False))
    assert compare(baseline, target, np.arange(12).reshape(3, 4), weights="copy").verdict == "pass"
