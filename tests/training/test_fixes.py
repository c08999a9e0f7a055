"""A validated cause's fix was run as it is printed, and the whole run then agreed."""

import importlib.util

import pytest
from torch import nn, optim

from pytest_accuracy import Pair
from pytest_accuracy.source.rewriting import rewrite
from tests.training.models import entropy, only_cause, passed, quoted, sgd, standing, tokens, train

SIDE = """
import torch
import torch.nn.functional as F
from tests.training.models import Tagger


class Swish(torch.autograd.Function):
    @staticmethod
    def forward(context, x):
        context.save_for_backward(x)
        return x * torch.sigmoid(1.7 * x)

    @staticmethod
    def backward(context, gradient):
        (x,) = context.saved_tensors
        gate = torch.sigmoid(1.7 * x)
        return gradient * (gate + 1.7 * x * gate * (1 - gate))


class Act(torch.nn.Module):
    def forward(self, x):
        return Swish.apply(x)


def build():
    return Tagger(Act)


def optimizer(model):
    made = torch.optim.AdamW(model.parameters(), lr=0.01)
    return made, torch.optim.lr_scheduler.ExponentialLR(made, 0.5)


def step(model, made, batch):
    logits = model(batch["ids"][:, :-1]).flatten(0, 1)
    labels = batch["ids"][:, 1:].flatten()
    loss = F.cross_entropy(logits, labels, label_smoothing=0.1)
    loss = loss + F.cross_entropy(2 * logits, labels)
    made[0].zero_grad()
    (loss / 4).backward()
    made[0].step()
    made[1].step()
    return loss
"""


def trained(folder, name):
    def load(name):
        spec = importlib.util.spec_from_file_location(name, folder / f"{name}.py")
        spec.loader.exec_module(module := importlib.util.module_from_spec(spec))
        return module

    theirs, ours = load("theirs"), load(name)
    both = {
        name: Pair(getattr(theirs, name), getattr(ours, name)) for name in ("optimizer", "step")
    }
    return train(baseline=theirs.build, target=ours.build, **both)


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("(gate + 1.7 * x", "(gate + 1.5 * x"),
        ("AdamW(", "Adam("),
        ("lr=0.01", "lr=0.02"),
        ('["ids"][:, 1:]', '["ids"][:, :-1]'),
        (", label_smoothing=0.1", ""),
        ("(loss / 4).backward()", "loss.backward()"),
        ("made[0].step()\n    made[1].step()", "made[1].step()\n    made[0].step()"),
    ],
)
@pytest.mark.filterwarnings("ignore:Detected call of")
@pytest.mark.sampled
def test_the_edit_makes_the_check_pass_when_it_is_typed_in(old, new, tmp_path):
    source = SIDE.replace(old, new)
    (tmp_path / "theirs.py").write_text(SIDE)
    (tmp_path / "ours.py").write_text(source)
    cause = only_cause(trained(tmp_path, "ours"))
    assert (
        "With every fix made, the two sides agree over 3 steps of independent training."
        in cause.evidence
    )
    (tmp_path / "fixed.py").write_bytes(rewrite("ours.py", source.encode(), cause.fix.edits))
    passed(trained(tmp_path, "fixed"))


def test_a_number_that_fits_only_the_first_batch_is_no_fix():
    def summed(model, batch):
        logits, labels = model(batch["ids"]).flatten(0, 1), batch["labels"].flatten()
        return nn.CrossEntropyLoss(reduction="none")(logits, labels).sum()

    def theirs(model, batch):
        return summed(model, batch) / max((batch["labels"] >= 0).sum(), 14.0)

    def ours(model, batch):
        return summed(model, batch) / 24.0

    batches = list(tokens(2))
    batches[1]["labels"] = batches[1]["labels"].clip(0)
    batches[1]["labels"][0, 0] = -100
    assert not any(
        cause.proof == "fix" for cause in standing(train(batches, loss=Pair(theirs, ours)))
    )


def test_a_fix_after_which_a_late_step_still_goes_wrong_is_only_located():
    def late(model, optimizer, batch):
        optimizer.zero_grad()
        (loss := entropy(model, batch)).backward()
        optimizer.param_groups[0]["lr"] *= batch["boost"]
        optimizer.step()
        return loss

    def batches(boost):
        return [{**each, "boost": boost if at == 22 else 1} for at, each in enumerate(tokens(26))]

    optimizer = Pair(sgd, lambda model: optim.SGD(model.parameters(), 0.1, 0.8))
    result = train(Pair(batches(1), batches(3)), optimizer=optimizer, step=late)
    cause = only_cause(result, "located")
    assert "momentum=0.8" in cause.summary
    assert "the loss when each side trains independently has a relative error" in cause.checks[0]


class Descent(optim.Optimizer):
    def __init__(self, parameters):
        super().__init__(parameters, {"lr": 0.1})

    def step(self):
        for each in self.param_groups[0]["params"]:
            each.data.clone().sub_(0.1 * each.grad)


def test_an_optimizer_of_the_users_own_is_mended_and_not_replaced():
    optimizer = Pair(lambda m: optim.SGD(m.parameters(), 0.1), lambda m: Descent(m.parameters()))
    (edit,) = only_cause(train(optimizer=optimizer)).fix.edits
    assert (edit.old, edit.new) == ("each.data.clone()", "each.data")


def test_lost_accumulation_is_not_called_clipping():
    def accumulating(clears_each_time):
        def accumulate(model, optimizer, batch):
            if clears_each_time or not batch["is_last"]:
                optimizer.zero_grad()
            (loss := entropy(model, batch)).backward()
            if batch["is_last"]:
                nn.utils.clip_grad_norm_(model.parameters(), 0.01)
                optimizer.step()
            return loss

        return accumulate

    batches = [{**each, "is_last": at % 2 == 1} for at, each in enumerate(tokens(2))]
    (cause,) = standing(train(batches, step=Pair(accumulating(False), accumulating(True))))
    assert cause.summary.startswith("Gradient accumulation is lost")
    assert (cause.proof and "clears_each_time" in quoted(cause)) or "zero_grad" in quoted(cause)
