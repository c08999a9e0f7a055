"""Faults that something larger could hide, qualified passes, and what a check leaves behind."""

import copy
import random

import numpy as np
import pytest
import torch
from torch import nn

from pytest_accuracy import Pair
from tests.compare.checking import seeded
from tests.training.models import (
    Tagger,
    normed,
    passed,
    points,
    squared,
    standing,
    step,
    train,
)


class Outlier(nn.Module):
    """One feature is a million times the others, as is its column of the gradient."""

    def __init__(self, share=1.0):
        super().__init__()
        torch.manual_seed(0)
        self.weight = nn.Parameter(torch.randn(3, 4) * torch.tensor([1e-6, 1, 1, 1]))
        self.weight.register_hook(lambda gradient: gradient * torch.tensor([1, 1, share, 1]))

    def forward(self, x):
        return (x * torch.tensor([1e6, 1, 1, 1]) @ self.weight.T).sum(1, keepdim=True)


def slowly(model):
    return torch.optim.Adam(model.parameters(), 1e-7)


def with_share(share):
    sides = {"baseline": Outlier, "target": lambda: Outlier(share)}
    return train(points, optimizer=slowly, loss=squared, **sides)


def test_a_large_column_of_a_gradient_hides_no_other():
    assert [each.name for each in with_share(0.5).rungs if not each.holds] == ["gradients"]
    passed(with_share(1 + 1e-6))


def test_gradients_that_are_only_noise_in_some_rows_pass():
    class Attending(nn.Module):
        def __init__(self, is_fused):
            super().__init__()
            torch.manual_seed(0)
            self.project, self.is_fused = nn.Linear(4, 12), is_fused

        def forward(self, x):
            query, key, value = self.project(x)[None].chunk(3, -1)
            if self.is_fused:
                return nn.functional.scaled_dot_product_attention(query, key, value)[0, :, :1]
            return ((query @ key.mT / 2).softmax(-1) @ value)[0, :, :1]

    sides = {"baseline": lambda: Attending(False), "target": lambda: Attending(True)}
    passed(train(points, optimizer=slowly, loss=squared, **sides))


class Counting(Tagger):
    def __init__(self, stride=1, decay=0.5, names=("seen", "energy", "level")):
        super().__init__()
        self.stride, self.decay = stride, decay
        first = {"seen": torch.tensor(0), "energy": torch.tensor(1e7), "level": torch.tensor(1.0)}
        for name in names:
            self.register_buffer(name, first[name])

    def forward(self, ids):
        for name, buffer in self.named_buffers():
            buffer += {"seen": self.stride, "energy": 8, "level": self.decay}[name]
        return super().forward(ids)


@pytest.mark.parametrize(("wrong", "name"), [({"stride": 2}, "seen"), ({"decay": 0.6}, "level")])
def test_each_buffer_is_judged_on_its_own(wrong, name):
    result = train(baseline=Counting, target=lambda: Counting(**wrong))
    assert ("buffers", name) in [(each.name, each.where) for each in result.rungs if not each.holds]


def test_a_buffer_that_the_target_lacks_is_a_warning():
    result = train(baseline=Counting, target=lambda: Counting(names=["seen", "energy"]))
    assert any("level" in each for each in passed(result).warnings)


def in_parts(model, batch):
    return model.head(model.embed(batch["ids"])).square().mean()


def test_a_step_that_calls_parts_is_a_warning_and_its_weights_are_still_checked():
    def edited(path, value):
        model = Tagger()
        model.get_parameter(path).data.view(-1)[0] += value
        return model

    (warning,) = passed(train(loss=in_parts)).warnings
    assert "does not call the model as a whole" in warning
    for path, value in (("head.weight", 0.02), ("mix.weight", np.nan)):
        (cause,) = standing(train(loss=in_parts, target=edited(path, value)))
        assert (cause.stage, path in cause.summary) == ("weights", True)
    assert "mix.weight" in passed(train(loss=in_parts, target=edited("mix.weight", 1))).warnings[-1]


def test_a_nan_on_both_sides_is_a_warning():
    def build():
        model = Tagger()
        model.spare = nn.Parameter(torch.zeros(2))
        return model

    def loss(model, batch):
        return model(batch["ids"]).square().mean() + (model.spare.nan_to_num().sqrt() * 0).sum()

    result = passed(train(steps=1, loss=loss, baseline=build, target=build))
    assert any("NaN" in each and "spare" in each for each in result.warnings)


def test_an_accepted_optimizer_is_reported():
    rates = [
        lambda model, lr=lr: torch.optim.Adam(model.parameters(), lr) for lr in (0.01, 0.01005)
    ]
    result = passed(train(optimizer=Pair(*rates), accept={"adam": 1e-2}))
    (gap,), (warning,) = result.accepted, result.warnings
    assert (gap.pattern, gap.error) == ("adam", pytest.approx(5e-3, 0.01))
    assert "allows" in warning
    assert passed(train(optimizer=rates[0], accept={"adam": 1e-2})).warnings == []


def test_an_ordinary_pair_has_no_warning():
    assert passed(train(points, loss=squared, baseline=normed, target=normed)).warnings == []


@pytest.mark.parametrize("crashes", [False, True])
def test_nothing_is_left_behind(crashes):
    def state():
        tensors = [*target.state_dict().values(), target.head.bias.grad, torch.get_rng_state()]
        modes = [each.training for each in target.modules()]
        generators = random.getstate(), np.random.get_state()[1].tolist(), np.random.get_state()[2]
        return [each.tolist() for each in tensors], modes, generators, torch.is_grad_enabled()

    def optimizer(model):
        torch.rand(1), np.random.rand(), random.random()
        return torch.optim.SGD(model.parameters(), 0.1)

    def own_step(model, optimizer, batch):
        loss = step(model.train(), optimizer, batch)
        return loss.missing if crashes else loss

    baseline, target = Tagger(drop=0.1), Tagger(drop=0.1).eval()
    target.head.bias.grad = torch.ones(7)
    before = state()
    result = train(optimizer=optimizer, step=Pair(step, own_step), baseline=baseline, target=target)
    assert (result.verdict, state()) == ("error" if crashes else "pass", before)


@pytest.mark.parametrize("by_hand", [False, True])
def test_clipping_after_each_part_of_a_batch_is_not_clipping_their_sum(by_hand):
    def stepper(parts, clips_each):
        def own_step(model, optimizer, batch):
            model.zero_grad()
            losses = [
                squared(model, part) / parts
                for part in zip(*(e.chunk(parts) for e in batch), strict=True)
            ]
            for loss in losses:
                loss.backward()
                if clips_each or loss is losses[-1]:
                    nn.utils.clip_grad_norm_(model.parameters(), 0.1)
            for weight in model.parameters() if by_hand else ():
                weight.data -= 0.01 * weight.grad
            if not by_hand:
                optimizer.step()
            return sum(losses).detach()

        return own_step

    def verdict(clips_each):
        linear = seeded(lambda: nn.Linear(4, 1))
        steps = Pair(stepper(1, False), stepper(4, clips_each))
        return train(points, step=steps, baseline=linear, target=copy.deepcopy(linear)).verdict

    assert (verdict(False), verdict(True)) == ("pass", "fail")
