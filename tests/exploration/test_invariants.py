"""`invariants` names the line that breaks each rule, and assumes nothing that is not promised."""

import mindspore as ms
import numpy as np
import pytest
import torch
from torch import nn

from pytest_accuracy import Accuracy, AccuracyError, Spec
from pytest_accuracy.errors import CannotCheck
from tests.compare.checking import Function, guilty_line, normal, only_cause, seeded

IDS = np.array([[5, 6, 7]])
ALL = ["batch", "padding", "earlier_call", "cache", "causal"]


def invariants(model, *inputs, **keywords):
    try:
        return Accuracy(target=model, **keywords).invariants(*inputs)
    except AccuracyError as error:
        return error.result


def outcomes(result):
    return {rule.name: rule.outcome for rule in result.rules}


class Mixer(nn.Module):
    def forward(self, x, keys, allowed):
        scores = (x @ keys.transpose(1, 2) / 8).masked_fill(~allowed, -1e9)
        return scores.softmax(-1) @ keys


class Decoder(nn.Module):
    """It has absolute positions, so left padding changes its result."""

    def __init__(self, fault=None):
        super().__init__()
        self.words, self.places, self.mixer = nn.Embedding(20, 8), nn.Embedding(16, 8), Mixer()
        self.fault, self.longest = fault, 0

    def forward(self, input_ids, attention_mask=None, past=None):
        seen = 0 if past is None else past.shape[1]
        at = torch.arange(input_ids.shape[1]) + seen
        places = at
        if self.fault == "cache":
            places = at - seen  # cache
        x = self.words(input_ids) + self.places(places)
        if self.fault == "batch":
            x = x + x.mean(0)  # batch
        if self.fault == "earlier_call":
            self.longest = max(self.longest, len(at))
            x = x * (1 + (self.longest > 12))  # earlier_call
        keys = x if past is None else torch.cat([past, x], 1)
        allowed = (at[:, None] >= torch.arange(keys.shape[1]))[None]
        if attention_mask is not None:
            allowed = allowed & (attention_mask[:, None] > 0)
        hidden = self.mixer(x, keys, allowed)
        if self.fault == "causal":
            hidden = hidden + hidden.roll(-1, 1)  # causal
        if self.fault == "padding":
            return {"hidden": hidden, "pooled": hidden.mean(1)}  # padding
        return {"hidden": hidden, "past": keys}


def test_a_right_model_holds_every_rule_that_it_promises():
    result = invariants(seeded(Decoder), IDS, rules=ALL)
    assert outcomes(result) == dict.fromkeys(ALL, "pass") and not result.warnings
    assert result.headline.startswith("no baseline")
    assert outcomes(invariants(seeded(Decoder), IDS)) == dict.fromkeys(ALL[:4], "pass")
    assert invariants(seeded(Decoder), IDS, rules=["left_padding"]).verdict == "fail"


@pytest.mark.parametrize("rule", ALL)
def test_a_broken_rule_names_its_line(rule):
    result = invariants(seeded(lambda: Decoder(rule)), IDS, rules=[rule])
    assert guilty_line(only_cause(result)).endswith(f"# {rule}")


def test_a_module_is_named_for_its_second_output_too():
    tower = Function(lambda _, x: (x * 2, x[:, -1]))
    model = Function(lambda self, x, mask: self.tower(x)[1] + 1, tower=tower)
    result = invariants(model, normal(1, 5, 3), np.ones((1, 5)), rules=["padding"])
    assert only_cause(result).modules == ["tower"] and "`x[:, -1]`" in only_cause(result).summary


def test_left_padding_holds_without_positions():
    def mean(_, x, mask):
        return (x * mask[..., None]).sum(1) / mask.sum(1, True)

    result = invariants(Function(mean), normal(1, 5, 3), np.ones((1, 5)), rules=["left_padding"])
    assert result.verdict == "pass"


def test_the_first_module_that_mixes_samples_is_named_in_mindspore():
    model = ms.nn.SequentialCell(ms.nn.Dense(4, 4), ms.nn.Softmax(0), ms.nn.Dense(4, 2))
    assert only_cause(invariants(model, normal(1, 4))).modules == ["1"]


def test_training_mode_is_a_validated_cause_or_an_error():
    cause = only_cause(invariants(nn.Sequential(nn.Linear(4, 4), nn.BatchNorm1d(4)), normal(4, 4)))
    assert (cause.status, cause.kind, cause.modules) == ("validated", "mode", ["1"])
    result = invariants(nn.Sequential(nn.Linear(4, 16), nn.Dropout()), normal(4, 4))
    assert result.verdict == "error" and "Call eval()" in result.headline


def test_a_spec_says_where_the_batch_is():
    model = seeded(lambda: nn.GRU(4, 4))
    assert invariants(model, normal(5, 2, 4), rules=["batch"]).verdict == "fail"
    assert invariants(model, Spec("length batch 4"), rules=["batch", "causal"]).verdict == "pass"


@pytest.mark.parametrize(("keep", "verdict"), [(torch.tril, "pass"), (torch.triu, "fail")])
def test_a_model_of_one_length_is_judged_by_changing_its_end(keep, verdict):
    model = Function(lambda self, x: keep(torch.ones(6, 6)) @ self.fc(x), fc=nn.Linear(3, 3))
    assert invariants(model, normal(2, 6, 3), rules=["causal"]).verdict == verdict


def test_a_tie_that_goes_the_other_way_in_a_batch_is_a_warning():
    def choose(_, x):
        scores = torch.stack([x[:, 0], x[:, 0] * (1 + 2e-7 * (len(x) - 1.5))], 1).abs()
        return x * (1 + scores.argmax(1, True))

    result = invariants(Function(choose), normal(3, 4), rules=["batch"])
    assert result.verdict == "pass" and "tied" in result.warnings[0]


def test_a_rule_that_is_asked_for_and_cannot_be_checked_is_an_error():
    model = seeded(lambda: nn.Linear(4, 4))
    assert outcomes(invariants(model, normal(2, 4)))["cache"] == "skip"
    result = invariants(model, normal(2, 4), rules=["batch", "cache"])
    assert result.verdict == "error" and "does not return a cache" in result.headline
    with pytest.raises(CannotCheck, match="must be a list with some of batch"):
        Accuracy(rules="batch")


def test_the_batch_rule_says_nothing_of_padded_positions():
    class MasksOnlyBatches(nn.Linear):
        def forward(self, x, attention_mask):
            return super().forward(x * attention_mask[..., None] if len(x) > 1 else x)

    inputs = torch.randn(2, 5, 4), torch.tensor([[1, 1, 1, 1, 1], [1, 1, 1, 0, 0]])
    assert invariants(MasksOnlyBatches(4, 4), *inputs, rules=["batch"]).verdict == "pass"
