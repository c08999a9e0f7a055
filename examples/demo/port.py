"""The same model in MindSpore, with other names, a fused qkv, and two mistakes."""

import mindspore as ms
from mindspore import nn, ops

WIDTH, HEADS, DEPTH, PATCH, CLASSES = 48, 4, 4, 4, 10


class SelfAttention(nn.Cell):
    def __init__(self):
        super().__init__()
        self.qkv = nn.Dense(WIDTH, 3 * WIDTH)
        self.proj = nn.Dense(WIDTH, WIDTH)

    def construct(self, x):
        batch, length, _ = x.shape
        q, k, v = self.qkv(x).reshape(batch, length, 3, HEADS, -1).permute(2, 0, 3, 1, 4)
        scores = ops.matmul(q, k.swapaxes(-1, -2)) * (WIDTH // HEADS) ** -0.5
        weights = ops.softmax(scores, axis=2)
        return self.proj(ops.matmul(weights, v).swapaxes(1, 2).reshape(batch, length, WIDTH))


class EncoderLayer(nn.Cell):
    def __init__(self):
        super().__init__()
        self.norm1 = nn.LayerNorm((WIDTH,), epsilon=1e-5)
        self.attn = SelfAttention()
        self.norm2 = nn.LayerNorm((WIDTH,), epsilon=1e-5)
        self.fc1 = nn.Dense(WIDTH, 96)
        self.act = nn.GELU()
        self.fc2 = nn.Dense(96, WIDTH)

    def construct(self, x):
        x = x + self.attn(self.norm1(x))
        return x + self.fc2(self.act(self.fc1(self.norm2(x))))


class ViT(nn.Cell):
    def __init__(self):
        super().__init__()
        self.stem = nn.Conv2d(3, WIDTH, PATCH, PATCH, pad_mode="valid", has_bias=True)
        self.pos_embed = ms.Parameter(ops.zeros((1, 16, WIDTH)))
        self.layers = nn.CellList([EncoderLayer() for _ in range(DEPTH)])
        self.classifier = nn.Dense(WIDTH, CLASSES)

    def construct(self, images):
        x = self.stem(images).flatten(start_dim=2).swapaxes(1, 2) + self.pos_embed
        for layer in self.layers:
            x = layer(x)
        return self.classifier(x.mean(1))


def build():
    return ViT()
