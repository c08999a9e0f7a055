"""A user's test file, with a failure of each kind. The browser tests run it, and read its page."""

import numpy as np
import pytest
import torch
from torch import nn

from pytest_accuracy import Pair, Spec
from tests.behaviour.test_stages import CASES, model
from tests.finetuning import folders
from tests.metrics import models
from tests.training.models import points, sgd, squared

X = np.random.default_rng(0).normal(size=(4, 8)).astype("float32")


class Block(nn.Module):
    def __init__(self):
        super().__init__()
        self.post_attention_output_projection = nn.Linear(8, 8)
        self.norm = nn.LayerNorm(8)

    def forward(self, x):
        return x + self.norm(self.post_attention_output_projection(x))


def network():
    torch.manual_seed(0)
    return nn.Sequential(Block(), Block(), Block()).eval()


def with_weights(change, *blocks):
    def build():
        built = network()
        for block in blocks:
            weight = built[block].post_attention_output_projection.weight
            weight.data = change(weight.data).contiguous()
        return built

    return build


@pytest.mark.parametrize("block", [0, 2])
@pytest.mark.parametrize("change", [torch.zeros_like, torch.t], ids=["unloaded", "transposed"])
def test_weights(accuracy, change, block):
    accuracy.using(baseline=network, target=with_weights(change, block)).compare(X)


class Gate(nn.Module):
    def forward(self, x):
        return x.sigmoid() * x


class PortedGate(nn.Module):
    def forward(self, x):
        return x.tanh() * x


@pytest.mark.parametrize("rows", [2, 4])
def test_gate(accuracy, rows):
    accuracy.using(baseline=Gate, target=PortedGate).compare(X[:rows])


def test_right(accuracy):
    accuracy.using(baseline=network, target=network).compare(X)


def test_crash(accuracy):
    accuracy.using(baseline=network, target=lambda: nn.Linear(3, 3)).compare(X)


def deep():
    torch.manual_seed(0)
    return nn.Sequential(nn.Linear(4, 8), *(Block() for _ in range(13)), nn.Linear(8, 1))


def with_a_rate_of_its_own(built):
    odd = built[7].post_attention_output_projection.bias
    others = [each for each in built.parameters() if each is not odd]
    return torch.optim.SGD([{"params": others}, {"params": [odd], "lr": 2e-3}], lr=1e-3)


def test_training(accuracy):
    optimizers = Pair(lambda m: torch.optim.SGD(m.parameters(), lr=1e-3), with_a_rate_of_its_own)
    accuracy.using(baseline=deep, target=deep).train(points(2), optimizer=optimizers, loss=squared)


def test_frozen(accuracy):
    def build():
        torch.manual_seed(0)
        return nn.Linear(4, 1)

    optimizers = Pair(sgd, lambda m: torch.optim.SGD([m.weight], lr=0.1, momentum=0.9))
    accuracy.using(baseline=build, target=build).train(
        points(1), optimizer=optimizers, loss=squared
    )


def test_operator(accuracy):
    """The target is the more precise on most inputs, and wrong on large ones."""

    def precise(x):
        return torch.tanh(x.double()).float() * torch.where(x.abs() > 20, 0.5, 1.0)

    accuracy.using(dtype="float32").operator(Pair(lambda x: torch.tanh(x) + 8 - 8, precise), Spec())


def test_metric(accuracy):
    accuracy.metric("accuracy", Pair(np.arange(200) >= 20, np.arange(200) >= 45))


def test_definition(accuracy):
    check = accuracy.using(baseline=models.classifier, target=models.classifier)
    check.evaluate(models.labelled_data(), {"f1": Pair("macro_f1", "micro_f1")})


def test_labels(accuracy):
    inputs, labels = models.labelled_data()
    moved = np.where(np.arange(400) < 150, (labels + 2) % 4, labels)
    check = accuracy.using(baseline=models.classifier, target=models.classifier)
    check.evaluate(Pair((inputs, labels), (inputs, moved)), batch_size=400)


class Letters:
    def encode(self, text):
        return [ord(letter) - ord("a") for letter in text]

    def decode(self, ids):
        return "".join(chr(ord("a") + each) for each in ids)


def test_same_tokens(accuracy):
    check = accuracy.using(baseline=models.LanguageModel, target=models.LanguageModel)
    check.generate("once", tokenizer=Pair(Letters(), Letters().encode), max_new_tokens=6)


def chain(lean):
    """After token 2 come 3 and 5, nearly tied, and each of those repeats itself."""
    table = torch.eye(6)[[1, 2, 3, 3, 4, 5]]
    table[2, 5] = 1 + lean
    return nn.Embedding.from_pretrained(table)


def test_near_tie(accuracy):
    check = accuracy.using(baseline=lambda: chain(-1.2e-7), target=lambda: chain(1.2e-7))
    check.generate([0], max_new_tokens=20)


def test_setting(accuracy):
    check = accuracy.using(target=models.LanguageModel)
    first = models.cached_loop(models.LanguageModel(), torch.tensor([[1, 5]]), 2)
    check.generate([1, 5], decode=models.cached_loop, max_new_tokens=6, banned=Pair(None, first[1]))


def test_behaviour(accuracy):
    accuracy.behaviour(CASES, model, goal=0.9)


class Centred(nn.Module):
    def forward(self, x):
        return x - x.mean(0)


def test_explore(accuracy):
    check = accuracy.using(baseline=nn.ReLU, target=nn.ReLU6, cases=12)
    check.explore(X)


def test_invariants(accuracy):
    accuracy.using(target=Centred).invariants(X)


def test_finetune(accuracy, tmp_path):
    accuracy.finetune(folders.task_folder(tmp_path, scores=folders.results(0.88, 0.86, 0.4)))
