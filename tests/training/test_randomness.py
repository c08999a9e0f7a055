"""Dropout under any name, and a backward pass that must use the forward pass's masks."""

import functools

import mindspore as ms
import pytest
import torch
import torch.nn.functional as F
from mindspore.ops import dropout2d
from torch import dropout, nn
from torch.nn.functional import scaled_dot_product_attention
from torch.utils.checkpoint import checkpoint

from pytest_accuracy import Pair
from tests.training.models import only_cause, passed, points, quoted, squared, standing, train

ATTEND = functools.partial(scaled_dot_product_attention, dropout_p=0.2)


def attention(x):
    return F.scaled_dot_product_attention(*[x[None]] * 3, dropout_p=0.2)[0]


def stochastic_depth(x):
    return x * (torch.rand(len(x), 1) > 0.3)


NOISES = {"dropout": lambda x: F.dropout(x, 0.2), "attention": attention, "depth": stochastic_depth}


class Block(nn.Module):
    def __init__(self, noise):
        super().__init__()
        self.up, self.down, self.noise = nn.Linear(8, 8), nn.Linear(8, 8), noise

    def forward(self, x):
        return self.down(self.noise(self.up(x).tanh()))


class Net(nn.Module):
    def __init__(self, noise=NOISES["dropout"], is_reentrant=False):
        super().__init__()
        torch.manual_seed(0)
        self.stem, self.block, self.head = nn.Linear(4, 8), Block(noise), nn.Linear(8, 1)
        self.mode = is_reentrant

    def forward(self, x):
        return self.head(self.middle(self.stem(x)))

    def middle(self, x):
        return self.block(x)


class Checkpointed(Net):
    def middle(self, x):
        return checkpoint(self.block, x, use_reentrant=self.mode)


class Forgetful(Net):
    def middle(self, x):
        return checkpoint(self.block, x, use_reentrant=self.mode, preserve_rng_state=False)


def against(baseline, target, **keywords):
    loss = None if "step" in keywords else squared
    return train(points(2), baseline=baseline, target=target, **{"loss": loss} | keywords)


@pytest.mark.parametrize("is_reentrant", [False, True])
@pytest.mark.parametrize("noise", NOISES.values(), ids=NOISES)
def test_right_checkpointing_passes(noise, is_reentrant):
    result = against(lambda: Net(noise), lambda: Checkpointed(noise, is_reentrant))
    assert passed(result).warnings == []


@pytest.mark.parametrize("is_reentrant", [False, True])
@pytest.mark.parametrize("noise", NOISES.values(), ids=NOISES)
@pytest.mark.sampled
def test_checkpointing_that_draws_again_is_mended_at_its_line(noise, is_reentrant):
    cause = only_cause(against(lambda: Net(noise), lambda: Forgetful(noise, is_reentrant)))
    assert "preserve_rng_state=False" in quoted(cause)
    assert (cause.stage, len(cause.fix.edits)) == ("backward", 1)
    assert cause.fix.hint == "Pass preserve_rng_state=True to checkpoint."


@pytest.mark.parametrize("is_reentrant", [False, True])
def test_a_recomputed_block_is_not_taken_for_the_next_micro_batch(is_reentrant):
    def in_halves(model, optimizer, batch):
        optimizer.zero_grad()
        for half in (slice(8), slice(8, None)):
            (loss := model(batch[0][half]).square().mean()).backward()
        optimizer.step()
        return loss

    def headless(kind):
        model = kind(is_reentrant=is_reentrant)
        model.head = nn.Identity()
        return model

    passed(against(lambda: headless(Net), lambda: headless(Checkpointed), step=in_halves))


def test_checkpointing_in_the_step_function():
    def loss(model, batch):
        output = checkpoint(model, batch[0], use_reentrant=False, preserve_rng_state=False)
        return F.mse_loss(output, batch[1])

    assert "checkpoint(model" in quoted(only_cause(against(Net, Net, loss=Pair(squared, loss))))


def test_a_baseline_that_draws_again_too_is_a_warning():
    (warning,) = passed(against(Forgetful, Forgetful)).warnings
    assert "baseline's does too" in warning


def dropping(backward):
    class Drop(torch.autograd.Function):
        @staticmethod
        def forward(context, x):
            context.state, context.mask = torch.get_rng_state(), F.dropout(torch.ones_like(x), 0.2)
            return x * context.mask

    Drop.backward = staticmethod(backward)
    return lambda: Net(Drop.apply)


def with_the_same_state(context, gradient):
    with torch.random.fork_rng():
        torch.set_rng_state(context.state)
        return F.dropout(gradient, 0.2)


@pytest.mark.parametrize("backward", [lambda context, g: g * context.mask, with_the_same_state])
def test_a_hand_written_backward_with_the_same_mask_passes(backward):
    passed(against(Net, dropping(backward)))


@pytest.mark.parametrize(
    ("backward", "words"),
    [(lambda _, g: F.dropout(g, 0.2), "new mask"), (lambda _, g: g, "does not apply")],
)
def test_a_hand_written_backward_with_another_mask_fails(backward, words):
    assert words in standing(against(Net, dropping(backward)))[0].summary


@pytest.mark.parametrize("kind", [Net, Checkpointed])
@pytest.mark.parametrize(
    ("usual", "by_name"),
    [
        (attention, lambda x: scaled_dot_product_attention(*[x[None]] * 3, None, 0.2)[0]),
        (attention, lambda x: ATTEND(query=x[None], key=x[None], value=x[None])[0]),
        (NOISES["dropout"], functools.partial(dropout, p=0.2, train=True)),
        (NOISES["dropout"], lambda x: torch.ops.aten.dropout(x, 0.2, True)),
    ],
)
def test_a_dropout_that_was_bound_before_the_check(usual, by_name, kind):
    passed(against(lambda: Net(usual), lambda: kind(by_name)))


def test_another_rate_in_a_dropout_that_was_bound_before_the_check():
    target = functools.partial(Net, lambda x: ATTEND(*[x[None]] * 3, dropout_p=0.3)[0])
    assert "rate 0.3" in standing(against(lambda: Net(attention), target))[0].summary


class TheirBlock(ms.nn.Cell):
    def __init__(self, noise):
        super().__init__()
        self.up, self.down, self.noise = ms.nn.Dense(8, 8), ms.nn.Dense(8, 8), noise

    def construct(self, x):
        return self.down(self.noise(self.up(x).tanh()))


def in_mindspore(noise, their_noise, recomputes):
    layers = {"stem": ms.nn.Dense(4, 8), "block": TheirBlock(their_noise)}
    target = ms.nn.SequentialCell(*layers.values(), ms.nn.Dense(8, 1))
    if recomputes:
        layers["block"].recompute()
    return against(
        lambda: Net(noise),
        target,
        weights="copy",
        loss=Pair(squared, lambda model, batch: ms.ops.mse_loss(model(batch[0]), batch[1])),
        optimizer=Pair(
            lambda model: torch.optim.SGD(model.parameters(), 0.1),
            lambda model: ms.nn.SGD(model.trainable_params(), 0.1),
        ),
    )


def test_mindspores_recompute_passes_without_dropout():
    passed(in_mindspore(torch.sin, ms.ops.sin, recomputes=True))


@pytest.mark.parametrize("noise", [ms.nn.Dropout(p=0.2), lambda x: ms.ops.dropout(x, 0.2)])
def test_mindspores_recompute_draws_new_masks_on_the_cpu(noise):
    assert "new mask" in standing(in_mindspore(NOISES["dropout"], noise, True))[0].summary


def test_a_dropout_of_mindspore_that_was_imported_by_name():
    def channels(x):
        return dropout2d(x.reshape(-1, 8, 1, 1), 0.2).reshape(-1, 8)

    passed(in_mindspore(NOISES["dropout"], channels, recomputes=False))
