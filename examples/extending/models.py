"""One small model, in PyTorch and in the toy framework."""

import toy
from torch import nn


class TorchGate(nn.Module):
    """It scales its input by `gain`, and the gradient by `damping` as well."""

    def __init__(self, gain, damping):
        super().__init__()
        self.gain, self.damping = gain, damping

    def forward(self, x):
        x = x.detach() + (x - x.detach()) * self.damping
        return (x * self.gain).tanh()


class TorchNet(nn.Module):
    def __init__(self):
        super().__init__()
        self.first, self.gate, self.last = nn.Linear(6, 8), TorchGate(0.5, 0.25), nn.Linear(8, 3)

    def forward(self, x):
        return self.last(self.gate(self.first(x)))


class ToyGate(toy.Layer):
    def __init__(self, gain_percent, damping_percent):
        super().__init__()
        self.gain_percent, self.damping_percent = gain_percent, damping_percent

    def forward(self, x):
        x = toy.scale_gradient(x, self.damping_percent / 100)
        return (x * (self.gain_percent / 100)).tanh()


class ToyNet(toy.Layer):
    def __init__(self, gain_percent=50, damping_percent=25):
        super().__init__()
        self.first = toy.Linear(6, 8)
        self.gate = ToyGate(gain_percent, damping_percent)
        self.last = toy.Linear(8, 3)

    def forward(self, x):
        return self.last(self.gate(self.first(x)))
