"""A Conformer-style speaker encoder in PyTorch: convolutions, attention, an LSTM and pooling."""

import math

import numpy as np
import torch
import torch.nn.functional as F
from torch import nn

MELS, WIDTH, HEADS, BLOCKS, FRAMES, KERNEL = 20, 32, 4, 2, 40, 5


class Convolution(nn.Module):
    def __init__(self):
        super().__init__()
        self.expand = nn.Conv1d(WIDTH, 2 * WIDTH, 1)
        self.depthwise = nn.Conv1d(WIDTH, WIDTH, KERNEL, groups=WIDTH, dilation=2)
        self.norm = nn.GroupNorm(4, WIDTH)
        self.project = nn.Conv1d(WIDTH, WIDTH, 1)

    def forward(self, x):
        x = F.glu(self.expand(x.transpose(1, 2)), dim=1)
        x = self.depthwise(F.pad(x, (2 * (KERNEL - 1), 0)))
        return self.project(F.silu(self.norm(x))).transpose(1, 2)


class Block(nn.Module):
    def __init__(self):
        super().__init__()
        self.feed_forward = nn.Sequential(
            nn.LayerNorm(WIDTH), nn.Linear(WIDTH, 64), nn.SiLU(), nn.Linear(64, WIDTH)
        )
        self.attention_norm = nn.LayerNorm(WIDTH)
        self.attention = nn.MultiheadAttention(WIDTH, HEADS, batch_first=True)
        self.convolution = Convolution()
        self.final_norm = nn.LayerNorm(WIDTH)

    def forward(self, x, padding):
        x = x + 0.5 * self.feed_forward(x)
        normed = self.attention_norm(x)
        x = x + self.attention(normed, normed, normed, key_padding_mask=padding)[0]
        return self.final_norm(x + self.convolution(x))


class SpeakerEncoder(nn.Module):
    def __init__(self):
        super().__init__()
        self.subsample = nn.Sequential(nn.Conv1d(MELS, WIDTH, 3, padding=1), nn.MaxPool1d(2))
        angles = torch.arange(FRAMES)[:, None] / 100 ** (torch.arange(0, WIDTH, 2) / WIDTH)
        table = torch.stack((angles.sin(), angles.cos()), -1).flatten(1)
        self.register_buffer("sinusoids", table, persistent=False)
        self.blocks = nn.ModuleList(Block() for _ in range(BLOCKS))
        self.lstm = nn.LSTM(WIDTH, WIDTH, batch_first=True)
        self.embedding = nn.Linear(2 * WIDTH, 16)

    def forward(self, power, lengths):
        x = self.subsample(torch.log(power + 1e-2)).transpose(1, 2)
        x = x * math.sqrt(WIDTH) + self.sinusoids[: x.shape[1]]
        padding = torch.arange(x.shape[1]) >= lengths[:, None] // 2
        for block in self.blocks:
            x = block(x, padding)
        x, _ = self.lstm(x)
        keep = (~padding)[..., None].float()
        mean = (x * keep).sum(1) / keep.sum(1)
        return F.normalize(self.embedding(torch.cat((mean, x.std(1)), -1)), dim=-1)


def build():
    torch.manual_seed(0)
    model = SpeakerEncoder()
    for parameter in model.parameters():
        if parameter.ndim == 1:
            parameter.data += 0.1 * torch.randn_like(parameter)
    return model.eval()


def inputs(seed=0):
    power = np.random.default_rng(seed).exponential(1, (3, MELS, FRAMES)).astype(np.float32)
    return {"power": power, "lengths": np.array([40, 30, 17])}
