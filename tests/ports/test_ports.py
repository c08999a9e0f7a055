"""The project's own right ports. They share no names with their baselines, and need no mapping."""

import numpy as np
import pytest

MODELS = "tests.ports.models"


@pytest.mark.accuracy(
    baseline=f"{MODELS}:torch_tagger", target=f"{MODELS}:mindspore_tagger", weights="random"
)
def test_tagger(accuracy):
    ids = np.random.default_rng(0).integers(0, 20, (2, 6))
    accuracy.compare(ids, keep=np.arange(6) < np.array([[6], [4]]))


@pytest.mark.accuracy(
    baseline=f"{MODELS}:torch_classifier", target=f"{MODELS}:mindspore_classifier", weights="random"
)
def test_classifier(accuracy):
    accuracy.compare(np.random.default_rng(0).standard_normal((2, 3, 8, 8), np.float32))
