"""The language model of models.py in MindSpore, with its cache passed along or kept inside."""

import mindspore as ms
from mindspore import nn, ops

from tests.metrics.models import VOCABULARY, WIDTH


class Attention(nn.Cell):
    def __init__(self, remembers):
        super().__init__()
        self.project, self.out = nn.Dense(WIDTH, 3 * WIDTH), nn.Dense(WIDTH, WIDTH)
        self.remembers = remembers

    def construct(self, x, cache):
        query, key, value = ops.chunk(self.project(x), 3, -1)
        if cache:
            key = ops.cat((cache[0][:, -self.remembers :], key), 1)
            value = ops.cat((cache[1][:, -self.remembers :], value), 1)
        visible = ops.tril(ops.ones((query.shape[1], key.shape[1])), key.shape[1] - query.shape[1])
        scores = ops.matmul(query, key.swapaxes(1, 2)).masked_fill(visible == 0, -float("inf"))
        return self.out(ops.matmul(ops.softmax(scores), value)), (key, value)


class Port(nn.Cell):
    def __init__(self, remembers=99):
        super().__init__()
        self.tokens, self.positions = nn.Embedding(VOCABULARY, WIDTH), nn.Embedding(64, WIDTH)
        self.attention = Attention(remembers)
        self.norm = nn.LayerNorm((WIDTH,), epsilon=1e-5)
        self.head = nn.Dense(WIDTH, VOCABULARY)

    def construct(self, ids, cache=None, start=0):
        x = self.tokens(ids) + self.positions(start + ops.arange(ids.shape[1])[None])
        attended, cache = self.attention(x, cache)
        return self.head(self.norm(x + 3 * attended)), cache


class PortThatKeepsItsCache(Port):
    """Its own loop calls `construct` directly, as many do."""

    def __init__(self, remembers=99, lag=0):
        super().__init__(remembers)
        self.cache, self.lag = None, lag

    def construct(self, ids, start=0):
        logits, self.cache = super().construct(ids, self.cache if start else None, start)
        return logits

    def generate(self, ids, max_new_tokens):
        logits = self.construct(ids)
        for _ in range(max_new_tokens):
            ids = ops.cat((ids, logits[:, -1:].argmax(-1).astype(ms.int64)), 1)
            logits = self.construct(ids[:, -1:], ids.shape[1] - 1 - self.lag)  # lagging start
        return ids


def loop(model, ids, max_new_tokens, stride=1):
    logits, cache = model(ids)
    tokens = [logits[:, -1:].argmax(-1)]
    for step in range(max_new_tokens - 1):
        logits, cache = model(tokens[-1], cache, ids.shape[1] + stride * step)  # stuck start
        tokens.append(logits[:, -1:].argmax(-1))
    return ops.cat(tokens, 1)
