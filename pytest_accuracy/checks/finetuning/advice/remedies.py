"""What to do about each cause, with the values to set."""

from __future__ import annotations

import math
import statistics
from collections.abc import Callable
from dataclasses import dataclass, field

import numpy as np

from pytest_accuracy.checks.finetuning.advice.gains import best_checkpoint, estimate_gain
from pytest_accuracy.checks.finetuning.causes import LIKELY, Cause
from pytest_accuracy.checks.finetuning.curves import rate_spent
from pytest_accuracy.checks.finetuning.lineage import show
from pytest_accuracy.checks.finetuning.phrases import as_texts, listing
from pytest_accuracy.checks.finetuning.run import Run
from pytest_accuracy.checks.finetuning.symptoms.formats import describe_format, usual_format
from pytest_accuracy.checks.finetuning.symptoms.performance import most_confused
from pytest_accuracy.checks.finetuning.symptoms.sign import Signs
from pytest_accuracy.checks.finetuning.usual_settings import (
    BATCH,
    DROPOUT,
    EPOCHS,
    RANK,
    WEIGHT_DECAY,
    learning_rates,
)
from pytest_accuracy.messages import say, sentences
from pytest_accuracy.numerics.thresholds import FEW_PER_CLASS
from pytest_accuracy.results.finetuning import Advice, Difficulty, Setting, Text

MOST_ADVICE = 6
NEAR_THE_END = 0.9
PATIENCE = 2
DIFFICULTIES: tuple[Difficulty, ...] = ("low", "medium", "high")
WHOLE_NUMBERS = ("epochs", "lora_r", "lora_alpha", "batch_size", "gradient_accumulation_steps")


@dataclass
class Remedy:
    kind: str
    difficulty: Difficulty
    steps: list[str]
    change: dict[str, Setting] = field(default_factory=dict)
    keeps_best: bool = True
    """False if it ends at another point than the best checkpoint, whose score it cannot claim."""


def advise(run: Run, found: Signs, causes: list[Cause]) -> list[Advice]:
    """By expected gain, then by difficulty. Without a gain, the likelier cause goes first."""
    ranked: dict[str, tuple[tuple[float, ...], Advice]] = {}
    for place, cause in enumerate(causes):
        # A gain is that of fixing the fault, so it is not credited to an unlikely cause of it.
        gain = estimate_gain(run, found, cause) if not place or cause.weight > LIKELY else None
        for remedy in REMEDIES[cause.kind](run, found, cause):
            own = None if gain and gain.of_checkpoint and not remedy.keeps_best else gain
            advice = Advice(
                remedy=remedy.kind,
                cause=cause.kind,
                title=Text.of(say(f"finetuning.remedies.{remedy.kind}")),
                steps=as_texts(remedy.steps),
                difficulty=remedy.difficulty,
                gain=own.amount if own else None,
                gain_metric=own.metric if own else None,
                gain_basis=Text.of(own.text if own else say("finetuning.gains.unknown")),
                change=remedy.change,
            )
            effort = DIFFICULTIES.index(remedy.difficulty)
            order: tuple[float, ...] = (2, place, effort)
            if gain and gain.amount:
                # A gain in loss is on another scale than one in a score.
                order = (gain.metric == "eval_loss", -round(gain.amount, 9), effort, place)
            ranked.setdefault(remedy.kind, (order, advice))
    return [advice for _, advice in sorted(ranked.values(), key=lambda e: e[0])][:MOST_ADVICE]


def _by_hand(kind: str, difficulty: Difficulty, **values: object) -> Remedy:
    return Remedy(kind, difficulty, [say(f"finetuning.remedies.{kind}_how", **values)])


def _set(run: Run, kind: str, setting: str, value: float) -> Remedy:
    new = round(value) if setting in WHOLE_NUMBERS and value >= 1 else float(f"{value:.2g}")
    old = run.config.number(setting)
    key = (
        "finetuning.remedies.set"
        if old is None or setting in run.config.inferred
        else "finetuning.remedies.change"
    )
    step = say(key, setting=setting, old=show(old), new=show(new))
    return Remedy(kind, "low", [step], {setting: new})


def _learning_rate(run: Run, _found: Signs, cause: Cause) -> list[Remedy]:
    rate, rates = run.config.number("learning_rate"), learning_rates(run.config)
    lower = cause.kind == "high_learning_rate"
    kind = "lower_learning_rate" if lower else "raise_learning_rate"
    if cause.better_before is not None:
        new = cause.better_before
    elif rate is None:
        return [_by_hand(kind, "low")]
    elif lower:
        new = min(rate / 3, rates.high / 2)
    else:
        # A loss that did not move at all needs a far higher rate.
        stuck = run.descent is not None and run.descent.share < 0.05
        least = rates.high / 2 if stuck and run.config.number("lora_r") else rates.usual
        new = max(3 * rate, least)
    remedy = _set(run, kind, "learning_rate", new)
    remedy.steps.append(say(f"finetuning.remedies.{kind}_watch"))
    return [remedy]


def _fewer_epochs(run: Run, _found: Signs, cause: Cause) -> list[Remedy]:
    epochs, point, log = run.config.number("epochs"), best_checkpoint(run), run.log
    metric = point.metric if point else run.metric or "loss"
    stopping = _by_hand("early_stopping", "low", metric=f"eval_{metric}", patience=PATIENCE)
    if not run.config.number("early_stopping_patience"):
        stopping.change = {"early_stopping_patience": PATIENCE}
    new = cause.better_before
    if point and log and run.descent:
        stopping.steps.append(say("finetuning.remedies.use_checkpoint", when=log.when(point.step)))
        # A shorter run decays its rate sooner, so it needs the same sum of rates, not of steps.
        share = rate_spent(log, np.array([point.step, run.descent.loss.steps[-1]]))[0]
        # A best score near the end is no reason for a shorter run, only for keeping the best.
        if epochs and point.best != point.last and share < NEAR_THE_END:
            new = new or max(1, min(round(share * epochs), math.ceil(epochs) - 1))
    elif epochs:
        new = new or max(1, min(EPOCHS.usual, epochs // 2))
    if not new or new >= (epochs or math.inf):
        return [stopping]
    shorter = _set(run, "fewer_epochs", "epochs", new)
    if point and log and run.descent:
        best = (epochs or 0) * point.step / (run.descent.loss.steps[-1] or 1)
        shorter.keeps_best = new == max(1, round(best))
        if new > max(1, round(best)) and cause.better_before is None:
            shorter.steps[0] = sentences(
                shorter.steps[0], say("finetuning.remedies.same_rates", new=new, best=best)
            )
    shorter.steps += stopping.steps[1:]
    return [shorter, stopping]


def _more_epochs(run: Run, _found: Signs, cause: Cause) -> list[Remedy]:
    epochs = run.config.number("epochs")
    if epochs is None:
        return [_by_hand("more_epochs", "low")]
    new = cause.better_before or max(2 * epochs, EPOCHS.usual)
    return [_set(run, "more_epochs", "epochs", new)]


def _rank(run: Run, _found: Signs, cause: Cause) -> list[Remedy]:
    rank, alpha = run.config.number("lora_r") or 1, run.config.number("lora_alpha")
    if cause.kind == "high_rank":
        kind, new = "lower_rank", cause.better_before or min(rank // 2, RANK.usual)
    else:
        kind, new = "raise_rank", cause.better_before or max(2 * rank, RANK.usual)
    remedy = _set(run, kind, "lora_r", new)
    if alpha:
        scaled = _set(run, kind, "lora_alpha", alpha * new / rank).change
        remedy.change |= scaled
        remedy.steps.append(say("finetuning.remedies.keep_scale", alpha=scaled["lora_alpha"]))
    return [remedy]


def _regularise(run: Run, _found: Signs, cause: Cause) -> list[Remedy]:
    if run.config.number("lora_r") or run.config.number("lora_dropout") is not None:
        first = _set(run, "dropout", "lora_dropout", cause.better_before or DROPOUT.usual)
    else:
        decay = run.config.number("weight_decay") or 0
        first = _set(run, "weight_decay", "weight_decay", max(2 * decay, WEIGHT_DECAY.usual))
    return [first, _by_hand("augment", "medium")]


def _larger_batch(run: Run, _found: Signs, cause: Cause) -> list[Remedy]:
    size = run.config.number("batch_size")
    if not size:
        return [_by_hand("larger_batch", "low")]
    factor = max(2, math.ceil(BATCH.usual / (run.config.batch or size)))
    remedy = _set(run, "larger_batch", "batch_size", cause.better_before or size * factor)
    remedy.steps.append(say("finetuning.remedies.accumulate", factor=factor))
    return [remedy]


def _rebalance(run: Run, found: Signs, _cause: Cause) -> list[Remedy]:
    rows = {label: count for label, count in run.class_rows.items() if count}
    rare = found["class_imbalance"].classes
    remedies = []
    if present := [label for label in rare if label in rows]:
        most, mean = max(rows.values()), statistics.fmean(rows.values())
        repeats: dict[str, int | float] = {label: round(most / rows[label]) for label in present}
        weights: dict[str, int | float] = {k: round(mean / count, 2) for k, count in rows.items()}
        times = listing(f"{label} ×{count}" for label, count in repeats.items())
        oversample = _by_hand("oversample", "low", repeats=times)
        shown = listing(f"{label}={weight}" for label, weight in weights.items())
        weigh = _by_hand("class_weights", "low", weights=shown)
        oversample.change, weigh.change = {"oversample": repeats}, {"class_weights": weights}
        # Either of them fixes the balance, and the two together would tip it the other way.
        if not run.config.values.keys() & {"oversample", "class_weights"}:
            remedies += [oversample, weigh]
        factor = most / rows[present[0]]
        remedies.append(_by_hand("threshold", "medium", label=present[0], factor=factor))
    return [*remedies, _synthesise(run, rare[0])]


def _synthesise(run: Run, label: str) -> Remedy:
    have = run.class_rows.get(label, 0)
    wanted = max(2 * FEW_PER_CLASS, round(statistics.median_high(run.class_rows.values())))
    return _by_hand("more_of_class", "medium", label=label, have=have, wanted=max(wanted, 2 * have))


def _clarify(run: Run, found: Signs, _cause: Cause) -> list[Remedy]:
    label = found["weak_class"].classes[0]
    other = say("finetuning.remedies.its_neighbours")
    if confused := most_confused(run, label):
        other = say("finetuning.common.quoted", text=confused[0])
    return [
        _by_hand("clarify_labels", "medium", label=label, other=other),
        _by_hand("merge_classes", "high", label=label, other=other),
    ]


def _more_data(run: Run, _found: Signs, _cause: Cause) -> list[Remedy]:
    have = run.train_rows or 0
    wanted = max(2 * have, 2 * FEW_PER_CLASS * len(run.class_rows), 500)
    return [
        _by_hand("synthetic_data", "medium", have=have, wanted=wanted),
        _by_hand("augment", "medium"),
        _by_hand("few_shot", "medium"),
        _by_hand("transfer", "high"),
    ]


def _clean_labels(run: Run, found: Signs, _cause: Cause) -> list[Remedy]:
    rows = found["noisy_labels"].rows
    values = {"count": len(rows), "file": rows[0].file}
    relabel = _by_hand("relabel", "medium", **values)
    # The suspects include the hardest right rows, which a model that does well needs most.
    if run.meets_goal:
        return [relabel]
    leave_out = _by_hand("drop_suspects", "low", **values)
    leave_out.steps.append(say("finetuning.remedies.drop_suspects_watch"))
    lines = run.config.excluded_lines | {row.line for row in rows}
    leave_out.change = {"exclude_rows": sorted(lines)}
    return [leave_out, relabel]


def _deduplicate(run: Run, _found: Signs, _cause: Cause) -> list[Remedy]:
    files = listing(split.name for split in run.held_out)
    return [_by_hand("deduplicate", "low", files=files)]


def _one_format(run: Run, _found: Signs, _cause: Cause) -> list[Remedy]:
    form = (
        describe_format(usual_format(run)) if run.train else say("finetuning.remedies.task_format")
    )
    return [_by_hand("one_format", "low", form=form)]


def _revert(run: Run, _found: Signs, cause: Cause) -> list[Remedy]:
    parent = run.parent or run.version
    if cause.kind == "changed_data":
        return [_by_hand("review_new_data", "medium", parent=parent.name)]
    name = str(parent.config.values["base_model"])
    step = say("finetuning.remedies.set", setting="base_model", new=name)
    return [Remedy("earlier_model", "low", [step], {"base_model": name})]


Remedies = Callable[[Run, Signs, Cause], list[Remedy]]


def _always(kind: str, difficulty: Difficulty) -> Remedies:
    return lambda _run, _found, _cause: [_by_hand(kind, difficulty)]


REMEDIES: dict[str, Remedies] = {
    "high_learning_rate": _learning_rate,
    "low_learning_rate": _learning_rate,
    "too_many_epochs": _fewer_epochs,
    "too_few_epochs": _more_epochs,
    "high_rank": _rank,
    "low_rank": _rank,
    "little_regularisation": _regularise,
    "small_batch": _larger_batch,
    "imbalance": _rebalance,
    "few_examples": lambda run, found, _: [_synthesise(run, found["weak_class"].classes[0])],
    "ambiguous_examples": _clarify,
    "too_little_data": _more_data,
    "noisy_labels": _clean_labels,
    "leakage": _deduplicate,
    "mixed_formats": _one_format,
    "changed_data": _revert,
    "changed_model": _revert,
    "distribution_shift": _always("match_splits", "medium"),
    "unconstrained_output": _always("constrain_output", "medium"),
    "overflow": _always("wider_dtype", "low"),
    "seed_sensitivity": _always("several_seeds", "medium"),
    "sampling": _always("greedy", "low"),
    "small_model": _always("larger_model", "medium"),
    "ill_posed_task": _always("simpler_task", "high"),
}
