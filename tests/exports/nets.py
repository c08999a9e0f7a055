"""Small models with what exporters find hard, and ways to spoil their graphs."""

import numpy as np
import onnx
import pytest
import torch
from onnx import numpy_helper
from torch import nn

from pytest_accuracy import Accuracy, AccuracyError

IDS = np.random.default_rng(0).integers(0, 50, (2, 7))
IMAGES = np.random.default_rng(0).standard_normal((2, 3, 8, 8), np.float32)


class Block(nn.Module):
    def __init__(self, scale, eps):
        super().__init__()
        self.norm, self.scale = nn.LayerNorm(32, eps), scale
        self.query, self.key = nn.Linear(32, 32, bias=False), nn.Linear(32, 32, bias=False)
        self.up, self.act, self.down = nn.Linear(32, 48), nn.GELU(), nn.Linear(48, 32)

    def forward(self, x):
        h = self.norm(x)
        scores = self.query(h) @ self.key(h).transpose(1, 2) * self.scale
        x = x + scores.softmax(-1) @ h
        return x + self.down(self.act(self.up(x)))


class Encoder(nn.Module):
    def __init__(self, scale=0.2, eps=1e-5):
        super().__init__()
        self.embed = nn.Embedding(50, 32)
        self.blocks = nn.ModuleList([Block(scale, eps), Block(scale, eps)])
        self.head = nn.Linear(32, 4)

    def forward(self, ids):
        x = self.embed(ids)
        for block in self.blocks:
            x = block(x)
        return {"hidden": x, "logits": self.head(x.mean(1))}


class ConvNet(nn.Module):
    """One activation is called twice, and each batch norm can be folded."""

    def __init__(self):
        super().__init__()
        self.stem = nn.Sequential(nn.Conv2d(3, 8, 3, padding=1, bias=False), nn.BatchNorm2d(8))
        self.conv, self.norm = nn.Conv2d(8, 8, 3, padding=1), nn.BatchNorm2d(8)
        self.act, self.head = nn.ReLU(), nn.Linear(8, 16)
        for norm in (self.stem[1], self.norm):
            for each in (norm.weight.data, norm.bias.data, norm.running_mean, norm.running_var):
                each.uniform_(0.5, 2)

    def forward(self, x):
        x = self.act(self.stem(x))
        x = self.act(x + self.norm(self.conv(x)))
        return self.head(x.mean((2, 3)))


def built(kind, **arguments):
    torch.manual_seed(0)
    return kind(**arguments).eval()


def checker(kind, target, **keywords):
    return Accuracy(baseline=lambda: built(kind), target=lambda: target, **keywords)


def failure(check, *args, **kwargs):
    with pytest.raises(AccuracyError) as raised:
        check(*args, **kwargs)
    return raised.value.result


def only_cause(result):
    (cause,) = [each for each in result.root_causes if each.status != "refuted"]
    return cause


def with_attribute(path, operator, name, value):
    """In the last node of that operator."""
    model = onnx.load(path)
    node = [each for each in model.graph.node if each.op_type == operator][-1]
    kept = [each for each in node.attribute if each.name != name]
    del node.attribute[:]
    node.attribute.extend([*kept, onnx.helper.make_attribute(name, value)])
    return model, node.name


def with_initializer(path, is_wanted, change):
    model = onnx.load(path)
    stored = [each for each in model.graph.initializer if is_wanted(each)][-1]
    array = np.array(change(numpy_helper.to_array(stored)), order="C")
    stored.CopyFrom(numpy_helper.from_array(array, stored.name))
    return model, stored.name
