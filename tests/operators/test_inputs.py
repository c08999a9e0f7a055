"""Generated inputs keep to their spec, and hold the edges that they are named for."""

import random

import numpy as np
import pytest

from pytest_accuracy import Spec
from pytest_accuracy.checks.operators.inputs import generate


def arrays(spec, family):
    cases = generate({"x": spec}, "float32")
    return [case.operands["x"].array for case in cases if case.family == family]


def test_each_family_has_its_edge():
    spec = Spec()
    assert {array.shape[-1] % 2 for array in arrays(spec, "ordinary")} == {0, 1}
    assert arrays(spec, "scalar")[0].shape == ()
    assert [array.size for array in arrays(spec, "empty")] == [0, 0]
    assert set(np.signbit(arrays(spec, "zeros")[0]).flat) == {True, False}
    assert {0, 0.5, -3, 6} <= set(arrays(spec, "kinks")[0].flat)
    assert np.isnan(arrays(spec, "nan")[0]).any()
    assert any(np.isneginf(array).all(-1).any() for array in arrays(spec, "inf"))
    assert not arrays(Spec(without=("nan", "empty")), "nan") + arrays(
        Spec(without=("empty",)), "empty"
    )


@pytest.mark.parametrize("seed", range(25))
def test_cases_keep_to_random_specs(seed):
    choose = random.Random(seed)
    axes = [*choose.sample(["...", "b", "2*c", "h+2", "3"], choose.randint(0, 3)), "n"]
    low, high = choose.choice([(None, None), (0, None), (None, -1), (-2, 0.5)])
    specs = {
        "x": Spec(" ".join(axes), low=low, high=high),
        "y": Spec("n 2*n+1", dtype="int64", low=0, high="n", without=("long",)),
    }
    dtype = choose.choice(["float16", "bfloat16", "float32", "float64"])
    for case in generate(specs, dtype):
        x, y = (operand.array for operand in case.operands.values())
        assert (x.dtype.name, y.dtype.name) == (dtype, "int64")
        assert y.shape == (x.shape[-1], 2 * x.shape[-1] + 1)
        assert ((y >= 0) & (y < x.shape[-1])).all()
        values = x.astype(float)
        assert low is None or not (values < low).any()
        assert high is None or not (values > high).any()


@pytest.mark.parametrize(
    "fields",
    [
        {"shape": "n-1"},
        {"shape": "... ..."},
        {"dtype": "float"},
        {"low": 2, "high": 1},
        {"low": float("nan")},
        {"without": ("nans",)},
        {"without": "nan"},
    ],
)
def test_a_bad_spec_is_refused_at_once(fields):
    with pytest.raises(ValueError):
        Spec(**fields)
