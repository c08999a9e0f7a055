"""Small models with faults to plant. A comment marks each line that a test expects to be named."""

from pathlib import Path

import numpy as np
import torch
from torch import nn

CLASSES, VOCABULARY, WIDTH = 4, 40, 16


def line_of(mark, file=__file__):
    lines = Path(file).read_text().splitlines()
    (number,) = (n for n, line in enumerate(lines, 1) if line.endswith(f"# {mark}"))
    return f"{Path(file).name}:{number}"


def classifier(slope=0.01):
    torch.manual_seed(0)
    layers = [nn.Linear(6, 32), nn.LeakyReLU(slope), nn.Linear(32, CLASSES, bias=False)]
    return nn.Sequential(*layers).eval()


def labelled_data(size=400):
    """The labels are the classifier's own answers, but for every tenth."""
    inputs = np.random.default_rng(0).normal(0, 3, (size, 6)).astype(np.float32)
    labels = classifier()(torch.from_numpy(inputs)).argmax(1).numpy()
    labels[::10] = (labels[::10] + 1) % CLASSES
    return inputs, labels


class Attention(nn.Module):
    def __init__(self, remembers):
        super().__init__()
        self.project, self.out = nn.Linear(WIDTH, 3 * WIDTH), nn.Linear(WIDTH, WIDTH)
        self.remembers = remembers

    def forward(self, x, cache):
        query, key, value = self.project(x).chunk(3, -1)
        if cache:
            key = torch.cat([cache[0][:, -self.remembers :], key], 1)
            value = torch.cat([cache[1][:, -self.remembers :], value], 1)
        visible = torch.ones(query.shape[1], key.shape[1]).tril(key.shape[1] - query.shape[1])
        scores = (query @ key.mT).masked_fill(visible == 0, -torch.inf)
        return self.out(scores.softmax(-1) @ value), (key, value)


class LanguageModel(nn.Module):
    def __init__(self, remembers=99, eps=1e-5):
        super().__init__()
        torch.manual_seed(0)
        self.tokens, self.positions = nn.Embedding(VOCABULARY, WIDTH), nn.Embedding(64, WIDTH)
        self.attention = Attention(remembers)
        self.norm = nn.LayerNorm(WIDTH, eps)
        self.head = nn.Linear(WIDTH, VOCABULARY)
        self.eval()

    def forward(self, ids, cache=None, start=0):
        x = self.tokens(ids) + self.positions(start + torch.arange(ids.shape[1])[None])
        attended, cache = self.attention(x, cache)
        return self.head(self.norm(x + 3 * attended)), cache


def cached_loop(model, ids, max_new_tokens, banned=None, eos_token_id=None):
    tokens, cache, start = [], None, 0
    while len(tokens) < max_new_tokens and eos_token_id not in tokens:
        logits, cache = model(ids, cache, start)
        start += ids.shape[1]
        if banned is not None:
            logits[..., banned] = -torch.inf
        ids = logits[:, -1:].argmax(-1)
        tokens.append(int(ids))
    return tokens


def loop_without_start(model, ids, max_new_tokens):
    tokens, cache = [], None
    for _ in range(max_new_tokens):
        logits, cache = model(ids, cache)  # no start
        ids = logits[:, -1:].argmax(-1)
        tokens.append(int(ids))
    return tokens
