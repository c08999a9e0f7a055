"""The speaker encoder in MindSpore: other names, and attention split into separate layers."""

import math
from pathlib import Path

import mindspore as ms
import numpy as np
from mindspore import nn, ops

MELS, WIDTH, HEADS, BLOCKS, FRAMES, KERNEL = 20, 32, 4, 2, 40, 5


def layer_norm():
    return nn.LayerNorm((WIDTH,), epsilon=1e-5)


class ConvModule(nn.Cell):
    def __init__(self):
        super().__init__()
        self.pw1 = nn.Conv1d(WIDTH, 2 * WIDTH, 1, has_bias=True)
        self.dw = nn.Conv1d(WIDTH, WIDTH, KERNEL, 1, "valid", 0, 2, WIDTH, has_bias=True)
        self.gn = nn.GroupNorm(4, WIDTH)
        self.pw2 = nn.Conv1d(WIDTH, WIDTH, 1, has_bias=True)

    def construct(self, x):
        value, gate = ops.chunk(self.pw1(x.swapaxes(1, 2)), 2, 1)
        x = value * ops.sigmoid(gate)
        x = ops.pad(x, (2 * (KERNEL - 1), 0))
        return self.pw2(ops.silu(self.gn(self.dw(x)))).swapaxes(1, 2)


class SelfAttention(nn.Cell):
    def __init__(self):
        super().__init__()
        self.wq, self.wk = nn.Dense(WIDTH, WIDTH), nn.Dense(WIDTH, WIDTH)
        self.wv, self.wo = nn.Dense(WIDTH, WIDTH), nn.Dense(WIDTH, WIDTH)

    def construct(self, x, bias):
        shape = (*x.shape[:2], HEADS, -1)
        q = self.wq(x).reshape(shape).swapaxes(1, 2)
        k = self.wk(x).reshape(shape).swapaxes(1, 2)
        v = self.wv(x).reshape(shape).swapaxes(1, 2)
        weights = ops.softmax(ops.matmul(q, k.swapaxes(2, 3)) / math.sqrt(q.shape[-1]) + bias, -1)
        return self.wo(ops.matmul(weights, v).swapaxes(1, 2).reshape(x.shape))


class ConformerLayer(nn.Cell):
    def __init__(self):
        super().__init__()
        self.ln1, self.fc1, self.fc2 = layer_norm(), nn.Dense(WIDTH, 64), nn.Dense(64, WIDTH)
        self.ln2, self.mha = layer_norm(), SelfAttention()
        self.conv, self.ln3 = ConvModule(), layer_norm()

    def construct(self, x, bias):
        x = x + 0.5 * self.fc2(ops.silu(self.fc1(self.ln1(x))))
        normed = self.ln2(x)
        x = x + self.mha(normed, bias)
        x = x + self.conv(x)
        return self.ln3(x)


class Encoder(nn.Cell):
    def __init__(self):
        super().__init__()
        self.front = nn.Conv1d(MELS, WIDTH, 3, pad_mode="pad", padding=1, has_bias=True)
        self.pool = nn.MaxPool1d(2, stride=2)
        angles = np.arange(FRAMES)[:, None] / 100 ** (np.arange(0, WIDTH, 2) / WIDTH)
        table = np.stack((np.sin(angles), np.cos(angles)), -1).reshape(FRAMES, WIDTH)
        self.pe = ms.Tensor(table, ms.float32)
        self.layers = nn.CellList([ConformerLayer() for _ in range(BLOCKS)])
        self.rnn = nn.LSTM(WIDTH, WIDTH, batch_first=True)
        self.out = nn.Dense(2 * WIDTH, 16)

    def construct(self, power, lengths):
        features = ops.log(power + 1e-2)
        x = self.pool(self.front(features)).swapaxes(1, 2)
        x = x * math.sqrt(WIDTH) + self.pe[: x.shape[1]]
        keep = (ops.arange(x.shape[1]) < lengths[:, None] // 2).astype(ms.float32)
        bias = (1 - keep[:, None, None, :]) * -1e9
        for layer in self.layers:
            x = layer(x, bias)
        x, _ = self.rnn(x)
        mean = (x * keep[..., None]).sum(1) / keep.sum(1, keepdims=True)
        spread = ops.std(x, 1, ddof=1)
        voice = self.out(ops.cat((mean, spread), -1))
        return voice / ops.sqrt((voice * voice).sum(-1, keepdims=True))


RENAMED = {
    "front": "subsample.0",
    "layers": "blocks",
    "ln1": "feed_forward.0",
    "fc1": "feed_forward.1",
    "fc2": "feed_forward.3",
    "ln2": "attention_norm",
    "mha": "attention",
    "wo": "out_proj",
    "conv": "convolution",
    "pw1": "expand",
    "dw": "depthwise",
    "gn": "norm",
    "pw2": "project",
    "ln3": "final_norm",
    "rnn": "lstm",
    "out": "embedding",
    "gamma": "weight",
    "beta": "bias",
}


def build():
    model = Encoder()
    weights = dict(np.load(Path(__file__).with_name("weights.npz")))
    for name in [name for name in weights if "in_proj" in name]:
        for part, rows in zip(("wq", "wk", "wv"), np.split(weights[name], 3), strict=True):
            weights[name.replace("in_proj_", f"{part}.")] = rows
    for name, parameter in model.parameters_and_names():
        value = weights[".".join(RENAMED.get(part, part) for part in name.split("."))]
        parameter.set_data(ms.Tensor(value.reshape(parameter.shape)))
    return model.set_train(False)
