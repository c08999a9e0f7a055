"""What a call writes is judged, and put back."""

import copy
import random
from collections import deque
from types import SimpleNamespace

import mindspore as ms
import numpy as np
import pytest
import torch
from torch import nn

from pytest_accuracy import Accuracy, AccuracyError
from tests.compare.checking import Function, compare, normal, only_cause, seeded, standing

X = normal(4, 8)


def net(body, **attributes):
    def forward(self, x, *more):
        return body(self, self.fc(x), *more)

    return seeded(lambda: Function(forward, fc=nn.Linear(8, 8), **copy.deepcopy(attributes)))


class Cache:
    def __init__(self):
        self.keys, self.length = torch.zeros(2, 4, 8), 0


def put(y, row, cache):
    cache[row] = y
    return y


def fill_object(y, bad, cache):
    cache.keys[cache.length] += y
    cache.length += 1 + bad
    return y


ARGUMENTS = {
    "never filled": (lambda y, bad, c: y if bad else put(y, 1, c), np.zeros((3, 4, 8), "f")),
    "wrong row": (lambda y, bad, c: put(y, bad, c), np.zeros((3, 4, 8), "f")),
    "through data": (lambda y, bad, c: put(y, bad, c.data), np.zeros((3, 4, 8), "f")),
    "only the target": (lambda y, bad, c: put(y, 1, c) if bad else y, np.zeros((3, 4, 8), "f")),
    "state that is returned": (lambda y, bad, h: y if bad else put(y, ..., h), X),
    "list": (lambda y, bad, c: c.append(y + bad) or y, []),
    "list left empty": (lambda y, bad, c: y if bad else c.append(y) or y, []),
    "appended twice": (lambda y, bad, c: c.extend([y] * (1 + bad)) or y, []),
    "dict": (lambda y, bad, c: put(y, "kv"[bad], c), {}),
    "deque": (lambda y, bad, c: c.append(y + bad) or y, deque()),
    "object": (fill_object, Cache()),
    "empty namespace": (lambda y, bad, c: setattr(c, "keys", y + bad) or y, SimpleNamespace()),
}


@pytest.mark.parametrize("kind", ARGUMENTS)
@pytest.mark.sampled
def test_an_argument_that_is_written(kind):
    body, given = ARGUMENTS[kind]
    before = repr(getattr(given, "__dict__", given))
    baseline, right, wrong = (net(lambda _, y, c, b=b: body(y, b, c)) for b in (0, 0, 1))
    result = compare(baseline, right, X, given)
    assert (result.verdict, result.warnings) == ("pass", [])
    assert standing(compare(baseline, wrong, X, given))
    assert repr(getattr(given, "__dict__", given)) == before


def test_a_cache_that_mindspore_fills():
    def port(row):
        class Port(ms.nn.Cell):
            def construct(self, x, past):
                past[row] = x
                return x * 2

        return Port()

    baseline, cache = Function(lambda _, x, cache: put(x, 1, cache) * 2), np.zeros((3, 4, 8), "f")
    assert compare(baseline, port(1), X, cache).verdict == "pass"
    assert compare(baseline, port(2), X, cache).verdict == "fail"


@pytest.mark.parametrize("swapped", [False, True])
@pytest.mark.parametrize(
    "in_place",
    [
        lambda: Function(lambda self, x: self.act(x).sin(), act=nn.ReLU(inplace=True)),
        lambda: Function(lambda _, x: x.relu_().sin()),
    ],
)
def test_an_input_that_one_side_works_on_in_place_is_a_warning(in_place, swapped):
    sides = [in_place(), Function(lambda _, x: x.relu().sin())]
    result = compare(*sides[:: 1 - 2 * swapped], X)
    assert result.verdict == "pass"
    assert ["overwrites its input x" in each for each in result.warnings] == [True]


def test_an_input_that_the_target_spoils_after_use_fails():
    sides = Function(lambda _, x: x.sin()), Function(lambda _, x: (x.sin(), x.mul_(2))[0])
    assert only_cause(compare(*sides, X)).summary == "Only the target changes the argument x."


def test_a_port_may_return_a_new_cache_for_one_that_the_baseline_fills_and_returns():
    baseline = net(lambda _, y, cache: (put(y, 0, cache), cache))
    target = net(lambda _, y, cache: (y, torch.cat([y[None], cache[1:]])))
    assert compare(baseline, target, X, np.zeros((3, 4, 8), "f")).verdict == "pass"


def add_to_total(self, y, factor):
    self.total[:4, :8] += factor * y
    return y


def rebind(self, y, factor):
    self.total = self.total + factor * y
    return y


def count(self, y, factor):
    self.total += factor
    return y


def through_data(self, y, factor):
    self.total.data[:4, :8] += factor * y
    return y


STATE = {
    "buffer": (add_to_total, nn.Buffer(torch.zeros(4, 8))),
    "large buffer": (add_to_total, nn.Buffer(torch.zeros(1100, 1000))),
    "new buffer": (rebind, nn.Buffer(torch.zeros(4, 8))),
    "unsaved buffer": (add_to_total, nn.Buffer(torch.zeros(4, 8), persistent=False)),
    "tensor": (rebind, torch.zeros(4, 8)),
    "parameter": (through_data, nn.Parameter(torch.zeros(400, 300))),
    "number": (count, 0),
}


@pytest.mark.parametrize("kind", STATE)
@pytest.mark.sampled
def test_state_that_is_updated_wrongly_fails_although_the_output_is_right(kind):
    body, total = STATE[kind]
    baseline, right, wrong = (net(lambda s, y, f=f: body(s, y, f), total=total) for f in (1, 1, 2))
    result = compare(baseline, right, X)
    assert (result.verdict, result.warnings) == ("pass", [])
    assert standing(compare(baseline, wrong, X))
    assert not any(torch.as_tensor(each.total).any() for each in (baseline, right, wrong))


def test_a_saved_buffer_that_only_one_side_updates_fails():
    total = nn.Buffer(torch.zeros(4, 8))
    sides = net(lambda s, y: add_to_total(s, y, 1), total=total), net(lambda _, y: y, total=total)
    assert only_cause(compare(*sides, X)).summary == "Only the baseline changes the state total."


def test_running_statistics_are_judged_and_their_momentum_is_named():
    def build(momentum):
        return nn.Sequential(nn.Tanh(), nn.BatchNorm1d(8, momentum=momentum))

    cause = only_cause(compare(build(0.1), build(0.9), X))
    assert (cause.modules, cause.status, cause.values[0].name) == (["1"], "validated", "momentum")
    target = ms.nn.BatchNorm1d(8, momentum=0.9).set_train()
    result = compare(nn.BatchNorm1d(8), target, X)
    assert (result.verdict, result.warnings) == ("pass", [])


def remember(self, y):
    self.seen.append(y)
    return y * len(self.seen)


def test_state_in_another_form_is_judged_by_a_second_call():
    def counting(step):
        def body(self, y):
            self.calls += step
            return y * (self.calls + 1 - step)

        return net(body, calls=0)

    result = compare(net(remember, seen=[]), counting(1), X)
    assert (result.verdict, result.warnings) == ("pass", [])
    cause = only_cause(compare(net(remember, seen=[]), counting(2), X))
    assert (
        "In a second call with the same inputs, the output has a relative error of 0.5"
        in cause.summary
    )
    assert compare(net(lambda _, y: y), net(remember, seen=[]), X).verdict == "fail"


def test_a_table_that_only_one_side_keeps_is_no_fault():
    def cached(self, y):
        self.table = torch.arange(8.0) if self.table is None else self.table
        return y + self.table

    result = compare(net(cached, table=None), net(lambda _, y: y + torch.arange(8.0)), X)
    assert (result.verdict, result.warnings) == ("pass", [])


class Slotted:
    __slots__ = ("n",)

    def __init__(self):
        self.n = 0


def step(holder):
    holder.n += 1
    return holder.n


HELD = {
    "object": (SimpleNamespace(n=0), step),
    "slots": (Slotted(), step),
    "nested": ({"a": [Slotted()]}, lambda held: step(held["a"][0])),
    "dict": ({}, lambda held: held.setdefault(len(held), len(held))),
    "set": (set(), lambda held: held.add(len(held)) or len(held)),
    "deque": (deque([1, 2, 3]), lambda held: held.rotate() or held[0]),
    "array": (np.zeros(1, "f"), lambda held: float(np.add(held, 1, out=held)[0])),
    "tensor in a list": ([torch.zeros(())], lambda held: held[0].add_(1)),
    "torch generator": (torch.Generator(), lambda held: torch.rand((), generator=held)),
    "NumPy generator": (np.random.default_rng(0), lambda held: held.random()),
    "NumPy state": (np.random.RandomState(0), lambda held: held.rand()),
    "Python generator": (random.Random(0), lambda held: held.random()),
}


@pytest.mark.parametrize("kind", HELD)
def test_state_of_any_kind_raises_no_alarm_and_is_put_back(kind):
    held, use = HELD[kind]
    baseline, target, fresh = (net(lambda s, y: y + use(s.held), held=held) for _ in range(3))
    result = compare(baseline, target, X)
    assert (result.verdict, result.warnings) == ("pass", [])
    first = fresh(torch.tensor(X))
    assert all(torch.equal(model(torch.tensor(X)), first) for model in (baseline, target))


def test_a_layer_with_state_that_is_called_in_a_loop():
    def build(scale):
        def cell(self, x):
            self.hidden = (self.hidden * scale + x * 1000 - x * 999).tanh()
            return self.hidden

        inner = Function(cell, hidden=torch.zeros(8))
        return Function(lambda self, x: torch.stack([self.cell(row) for row in x]), cell=inner)

    assert compare(build(0.5), build(0.5 + 1e-6), X).verdict == "pass"
    assert compare(build(0.5), build(0.6), X).verdict == "fail"


def stretching(resets):
    def body(self, y):
        if len(y) > self.longest or (resets and len(y) < self.longest):
            self.longest = len(y)
        return y / self.longest

    return lambda: net(body, longest=2)


@pytest.mark.parametrize("resets", [True, False])
def test_calls_in_sequence(resets):
    accuracy = Accuracy(baseline=stretching(True), target=stretching(resets), stateful=True)
    accuracy.compare(X[:2])
    accuracy.compare(X)
    if resets:
        assert accuracy.compare(X[:2]).warnings == []
    else:
        with pytest.raises(AccuracyError):
            accuracy.compare(X[:2])


@pytest.mark.parametrize(
    "keywords", [{}, {"weights": "copy"}, {"weights": "random"}, {"dtype": "float64"}]
)
def test_state_lasts_while_the_weights_are_put_back(keywords):
    baseline, target = (
        seeded(lambda: nn.Sequential(nn.Linear(8, 8), nn.BatchNorm1d(8))).train() for _ in "ab"
    )
    accuracy, means = Accuracy(baseline=baseline, target=target, stateful=True, **keywords), []
    weight = target[0].weight.clone()
    for _ in range(3):
        accuracy.compare(X)
        means.append(target[1].running_mean.clone())
    assert target[1].num_batches_tracked == 3
    torch.testing.assert_close(means[2] - means[1], 0.9 * (means[1] - means[0]))
    assert torch.equal(target[0].weight, weight)


def test_a_cache_that_a_wrong_layer_has_written_comes_after_that_layer():
    def build(function):
        def mix(_, x, cache):
            keys = function(x)
            cache.keys.numpy()[0] = keys.numpy()  # No trace of the code sees this write.
            return keys + 10 * x

        def forward(self, x):
            cache = SimpleNamespace(keys=torch.zeros(1, *x.shape))
            return {"hidden": self.mixer(x, cache), "cache": cache}

        return Function(forward, mixer=Function(mix))

    result = compare(build(lambda x: torch.tensor(np.sinc(x.numpy()))), build(torch.erfc), X)
    layer, cache = result.root_causes
    assert (layer.modules, cache.standing) == (["mixer"], "suspected")
    assert "Fix those first" in cache.fix.hint
