import numpy as np
import pytest
from scipy import stats

from pytest_accuracy.numerics import statistics


def mean_of(baseline, target):
    both = np.concatenate([baseline, target])
    return lambda rows: both[rows].mean()


@pytest.mark.parametrize(("down", "up"), [(1, 0), (5, 0), (12, 4), (30, 30), (480, 520)])
def test_mcnemar_is_the_exact_binomial_test(down, up):
    change = statistics.mcnemar(down, up, 2000)
    assert change.p_down == pytest.approx(stats.binomtest(down, down + up, 0.5, "greater").pvalue)
    assert change.p_up == pytest.approx(stats.binomtest(up, down + up, 0.5, "greater").pvalue)


def test_the_interval_of_flips_covers_the_truth():
    draws = np.random.default_rng(0).multinomial(300, [0.03, 0.01, 0.96], 2000)
    intervals = [statistics.mcnemar(down, up, 300).interval for down, up, _ in draws]
    assert 0.94 < np.mean([low <= -0.02 <= high for low, high in intervals]) < 0.99


@pytest.mark.parametrize(("churn", "size"), [(0, 200), (20, 2000), (100, 1000)])
def test_the_smallest_drop_is_found_four_times_in_five(churn, size):
    drop = statistics.mcnemar(churn, churn, size).sensitivity.smallest_drop(0.05)
    shares = [churn / size + drop, churn / size]
    draws = np.random.default_rng(0).multinomial(size, [*shares, 1 - sum(shares)], 3000)
    found = np.mean([statistics.sign_test(down, up) <= 0.05 for down, up, _ in draws])
    assert found == pytest.approx(0.8, abs=0.03)


def test_the_samples_needed_are_just_enough():
    needed = statistics.mcnemar(2, 2, 100).sensitivity.samples_needed(0.01, 0.05)
    churn = round(0.02 * needed)
    reached = statistics.mcnemar(churn, churn, needed).sensitivity.smallest_drop(0.05)
    assert reached == pytest.approx(0.01, rel=0.03)


def test_the_bootstrap_agrees_with_the_t_test_on_normal_scores():
    random = np.random.default_rng(1)
    baseline = random.normal(size=400)
    target = baseline + random.normal(-0.02, 0.2, 400)
    change = statistics.bootstrap(mean_of(baseline, target), 400)
    reference = stats.ttest_rel(target, baseline)
    assert change.interval == pytest.approx(tuple(reference.confidence_interval()), abs=0.003)
    assert change == statistics.bootstrap(mean_of(baseline, target), 400)


def test_four_samples_that_differ_are_never_enough():
    baseline = np.linspace(0, 1, 500)
    target = baseline - 0.3 * (np.arange(500) < 4)
    assert statistics.bootstrap(mean_of(baseline, target), 500).p_down > 0.05


def test_holm_steps_down():
    assert statistics.holm([0.04, 0.01, 0.03, 0.9]) == pytest.approx([0.09, 0.04, 0.09, 0.9])


def test_enrichment_is_fishers_test():
    expected = stats.fisher_exact([[8, 2], [12, 78]], alternative="greater").pvalue
    assert statistics.enrichment(8, 10, 20, 100) == pytest.approx(expected)
