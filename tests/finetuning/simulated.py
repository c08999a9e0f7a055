"""Seeded loss curves of every length, scale and noise: healthy, faulty, and in pairs."""

from pathlib import Path

import numpy as np

from pytest_accuracy.checks.finetuning.diagnosis import diagnose_run
from pytest_accuracy.checks.finetuning.logs.log import Log, Series
from pytest_accuracy.checks.finetuning.of_files import compare_curves
from pytest_accuracy.checks.finetuning.reading.task import Task
from pytest_accuracy.checks.finetuning.run import Run, Version
from pytest_accuracy.settings import Settings

FAULTS = ("loss_flat", "loss_rebound", "overfitting", "underfitting", "unstable_training")
GAPS = ("first_step", "drifting", "sudden")


class Training:
    """A loss that decays to a floor, seen through the noise of its batches."""

    def __init__(self, seed):
        self.rng = rng = np.random.default_rng(seed)
        self.steps = np.arange(1.0, rng.choice([20, 50, 200, 1000]) + 1) * rng.choice([1, 10, 50])
        self.eval_steps = self.steps[-1] * np.linspace(0, 1, rng.choice([4, 6, 11, 21]))[1:]
        self.start, self.floor = 10 ** rng.uniform(-0.5, 1), rng.uniform(0.05, 0.7)
        self.speed = rng.uniform(4, 20)
        self.noise = rng.choice([0.01, 0.03, 0.1])

    def trend(self, time):
        return self.floor + (1 - self.floor) * np.exp(-self.speed * time)

    def series(self, steps, trend, noise):
        jitter = np.exp(noise * self.rng.standard_normal(len(steps)))
        return Series(steps, self.start * trend(steps / self.steps[-1]) * jitter)

    def log(self, train=None, evaluation=None):
        train = train or self.trend
        series = {
            "loss": self.series(self.steps, train, self.noise),
            "eval_loss": self.series(self.eval_steps, evaluation or train, 0.01),
        }
        return Log(Path("simulated"), series, "step")

    def with_fault(self, fault):
        if fault == "loss_flat":
            return self.log(lambda time: 1 - 0.01 * time)
        if fault == "underfitting":
            return self.log(lambda time: 1 - 0.15 * time)
        if fault == "loss_rebound":
            return self.log(lambda time: self.trend(time) + np.maximum(time - 0.6, 0) * 1.5)
        if fault == "overfitting":
            return self.log(
                lambda time: self.trend(time) * (1 - 0.8 * time),
                lambda time: self.trend(time) + np.maximum(time - 0.4, 0) * 0.6,
            )
        log = self.log()
        if fault == "unstable_training":
            spikes = (np.array([0.3, 0.55, 0.8]) * len(self.steps)).astype(int)
            log["loss"].values[spikes] += self.start * self.rng.uniform(1, 3, 3)
        return log

    def pair(self, gap, same_batches):
        """Two logs. On other batches a gap has to be larger than their noise to be seen."""
        baseline, target = self.log(), self.log()
        values = (baseline if same_batches else target)["loss"].values
        values = values * (1 + 1e-4 * self.rng.standard_normal(len(values)))
        time = self.steps / self.steps[-1]
        size = 0.05 if same_batches else 12 * self.noise
        shape = {None: 0, "first_step": 1, "drifting": 2 * time**2, "sudden": time > 0.5}[gap]
        target.series = {"loss": Series(self.steps, values * (1 + size * shape))}
        if not same_batches:
            target.series["eval_loss"] = self.series(self.eval_steps, self.trend, 0.01)
        return baseline, target


def symptoms(seed, fault):
    run = Run(Path("simulated"), Task("simulated"), Version(), log=Training(seed).with_fault(fault))
    return [symptom.kind for symptom in diagnose_run(run, Settings()).symptoms]


def parting(seed, gap, same_batches):
    found = compare_curves(*Training(seed).pair(gap, same_batches), Settings()).parting
    return found and found.shape
