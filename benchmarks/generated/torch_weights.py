"""The torch layers that generated models are built from, in torch's default dtype."""

import torch
from torch import nn

from benchmarks.generated.weights import Values


class Weights(Values):
    def constant(self, values):
        return torch.tensor(values, dtype=torch.get_default_dtype())

    def parameter(self, label, *shape, **how):
        return nn.Parameter(self.constant(self.drawn(label, *shape, **how)))

    def linear(self, width, **parts):
        return self._filled(nn.Linear(width, sum(parts.values())), *self.of_linear(width, parts))

    def embedding(self, label, words, width):
        return self._filled(nn.Embedding(words, width), self.drawn(label, words, width, spread=1))

    def layer_norm(self, label, eps=1e-5):
        return self._filled(nn.LayerNorm(16, eps), *self.of_norm(label, 16))

    def batch_norm(self, label, width, eps=1e-5):
        return self._filled(nn.BatchNorm2d(width, eps), *self.of_batch_norm(label, width))

    def conv(self, label, before, after, size, padding=None):
        padding = size // 2 if padding is None else padding
        layer = nn.Conv2d(before, after, size, padding=padding, bias=False)
        return self._filled(layer, self.drawn(label, after, before, size, size))

    def max_pool(self, size):
        return nn.MaxPool2d(size, 1, size // 2)

    def average_pool(self, size):
        return nn.AvgPool2d(size, 1, size // 2)

    def _filled(self, layer, *arrays):
        # A batch norm's count of batches comes last, and stays as it is.
        for tensor, values in zip(layer.state_dict().values(), arrays, strict=False):
            tensor.copy_(self.constant(values))
        return layer


def unloaded(model):
    """With other weights, as a port has before its checkpoint is converted."""
    for parameter in model.parameters():
        parameter.data.copy_(0.1 - 0.7 * parameter.data)
    return model
