"""False alarms and detection of the metric gate, in a seeded simulation at margin 0.

Run `python benchmarks/metrics/error_rates.py`. It exits 1 if equally good models raise more than
5% false alarms, or if a 2-point drop in 2,000 samples is found less than 90% of the time.
"""

import argparse
import sys

import numpy as np

from pytest_accuracy import Accuracy, AccuracyError, Pair

SAMPLES = 2000


def flipped(random, down, up, size=SAMPLES):
    """A 90% baseline; each sample turns wrong with probability `down`, and right with `up`."""
    kinds = random.choice(4, size, p=[down, up, 0.9 - down, 0.1 - up])
    return np.isin(kinds, (0, 2)), np.isin(kinds, (1, 2))


def five_metrics(random):
    pairs = {f"accuracy_{number}": flipped(random, 0.015, 0.015) for number in range(5)}
    return tuple({name: pair[side] for name, pair in pairs.items()} for side in (0, 1))


def graded(random, drop=0.0, size=200, mean=0.6):
    shared = random.normal(mean, 0.2, size)
    return shared + random.normal(0, 0.05, size), shared + random.normal(-drop, 0.05, size)


def few_graded(random):
    """The case that a bare bootstrap gets wrong: about four skewed scores differ."""
    baseline = random.exponential(size=200)
    return baseline, np.where(random.random(200) < 0.02, random.exponential(size=200), baseline)


EQUAL = {
    "right or wrong, 3% of 2,000 flip": lambda random: flipped(random, 0.015, 0.015),
    "right or wrong, 10% of 100 flip": lambda random: flipped(random, 0.05, 0.05, 100),
    "right or wrong, 10% of 20 flip": lambda random: flipped(random, 0.05, 0.05, 20),
    "five metrics at once": five_metrics,
    "graded scores, 200 samples": graded,
    "graded scores around 0, 200 samples": lambda random: graded(random, mean=0.0),
    "graded scores, 2% of 200 differ": few_graded,
}
WORSE = {
    "2-point drop, 3% of 2,000 flip": lambda random: flipped(random, 0.025, 0.005),
    "2-point drop, graded, 200 samples": lambda random: graded(random, 0.02),
}


def alarm_rate(draw, trials):
    random, accuracy, alarms = np.random.default_rng(0), Accuracy(), 0
    for _ in range(trials):
        try:
            accuracy.metric("accuracy", Pair(*draw(random)))
        except AccuracyError:  # A drop that is too large to pass unconfirmed counts too.
            alarms += 1
    return alarms / trials


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--trials", type=int, default=2000)
    trials = parser.parse_args().trials
    met = True
    for title, scenarios, is_met in (
        ("false alarms", EQUAL, lambda rate: rate <= 0.05),
        ("detection", WORSE, lambda rate: rate >= 0.9),
    ):
        for name, draw in scenarios.items():
            rate = alarm_rate(draw, trials)
            met &= is_met(rate)
            print(f"{title:13} {name:36} {rate:6.1%}", flush=True)
    return 0 if met else 1


if __name__ == "__main__":
    sys.exit(main())
