"""Seeded properties of the arithmetic beneath every verdict."""

import numpy as np
import pytest

from pytest_accuracy.numerics.difference import difference
from pytest_accuracy.numerics.dtypes import dtype_named
from pytest_accuracy.numerics.layouts import Fusion
from pytest_accuracy.numerics.relations import relate
from pytest_accuracy.numerics.values import Store

SEEDS = range(25)


def random_array(generator, smallest=1):
    return generator.standard_normal(generator.integers(smallest, 9, generator.integers(2, 5)))


@pytest.mark.parametrize("seed", SEEDS)
def test_the_error_is_the_relative_distance_at_any_scale(seed):
    generator = np.random.default_rng(seed)
    expected = (random_array(generator, 2) * 10.0 ** generator.integers(-30, 30)).astype("f")
    actual = (expected * (1 + 1e-3 * generator.standard_normal(expected.shape))).astype("f")
    left, right = expected.astype("d"), actual.astype("d")
    found = difference(expected, actual)
    assert found.error == pytest.approx(np.linalg.norm(right - left) / np.linalg.norm(left), 1e-3)
    assert found.index == np.unravel_index(np.abs(right - left).argmax(), left.shape)


@pytest.mark.parametrize("special", [np.nan, np.inf, -np.inf, -1e9, -1e4])
def test_a_special_value_must_be_in_the_same_place_and_hides_nothing(special):
    expected = np.random.default_rng(0).standard_normal(200_000).astype("f")
    expected[-7] = special
    assert difference(expected, expected.copy()).error == 0
    assert difference(expected, np.roll(expected, 1)).error > 0.5
    actual = expected.copy()
    actual[:1000] *= 1.5
    assert difference(expected, actual).error > 0.01


@pytest.mark.parametrize("factors", [[3, 3, 1, 1], [1, 1, 1.5, 1]])
def test_large_real_values_are_no_mask_and_swamp_nothing(factors):
    expected = np.array([-3e4, -3.01e4, 1, 2], "f")
    assert difference(expected, expected * np.array(factors, "f")).error > 0.1


@pytest.mark.parametrize("seed", SEEDS)
def test_a_relation_is_found_where_there_is_one_and_not_elsewhere(seed):
    generator = np.random.default_rng(seed)
    right = random_array(generator, 5).astype("f")
    wrongs = {
        "scaled": right * 0.37,
        "shifted": right + 2,
        "flipped": right[:, ::-1],
        "rounded_float16": right.astype("e").astype("f"),
        "reordered": generator.permutation(right.ravel()).reshape(right.shape),
    }
    assert {kind: relate(right, wrong, 2e-6).kind for kind, wrong in wrongs.items()} == {
        kind: kind for kind in wrongs
    }
    assert relate(right, generator.standard_normal(right.shape).astype("f"), 2e-6) is None


@pytest.mark.parametrize("groups", [1, 2, 4])
def test_cutting_undoes_fusing(groups):
    parts = [np.arange(size) + 100 * index for index, size in enumerate((8, 4, 4))]
    whole = Fusion((8, 4, 4), groups).apply(parts, 0)
    assert whole[8 // groups] == 100
    for index, part in enumerate(parts):
        assert np.array_equal(Fusion((8, 4, 4), groups, index).apply([whole], 0), part)


@pytest.mark.parametrize("budget_mb", [0, 100])
@pytest.mark.parametrize("dtype", ["float32", "bfloat16", "int64", "bool"])
def test_a_store_returns_what_it_was_given_from_memory_or_disk(budget_mb, dtype):
    generator, store = np.random.default_rng(0), Store(budget_mb)
    arrays = [(3 * random_array(generator, 0).T).astype(dtype_named(dtype)) for _ in range(8)]
    arrays.append(np.ones((), dtype_named(dtype)))
    copies, values = [each.copy() for each in arrays], [store.keep(each) for each in arrays]
    for array, copy, value in zip(arrays, copies, values, strict=True):
        array[...] = 0
        assert value.read().dtype == copy.dtype
        assert np.array_equal(value.read(), copy)
