"""One operator, run in two ways on the same input. It needs only NumPy and the framework."""

from math import inf, nan

import torch
import numpy as np


def run(x, **arguments):
    layer = torch.nn.LayerNorm(**arguments).eval()
    for weight in layer.parameters():
        values = torch.tensor(np.random.default_rng(0).normal(0, 0.5, tuple(weight.shape)), dtype=torch.float32, device='cpu')
        weight.data = values
    result = layer(x)
    return result[0] if isinstance(result, tuple) else result


x = torch.tensor(np.array([0.2926662, -0.4155531, -0.42865056, -0.21921921, 0.16251355, 0.16085514, -0.38145357, -0.49308088], 'float32').reshape((2, 4)), dtype=torch.float32, device='cpu')
got = run(x, normalized_shape=(4,), eps=0.1)  # As the port has it.
wanted = run(x, normalized_shape=(4,), eps=1e-05)  # As the baseline computes.

got, wanted = (each.detach().cpu().double().numpy() for each in (got, wanted))
if got.shape != wanted.shape:
    print("shapes differ:", got.shape, "and", wanted.shape)
else:
    print(f"relative error {np.linalg.norm(got - wanted) / np.linalg.norm(wanted):.1e}")
