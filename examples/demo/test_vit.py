import numpy as np
import pytest

from . import baseline, port


@pytest.mark.accuracy(baseline=baseline.build, target=port.build, weights="random")
def test_logits(accuracy):
    accuracy.compare(np.random.default_rng(0).standard_normal((2, 3, 16, 16), np.float32))
