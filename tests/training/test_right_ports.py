"""Steps that are written otherwise and train the same must pass, and leave no trace."""

import functools
import gc
import itertools
import tracemalloc

import numpy as np
import pytest
import torch
import torch.nn.functional as F
from torch import nn

from pytest_accuracy import Pair, Tolerance
from tests.training.models import (
    WIDTH,
    Tagger,
    adamw,
    entropy,
    normed,
    only_cause,
    passed,
    points,
    sgd,
    squared,
    standing,
    step,
    tokens,
    train,
)


def test_every_stage_is_reported():
    result = passed(train(points, baseline=normed, target=normed, loss=squared))
    assert result.headline == "3 steps, 6 of 6 parameters compared"
    names = ["forward", "loss", "parameters", "gradients", "update", "buffers", "state", "run"]
    assert [rung.name for rung in result.rungs] == names
    assert result.loss.baseline == result.loss.target
    assert len(result.gradient_norm.target) == 3
    assert [(len(each.parameters), each.steps) for each in result.error_maps] == [
        (6, [1, 2, 3])
    ] * 2


class Rounded(nn.Linear):
    """The same sum, rounded elsewhere."""

    def forward(self, x):
        return F.linear(x.double(), self.weight.double(), self.bias.double()).float()


def test_adam_on_a_gradient_that_is_all_noise_stays_quiet_for_200_steps():
    def port():
        model = normed()
        model[0].__class__ = Rounded  # Its bias is cancelled by the norm behind it.
        return model

    batches = points(200)
    result = passed(train(batches, baseline=normed, target=port, optimizer=adamw, loss=squared))
    assert result.steps == 200
    assert result.loss.baseline != result.loss.target
    assert len(result.error_maps[0].steps) == 50


def test_a_relu_that_rounding_flips_is_no_fault():
    def build(perturb):
        model = nn.Sequential(nn.Linear(4, 2), nn.ReLU(), nn.Linear(2, 1))
        for parameter in model.parameters():
            nn.init.ones_(parameter)
        model[0].register_forward_hook(lambda _layer, _inputs, output: output + perturb)
        return model

    batch = np.array([[-1, 1, -2, 1], [1, 2, 3, 4]], "f4"), np.array([[30], [0]], "f4")
    sides = {"baseline": lambda: build(0.0), "target": lambda: build(1e-7)}
    (gradients,) = (
        r for r in passed(train([batch], loss=squared, **sides)).rungs if r.name == "gradients"
    )
    assert gradients.error > 0.01


def test_micro_batches_weighted_by_their_tokens():
    def in_halves(model, optimizer, batch):
        optimizer.zero_grad()
        total = 0
        for ids, labels in zip(batch["ids"].chunk(2), batch["labels"].chunk(2), strict=True):
            loss = F.cross_entropy(model(ids).flatten(0, 1), labels.flatten(), reduction="sum")
            loss = loss / (batch["labels"] >= 0).sum()
            loss.backward()
            total += loss.item()
        optimizer.step()
        return total

    passed(train(step=Pair(step, in_halves)))


def test_a_step_that_both_sides_share_may_count_in_a_variable():
    counter, seen = itertools.count(1), {"steps": 0}

    def accumulating(model, optimizer, batch):
        seen["steps"] += 1
        optimizer.param_groups[0]["lr"] = 0.1 / seen["steps"]
        (loss := entropy(model, batch)).backward()
        if next(counter) % 2 == 0:
            optimizer.step()
            optimizer.zero_grad()
        return loss

    result = passed(train(tokens(4), step=accumulating))
    assert [norm is None for norm in result.gradient_norm.target] == [True, False, True, False]
    assert (next(counter), seen) == (1, {"steps": 0})


def test_an_update_written_by_hand():
    def by_hand(model, _optimizer, batch):
        model.zero_grad()
        (loss := entropy(model, batch)).backward()
        with torch.no_grad():
            for parameter in model.parameters():
                parameter -= 0.1 * parameter.grad
        return loss

    def plain(rate):
        return Pair(lambda model: torch.optim.SGD(model.parameters(), rate), lambda _model: None)

    assert "as a whole" in passed(train(optimizer=plain(0.1), step=Pair(step, by_hand))).notes[0]
    passed(train(optimizer=lambda _model: None, step=by_hand))
    assert standing(train(optimizer=plain(0.2), step=Pair(step, by_hand)))


def scaled(model, made, batch):
    optimizer, scaler = made
    optimizer.zero_grad()
    with torch.autocast("cpu", torch.bfloat16):
        loss = entropy(model, batch)
    scaler.scale(loss).backward()
    scaler.step(optimizer)
    scaler.update()
    return {"loss": loss}


def test_autocast_with_a_scaler_against_float32():
    def with_scaler(model, rate=0.1):
        return torch.optim.SGD(model.parameters(), rate, 0.9), torch.amp.GradScaler("cpu")

    result = passed(train(optimizer=Pair(sgd, with_scaler), step=Pair(step, scaled)))
    assert "bfloat16" in result.notes[0]
    slower = functools.partial(with_scaler, rate=0.099)
    assert (
        only_cause(train(optimizer=Pair(with_scaler, slower), step=scaled)).kind == "learning_rate"
    )


def test_dropout_is_switched_off_and_said_to_be():
    class Functional(Tagger):
        def forward(self, ids):
            x = self.embed(ids)
            torch.rand(3)  # Another stream of random numbers, as another framework has.
            return self.head(x + F.dropout(self.act(self.mix(x)), 0.5, self.training))

    result = passed(train(baseline=lambda: Tagger(drop=0.5), target=Functional))
    assert result.notes == [
        "Dropout was switched off on both sides; its rates were compared instead."
    ]


def test_a_dropout_on_the_other_side_of_a_relu_and_one_inside_a_kernel():
    def build(*layers):
        torch.manual_seed(0)
        return nn.Sequential(nn.Linear(4, 8), nn.Sequential(*layers), nn.Linear(8, 1))

    class Recurrent(nn.LSTM):
        def forward(self, x):
            return super().forward(x)[0]

    layers = nn.ReLU(), nn.Dropout(0.1)
    sides = {"baseline": lambda: build(*layers), "target": lambda: build(*reversed(layers))}
    passed(train(points(1), loss=squared, **sides))
    sides = dict.fromkeys(sides, lambda: build(Recurrent(8, 8, 2, dropout=0.1)))
    passed(train(points(1), loss=squared, weights="copy", **sides))


class Centred(Tagger):
    def __init__(self, in_place, share=0.1):
        super().__init__()
        self.register_buffer("centre", torch.zeros(WIDTH))
        self.move = functools.partial(torch.Tensor.lerp_ if in_place else torch.lerp, weight=share)

    def forward(self, ids):
        x = self.embed(ids) - self.centre.clone()
        self.centre = self.move(self.centre, x.detach().mean((0, 1)))
        return self.head(self.mix(x))


def test_a_buffer_may_be_updated_in_place_or_bound_anew():
    rebinding = Centred(in_place=False)
    tensor = rebinding.centre
    passed(train(baseline=rebinding, target=lambda: Centred(in_place=True)))
    assert (rebinding.centre is tensor, bool(tensor.any())) == (True, False)
    result = train(tokens(1), baseline=rebinding, target=lambda: Centred(False, share=0.2))
    assert "centre moves 2 times as far" in standing(result)[0].summary


def test_fused_and_copied_weights_in_built_in_attention():
    def build(seed):
        torch.manual_seed(seed)
        layer = nn.TransformerEncoderLayer(WIDTH, 2, 16, batch_first=True)
        return nn.Sequential(nn.Embedding(7, WIDTH), layer, nn.Linear(WIDTH, 7))

    sides = {"baseline": lambda: build(0), "target": lambda: build(1)}
    assert passed(train(optimizer=adamw, weights="copy", **sides)).compared == 15
    assert standing(train(**sides))[0].stage == "weights"


def test_a_step_that_calls_only_parts_of_the_model():
    def loss(model, batch):
        logits = model.head(model.mix(model.embed(batch["ids"])))
        return F.cross_entropy(logits.flatten(0, 1), batch["labels"].flatten())

    assert "as a whole" in passed(train(loss=loss)).notes[0]


def test_the_users_own_limits():
    def nearly(model):
        return torch.optim.SGD(model.parameters(), lr=0.1001, momentum=0.9)

    optimizer = Pair(sgd, nearly)
    assert only_cause(train(optimizer=optimizer)).kind == "learning_rate"
    passed(train(optimizer=optimizer, tolerance=Tolerance(rtol=1e-2, atol=1e-6)))
    passed(train(optimizer=optimizer, tolerance=Tolerance(floors=1000)))
    passed(train(optimizer=optimizer, accept={"sgd": 2e-3}))
    passed(train(tolerance="exact"))


@pytest.mark.parametrize("crashes", [False, True])
def test_models_and_generators_are_as_they_were(crashes):
    def loss(model, batch):
        if crashes and model[1].num_batches_tracked:
            raise ValueError("no second step")
        return squared(model, batch)

    models = normed().eval(), normed(0.5).eval()
    states = [{name: value.clone() for name, value in m.state_dict().items()} for m in models]
    generator = torch.get_rng_state()
    result = train(points, baseline=models[0], target=models[1], loss=loss)
    assert result.verdict == ("error" if crashes else "fail")
    for model, state in zip(models, states, strict=True):
        torch.testing.assert_close(model.state_dict(), state, rtol=0, atol=0)
        assert not any(module.training for module in model.modules())
        assert all(each.grad is None and not each._backward_hooks for each in model.parameters())
    assert (models[1][1].momentum, torch.equal(generator, torch.get_rng_state())) == (0.5, True)


def test_memory_does_not_grow_with_the_steps():
    def wide():
        torch.manual_seed(0)
        return nn.Sequential(nn.Linear(4, 256), nn.Linear(256, 256), nn.Linear(256, 1))

    def peak(steps):
        gc.collect()
        tracemalloc.start()
        try:
            passed(train(points(steps), baseline=wide, target=wide, optimizer=adamw, loss=squared))
            return tracemalloc.get_traced_memory()[1]
        finally:
            tracemalloc.stop()

    peak(1)
    assert peak(30) < 1.3 * peak(4)


def test_what_the_training_freezes_is_trainable_again_in_the_next_run_and_afterwards():
    def freezing_factory(model):
        model.embed.requires_grad_(False)
        return sgd(model)

    def freezing_step(model, optimizer, batch):
        loss = step(model, optimizer, batch)
        model.head.requires_grad_(False)
        return loss

    baseline, target = Tagger(), Tagger()
    sides = {"baseline": lambda: baseline, "target": lambda: target}
    result = passed(train(optimizer=freezing_factory, step=freezing_step, **sides))
    assert result.loss.target == result.loss.baseline
    assert all(each.requires_grad for model in (baseline, target) for each in model.parameters())
