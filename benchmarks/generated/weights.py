"""Weights that depend on a block's seed and their own label alone.

So both sides hold the same values, however their layers are named, nested or fused.
"""

from __future__ import annotations

import zlib

import numpy as np


class Values:
    def __init__(self, seed: int) -> None:
        self.seed = seed

    def drawn(self, label, *shape, around=0.0, spread=0.25, near_tie=False):
        rng = np.random.default_rng([self.seed, zlib.crc32(label.encode())])
        values = (around + spread * rng.standard_normal(shape)).astype(np.float32)
        if near_tie:
            values[1] = np.nextafter(values[0], rng.choice(np.float32([-9, 9]), shape[1:]))
        return values

    def of_linear(self, width, parts):
        """The parts of a fused layer lie one after the other."""
        weights = [self.drawn(f"{label}.weight", size, width) for label, size in parts.items()]
        biases = [self.drawn(f"{label}.bias", size) for label, size in parts.items()]
        return np.concatenate(weights), np.concatenate(biases)

    def of_norm(self, label, width):
        return self.drawn(f"{label}.weight", width, around=1.0), self.drawn(f"{label}.bias", width)

    def of_batch_norm(self, label, width):
        variance = self.drawn(f"{label}.variance", width, around=1.0, spread=0.1)
        return *self.of_norm(label, width), self.drawn(f"{label}.mean", width), variance
