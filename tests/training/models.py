"""Tiny torch models with their batches, and the calls that the tests share."""

import numpy as np
import pytest
import torch
import torch.nn.functional as F
from torch import nn

from pytest_accuracy import Accuracy, AccuracyError

CLASSES, WIDTH = 7, 8


class Tagger(nn.Module):
    """Labels each token."""

    def __init__(self, act=nn.Tanh, drop=0.0):
        super().__init__()
        torch.manual_seed(0)
        self.embed = nn.Embedding(CLASSES, WIDTH)
        self.mix = nn.Linear(WIDTH, WIDTH)
        self.act = act()
        self.drop = nn.Dropout(drop)
        self.head = nn.Linear(WIDTH, CLASSES)

    def forward(self, ids):
        x = self.embed(ids)
        return self.head(x + self.drop(self.act(self.mix(x))))


def normed(momentum=0.1):
    torch.manual_seed(0)
    norm = nn.BatchNorm1d(WIDTH, momentum=momentum)
    return nn.Sequential(nn.Linear(4, WIDTH), norm, nn.ReLU(), nn.Linear(WIDTH, 1))


def tokens(steps=3):
    for seed in range(steps):
        ids = np.random.default_rng(seed).integers(0, CLASSES, (4, 7))
        labels = np.where(np.arange(6) < [[6], [5], [2], [1]], ids[:, 1:], -100)
        yield {"ids": ids[:, :-1], "labels": labels}


def points(steps=3):
    for seed in range(steps):
        x = np.random.default_rng(seed).standard_normal((16, 4), np.float32)
        yield x, x.sum(1, keepdims=True) ** 2


def entropy(model, batch):
    return F.cross_entropy(model(batch["ids"]).flatten(0, 1), batch["labels"].flatten())


def squared(model, batch):
    return F.mse_loss(model(batch[0]), batch[1])


def sgd(model):
    return torch.optim.SGD(model.parameters(), lr=0.1, momentum=0.9)


def adamw(model):
    return torch.optim.AdamW(model.parameters(), lr=0.01, weight_decay=0.1)


def step(model, optimizer, batch):
    optimizer.zero_grad()
    loss = entropy(model, batch)
    loss.backward()
    optimizer.step()
    return loss


def train(batches=tokens, *, optimizer=sgd, step=None, loss=None, steps=None, **keywords):
    """The result, whatever the verdict."""
    accuracy = Accuracy(**{"baseline": Tagger, "target": Tagger} | keywords)
    loss = loss or (None if step else entropy)
    try:
        return accuracy.train(batches, optimizer=optimizer, step=step, loss=loss, steps=steps)
    except AccuracyError as error:
        return error.result


def passed(result):
    assert result.verdict == "pass", AccuracyError(result)
    return result


def standing(result):
    assert result.verdict == "fail", AccuracyError(result)
    return [cause for cause in result.root_causes if cause.status != "refuted"]


def only_cause(result, status="validated"):
    causes = standing(result)
    if [cause.standing for cause in causes] != [status]:
        pytest.fail(str(AccuracyError(result)))
    return causes[0]


def refusal(result):
    assert result.verdict == "error", AccuracyError(result)
    return result.problem.message


def quoted(cause):
    """The line that a cause points at."""
    return cause.excerpt.lines[cause.excerpt.line - cause.excerpt.first_line]
