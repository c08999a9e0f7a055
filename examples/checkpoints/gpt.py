"""GPT-2 in MindSpore, with names and layouts of its own: three projections where it has one."""

import mindspore as ms
import numpy as np
from mindspore import nn, ops


class Attention(nn.Cell):
    def __init__(self, width, heads):
        super().__init__()
        self.heads = heads
        self.query = nn.Dense(width, width)
        self.key = nn.Dense(width, width)
        self.value = nn.Dense(width, width)
        self.out = nn.Dense(width, width)

    def construct(self, x):
        batch, length, width = x.shape
        query, key, value = (
            project(x).reshape(batch, length, self.heads, -1).swapaxes(1, 2)
            for project in (self.query, self.key, self.value)
        )
        scores = ops.matmul(query, key.swapaxes(2, 3)) / (width // self.heads) ** 0.5
        is_later = ms.Tensor(np.triu(np.ones((length, length), bool), 1))
        weights = ops.softmax(scores.masked_fill(is_later, -float("inf")), -1)
        return self.out(ops.matmul(weights, value).swapaxes(1, 2).reshape(x.shape))


class Block(nn.Cell):
    def __init__(self, width, heads):
        super().__init__()
        self.attention_norm = nn.LayerNorm((width,), epsilon=1e-5)
        self.attention = Attention(width, heads)
        self.mlp_norm = nn.LayerNorm((width,), epsilon=1e-5)
        self.up = nn.Dense(width, 4 * width)
        self.down = nn.Dense(4 * width, width)

    def construct(self, x):
        x = x + self.attention(self.attention_norm(x))
        up = self.up(self.mlp_norm(x))
        # The tanh form of GELU, written with a sigmoid, since the CPU's tanh is coarse.
        return x + self.down(up * ops.sigmoid((8 / np.pi) ** 0.5 * (up + 0.044715 * up**3)))


class GPT(nn.Cell):
    def __init__(self, vocabulary=50257, width=768, heads=12, depth=6):
        super().__init__()
        self.tokens = nn.Embedding(vocabulary, width, embedding_table="zeros")
        self.positions = nn.Embedding(1024, width)
        self.blocks = nn.SequentialCell([Block(width, heads) for _ in range(depth)])
        self.norm = nn.LayerNorm((width,), epsilon=1e-5)

    def construct(self, ids):
        x = self.tokens(ids) + self.positions(ops.arange(ids.shape[1])[None])
        return self.norm(self.blocks(x))
