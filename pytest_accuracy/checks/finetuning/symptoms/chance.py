"""Whether a run's evaluation shows that it learned anything, whatever its training loss did."""

from __future__ import annotations

import math

import numpy as np

from pytest_accuracy.checks.finetuning.run import Run
from pytest_accuracy.messages import say
from pytest_accuracy.numerics.thresholds import (
    ABOVE_GUESSING,
    AT_CHANCE,
    AT_CHANCE_UNAIDED,
    FLAT_LOSS,
    MOST_GUESSED_CLASSES,
    SCORE_GAP,
)


def at_chance(run: Run) -> list[str]:
    """The evidence that every evaluation had the loss of a model that only guesses."""
    losses, accuracy = _evaluated(run, "loss"), _evaluated(run, "accuracy")
    if not len(losses) or not 0 < losses[-1] < math.log(1e6):
        return []
    classes = run.class_count or round(math.exp(losses[-1]))
    if classes < 2:
        return []
    # A model may guess evenly, or by how common each class is.
    rows = np.array([size for size in run.class_rows.values() if size] or [1] * classes)
    shares = rows / rows.sum()
    guesses = (math.log(classes), float(-(shares * np.log(shares)).sum()))
    chance = min(guesses, key=lambda guess: abs(guess - losses[-1]))
    # Any loss is near the logarithm of some number, so that alone must fit closely and stay put.
    is_unaided = not (run.class_count or len(accuracy))
    has_moved = np.ptp(losses) > 2 * AT_CHANCE_UNAIDED * chance or (
        run.descent and run.descent.share >= FLAT_LOSS
    )
    if is_unaided and (classes > MOST_GUESSED_CLASSES or len(losses) < 2 or has_moved):
        return []
    near = (AT_CHANCE_UNAIDED if is_unaided else AT_CHANCE) * chance
    has_learned = len(accuracy) and accuracy[-1] > min(
        ABOVE_GUESSING * shares.max(), (1 + shares.max()) / 2
    )
    if has_learned or abs(losses[-1] - chance) > near or losses.min() < chance - near:
        return []
    return [
        say("finetuning.training.at_chance", end=losses[-1]),
        say("finetuning.training.chance", classes=classes, chance=chance),
    ]


def evaluation_improved(run: Run) -> bool:
    losses, scores = _evaluated(run, "loss"), _evaluated(run, run.metric or "loss")
    has_fallen = len(losses) > 1 and losses.min() <= (1 - FLAT_LOSS) * losses[0]
    return bool(has_fallen or (len(scores) > 1 and run.lead(scores[-1], scores[0]) >= SCORE_GAP))


def _evaluated(run: Run, metric: str) -> np.typing.NDArray[np.float64]:
    logged = run.series(f"eval_{metric}").values
    stated = [run.scores.metrics[metric]] if metric in run.scores.metrics else []
    return logged if len(logged) else np.array(stated)
