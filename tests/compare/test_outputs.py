"""All that a call returns is judged, whatever holds it."""

import enum
from collections import deque, namedtuple
from dataclasses import dataclass
from decimal import Decimal
from types import MappingProxyType, SimpleNamespace

import mindspore as ms
import numpy as np
import pytest
import torch
from torch import nn

from pytest_accuracy import Tolerance
from tests.compare.checking import Function, compare, normal, only_cause, seeded, standing

X = normal(4, 8)
Box = namedtuple("Box", "low high")
Side = enum.Enum("Side", "LEFT RIGHT")


class Plain:
    def __init__(self, **attributes):
        vars(self).update(attributes)


class Slotted:
    __slots__ = ("count", "y")

    def __init__(self, y, count):
        self.y, self.count = y, count


class Curve(Plain):
    def __call__(self, at):
        return self.y * at


@dataclass(frozen=True)
class Record:
    y: torch.Tensor
    done: bool


class Results(dict):
    def __init__(self, items, loss):
        super().__init__(items)
        self.loss = loss


class LayerCache(Plain):
    pass


def returning(pack):
    return seeded(lambda: Function(lambda self, x: pack(self.fc(x)), fc=nn.Linear(8, 8)))


def judged(expected, actual, **keywords):
    return compare(returning(expected), returning(actual), X, **keywords)


def layers(y, count, length=4):
    return tuple((y[None, None, -length:] + n, y[None, None, -length:] - n) for n in range(count))


VALUES = {
    "integer": lambda y, bad: (y, 7 + bad),
    "large integer": lambda y, bad: (y, 2**60 + bad),
    "huge integer": lambda y, bad: (y, 2**90 + bad),
    "boolean": lambda y, bad: {"y": y, "done": bool(bad)},
    "NumPy scalar": lambda y, bad: (y, np.int32(bad)),
    "complex": lambda y, bad: (y, 1 + 1j * bad),
    "decimal": lambda y, bad: (y, Decimal(1 + bad)),
    "text alone": lambda y, bad: "ab"[bad],
    "list of text": lambda y, bad: (y, ["a", "bc"[bad]]),
    "array of text": lambda y, bad: (y, np.array(["a", "bc"[bad]])),
    "array of objects": lambda y, bad: (y, np.array([None, bad], object)),
    "array of records": lambda y, bad: (y, np.array([(1, bad)], "i4,f4")),
    "masked array": lambda y, bad: (y, np.ma.array([0.0, 0.0], mask=[bad, 0])),
    "attribute of a dict": lambda y, bad: Results({"y": y}, y.sum() + bad),
    "bytes": lambda y, bad: (y, bytes([bad])),
    "set": lambda y, bad: (y, {1, 2 + bad}),
    "enum": lambda y, bad: (y, list(Side)[bad]),
    "size": lambda y, bad: (y, y[bad:].shape),
    "object": lambda y, bad: Plain(y=y, score=0.5 + bad),
    "private attribute": lambda y, bad: Plain(y=y, _score=bad),
    "slots": lambda y, bad: Slotted(y, bad),
    "tensor in slots": lambda y, bad: (y, Slotted(y + bad, 0)),
    "callable object": lambda y, bad: (y, Curve(y=y + bad)),
    "namespace": lambda y, bad: SimpleNamespace(y=y, label="ab"[bad]),
    "dataclass": lambda y, bad: Record(y, bool(bad)),
    "read-only mapping": lambda y, bad: (y, MappingProxyType({"y": y + bad})),
    "deque": lambda y, bad: (y, deque([y + bad])),
    "distribution": lambda y, bad: torch.distributions.Normal(y, 1.0 + bad),
    "deep": lambda y, bad: (y, [[[[[[[[[[[y + bad]]]]]]]]]]]),
    "counter of a cache": lambda y, bad: (y, LayerCache(keys=y, length=4 + bad)),
    "other key": lambda y, bad: {"y": y, ("cat", "dog")[bad]: y.sum()},
    "other attribute": lambda y, bad: Plain(**{("cat", "dog")[bad]: y}),
    "missing text": lambda y, bad: {"y": y, "label": None if bad else "cat"},
    "more items": lambda y, bad: [{"box": y[n]} for n in range(2 + bad)],
    "more items in a tuple": lambda y, bad: tuple({"box": y[n]} for n in range(2 + bad)),
    "fewer items": lambda y, bad: {"y": y, "boxes": list(y[: 3 - bad])},
    "items for none": lambda y, bad: {"y": y, "boxes": list(y[:bad])},
    "numbers for none": lambda y, bad: {"y": y, "kept": [3][:bad]},
    "longer list of numbers": lambda y, bad: (y, [1, 2, 3][: 2 + bad]),
    "more hidden states": lambda y, bad: {"y": y, "hidden": (y,) * (2 + bad)},
    "leading output": lambda y, bad: (y.sin(), y) if bad else y,
    "reversed": lambda y, bad: (y, y.sum(0))[:: 1 - 2 * bad],
    "reversed with one more": lambda y, bad: (y.sum(0), y, 1) if bad else (y, y.sum(0)),
    "named tuple reversed": lambda y, bad: (y + 1, y) if bad else Box(y, y + 1),
    "None moved": lambda y, bad: (None, y) if bad else (y, None),
    "cache layer missing": lambda y, bad: {"y": y, "past_key_values": layers(y, 3 - bad)},
    "cache layers reversed": lambda y, bad: {"y": y, "cache": layers(y, 2)[:: 1 - 2 * bad]},
    "layer missing in another class": lambda y, bad: (
        (y, layers(y, 1)) if bad else {"y": y, "past": LayerCache(layers=list(layers(y, 2)))}
    ),
    "shorter cache": lambda y, bad: {"y": y, "cache": layers(y, 2, 4 - bad)},
    "longer cache that differs": lambda y, bad: {"y": y, "cache": layers(y + bad, 2, 3 + bad)},
    "longer output": lambda y, bad: (y, y[: 3 + bad]),
    "very low value": lambda y, bad: y.masked_fill(y < 0, (-1e4, -1e9)[bad]),
}


@pytest.mark.parametrize("kind", VALUES)
@pytest.mark.sampled
def test_a_wrong_result_fails_and_the_right_one_has_no_warning(kind):
    right, wrong = (lambda y, bad=bad: VALUES[kind](y, bad) for bad in (0, 1))
    result = judged(right, right)
    assert (result.verdict, result.warnings) == ("pass", [])
    result = judged(right, wrong)
    assert result.verdict == "fail"
    assert standing(result)


QUALIFIED = {
    "named": (lambda y: {"y": y}, lambda y: {"y": y, "extra": y * 2}, "only the target"),
    "trailing": (lambda y: (y, y + 1), lambda y: (y, y + 1, y + 2), "only the target"),
    "trailing in a list": (lambda y: [y], lambda y: [y, y.sum()], "only the target"),
    "trailing text": (lambda y: y, lambda y: (y, "v2"), "only the target"),
    "bare tensor": (lambda y: {"loss": y.sum(), "y": y}, lambda y: y, "only the baseline"),
    "no cache": (lambda y: {"y": y, "cache": layers(y, 2)}, lambda y: {"y": y}, "cache.0.0"),
    "longer cache": (
        lambda y: {"y": y, "past_key_values": LayerCache(layers=list(layers(y, 2, 3)))},
        lambda y: (y, layers(y, 2)),
        "cache is longer in 1.0.0",
    ),
    "function": (lambda y: (y, lambda: 1), lambda y: (y, lambda: 2), "a function has no values"),
    "NaN": (lambda y: y.log(), lambda y: y.log(), "has NaN"),
}


@pytest.mark.parametrize("kind", QUALIFIED)
def test_a_right_port_passes_with_a_warning(kind):
    expected, actual, words = QUALIFIED[kind]
    result = judged(expected, actual)
    assert result.verdict == "pass"
    assert [words in warning for warning in result.warnings] == [True]


@pytest.mark.parametrize(
    ("expected", "actual"),
    [
        (lambda y: (y, (y + 1, y + 2)), lambda y: (y, y + 1, y + 2)),
        (lambda y: (y, None, y + 1), lambda y: [y, y + 1]),
        (lambda y: {"a": y, "b": y + 1}, lambda y: {"b": y + 1, "a": y}),
        (lambda y: (y, 3), lambda y: (y, torch.tensor(3))),
        (lambda y: Plain(y=y, label="cat"), lambda y: (y, "cat")),
        (lambda y: (y, y.dtype, y.device), lambda y: (y, y.double().dtype, y.device)),
    ],
)
def test_other_containers_for_the_same_result(expected, actual):
    result = judged(expected, actual)
    assert (result.verdict, result.warnings) == ("pass", [])


def test_the_mapping_that_is_advised_pairs_a_renamed_output():
    sides = (lambda y: {"logits": y}), (lambda y: {"scores": y})
    mapping = {"return.logits": "return.scores"}
    assert f"mapping={mapping}" in only_cause(judged(*sides)).fix.hint
    assert judged(*sides, mapping=mapping).verdict == "pass"
    assert judged(sides[0], lambda y: {"scores": -y}, mapping=mapping).verdict == "fail"


def test_ignore_takes_away_a_warning_or_a_failure_of_that_output_alone():
    expected, actual = (lambda y: {"y": y, "text": "a"}), (lambda y: {"y": y, "text": "b", "z": 1})
    assert only_cause(judged(expected, actual)).summary.startswith("The text is 'b' where")
    result = judged(expected, actual, ignore=["text", "z"])
    assert (result.verdict, result.warnings) == ("pass", [])


def test_what_the_baseline_does_not_repeat_is_named_and_not_judged():
    numbers = iter(range(1, 1000))

    def timed(y):
        return {"y": y, "seconds": next(numbers) / 10, "id": f"run {next(numbers)}"}

    result = judged(timed, timed)
    assert result.verdict == "pass"
    assert sorted(each.rpartition(" ")[2] for each in result.warnings) == ["id.", "seconds."]


def test_a_low_value_is_a_number_under_an_explicit_tolerance():
    sides = (lambda y, low=low: torch.cat([y[0], torch.tensor([low])]) for low in (-2e4, -5e4))
    assert judged(*sides, tolerance=Tolerance(rtol=1e-3, atol=0)).verdict == "fail"


class Doubling(nn.Module):
    def __init__(self, before, after):
        super().__init__()
        self.before, self.after, self.act = before, after, nn.Tanh()

    def forward(self, x):
        return self.act(x)

    def __call__(self, pixels):
        return super().__call__(pixels * self.before) * self.after


class DoublingCell(ms.nn.Cell):
    def construct(self, x):
        return x * 2

    def __call__(self, x):
        return super().__call__(x) + 1


def test_work_in_an_overridden_call_is_the_models_own():
    assert compare(Doubling(2, 3), Function(lambda _, x: (x * 2).tanh() * 3), X).verdict == "pass"
    for target, hint in ((Doubling(2, 4), "after to 3"), (Doubling(1, 3), "before to 2")):
        cause = only_cause(compare(Doubling(2, 3), target, X))
        assert (cause.status, cause.fix.hint) == ("validated", f"Set {hint}.")
    assert compare(Function(lambda _, x: x * 2), DoublingCell, X).verdict == "fail"
    assert compare(Function(lambda _, x: x * 2 + 1), DoublingCell, X).verdict == "pass"


def test_a_layer_with_an_overridden_call_is_rerun_on_its_own_input():
    baseline, target = nn.Sequential(Doubling(2, 3)), nn.Sequential(Doubling(2, 3))
    target[0].act = nn.Hardtanh()
    assert only_cause(compare(baseline, target, X)).modules == ["0.act"]


@pytest.mark.parametrize("keywords", [{"accept": {"0": 1e-3}}, {"ignore": ["0"]}])
def test_the_output_error_is_the_real_one_whatever_is_allowed(keywords):
    baseline, target = (
        seeded(lambda: nn.Sequential(nn.Linear(8, 8), nn.LayerNorm(8))) for _ in "ab"
    )
    baseline[0].bias.data += 500
    target[0].bias.data += 500 + torch.eye(8)[0]
    result = compare(baseline, target, X, **keywords)
    real = (target(torch.tensor(X)) - baseline(torch.tensor(X))).norm() / 32**0.5
    assert result.verdict == "pass"
    assert result.outputs[0].error == pytest.approx(real.item(), rel=0.01)
    assert not result.outputs[0].bit_exact
    assert any("really has a relative error of 0." in warning for warning in result.warnings)


def test_without_layers_only_the_result_is_judged_and_a_failure_is_still_explained():
    def build(eps, share):
        return Function(lambda s, x: x + share * s.norm(x), norm=nn.LayerNorm(8, eps=eps))

    assert compare(build(1e-5, 1e-6), build(1e-2, 1e-6), X).verdict == "fail"
    assert compare(build(1e-5, 1e-6), build(1e-2, 1e-6), X, layers=False).verdict == "pass"
    cause = only_cause(compare(build(1e-5, 1), build(1e-2, 1), X, layers=False))
    assert (cause.modules, cause.status) == (["norm"], "validated")


def test_without_layers_a_model_that_hides_them_is_compared():
    def hiding(act):
        return Function(lambda self, x: self.act.forward(x), act=act)

    assert compare(hiding(nn.Tanh()), hiding(nn.Tanh()), X, layers=False).verdict == "pass"
    assert compare(hiding(nn.Tanh()), hiding(nn.ReLU()), X, layers=False).verdict == "fail"


def test_nan_in_an_idle_weight_fails_and_another_value_there_is_a_warning():
    def build():
        experts = nn.ModuleList(nn.Linear(8, 8) for _ in range(2))
        return Function(lambda self, x: self.experts[0](x), experts=experts)

    baseline, target = seeded(build), seeded(build)
    target.experts[1].weight.data[0, 0] += 1
    result = compare(baseline, target, X)
    assert result.verdict == "pass"
    assert "experts.1.weight differ" in result.warnings[0]
    target.experts[1].weight.data[0, 0] = torch.nan
    assert only_cause(compare(baseline, target, X)).target_modules == ["experts.1"]
    assert compare(baseline, target, X, ignore=["experts.1"]).verdict == "pass"
    assert compare(baseline, target, X, weights="copy").verdict == "pass"
