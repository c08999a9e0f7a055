import mindspore as ms
from mindspore import nn, ops


class Attention(nn.Cell):
    def __init__(self):
        super().__init__()
        self.ln = nn.LayerNorm((8,), epsilon=1e-5)
        self.qkv = nn.Dense(8, 24)
        self.proj = nn.Dense(8, 8)

    def construct(self, hidden, bias):
        q, k, v = ops.split(self.qkv(self.ln(hidden)), 8, -1)
        weights = ops.softmax(ops.matmul(q, k.swapaxes(1, 2)) / 8**0.5 + bias, axis=-1)
        return hidden + self.proj(ops.matmul(weights, v))


class Tagger(nn.Cell):
    def __init__(self):
        super().__init__()
        self.words = nn.Embedding(20, 8)
        self.layers = nn.CellList([Attention(), Attention()])
        self.tags = nn.Dense(8, 5)

    def construct(self, ids, keep):
        x, bias = self.words(ids), (1 - keep.astype(ms.float32))[:, None] * -1e9
        for layer in self.layers:
            x = ops.gelu(layer(x, bias))
        return self.tags(x)


def unit(fan_in, stride):
    conv = nn.Conv2d(fan_in, 4, 3, stride, pad_mode="pad", padding=1)
    return nn.SequentialCell(conv, nn.BatchNorm2d(4))


class Classifier(nn.Cell):
    def __init__(self):
        super().__init__()
        self.stem, self.body = unit(3, 2), unit(4, 1)
        self.head = nn.Dense(4, 3)

    def construct(self, image):
        x = ops.relu(self.stem(image))
        return self.head(ops.relu(x + self.body(x)).mean((2, 3)))
