import torch
import torch.nn.functional as F
from torch import nn


def seeded(model_class):
    with torch.random.fork_rng():
        torch.manual_seed(0)
        return model_class().eval()


class Mixer(nn.Module):
    def __init__(self):
        super().__init__()
        self.norm = nn.LayerNorm(8)
        self.query, self.key, self.value = nn.Linear(8, 8), nn.Linear(8, 8), nn.Linear(8, 8)
        self.out = nn.Linear(8, 8)

    def forward(self, x, keep):
        normed = self.norm(x)
        q, k, v = self.query(normed), self.key(normed), self.value(normed)
        return x + self.out(F.scaled_dot_product_attention(q, k, v, attn_mask=keep[:, None]))


class Tagger(nn.Module):
    def __init__(self):
        super().__init__()
        self.embed = nn.Embedding(20, 8)
        self.mixers = nn.ModuleList([Mixer(), Mixer()])
        self.act = nn.GELU()
        self.head = nn.Linear(8, 5)

    def forward(self, ids, keep):
        x = self.embed(ids)
        for mixer in self.mixers:
            x = self.act(mixer(x, keep))
        return {"tags": self.head(x)}


class Classifier(nn.Module):
    def __init__(self):
        super().__init__()
        self.conv1, self.bn1 = nn.Conv2d(3, 4, 3, 2, 1, bias=False), nn.BatchNorm2d(4)
        self.conv2, self.bn2 = nn.Conv2d(4, 4, 3, 1, 1, bias=False), nn.BatchNorm2d(4)
        self.relu = nn.ReLU(inplace=True)
        self.fc = nn.Linear(4, 3)

    def forward(self, image):
        x = self.relu(self.bn1(self.conv1(image)))
        x = self.relu(self.bn2(self.conv2(x)) + x)
        return self.fc(x.mean((2, 3)))
