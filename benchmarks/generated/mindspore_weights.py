"""The MindSpore layers that generated models are built from, set to compute what torch's do."""

import mindspore as ms
from mindspore import nn

from benchmarks.generated.weights import Values


class Weights(Values):
    def constant(self, values):
        return ms.Tensor(values, ms.float32)

    def parameter(self, label, *shape, **how):
        return ms.Parameter(self.constant(self.drawn(label, *shape, **how)))

    def linear(self, width, **parts):
        weight, bias = map(self.constant, self.of_linear(width, parts))
        return nn.Dense(width, sum(parts.values()), weight, bias)

    def embedding(self, label, words, width):
        table = self.constant(self.drawn(label, words, width, spread=1))
        return nn.Embedding(words, width, embedding_table=table)

    def layer_norm(self, label, eps=1e-5):
        gamma, beta = map(self.constant, self.of_norm(label, 16))
        return nn.LayerNorm((16,), gamma_init=gamma, beta_init=beta, epsilon=eps)

    def batch_norm(self, label, width, eps=1e-5):
        values = map(self.constant, self.of_batch_norm(label, width))
        return nn.BatchNorm2d(width, eps, 0.9, True, *values)

    def conv(self, label, before, after, size, padding=None):
        padding = size // 2 if padding is None else padding
        weight = self.constant(self.drawn(label, after, before, size, size))
        return nn.Conv2d(before, after, size, 1, "pad", padding, weight_init=weight)

    def max_pool(self, size):
        return nn.MaxPool2d(size, 1, "pad", size // 2)

    def average_pool(self, size):
        return nn.AvgPool2d(size, 1, "pad", size // 2)


def unloaded(model):
    """With other weights, as a port has before its checkpoint is converted."""
    for parameter in model.trainable_params():
        parameter.set_data(ms.Tensor(0.1 - 0.7 * parameter.asnumpy()))
    return model
