"""A check that compares nothing is an error, with the cause and the next step."""

import itertools

import pytest
import torch

from pytest_accuracy import Pair
from tests.training.models import Tagger, entropy, passed, refusal, sgd, step, tokens, train


def twice(model, optimizer, batch):
    step(model, optimizer, batch)
    return step(model, optimizer, batch)


def noisy(model, batch):
    return entropy(model, batch) * float("nan")


@pytest.mark.parametrize(
    ("keywords", "words"),
    [
        ({"batches": []}, "There is no batch"),
        ({"batches": next(tokens())}, "The batches are a dict"),
        ({"batches": Pair(tokens(3), tokens(2))}, "has 3 batches and the target 2"),
        ({"batches": itertools.repeat(0)}, "steps=20"),
        ({"steps": 0}, "a whole number from 1"),
        ({"step": step, "loss": entropy}, "Give either step="),
        ({"optimizer": sgd(Tagger())}, "optimizer= is a SGD. It must be a function"),
        ({"step": "nowhere:step"}, "Cannot import 'nowhere:step'"),
        ({"step": lambda *given: (step(*given), None)[1]}, "It must return the loss"),
        ({"step": lambda *given: {"total": step(*given)}}, "a dict with the keys ['total']"),
        ({"step": lambda *_: 0.0}, "never called the model"),
        ({"step": lambda model, _, batch: entropy(model, batch)}, "no training was compared"),
        ({"optimizer": lambda m: torch.optim.SGD(m.parameters(), 0)}, "no training was compared"),
        ({"step": twice}, "updates a parameter 2 times"),
        ({"loss": noisy}, "baseline's own loss is not finite at step 1"),
        ({"ignore": ["*"]}, "paired and not ignored"),
    ],
)
def test_refusal(keywords, words):
    assert words in refusal(train(**keywords))


def test_a_crash_names_the_side_the_layer_and_the_step():
    good = list(tokens())
    bad = [*good[:2], {"ids": good[2]["ids"] + 100, "labels": good[2]["labels"]}]
    result = train(Pair(good, bad))
    assert refusal(result).startswith("The target crashed in embed in step 3. IndexError")
    assert "models.py" in result.problem.traceback


def test_an_endless_loader_is_cut_by_steps():
    assert passed(train(itertools.cycle(tokens()), steps=4)).steps == 4


@pytest.mark.parametrize("hook", ["cotangent", "raw"])
def test_a_bug_of_ours_in_backward_is_not_blamed_on_the_model(hook, monkeypatch):
    monkeypatch.delenv("PYTEST_ACCURACY_RAISE_BUGS")
    monkeypatch.setattr(f"pytest_accuracy.traces.training.Guide.{hook}", lambda *_: 1 / 0)
    result = train()
    assert "crashed" not in refusal(result)
    assert [path for path in result.files if path.startswith("bugs/")]
