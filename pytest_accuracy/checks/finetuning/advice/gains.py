"""What fixing a cause would gain, computed from this run's own figures or not at all."""

from __future__ import annotations

import math
from dataclasses import dataclass

from pytest_accuracy.checks.finetuning.causes import Cause
from pytest_accuracy.checks.finetuning.curves import noise
from pytest_accuracy.checks.finetuning.lineage import changes, parent_lead
from pytest_accuracy.checks.finetuning.metric_names import SHARES, direction, words
from pytest_accuracy.checks.finetuning.phrases import listing
from pytest_accuracy.checks.finetuning.run import Run
from pytest_accuracy.checks.finetuning.symptoms.performance import others_median
from pytest_accuracy.checks.finetuning.symptoms.sign import Signs
from pytest_accuracy.messages import say

CLASS_CAUSES = ("imbalance", "few_examples", "ambiguous_examples", "noisy_labels")
CLEAR_LEAD = 3
"""In standard deviations of one evaluation."""
FITTING_CAUSES = ("low_learning_rate", "high_learning_rate", "too_few_epochs", "low_rank")


@dataclass(frozen=True)
class Gain:
    amount: float
    metric: str
    basis: str
    of_checkpoint: bool = False

    @property
    def text(self) -> str:
        change = direction(self.metric) * self.amount
        return say("finetuning.gains.gain", change=change, metric=self.metric, basis=self.basis)


@dataclass(frozen=True)
class Checkpoint:
    step: float
    metric: str
    best: float
    last: float


def best_checkpoint(run: Run) -> Checkpoint | None:
    """By the run's metric where that was logged, since the loss may rise while it improves."""
    for metric in (run.metric or "loss", "loss"):
        if len(curve := run.series(f"eval_{metric}")) > 1:
            best = (direction(metric) * curve.values).argmax()
            figures = curve.steps[best], curve.values[best], curve.values[-1]
            return Checkpoint(float(figures[0]), metric, float(figures[1]), float(figures[2]))
    return None


def estimate_gain(run: Run, found: Signs, cause: Cause) -> Gain | None:
    if cause.better_before is not None or cause.kind in ("changed_data", "changed_model"):
        own = _from_checkpoint(run) if cause.kind == "too_many_epochs" else None
        several = run.parent is not None and len(changes(run.parent, run.version)) > 1
        return own if own and several and own.metric == run.metric else _from_parent(run, several)
    if cause.kind in CLASS_CAUSES and "weak_class" in found:
        return _from_classes(run, found["weak_class"].classes)
    if cause.kind == "too_many_epochs":
        return _from_checkpoint(run)
    if cause.kind in FITTING_CAUSES:
        lost = _from_checkpoint(run) if "loss_rebound" in found else None
        return _from_word_model(run) or lost
    if cause.kind in ("mixed_formats", "unconstrained_output"):
        return _from_formats(run, found["format_errors"].share)
    return None


def _from_parent(run: Run, several: bool) -> Gain | None:
    lead = parent_lead(run)
    if lead is None or run.parent is None or run.metric is None:
        return None
    basis = say(
        "finetuning.gains.parent_at_most" if several else "finetuning.gains.parent",
        parent=run.parent.name,
    )
    return Gain(lead, run.metric, basis)


def _from_classes(run: Run, weak: list[str]) -> Gain:
    class_f1 = run.scores.class_f1
    lift = sum(others_median(run, label) - class_f1[label] for label in weak)
    basis = say("finetuning.gains.classes", labels=listing(weak), lift=lift, count=len(class_f1))
    return Gain(lift / len(class_f1), "macro_f1", basis)


def _from_checkpoint(run: Run) -> Gain | None:
    point = best_checkpoint(run)
    if point is None or run.log is None:
        return None
    when = run.log.when(point.step)
    basis = say("finetuning.gains.checkpoint", when=when, best=point.best, last=point.last)
    lead, scatter = abs(point.best - point.last), noise(run.series(f"eval_{point.metric}").values)
    # The best of many noisy scores is partly luck, which another run will not repeat.
    if run.held_out and 0 < point.best < 1 and SHARES.intersection(words(point.metric)):
        scatter = max(scatter, math.sqrt(point.best * (1 - point.best) / run.held_out[0].size))
    if 0 < lead < CLEAR_LEAD * scatter:
        basis = say("finetuning.gains.maybe_luck", basis=basis, scatter=scatter)
    metric = "eval_loss" if point.metric == "loss" else point.metric
    return Gain(lead, metric, basis, of_checkpoint=True)


def _from_word_model(run: Run) -> Gain | None:
    plain = run.word_model.score(run.metric) if run.word_model else None
    if plain is None or run.score is None or run.metric is None or plain <= run.score:
        return None
    basis = say("finetuning.gains.words", plain=plain, score=run.score)
    return Gain(plain - run.score, run.metric, basis)


def _from_formats(run: Run, share: float | None) -> Gain | None:
    accuracy = run.scores.metrics.get("accuracy")
    if not share or accuracy is None or accuracy > 1 - share or share >= 1:
        return None
    others = accuracy / (1 - share)
    return Gain(
        share * others, "accuracy", say("finetuning.gains.formats", share=share, others=others)
    )
