"""A small Llama-style model, whose parts can be swapped for faulty ones."""

import numpy as np
import torch
from torch import nn

WIDTH, HEAD, VOCAB = 32, 16, 50
IDS = np.random.default_rng(0).integers(0, VOCAB, (2, 24))


class Norm(nn.Module):
    def __init__(self):
        super().__init__()
        self.weight = nn.Parameter(1 + 0.2 * torch.randn(WIDTH))
        self.eps = 1e-5

    def forward(self, x):
        wide = x.float()
        wide = wide * torch.rsqrt(wide.pow(2).mean(-1, keepdim=True) + self.eps)
        return self.weight * wide.to(x.dtype)


class Rotary(nn.Module):
    def __init__(self):
        super().__init__()
        self.inv_freq = 1 / 10000 ** (torch.arange(0, HEAD, 2) / HEAD)

    def forward(self, positions, dtype):
        angles = positions[:, None].float() * self.inv_freq.to(positions.device)
        angles = torch.cat((angles, angles), -1)
        return angles.cos().to(dtype), angles.sin().to(dtype)


class Attention(nn.Module):
    def __init__(self):
        super().__init__()
        self.q, self.k, self.v, self.out = (nn.Linear(WIDTH, WIDTH) for _ in range(4))

    def forward(self, x, cos, sin):
        q, k, v = (f(x).unflatten(-1, (-1, HEAD)).transpose(1, 2) for f in (self.q, self.k, self.v))
        q, k = (t * cos + torch.cat((-t[..., 8:], t[..., :8]), -1) * sin for t in (q, k))
        return self.out(self.attend(q, k, v).transpose(1, 2).flatten(2))

    def attend(self, q, k, v):
        return nn.functional.scaled_dot_product_attention(q, k, v)


class Mlp(nn.Module):
    def __init__(self):
        super().__init__()
        self.up, self.down = nn.Linear(WIDTH, 64), nn.Linear(64, WIDTH)

    def forward(self, x):
        return self.down(nn.functional.silu(self.up(x)))


class Block(nn.Module):
    def __init__(self, norm, attention, mlp):
        super().__init__()
        self.norm1, self.attention, self.norm2, self.mlp = norm(), attention(), norm(), mlp()

    def forward(self, x, cos, sin):
        x = x + self.attention(self.norm1(x), cos, sin)
        return x + self.mlp(self.norm2(x))


class Decoder(nn.Module):
    def __init__(self, norm=Norm, rotary=Rotary, attention=Attention, mlp=Mlp):
        super().__init__()
        self.embed, self.rotary = nn.Embedding(VOCAB, WIDTH), rotary()
        self.blocks = nn.ModuleList(Block(norm, attention, mlp) for _ in range(2))
        self.head = nn.Linear(WIDTH, VOCAB)

    def forward(self, ids):
        x = self.embed(ids)
        cos, sin = self.rotary(torch.arange(ids.shape[1], device=ids.device), x.dtype)
        for block in self.blocks:
            x = block(x, cos, sin)
        return self.head(x)


def decoder(kind=Decoder, **parts):
    with torch.random.fork_rng([]):
        torch.manual_seed(0)
        return kind(**parts).eval()
