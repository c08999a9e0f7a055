"""A compact recording catches the gross faults that a full one does, and passes right ports."""

import json

import mindspore as ms
import numpy as np
import pytest
import torch
from torch import nn

from pytest_accuracy.numerics.summaries import estimated_difference, summarised
from pytest_accuracy.numerics.values import Value
from tests.compare.checking import Function, normal, seeded
from tests.recordings.projects import RECORD, RECORDED

X = normal(8, 8)
NAN, INF = float("nan"), float("inf")
UPPER = torch.ones(8, 8).triu(1).bool()
MANY = torch.from_numpy(normal(4000, 8, seed=1))


def put(tensor, place, value):
    tensor = tensor.clone()
    tensor[place] = value
    return tensor


def masked(y, fill=-1e9, where=UPPER):
    return y.masked_fill(where, fill)


def beside(huge, small):
    return torch.cat([huge * 1e6 + 4e6, small], -1)


def one_hot(index):
    return put(torch.zeros(4000), index, 1)


def loud(y):
    return put(y.repeat(1, 16), np.s_[:, [3, 70]], 1e8)


def case(right, wrong):
    return lambda: net(right), lambda: net(wrong)


def net(after, **children):
    def forward(self, x):
        return after(self.fc(x))

    return seeded(lambda: Function(forward, fc=nn.Linear(8, 8), **children))


def wiping(wipes):
    def forward(self, x):
        y = self.fc(x)
        if wipes:
            x.zero_()
        return y

    return seeded(lambda: Function(forward, fc=nn.Linear(8, 8)))


def with_weight(change):
    model = net(lambda y: y)
    model.fc.weight.data = change(model.fc.weight.data)
    return model


def tied(y, other):
    return torch.stack([y, other], -1).argmax(-1)


FAULTS = {
    "longer_cache": case(lambda y: {"y": y, "cache": y[-3:]}, lambda y: {"y": y, "cache": -y}),
    "beyond_a_tie": case(lambda y: tied(y, y), lambda y: tied(y, y + 1e-3)),
    "beside_a_tie": case(lambda y: (tied(y, y), y), lambda y: (tied(y, rounded(y)), y * 1.001)),
    "input_wiped": (lambda: wiping(False), lambda: wiping(True)),
    "transposed": case(lambda y: y[:4], lambda y: y[:4].T),
    "reshaped": case(lambda y: y, lambda y: y.reshape(4, 16)),
    "square_transposed": case(lambda y: y, lambda y: y.T),
    "rows_permuted": case(lambda y: y, lambda y: y.roll(1, 0)),
    "sign": case(lambda y: y, lambda y: -y),
    "one_row_of_thousands": case(lambda y: MANY @ y, lambda y: put(MANY @ y, 1234, 0)),
    "one_hot_moved": case(lambda y: one_hot(0), lambda y: one_hot(32)),
    "one_hot_moved_on": case(lambda y: one_hot(0), lambda y: one_hot(64)),
    "mask_flipped": case(lambda y: masked(y * 0), lambda y: masked(y * 0, where=UPPER.T)),
    "mask_shifted": case(lambda y: masked(y * 0), lambda y: masked(y * 0, where=UPPER.triu(2))),
    "mask_missing": case(lambda y: masked(y * 0), lambda y: y * 0),
    "infinite_mask_flipped": case(
        lambda y: masked(y * 0, -INF), lambda y: masked(y * 0, -INF, UPPER.T)
    ),
    "beside_buried_values": case(lambda y: masked(y, -3e7), lambda y: masked(-y, -3e7)),
    "beside_nan_and_a_mask": case(
        lambda y: put(masked(y), (1, 0), NAN), lambda y: put(masked(-y), (1, 0), NAN)
    ),
    "nan_moved": case(
        lambda y: put(y.relu() * 0 + UPPER, (1, 0), NAN), lambda y: put(y * 0 + UPPER, (2, 0), NAN)
    ),
    "inf_moved": case(lambda y: put(y * UPPER, (1, 0), INF), lambda y: put(y * UPPER, (2, 0), INF)),
    "nan_for_inf": case(lambda y: put(y, (1, 0), INF), lambda y: put(y, (1, 0), NAN)),
    "inf_negated": case(lambda y: put(y, 0, INF) - 6e3, lambda y: put(y, 0, -INF) - 6e3),
    "new_nan": case(lambda y: y, lambda y: put(y, (1, 0), NAN)),
    "one_integer": case(lambda y: torch.arange(9999), lambda y: put(torch.arange(9999), 7, 8)),
    "one_boolean": case(lambda y: MANY > 0, lambda y: put(MANY > 0, (5, 5), MANY[5, 5] < 0)),
    "booleans_swapped": case(lambda y: one_hot(0) > 0, lambda y: one_hot(32) > 0),
    "large_integers": case(
        lambda y: torch.arange(9) + 2**60, lambda y: torch.arange(9) + 2**60 + 1
    ),
    "negative_integers": case(
        lambda y: torch.tensor([1, -(10**9)]), lambda y: torch.tensor([1, -2 * 10**9])
    ),
    "conjugate": case(torch.fft.fft, lambda y: torch.fft.fft(y).conj().resolve_conj()),
    "small_imaginary_part": case(
        lambda y: torch.complex(y * 1e8, y), lambda y: torch.complex(y * 1e8, -y)
    ),
    "small_column": case(lambda y: beside(y, y[:, :1]), lambda y: beside(y, -y[:, :1])),
    "small_column_scaled": case(lambda y: beside(y, y), lambda y: beside(y, y * 1.1)),
    "small_row": case(lambda y: beside(y, y[:, :1]).T, lambda y: beside(y, -y[:, :1]).T),
    "small_number": case(
        lambda y: beside(y[0, :1], y[1, :1]), lambda y: beside(y[0, :1], -y[1, :1])
    ),
    "outlier_channels": case(loud, lambda y: loud(y.flip(0))),
    "one_outlier": case(lambda y: put(y, (0, 0), 1e8), lambda y: put(-y, (0, 0), 1e8)),
    "tiny": case(lambda y: y * 1e-30, lambda y: y.T * 1e-30),
    "huge": case(lambda y: y * 1e30, lambda y: y.T * 1e30),
    "squares_overflow": case(lambda y: y.double() * 1e200, lambda y: y.T.double() * 1e200),
    "squares_underflow": case(lambda y: y.double() * 1e-200, lambda y: y.T.double() * 1e-200),
    "empty": case(lambda y: (y, y[:1]), lambda y: (y, y[:0])),
    "empty_in_another_way": case(lambda y: (y, y[:0]), lambda y: (y, y[:, :0])),
    "zeros": case(lambda y: y, lambda y: y * 0),
    "weight_transposed": (lambda: net(lambda y: y), lambda: with_weight(lambda w: w.T)),
    "weight_element": (lambda: net(lambda y: y), lambda: with_weight(lambda w: put(w, (1, 1), 1))),
}


class Port(ms.nn.Cell):
    def __init__(self):
        super().__init__()
        weight, bias = (ms.Tensor(each.detach().numpy()) for each in net(abs).parameters())
        self.dense = ms.nn.Dense(8, 8, weight, bias)

    def construct(self, x):
        return ms.ops.softmax(self.dense(x), -1), self.dense(x).argmax(-1).astype(ms.int32)


def around(before, after=lambda y: y):
    """With a layer that is given what `before` makes."""

    def forward(self, x):
        return after(self.inner(before(self.fc(x))))

    return seeded(lambda: Function(forward, fc=nn.Linear(8, 8), inner=nn.Softmax(-1)))


def rounded(y):
    return y * 3 / 7 * (7 / 3)


def both(after):
    return case(after, lambda y: after(rounded(y)))


RIGHT = {
    "longer_cache": case(lambda y: {"y": y, "cache": y[-3:]}, lambda y: {"y": y, "cache": y}),
    "tie": case(lambda y: tied(y, y), lambda y: tied(y, rounded(y))),
    "mindspore": (lambda: net(lambda y: (y.softmax(-1), y.argmax(-1))), Port),
    "other_fill": (lambda: around(masked), lambda: around(lambda y: masked(y, -1e4))),
    "infinite_fill": (lambda: around(masked), lambda: around(lambda y: masked(y, -INF))),
    "other_layout": (
        lambda: around(lambda y: y.view(2, 4, 8)),
        lambda: around(lambda y: y.view(2, 4, 8).transpose(0, 1), lambda y: y.transpose(0, 1)),
    ),
    "merged_axes": (
        lambda: around(lambda y: y.view(2, 4, 8), torch.ravel),
        lambda: around(lambda y: y, torch.ravel),
    ),
    "small_column": both(lambda y: beside(y, y)),
    "outliers": both(loud),
    "nan_and_a_mask": both(lambda y: put(masked(y), (1, 0), NAN)),
    "squares_overflow": case(lambda y: y.double() * 1e200, lambda y: y.double() * 1e100 * 1e100),
    "complex": both(torch.fft.fft),
    "few_large_numbers": both(lambda y: (y[0] - y[1]) * 1e4),
    "peaked_softmax": both(lambda y: (y * 30).softmax(-1)),
    "a_column_that_cancels": both(lambda y: put(y, np.s_[:, 0], (y - y.mean(1, True)).sum(1))),
    "dead_channels": case(
        lambda y: nn.functional.gelu(y - torch.arange(8)),
        lambda y: (y := y - torch.arange(8)) * (1 + (y / 2**0.5).erf()) / 2,
    ),
    "empty": both(lambda y: (y, y[:0])),
}
TEST = """\
import numpy as np
import pytest
from pytest_accuracy import Pair
from tests.recordings.test_compact import {cases} as CASES, X

@pytest.mark.parametrize("name", CASES)
def test_it(accuracy, name, request):
    baseline, target = CASES[name]
    if request.config.getoption("accuracy_record"):
        target = baseline
    accuracy.using(baseline=baseline, target=target, {keywords}).compare({inputs})
"""
IN_16_BITS = {name: RIGHT[name] for name in ("small_column", "outliers", "few_large_numbers")} | {
    "relu": both(lambda y: (y * 100 - 60).relu()),
    "chosen": both(lambda y: (y, y.argsort(-1))),
}


def verdicts(project, cases, keywords="", inputs="X"):
    project.write("test_it.py", TEST.format(cases=cases, keywords=keywords, inputs=inputs))
    project.run(RECORD, "--accuracy-compact")
    project.run(RECORDED)
    tests = json.loads((project.path / "out/report.json").read_text(encoding="utf-8"))["tests"]
    return {test["nodeid"].partition("[")[2][:-1]: test["verdict"] for test in tests}


def test_gross_faults_fail(project):
    assert verdicts(project, "FAULTS") == dict.fromkeys(FAULTS, "fail")


NOTHING = {
    "none": case(lambda y: y, lambda y: None),
    "no_keys": case(lambda y: {"y": y}, lambda y: {}),
}


def test_a_target_that_returns_nothing_does_not_pass(project):
    assert verdicts(project, "NOTHING") == dict.fromkeys(NOTHING, "error")


def test_right_ports_pass(project):
    assert verdicts(project, "RIGHT") == dict.fromkeys(RIGHT, "pass")


def test_a_right_port_passes_in_bfloat16(project):
    found = verdicts(project, "IN_16_BITS", "dtype=Pair(None, 'bfloat16')")
    assert found == dict.fromkeys(IN_16_BITS, "pass")


def attention(is_fused, scale=1.0):
    """Under a mask of -1e6, the padded rows of the plain form are mostly rounding."""

    def forward(self, x, attention_mask):
        y = self.fc(x)
        allowed = attention_mask.bool()[:, None] & torch.ones(4, 4).tril().bool()
        if is_fused:
            return nn.functional.scaled_dot_product_attention(y * scale, y, y, allowed, scale=1)
        return (y @ y.mT - 1e6 * ~allowed).softmax(-1) @ y

    return seeded(lambda: Function(forward, fc=nn.Linear(8, 8)))


PADDED = {
    "right": (lambda: attention(False), lambda: attention(True)),
    "faint": (lambda: attention(False), lambda: attention(True, 1.001)),
}


def test_padded_positions_neither_fail_nor_widen_the_limit(project):
    inputs = "X.reshape(2, 4, 8), np.array([[1, 1, 1, 1], [0, 0, 1, 1]])"
    assert verdicts(project, "PADDED", inputs=inputs) == {"right": "pass", "faint": "fail"}


def summary_of(tensor):
    return summarised(Value.of(np.asarray(tensor)))


@pytest.mark.parametrize("fill", [-1e4, -2e9, -INF])
def test_what_a_mask_is_filled_with_counts_only_if_asked(fill):
    sides = [summary_of(masked(torch.from_numpy(X), each)) for each in (-1e9, fill)]
    assert estimated_difference(*sides, True).error == 0
    assert estimated_difference(*sides, True, masks=False).error > 0.3


@pytest.mark.parametrize(
    ("values", "answers"),
    [
        ([0.0, 0.0], (False, False, True)),
        ([0.0, -1e9], (False, False, False)),
        ([0.0, INF], (False, False, False)),
        ([0.0, NAN], (True, False, False)),
        ([NAN, NAN], (True, True, False)),
        ([], (False, False, False)),
    ],
)
def test_a_summary_tells_nan_and_zeros(values, answers):
    summary = summary_of(values).summary
    assert (summary.has_nan, summary.is_all_nan, summary.is_all_zeros) == answers
