"""Weighs each candidate cause against the run's configuration, data and parent version.

A weight is a judgement between 0 and 1, not a probability: above LIKELY the files point at the
cause, and below it they only leave it open.
"""

from __future__ import annotations

import math
from collections.abc import Iterator
from dataclasses import dataclass

from pytest_accuracy.checks.finetuning.lineage import changes, parent_lead
from pytest_accuracy.checks.finetuning.run import Run
from pytest_accuracy.checks.finetuning.symptoms.formats import mixed_formats
from pytest_accuracy.checks.finetuning.symptoms.performance import most_confused
from pytest_accuracy.checks.finetuning.symptoms.sign import Signs
from pytest_accuracy.checks.finetuning.symptoms.training import BROKEN
from pytest_accuracy.checks.finetuning.usual_settings import (
    BATCH,
    DROPOUT,
    EPOCHS,
    RANK,
    WEIGHT_DECAY,
    Range,
    is_small,
    learning_rates,
)
from pytest_accuracy.messages import say
from pytest_accuracy.numerics.thresholds import FEW_PER_CLASS
from pytest_accuracy.results.causes import Domain

LIKELY = 0.5
# The least weight of a primary or secondary cause, and of any further one.
WORTH_NAMING, WORTH_ADDING = 0.12, 0.35
# The setting behind a cause, and the direction in which it does the harm.
SETTINGS = {
    "high_learning_rate": ("learning_rate", 1),
    "low_learning_rate": ("learning_rate", -1),
    "too_many_epochs": ("epochs", 1),
    "too_few_epochs": ("epochs", -1),
    "high_rank": ("lora_r", 1),
    "low_rank": ("lora_r", -1),
    "little_regularisation": ("lora_dropout", -1),
    "small_batch": ("batch_size", -1),
}


@dataclass
class Cause:
    kind: str
    weight: float
    domain: Domain
    evidence: list[str]
    better_before: float | None = None
    """The value that its setting had in a parent that scored better."""


def weigh_causes(run: Run, found: Signs) -> list[Cause]:
    """The likeliest first."""
    causes: dict[str, Cause] = {}
    for candidates in (_data, _instability, _overfitting, _underfitting, _weak_class, _low_score):
        for cause in candidates(run, found):
            if cause.kind not in causes or cause.weight > causes[cause.kind].weight:
                causes[cause.kind] = cause
    # A model that never learned is weak on everything, whatever else is amiss.
    if found.keys() & {"loss_flat", "nan_inf"}:
        for cause in causes.values():
            if cause.domain in ("data", "model"):
                cause.weight = min(cause.weight, 0.9 * LIKELY)
    if found:
        _consult_parent(run, causes)
    ranked = enumerate(sorted(causes.values(), key=lambda cause: -cause.weight))
    return [c for place, c in ranked if c.weight >= (WORTH_NAMING if place < 2 else WORTH_ADDING)]


def _excess(value: float | None, bound: float, direction: int, factor: float) -> float:
    """0 within the bound, rising to 1 at `factor` times beyond it."""
    if value is None:
        return 0.0
    beyond = direction * math.log(max(value, 1e-30) / bound)
    return min(max(beyond / math.log(factor), 0.0), 1.0)


def _setting(run: Run, name: str, usual: Range, harm: int, seen: list[str]) -> list[str]:
    """A setting leads the evidence only if it is unusual in the harmful direction."""
    value = run.config.batch if name == "batch_size" else run.config.number(name)
    if value is None:
        return [*seen, say("finetuning.causes.unknown_setting", setting=name)]
    stated = say(
        f"finetuning.causes.{run.config.inferred.get(name, 'stated')}", setting=name, value=value
    )
    if (value > usual.high) if harm > 0 else (value < usual.low):
        return [
            say("finetuning.causes.unusual", setting=stated, low=usual.low, high=usual.high),
            *seen,
        ]
    return [*seen, say("finetuning.causes.not_unusual", setting=stated)]


def _first_evidence(found: Signs, *kinds: str) -> list[str]:
    return [found[kind].evidence[0] for kind in kinds if kind in found][:1]


def _instability(run: Run, found: Signs) -> Iterator[Cause]:
    rate, rates = run.config.number("learning_rate"), learning_rates(run.config)
    seen = _first_evidence(found, *sorted(BROKEN), "loss_flat", "run_variance", "below_target")
    too_high = _excess(rate, rates.high / 2, 1, 10)
    evidence = _setting(run, "learning_rate", rates, 1, seen)
    if found.keys() & BROKEN:
        weight = 0.6 + 0.35 * too_high - 0.3 * _excess(rate, rates.usual, -1, 4)
        yield Cause("high_learning_rate", weight, "config", evidence)
    elif found.keys() & {"loss_flat", "underfitting", "below_target"} and (rate or 0) > rates.high:
        # Steps that are far too long destroy what the model knew, and leave it guessing.
        stuck = run.descent is None or run.descent.share < 0.25
        weight = 0.3 + 0.65 * too_high if stuck else 0.3 * too_high
        yield Cause("high_learning_rate", weight, "config", evidence)
    elif "run_variance" in found:
        yield Cause("high_learning_rate", 0.3 + 0.5 * too_high, "config", evidence)
    if found.keys() & {"unstable_training", "run_variance"}:
        batch = run.config.batch
        if batch is None or batch < BATCH.usual:
            weight = 0.3 + 0.45 * _excess(batch, BATCH.low, -1, 4)
            evidence = _setting(run, "batch_size", BATCH, -1, seen)
            yield Cause("small_batch", weight, "config", evidence)
    if "nan_inf" in found:
        yield Cause("overflow", 0.5, "dtype", _first_evidence(found, "nan_inf"))
    if "run_variance" in found:
        yield Cause("seed_sensitivity", 0.4, "config", _first_evidence(found, "run_variance"))
    if "inconsistent_predictions" in found:
        yield Cause("sampling", 0.6, "config", _first_evidence(found, "inconsistent_predictions"))


def _overfitting(run: Run, found: Signs) -> Iterator[Cause]:
    if "overfitting" not in found:
        return
    config, sign = run.config, found["overfitting"]
    epochs, rank, dropout = map(config.number, ("epochs", "lora_r", "lora_dropout"))
    evidence = _setting(run, "epochs", EPOCHS, 1, sign.evidence[:1])
    weight = 0.4 + 0.3 * _excess(epochs, EPOCHS.usual, 1, 3)
    if sign.step is not None and run.descent:
        wasted = max(0.0, 1 - sign.step / (run.descent.loss.steps[-1] or 1))
        evidence.insert(0, say("finetuning.causes.wasted", share=wasted))
        weight += 0.1 + 0.15 * wasted
    yield Cause("too_many_epochs", weight, "config", evidence)
    if rank and rank > RANK.usual:
        weight = 0.3 + 0.4 * _excess(rank, RANK.high, 1, 4)
        evidence = _setting(run, "lora_r", RANK, 1, sign.evidence[:1])
        yield Cause("high_rank", weight, "config", evidence)
    if dropout is None or dropout < DROPOUT.usual:
        name, usual = "lora_dropout", DROPOUT
        if not rank and dropout is None:
            name, usual = "weight_decay", WEIGHT_DECAY
        evidence = _setting(run, name, usual, -1, sign.evidence[:1])
        yield Cause("little_regularisation", 0.55 if dropout == 0 else 0.28, "config", evidence)


def _underfitting(run: Run, found: Signs) -> Iterator[Cause]:
    seen = _first_evidence(found, "loss_flat", "underfitting")
    # Without a log, a missed goal is all there is to go by, and the settings must speak alone.
    if not seen and (run.descent or "below_target" not in found or "weak_class" in found):
        return
    base = 1.0 if seen else 0.0
    seen = seen or _first_evidence(found, "below_target")
    rate, epochs, rank = map(run.config.number, ("learning_rate", "epochs", "lora_r"))
    rates, flat = learning_rates(run.config), "loss_flat" in found
    falling = bool(run.descent and run.descent.still_falling)

    if (rate or 0) <= rates.high:
        weight = (0.5 if flat else 0.35) * base + 0.55 * _excess(rate, 2 * rates.low, -1, 8)
        evidence = _setting(run, "learning_rate", rates, -1, seen)
        yield Cause("low_learning_rate", min(weight, 0.95), "config", evidence)
    weight = (0.5 if falling and not flat else 0.15) * base
    weight += 0.25 * _excess(epochs, EPOCHS.usual, -1, 3)
    weight -= 0.2 * _excess(epochs, EPOCHS.high, 1, 2)
    # More epochs help a loss that is still falling. Otherwise only their number can be at fault.
    if run.descent and falling and seen:
        first, second = run.descent.halves
        unfinished = [say("finetuning.training.still_falling", first=first, second=second), *seen]
        yield Cause(
            "too_few_epochs", weight, "config", _setting(run, "epochs", EPOCHS, -1, unfinished)
        )
    elif epochs is None or epochs < EPOCHS.usual:
        yield Cause("too_few_epochs", weight, "config", _setting(run, "epochs", EPOCHS, -1, seen))
    if rank and rank <= RANK.low:
        weight = (0.1 if falling or flat else 0.35) * base
        weight += 0.4 * _excess(rank, RANK.low, -1, 4)
        yield Cause("low_rank", weight, "config", _setting(run, "lora_r", RANK, -1, seen))


def _weak_class(run: Run, found: Signs) -> Iterator[Cause]:
    seen = _first_evidence(found, "weak_class")
    if sign := found.get("class_imbalance"):
        ratio = max(run.class_rows.values()) / max(run.class_rows[sign.classes[0]], 1)
        weight = (0.65 if seen else 0.5) + 0.25 * _excess(ratio, 2, 1, 5)
        yield Cause("imbalance", weight, "data", [sign.evidence[0], *seen])
    if not seen:
        return
    label = found["weak_class"].classes[0]
    rows = run.class_rows.get(label)
    if rows is not None and rows < 2 * FEW_PER_CLASS:
        weight = 0.35 + 0.25 * _excess(rows, FEW_PER_CLASS, -1, 2)
        evidence = [say("finetuning.causes.few", label=label, rows=rows)]
        yield Cause("few_examples", weight, "data", evidence)
    evidence = seen
    if confused := most_confused(run, label):
        other, share = confused
        evidence = [say("finetuning.performance.confused", label=label, other=other, share=share)]
    explained = found.keys() - {"below_target", "weak_class", "overfitting", "run_variance"}
    if rows is not None and not explained:
        evidence = [*evidence, say("finetuning.causes.not_rare", label=label, rows=rows)]
    weight = 0.3 if explained else 0.45 + 0.1 * bool(confused) + 0.1 * (rows is not None)
    yield Cause("ambiguous_examples", weight, "data", evidence)


def _harder_held_out(run: Run) -> bool:
    """Whether the word model does worse on held-out rows; True if that cannot be measured."""
    model = run.word_model
    if model is None or model.held_out is None:
        return True
    return bool(model.held_out.disputed.mean() > model.train.disputed.mean() + 0.05)


def _data(run: Run, found: Signs) -> Iterator[Cause]:
    """These symptoms are their own causes."""
    weights = {
        "leakage": 0.9,
        "noisy_labels": 0.88,
        "distribution_shift": 0.75 if _harder_held_out(run) else 0.55,
        "too_little_data": 0.7,
    }
    for kind, weight in weights.items():
        if kind in found:
            yield Cause(kind, weight, "data", found[kind].evidence)
    if "format_errors" in found:
        if mixed := mixed_formats(run):
            yield Cause("mixed_formats", 0.85, "data", mixed)
        elif run.train is None:
            evidence = [found["format_errors"].evidence[0], say("finetuning.causes.rows_unseen")]
            yield Cause("mixed_formats", 0.55, "data", evidence)
        evidence = _first_evidence(found, "format_errors")
        yield Cause("unconstrained_output", 0.3 if mixed else 0.5, "config", evidence)


def _low_score(run: Run, found: Signs) -> Iterator[Cause]:
    seen = _first_evidence(found, "below_target", "underfitting")
    # A model of any size learns something, so a loss that never fell has another cause.
    if not seen or found.keys() & {"loss_flat", "nan_inf"}:
        return
    # These are what remains when no sharper symptom accounts for the score.
    alone = 0.15 * (found.keys() <= {"below_target", "underfitting"})
    name = run.config.values.get("base_model")
    small = name is not None and is_small(str(name))
    model = (
        say("finetuning.causes.model", name=name)
        if name
        else say("finetuning.causes.unknown_model")
    )
    yield Cause("small_model", 0.08 + 0.18 * small + alone, "model", [model, *seen])
    if run.train_rows and run.train_rows < 10 * FEW_PER_CLASS * max(len(run.class_rows), 2):
        weight = 0.15 + alone + 0.2 * ("overfitting" in found)
        evidence = [say("finetuning.causes.rows", rows=run.train_rows), *seen]
        yield Cause("too_little_data", weight, "data", evidence)
    evidence, weight = seen, 0.1 + alone
    if (classes := len(run.class_rows or run.task.labels)) > 20:
        evidence, weight = (
            [say("finetuning.causes.many_classes", count=classes), *seen],
            weight + 0.2,
        )
    yield Cause("ill_posed_task", weight, "data", evidence)


def _consult_parent(run: Run, causes: dict[str, Cause]) -> None:
    """Adjusts the weights by the parent version: its run is an experiment that was made already."""
    lead = parent_lead(run)
    if run.parent is None or lead is None or run.score is None:
        return
    changed = changes(run.parent, run.version)
    then = run.parent.scores.metrics[run.metric or ""]
    worse = lead > 0.01 * abs(then)
    for kind, (setting, harm) in SETTINGS.items():
        old, new = changed.get(setting, (None, None))
        if not (isinstance(old, float) and isinstance(new, float)):
            continue
        text = say(
            "finetuning.causes.since_parent", parent=run.parent.name, setting=setting, old=old,
            new=new, metric=run.metric, then=then, now=run.score,
        )  # fmt: skip
        suspect, cause = harm * (new - old) > 0, causes.get(kind)
        if suspect and worse:
            cause = causes.setdefault(kind, cause or Cause(kind, 0.25, "config", []))
            cause.weight += (1 - cause.weight) * 0.6 / math.sqrt(len(changed))
            cause.better_before = old
            cause.evidence.insert(0, text)
        elif cause and len(changed) == 1 and (suspect or lead >= 0):
            # The setting moved the harmful way and did no harm, or the other way and did no good.
            cause.weight *= 0.7
            cause.evidence.append(text)
    if worse and len(changed) == 1 and changed.keys() & {"data", "base_model"}:
        kind = "changed_data" if "data" in changed else "changed_model"
        text = say(
            "finetuning.lineage.effect",
            parent=run.parent.name,
            metric=run.metric,
            then=then,
            now=run.score,
        )
        causes[kind] = Cause(kind, 0.6, "data" if "data" in changed else "model", [text])
