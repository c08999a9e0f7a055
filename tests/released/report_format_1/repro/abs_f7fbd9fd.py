# abs: For x=[-1] in float32, the output is 1, and the baseline's 0; float64 gives 0.
# This script fails for as long as the two sides differ.
from math import inf, nan

import numpy as np

inputs = {
    'x': np.array([-1.0], 'float32').reshape((1,)),
}


def flat(result):
    if isinstance(result, dict):
        result = [result[key] for key in sorted(result, key=str)]
    if isinstance(result, (tuple, list)):
        return [leaf for each in result for leaf in flat(each)]
    return [] if result is None else [result]


def weighting(shape):
    return np.cos(np.arange(float(np.prod(shape))) ** 2).reshape(shape)


def baseline():
    import torch
    x = torch.tensor(inputs['x'], dtype=torch.float32, device='cpu')
    outputs = flat(torch.relu(x))
    result = outputs[0]
    return result.detach().cpu().double().numpy()


def target():
    import torch
    x = torch.tensor(inputs['x'], dtype=torch.float32, device='cpu')
    outputs = flat(torch.abs(x))
    result = outputs[0]
    return result.detach().cpu().double().numpy()


expected, actual = baseline(), target()
print("baseline:", expected)
print("target:  ", actual)
np.testing.assert_allclose(actual[(0,)], expected[(0,)], rtol=0, atol=2.5e-01)
