"""A narrow recurrent cell in a Python loop, where the cost of each call is all that counts."""

import mindspore as ms
import numpy as np
import torch

from pytest_accuracy.runtimes.construction import watching

WIDTH = 8


class Baseline(torch.nn.Module):
    def __init__(self):
        super().__init__()
        self.read = torch.nn.Linear(WIDTH, WIDTH)
        self.recur = torch.nn.Linear(WIDTH, WIDTH)

    def forward(self, x):
        state = torch.zeros(x.shape[0], WIDTH)
        for step in range(x.shape[1]):
            update = torch.sigmoid(self.read(x[:, step]) + self.recur(state))
            state = 0.9 * state + 0.1 * update
        return {"state": state}


class Right(ms.nn.Cell):
    def __init__(self):
        super().__init__()
        self.read = ms.nn.Dense(WIDTH, WIDTH)
        self.recur = ms.nn.Dense(WIDTH, WIDTH)

    def construct(self, x):
        state = ms.ops.zeros((x.shape[0], WIDTH))
        for step in range(x.shape[1]):
            update = ms.ops.sigmoid(self.read(x[:, step]) + self.recur(state))
            state = 0.9 * state + 0.1 * update
        return {"state": state}


class Wrong(Right):
    def construct(self, x):
        state = ms.ops.zeros((x.shape[0], WIDTH))
        for step in range(x.shape[1]):
            update = ms.ops.sigmoid(self.read(x[:, step]) + self.recur(state))
            state = 0.9 * state - 0.1 * update
        return {"state": state}


def loop(port, steps):
    """Both models and their inputs."""
    torch.manual_seed(0)
    with watching():
        baseline, target = Baseline().eval(), port()
    for name, parameter in target.parameters_and_names():
        parameter.set_data(ms.Tensor(baseline.state_dict()[name].numpy()))
    x = np.random.default_rng(0).standard_normal((4, steps, WIDTH), np.float32)
    return baseline, target, {"x": x}
