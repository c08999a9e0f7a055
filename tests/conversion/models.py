"""One small model in several layouts: as it was trained, and as two ports store it."""

import mindspore as ms
import numpy as np
import torch
from torch import nn

VOCABULARY, WIDTH = 20, 8
IDS = np.random.default_rng(0).integers(0, VOCABULARY, (3, 5))


class InOut(nn.Module):
    """Stores its matrix as (in, out), as GPT-2 does."""

    def __init__(self, inputs, outputs):
        super().__init__()
        self.weight = nn.Parameter(torch.randn(inputs, outputs) / 3)
        self.bias = nn.Parameter(torch.randn(outputs))

    def forward(self, x):
        return x @ self.weight + self.bias


class Original(nn.Module):
    def __init__(self, eps=1e-5):
        super().__init__()
        self.embed = nn.Embedding(VOCABULARY, WIDTH)
        self.query, self.key, self.value = (nn.Linear(WIDTH, WIDTH) for _ in range(3))
        self.up, self.norm = InOut(WIDTH, 12), nn.BatchNorm1d(12, eps)
        self.down = nn.Linear(12, WIDTH)
        self.head = nn.Linear(WIDTH, VOCABULARY, bias=False)
        self.head.weight = self.embed.weight
        self.eval()

    def project(self, x):
        return self.query(x), self.key(x), self.value(x)

    def forward(self, ids):
        query, key, value = self.project(self.embed(ids))
        x = ((query @ key.mT).softmax(-1) @ value).flatten(0, 1)
        return self.head(self.down(self.norm(self.up(x)).relu()))


class Fused(Original):
    def __init__(self, eps=1e-5, is_tied=True, order=(0, 1, 2)):
        super().__init__(eps)
        del self.query, self.key, self.value
        self.qkv, self.up = nn.Linear(WIDTH, 3 * WIDTH), nn.Linear(WIDTH, 12)
        self.order = order
        if not is_tied:
            self.head = nn.Linear(WIDTH, VOCABULARY, bias=False)
        self.eval()

    def project(self, x):
        parts = self.qkv(x).chunk(3, -1)
        return [parts[index] for index in self.order]


def trained(kind=Original):
    torch.manual_seed(0)
    model = kind()
    for tensor in (*model.norm.parameters(), model.norm.running_mean, model.norm.running_var):
        tensor.data.uniform_(0.5, 1.5)
    model.norm.num_batches_tracked += 7
    return model


class Port(ms.nn.Cell):
    def __init__(self):
        super().__init__()
        self.tokens = ms.nn.Embedding(VOCABULARY, WIDTH)
        self.qkv, self.up = ms.nn.Dense(WIDTH, 3 * WIDTH), ms.nn.Dense(WIDTH, 12)
        self.norm, self.down = ms.nn.BatchNorm1d(12), ms.nn.Dense(12, WIDTH)
        self.head = ms.nn.Dense(WIDTH, VOCABULARY, has_bias=False)
        self.down.weight.name = "a_name_of_its_own"

    def construct(self, ids):
        query, key, value = ms.ops.chunk(self.qkv(self.tokens(ids)), 3, -1)
        scores = ms.ops.softmax(ms.ops.matmul(query, key.swapaxes(1, 2)), -1)
        x = ms.ops.matmul(scores, value).reshape(-1, WIDTH)
        return self.head(self.down(ms.ops.relu(self.norm(self.up(x)))))
