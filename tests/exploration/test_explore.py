"""`explore` wakes each kind of sleeping fault, says what wakes it, and leaves right ports alone."""

import json

import mindspore as ms
import numpy as np
import pytest
import torch
from torch import nn

from pytest_accuracy import Accuracy, AccuracyError, Pair, Spec
from pytest_accuracy.checks.context import Context
from pytest_accuracy.settings import Settings
from tests.compare.checking import Function, guilty_line, normal, only_cause, seeded

IDS = np.array([[5, 6, 7]])


def checker(baseline, target, diagnosed=False, **keywords):
    """Without a diagnosis nothing is shrunk either, which is quicker."""
    seconds = None if diagnosed else 0
    settings = Settings(baseline=baseline, target=target, diagnosis_seconds=seconds, **keywords)
    return Accuracy._within(Context(settings))


def explore(baseline, target, *inputs, named=None, **keywords):
    try:
        return checker(baseline, target, **keywords).explore(*inputs, **named or {})
    except AccuracyError as error:
        return error.result


def tried(result, outcome="pass"):
    return [case.inputs for case in result.cases if case.outcome == outcome]


class Attention(nn.Module):
    def __init__(self):
        super().__init__()
        self.embed, self.window = nn.Embedding(20, 8, padding_idx=1), 4

    def allowed(self, distance):
        return (distance >= 0) & (distance < self.window)

    def hide(self, scores, mask):
        return scores.masked_fill(mask[:, None] == 0, -1e9)

    def forward(self, input_ids, attention_mask=None):
        x, at = self.embed(input_ids), torch.arange(input_ids.shape[1])
        scores = (x @ x.transpose(1, 2) / 8).masked_fill(~self.allowed(at[:, None] - at), -1e9)
        if attention_mask is not None:
            scores = self.hide(scores, attention_mask)
        return scores.softmax(-1) @ x


class NoWindow(Attention):
    def allowed(self, distance):
        return distance >= 0


class MasksOnlyBatches(Attention):
    def hide(self, scores, mask):
        return super().hide(scores, mask) if len(mask) > 1 else scores


class OtherAtPadding(Attention):
    def forward(self, input_ids, attention_mask=None):
        output = super().forward(input_ids, attention_mask)
        if self.window > 100:
            output = output * 2
        return output if attention_mask is None else output * attention_mask[..., None]


class Table(nn.Module):
    """Positions are scaled to the length, so the table must be made anew for each."""

    table = None

    def is_stale(self, length):
        return len(self.table) != length

    def forward(self, x):
        if self.table is None or self.is_stale(x.shape[1]):
            self.table = torch.linspace(0, 1, x.shape[1])
        return x + self.table[: x.shape[1], None]


class OnlyGrows(Table):
    def is_stale(self, length):
        return len(self.table) < length


def assert_reproduces(result, baseline, target, **names):
    with pytest.raises(AccuracyError) as failure:
        exec(result.reproduce, {"np": np, "accuracy": checker(baseline, target), **names})
    assert failure.value.result.verdict == "fail"


def test_a_missing_window_is_found_from_three_tokens():
    result = explore(seeded(Attention), seeded(NoWindow), IDS, diagnosed=True)
    assert result.wakes == ["The target is right up to length 4, and wrong from 5 on."]
    assert guilty_line(only_cause(result)) == "return distance >= 0"
    assert_reproduces(result, seeded(Attention), seeded(NoWindow))


def test_left_padding_in_a_batch_of_one_is_tried_though_the_example_has_no_mask():
    result = explore(seeded(Attention), seeded(MasksOnlyBatches), IDS)
    assert result.headline == "Failed, wrong with length 8, left padding"
    assert_reproduces(result, seeded(Attention), seeded(MasksOnlyBatches))


def test_a_fault_that_needs_an_earlier_call():
    result = explore(Table(), OnlyGrows(), normal(1, 4, 2), diagnosed=True)
    assert result.wakes == [
        "The target is right when this is its first call, and wrong after a call with length 5."
    ]
    assert_reproduces(result, Table(), OnlyGrows())


def test_a_pass_says_what_it_covered_and_leaves_the_models_as_they_were():
    result = explore(seeded(Attention), seeded(OtherAtPadding), IDS)
    assert result.verdict == "pass" and not result.warnings
    assert {1, 3, 4, 5, 261} <= set(result.sizes["length"]) and {1, 3} <= set(result.sizes["batch"])
    assert [(e.condition, e.is_else) for e in result.unreached] == [("self.window > 100", False)]
    assert tried(result, "dropped") == [] and len(tried(result)) in (28, 29, 30)
    assert explore(seeded(Attention), seeded(OtherAtPadding), IDS).cases == result.cases
    baseline, target = Table(), Table()
    assert explore(baseline, target, normal(1, 4, 2), cases=7).verdict == "pass"
    assert baseline.table is target.table is None


SLEEPING = {
    "batch 3": (lambda _, x: x - x.mean((2, 3), True), lambda _, x: x - x.mean((0, 2, 3), True)),
    "height 5, width 5": (
        lambda _, x: nn.functional.max_pool2d(x, 2),
        lambda _, x: nn.functional.max_pool2d(x, 2, ceil_mode=True),
    ),
    "height 96": (lambda _, x: x / x.shape[2], lambda _, x: x / x.shape[3]),
    "values times 100": (lambda _, x: x.softmax(-1), lambda _, x: x.exp() / x.exp().sum(-1, True)),
    "only negative values": (
        lambda _, x: x.amax((2, 3)),
        lambda _, x: x.amax((2, 3)).clamp(min=0),
    ),
    "only zeros": (
        lambda _, x: x / x.norm(dim=-1, keepdim=True).clamp(min=1e-12),
        lambda _, x: x / x.norm(dim=-1, keepdim=True),
    ),
}


@pytest.mark.parametrize("waking", SLEEPING)
@pytest.mark.sampled
def test_each_kind_of_input_wakes_its_fault(waking):
    first, image = nn.Conv2d(3, 3, 1, bias=False), normal(1, 3, 4, 4)
    nn.init.dirac_(first.weight)  # It changes nothing, and fixes the number of channels.
    baseline, target = (nn.Sequential(first, Function(each)) for each in SLEEPING[waking])
    result = explore(baseline, target, image)
    assert result.headline == f"Failed, wrong with {waking}"
    assert_reproduces(result, baseline, target, example_input=image)


def test_an_odd_size_is_not_called_a_threshold():
    baseline = Function(lambda _, x: x[:, ::2].sum(1))
    target = Function(lambda _, x: x[:, : x.shape[1] // 2 * 2 : 2].sum(1))
    result = explore(baseline, target, normal(2, 6), diagnosed=True)
    assert result.wakes == ["The target is right at length 6 and 8, and wrong at 7."]


@pytest.mark.parametrize("is_rare", [True, False])
def test_a_faint_gap_fails_only_if_it_repeats_with_other_values(is_rare):
    seen = []

    def slightly_off(_, x):
        seen.extend([x.clone()] * (len(x) == 3))
        is_off = len(x) == 3 and (not is_rare or torch.equal(x, seen[0]))
        return x * (2 + 2e-5 * is_off)

    result = explore(Function(lambda _, x: x * 2), Function(slightly_off), normal(1, 20), cases=2)
    assert (result.verdict, len(result.warnings)) == (("pass", 1) if is_rare else ("fail", 0))


class Translator(nn.Module):
    def __init__(self):
        super().__init__()
        self.words, self.places = nn.Embedding(20, 4), nn.Embedding(12, 4)

    def forward(self, batch, decoder_input_ids, labels):
        source = self.words(batch["input_ids"]) + self.places(batch["position_ids"])
        mask = batch["attention_mask"][:, : source.shape[1], None]  # A longer mask would do.
        logits = (
            self.words(decoder_input_ids) + (source * mask).sum(1, True)
        ) @ self.words.weight.T
        return nn.functional.cross_entropy(logits.transpose(1, 2), labels), logits


def test_axes_that_belong_together_move_together_in_nested_inputs():
    ids = np.array([[3, 4, 5, 6], [7, 8, 9, 3]])
    batch = {"input_ids": ids, "attention_mask": ids * 0 + 1, "position_ids": np.arange(4)[None]}
    result = explore(seeded(Translator), seeded(Translator), batch, ids, ids)
    assert result.verdict == "pass"
    assert list(result.sizes) == ["batch", "length", "decoder length"]
    assert max(result.sizes["length"]) <= 12 < max(result.sizes["decoder length"])
    assert "batch 3, length 8, left padding" in tried(result)


class Recurrent(nn.Module):
    def __init__(self, uses_lengths):
        super().__init__()
        self.uses_lengths = uses_lengths

    def forward(self, wave, lengths):
        last = lengths - 1 if self.uses_lengths else -1
        return wave.cumsum(1)[torch.arange(len(wave)), last]


def test_lengths_follow_their_axis():
    inputs = normal(1, 40), np.array([40])
    assert explore(Recurrent(True), Recurrent(True), *inputs).verdict == "pass"
    assert tried(explore(Recurrent(True), Recurrent(False), *inputs), "fail") == [
        "batch 3, right padding"
    ]


def test_both_halves_of_a_pair_are_varied_alike():
    first = Function(lambda _, x: x.mean((2, 3)))
    last = Function(lambda _, x: x.sum((1, 2)) / x.shape[1] ** 2)
    image = normal(2, 3, 4, 4)
    result = explore(first, last, Pair(image, image.transpose(0, 2, 3, 1)))
    assert result.verdict == "fail" and "batch 3" in tried(result)
    assert_reproduces(result, first, last, Pair=Pair)
    other = Function(lambda _, x: x.mean((2, 3)) / 2)
    assert "cannot be varied together" in explore(first, other, Pair(image, 2 * image)).headline


def test_a_spec_pins_sizes_and_values():
    right = Function(lambda _, x: x.mean(1))
    narrow = Function(lambda _, x: x.clamp(0, 1).sum(1) / 6)
    result = explore(right, narrow, Spec("batch 6", low=0, high=1))
    assert (result.verdict, list(result.sizes)) == ("pass", ["batch"])
    assert explore(right, narrow, Spec("batch n", low=0, high=1)).verdict == "fail"
    assert "must give every axis" in explore(right, narrow, Spec()).headline


class Gathers(ms.nn.Cell):
    def __init__(self, rows):
        super().__init__()
        self.table = ms.Tensor(np.arange(rows, dtype=np.float32))

    def construct(self, x):
        return x + ms.ops.gather(self.table, ms.Tensor(np.arange(x.shape[1])), 0)


def test_an_index_out_of_range_in_mindspore_is_a_failure_or_a_refusal():
    unlimited = Function(lambda _, x: x + torch.arange(x.shape[1]))
    result = explore(unlimited, Gathers(6), normal(1, 4), diagnosed=True)
    assert result.headline == "1 cause, the target crashes with length 7"
    assert "ms.ops.gather" in guilty_line(only_cause(result))
    result = explore(Gathers(6), unlimited, normal(1, 4), cases=8)
    assert result.verdict == "pass" and max(result.sizes["length"]) <= 6


def test_batch_norm_in_training_mode_raises_no_alarm():
    def build():
        torch.manual_seed(0)
        return nn.Sequential(nn.Linear(4, 4), nn.BatchNorm1d(4))

    result = explore(build, build, normal(4, 4))
    assert result.verdict == "pass" and "batch 1" in tried(result, "dropped")


def test_what_cannot_be_explored_is_an_error():
    def only_the_example(_, x):
        assert x.tolist() == [[0.5, 2.0]]
        return x + 1

    picky, x = Function(only_the_example), np.array([[0.5, 2]], np.float32)
    for result, words in (
        (
            explore(picky, Function(only_the_example), x),
            "accepts none of the inputs that were derived",
        ),
        (explore(picky, picky, x, baseline_runtime="recorded"), "needs a live baseline"),
        (explore(None, picky, x), "use accuracy.invariants"),
        (explore(picky, Function(only_the_example), 3), "holds no array"),
    ):
        assert result.verdict == "error" and words in result.headline


def test_both_checks_through_pytest_with_their_configuration_and_panels(pytester):
    pytester.makeini("[pytest]\naccuracy_cases = 5\naccuracy_rules = batch")
    pytester.makepyfile(
        """
        import pytest, torch

        class Centred(torch.nn.Module):
            def forward(self, x):
                return x - x.mean(1, True)

        class Mixed(torch.nn.Module):
            def forward(self, x):
                return x - x.mean()

        @pytest.mark.parametrize("check", ["explore", "invariants"])
        @pytest.mark.parametrize("target", [Centred, Mixed])
        def test_it(accuracy, check, target):
            getattr(accuracy.using(baseline=Centred, target=target), check)(torch.rand(1, 4))
        """
    )
    run = pytester.runpytest_inprocess("--accuracy-lang=zh-TW")
    run.assert_outcomes(passed=2, failed=2)
    run.stdout.fnmatch_lines(["*right up to batch 1, and wrong from 2 on.", "*accuracy.compare(*"])
    tests = json.loads((pytester.path / "out/report.json").read_text("utf-8"))["tests"]
    assert len(tests[0]["checks"][0]["cases"]) == 5
    assert [rule["name"] for rule in tests[1]["checks"][0]["rules"]] == ["batch"]
    page = (pytester.path / "out/report.html").read_text("utf-8")
    assert "觸發錯誤的條件" in page and "沒有基準" in page and "無法繪製此面板" not in page


def test_a_write_that_changes_no_weight_is_no_state():
    class Rescaling(nn.Linear):
        def forward(self, x):
            self.weight.div_(1)
            return super().forward(x)

    baseline, target = Rescaling(4, 4), nn.Linear(4, 4)
    target.load_state_dict(baseline.state_dict())
    assert (
        Accuracy(baseline=baseline, target=target, cases=3).explore(torch.randn(2, 4)).warnings
        == []
    )


def test_a_scatter_along_an_axis_is_not_taken_for_an_index_out_of_range():
    class Scatters(nn.Module):
        def forward(self, x):
            return x.scatter(1, torch.full((len(x), 1), 5), x[:, :1])

    class Port(ms.nn.Cell):
        def construct(self, x):
            index = ms.Tensor(np.full((len(x), 1), 5))
            return ms.ops.tensor_scatter_elements(x, index, x[:, :1], 1)

    Accuracy(baseline=Scatters(), target=Port(), cases=3).explore(Spec("batch 8"))
