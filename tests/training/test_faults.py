"""Faults in torch against torch: each is found, placed and proven."""

import functools

import numpy as np
import pytest
import torch
import torch.nn.functional as F
from torch import nn, optim

from pytest_accuracy import Pair
from tests.training.models import (
    CLASSES,
    Tagger,
    adamw,
    entropy,
    normed,
    only_cause,
    points,
    quoted,
    sgd,
    squared,
    standing,
    step,
    tokens,
    train,
)


def kinds(result):
    return [symptom.kind for symptom in result.symptoms]


# Batch and forward


def test_batches_in_another_order():
    batches = list(tokens())
    result = train(Pair(batches, [batches[0], batches[2], batches[1]]))
    cause = only_cause(result, "located")
    assert (cause.domain, cause.stage, result.first_divergence.step) == ("data", "input", 2)
    assert "baseline's step 3" in cause.summary


def test_a_forward_fault_is_one_cause_and_does_not_hide_the_optimizers():
    sides = {"baseline": lambda: Tagger(nn.GELU), "target": lambda: Tagger(lambda: nn.GELU("tanh"))}
    result = train(optimizer=Pair(sgd, lambda m: optim.SGD(m.parameters(), 0.1, 0.5)), **sides)
    assert [(c.stage, c.modules) for c in standing(result)] == [
        ("forward", ["act"]),
        ("update", [""]),
    ]
    assert kinds(result) == ["step1_loss"]


def test_a_forward_fault_that_only_a_later_batch_shows():
    def build(bound):
        torch.manual_seed(0)
        return nn.Sequential(nn.Linear(4, 4), nn.Hardtanh(-bound, bound), nn.Linear(4, 1))

    batches = [(x * size, y) for (x, y), size in zip(points(), (1, 1, 100), strict=True)]
    optimizer = lambda model: optim.SGD(model.parameters(), 1e-3)  # noqa: E731
    sides = {"baseline": lambda: build(50.0), "target": lambda: build(20.0)}
    result = train(batches, optimizer=optimizer, loss=squared, **sides)
    assert (result.first_divergence.step, result.first_divergence.module) == (3, "1")
    assert kinds(result) == ["later_divergence"]


def test_another_dropout_rate():
    cause = only_cause(train(baseline=lambda: Tagger(drop=0.1), target=lambda: Tagger(drop=0.3)))
    assert (cause.modules, cause.fix.hint) == (["drop"], "Pass p=0.1 to Dropout.")


def test_one_of_several_dropouts_is_switched_off():
    def build(rate):
        return nn.Sequential(Tagger(drop=0.1), nn.Dropout(rate), nn.Dropout(0.1))

    assert only_cause(train(baseline=lambda: build(0.1), target=lambda: build(0.0))).modules == [
        "1"
    ]


def test_dropout_in_one_sides_step_only():
    def in_training(model, optimizer, batch):
        model.train(True)
        return step(model, optimizer, batch)

    sides = dict.fromkeys(("baseline", "target"), lambda: Tagger(drop=0.1).eval())
    assert "model.train(True)" in quoted(only_cause(train(step=Pair(step, in_training), **sides)))
    assert only_cause(train(step=Pair(in_training, step), **sides)).kind == "mode"


def test_a_dropout_left_out():
    def without():
        model = Tagger()
        model.drop = nn.Identity()
        return model

    cause = only_cause(train(baseline=lambda: Tagger(drop=0.1), target=without), "suspected")
    assert cause.modules == ["drop"]
    assert "applies no dropout; the baseline applies 1 dropout at rate 0.1" in cause.summary


class DropsTheSum(Tagger):
    def forward(self, ids):
        x = self.embed(ids)
        return self.head(self.drop(x + self.act(self.mix(x))))


def test_a_dropout_in_another_place():
    result = train(baseline=lambda: Tagger(drop=0.1), target=lambda: DropsTheSum(drop=0.1))
    assert "x + self.drop(self.act(self.mix(x)))" in only_cause(result).fix.hint


# The loss


def smoothed(model, batch):
    criterion = nn.CrossEntropyLoss(label_smoothing=0.1)
    return criterion(model(batch["ids"]).flatten(0, 1), batch["labels"].flatten())


def weighted(model, batch):
    logits, weight = model(batch["ids"]).flatten(0, 1), torch.arange(1.0, CLASSES + 1)
    return F.cross_entropy(logits, batch["labels"].flatten(), weight)


def unshifted(model, batch):
    labels = torch.where(batch["labels"] < 0, -100, batch["ids"])
    return F.cross_entropy(model(batch["ids"]).flatten(0, 1), labels.flatten())


def unmasked(model, batch):
    return F.cross_entropy(model(batch["ids"]).flatten(0, 1), batch["labels"].clamp(0).flatten())


def spelled_out(model, batch, smoothing=0.0, mask=True, count=None):
    scores, kept = model(batch["ids"]).log_softmax(-1), (batch["labels"] >= 0) | (not mask)
    picked = scores.gather(-1, batch["labels"].clamp(0)[..., None])[..., 0]
    each = (1 - smoothing) * picked + smoothing * scores.mean(-1)
    return -(each * kept).sum() / (count or kept.sum())


@pytest.mark.parametrize(
    ("loss", "words"),
    [
        (smoothed, "CrossEntropyLoss has label_smoothing=0.1; the baseline's has"),
        (weighted, "has the class weight [1. 2. 3."),
        (unshifted, "The labels that the target gives cross_entropy"),
        (unmasked, "10 positions that only the baseline masks"),
        (functools.partial(spelled_out, smoothing=0.2), "0.2 more label smoothing"),
        (functools.partial(spelled_out, mask=False), "counts 10 positions"),
        (functools.partial(spelled_out, count=1), "a sum of 14 terms"),
        (functools.partial(spelled_out, count=24), "another count of tokens"),
    ],
)
@pytest.mark.sampled
def test_another_loss(loss, words):
    result = train(loss=Pair(entropy, loss))
    (cause,) = standing(result)
    assert words in cause.summary
    assert cause.proof == ("fix" if cause.fix.edits or loss is weighted else "place")
    assert (cause.stage, kinds(result)) == ("loss", ["step1_loss"])


def test_class_weights_of_a_loss_layer_beside_a_loss_that_one_side_spells_out():
    def theirs(model, batch):
        criterion = nn.CrossEntropyLoss(torch.arange(1.0, CLASSES + 1))
        logits = model(batch["ids"]).flatten(0, 1)
        return F.mse_loss(logits, 0 * logits) + criterion(logits, batch["labels"].flatten())

    def ours(model, batch):
        logits = model(batch["ids"]).flatten(0, 1)
        return logits.square().mean() + nn.CrossEntropyLoss()(logits, batch["labels"].flatten())

    assert only_cause(train(loss=Pair(theirs, ours))).kind == "loss_weights"


class TwoHeads(Tagger):
    def forward(self, ids):
        return {"tags": super().forward(ids), "size": self.embed(ids).sum((1, 2))}


def test_the_term_of_a_small_output_weighs_more():
    def stepping(weights):
        def weighing(model, optimizer, batch):
            optimizer.zero_grad()
            outputs = model(batch["ids"])
            loss = sum(weights[name] * outputs[name].square().mean() for name in outputs)
            loss.backward()
            optimizer.step()
            return loss

        return weighing

    steps = Pair(stepping({"tags": 1, "size": 1e-2}), stepping({"tags": 1, "size": 3e-2}))
    cause = only_cause(train(tokens(1), step=steps, baseline=TwoHeads, target=TwoHeads), "located")
    assert "the output `size` weighs 3 times as much" in cause.summary


def test_accumulation_that_averages_the_means():
    def in_halves(model, optimizer, batch):
        optimizer.zero_grad()
        halves = [{name: each[rows] for name, each in batch.items()} for rows in ([0, 1], [2, 3])]
        losses = [entropy(model, half) / 2 for half in halves]
        for loss in losses:
            loss.backward()
        optimizer.step()
        return sum(losses)

    cause = only_cause(train(step=Pair(step, in_halves)), "located")
    assert "unequal token counts (11, 3)" in cause.summary


def test_accumulation_over_steps_that_averages_the_means():
    def accumulating(by_tokens):
        def accumulate(model, optimizer, batch):
            share = (batch["labels"] >= 0).sum() / 14 if by_tokens else 0.5
            (loss := entropy(model, batch) * share).backward()
            if batch["is_last"]:
                optimizer.step()
                optimizer.zero_grad()
            return loss

        return accumulate

    batches = [
        {"ids": batch["ids"][rows], "labels": batch["labels"][rows], "is_last": rows[0] == 2}
        for batch in tokens(2)
        for rows in ([0, 1], [2, 3])
    ]
    cause = only_cause(
        train(batches, step=Pair(accumulating(True), accumulating(False))), "located"
    )
    assert "unequal token counts (11, 3)" in cause.summary


# Backward


class Detached(Tagger):
    def forward(self, ids):
        x = self.embed(ids)
        return self.head(x + self.drop(self.act(self.mix(x.detach()))))


@pytest.mark.parametrize("side", ["target", "baseline"])
def test_a_gradient_that_one_side_stops(side):
    result = train(**{side: Detached})
    cause = only_cause(result)
    assert (cause.stage, kinds(result)) == ("backward", ["later_divergence"])
    assert "stops" in cause.summary
    assert "self.mix(x" in quoted(cause)
    assert cause.fix.edits[0].new == ("x" if side == "target" else "x.detach()")


class WrongTanh(torch.autograd.Function):
    @staticmethod
    def forward(context, x):
        context.save_for_backward(y := x.tanh())
        return y

    @staticmethod
    def backward(context, gradient):
        return gradient * (1 - context.saved_tensors[0].abs())


class Squash(nn.Module):
    def forward(self, x):
        return WrongTanh.apply(x)


def test_a_wrong_hand_written_backward():
    cause = only_cause(train(target=lambda: Tagger(Squash)), "located")
    assert cause.modules == ["act"]
    assert "saved_tensors[0].abs()" in quoted(cause)


class RootOfSquare(nn.Module):
    def forward(self, x):
        return torch.sqrt(x * (x > 0) * x)


def test_the_first_nan_in_backward():
    result = train(baseline=lambda: Tagger(nn.ReLU), target=lambda: Tagger(RootOfSquare))
    cause = only_cause(result)
    assert (cause.modules, kinds(result)) == (["act"], ["nan_inf", "later_divergence"])
    assert "first NaN" in cause.summary


def test_a_penalty_in_one_loss_whose_value_is_not_returned():
    def penalised(model, optimizer, batch):
        optimizer.zero_grad()
        loss = entropy(model, batch)
        (loss + 0.05 * model.head.weight.square().sum()).backward()
        optimizer.step()
        return loss

    cause = only_cause(train(step=Pair(penalised, step)), "located")
    assert (cause.kind, cause.modules) == ("penalty", ["head"])


def test_weights_that_the_target_does_not_tie():
    def build(tie):
        model = Tagger()
        model.head.weight = model.embed.weight if tie else nn.Parameter(model.embed.weight.clone())
        return model

    result = train(baseline=lambda: build(True), target=lambda: build(False))
    assert only_cause(result, "suspected").kind == "untied"


# Between backward and the optimizer


def handled(change, clear=True):
    def handling(model, optimizer, batch):
        if clear:
            optimizer.zero_grad()
        (loss := entropy(model, batch)).backward()
        change(list(model.parameters()))
        optimizer.step()
        return loss

    return handling


def by_norm(parameters):
    nn.utils.clip_grad_norm_(parameters, 0.5)


def by_less(parameters):
    nn.utils.clip_grad_norm_(parameters, max_norm=0.25)


def by_value(parameters):
    nn.utils.clip_grad_value_(parameters, 0.05)


@pytest.mark.parametrize(
    ("theirs", "ours", "words"),
    [
        (handled(by_norm), step, "the baseline clips them to a global norm of 0.5"),
        (handled(by_norm), handled(by_less), "clip_grad_norm_ has max_norm=0.25"),
        (handled(by_norm), handled(by_value), "clips its gradients by value, at 0.05"),
        (step, handled(lambda all: [by_less([p]) for p in all]), "tensor by tensor"),
        (step, handled(lambda all: [p.grad.div_(4) for p in all]), "scales its gradients by 0.25"),
        (step, handled(lambda all: [p.grad.copy_(p.grad.half()) for p in all]), "to float16"),
        (step, handled(len, clear=False), "no zero_grad"),
    ],
)
@pytest.mark.sampled
def test_other_gradients_reach_the_optimizer(theirs, ours, words):
    status = "located" if "by value" in words else "validated"
    assert words in only_cause(train(step=Pair(theirs, ours)), status).summary


def averaged_late(change, scale=2):
    """Backward gives twice the gradients, which is no fault if they are halved in time."""

    def late(model, optimizer, batch):
        optimizer.zero_grad()
        (2 * (loss := entropy(model, batch))).backward()
        for each in model.parameters():
            each.grad /= scale
        change(list(model.parameters()))
        optimizer.step()
        return loss

    return late


def test_a_scale_is_blamed_only_if_it_is_not_undone():
    cause = only_cause(train(step=Pair(averaged_late(by_value), handled(by_less))), "located")
    assert cause.summary.endswith("norm of 0.25; the baseline clips them by value, at 0.05.")
    assert "Backward gives" not in cause.summary
    cause = only_cause(train(step=Pair(handled(by_value), averaged_late(by_value, 1))))
    assert cause.summary.startswith("Backward gives 2 times") and cause.fix.edits


def test_gradients_that_are_never_cleared_and_then_clipped():
    result = train(step=Pair(handled(by_value), handled(by_value, clear=False)))
    assert "no zero_grad" in only_cause(result).summary


def test_gradients_handed_to_each_others_parameters():
    def swap(parameters):
        embed, head = parameters[0], parameters[3]
        embed.grad, head.grad = head.grad, embed.grad

    cause = only_cause(train(step=Pair(step, handled(swap))), "located")
    assert (cause.kind, cause.modules) == ("gradient_order", ["embed", "head"])


def test_an_optimizer_that_is_never_stepped():
    def forgetful(model, optimizer, batch):
        (loss := entropy(model, batch)).backward()
        return loss

    assert "0 times" in only_cause(train(step=Pair(step, forgetful)), "suspected").summary


# The update

RATE = 0.2


def with_constant(model):
    return optim.SGD(model.parameters(), RATE, momentum=0.9)


def sparing_biases(model):
    biases = [each for each in model.parameters() if each.ndim == 1]
    others = [each for each in model.parameters() if each.ndim > 1]
    groups = [{"params": others}, {"params": biases, "weight_decay": 0.0}]
    return optim.AdamW(groups, lr=0.01, weight_decay=0.1)


class Tempered(Tagger):
    def __init__(self, wrap):
        super().__init__()
        self.temperature = wrap(torch.tensor([1.5]))

    def forward(self, ids):
        return super().forward(ids) / self.temperature


def test_a_parameter_that_the_target_keeps_as_a_plain_tensor():
    sides = {"baseline": lambda: Tempered(nn.Parameter), "target": lambda: Tempered(torch.clone)}
    (cause,) = standing(train(tokens(1), **sides))
    assert "temperature" in cause.summary
    assert "Parameter" in cause.fix.hint


def test_a_rate_is_followed_to_its_constant():
    cause = only_cause(train(optimizer=Pair(sgd, with_constant)))
    (edit,) = cause.fix.edits
    assert (quoted(cause), edit.old, edit.new) == ("RATE = 0.2", "0.2", "0.1")


def test_an_edit_says_that_the_baseline_runs_its_file():
    (edit,) = only_cause(train(optimizer=Pair(lambda model: sgd(model), with_constant))).fix.edits
    assert edit.baseline_runs_file


@pytest.mark.parametrize(
    ("theirs", "ours", "words", "modules"),
    [
        (sgd, lambda m: optim.SGD(m.parameters(), 0.1, 0.9, nesterov=True), "nesterov=True", [""]),
        (adamw, lambda m: optim.Adam(m.parameters(), 0.01, weight_decay=0.1), "(L2)", [""]),
        (adamw, sparing_biases, "weight_decay=0.0", ["mix", "head"]),
        (sparing_biases, adamw, "weight_decay=0.1", ["mix", "head"]),
        (sgd, lambda m: sgd(m.head), "Missing from the target's optimizer", ["embed", "mix"]),
        (lambda m: sgd(m.head), sgd, "the baseline keeps frozen", ["embed", "mix"]),
        (sgd, lambda m: (m.mix.requires_grad_(False), sgd(m))[1], "Frozen", ["mix"]),
    ],
)
@pytest.mark.sampled
def test_another_optimizer(theirs, ours, words, modules):
    cause = only_cause(train(optimizer=Pair(theirs, ours)))
    assert words in cause.summary
    assert (cause.stage, cause.modules) == ("update", modules)


def test_two_wrong_arguments_are_two_causes_with_an_edit_each():
    def ours(model):
        return optim.AdamW(model.parameters(), lr=0.01, betas=(0.8, 0.999), weight_decay=0.2)

    edits = [cause.fix.edits[0].arguments for cause in standing(train(optimizer=Pair(adamw, ours)))]
    assert edits == [{"weight_decay": "0.1"}, {"betas": "(0.9, 0.999)"}]


def test_a_wrong_average_is_found_in_the_state_before_any_update_shows_it():
    ours = lambda m: optim.AdamW(m.parameters(), 0.01, (0.9, 0.99), weight_decay=0.1)  # noqa: E731
    result = train(tokens(1), optimizer=Pair(adamw, ours))
    assert [rung.name for rung in result.rungs if not rung.holds] == ["state"]
    assert "beta2=0.99 " in only_cause(result).summary


class Signum(optim.Optimizer):
    def __init__(self, parameters, lr=0.01):
        super().__init__(parameters, {"lr": lr})

    @torch.no_grad()
    def step(self):
        for each in self.param_groups[0]["params"]:
            each -= self.param_groups[0]["lr"] * each.grad.sign()


class WrongSignum(Signum):
    def step(self):
        for each in self.param_groups[0]["params"]:
            each.data = each.data + self.param_groups[0]["lr"] * each.grad.sign()


def test_a_mistake_in_an_optimizer_of_the_users_own():
    optimizer = Pair(lambda m: Signum(m.parameters()), lambda m: WrongSignum(m.parameters()))
    assert "each.data + self" in quoted(only_cause(train(optimizer=optimizer)))


def scheduled(model, made, batch):
    loss = step(model, made[0], batch)
    made[1].step()
    return loss


def test_a_warm_up_that_starts_one_step_late():
    def warming(offset):
        def factory(model):
            made = sgd(model)
            return made, optim.lr_scheduler.LambdaLR(made, lambda at: (at + offset) / 10)

        return factory

    cause = only_cause(train(optimizer=Pair(warming(1), warming(0)), step=scheduled), "located")
    assert "one step behind" in cause.summary
    assert "LambdaLR" in quoted(cause)


def test_schedules_that_diverge_at_step_12():
    def theirs(model):
        return (made := sgd(model)), optim.lr_scheduler.StepLR(made, 11)

    def ours(model):
        return (made := sgd(model)), optim.lr_scheduler.StepLR(made, 20)

    result = train(tokens(15), optimizer=Pair(theirs, ours), step=scheduled)
    assert (result.first_divergence.step, kinds(result)) == (12, ["later_divergence"])
    assert only_cause(result).fix.edits[0].arguments == {"step_size": "11"}
    errors = np.array(result.error_maps[1].cells)
    assert errors[:, :11].max() <= 1 < errors[:, 11:].min()


def test_running_statistics_that_no_loss_shows():
    result = train(points, baseline=normed, target=lambda: normed(0.9), loss=squared)
    assert result.loss.baseline == result.loss.target
    cause = only_cause(result)
    assert (cause.modules, cause.fix.edits[0].new) == (["1"], "0.1")


def test_a_wrong_loss_over_micro_batches_does_not_break_the_diagnosis():
    def in_halves(model, batch):
        logits = torch.cat([model(ids) for ids in batch["ids"].chunk(2)])
        return spelled_out(lambda _: logits, batch, mask=False)

    result = train(loss=Pair(entropy, in_halves))
    assert standing(result) and not result.diagnosis_stopped
