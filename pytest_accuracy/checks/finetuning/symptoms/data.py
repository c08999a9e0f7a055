"""Symptoms in the amount, the balance and the splits of the data."""

from __future__ import annotations

import math
import statistics

from pytest_accuracy.checks.finetuning.phrases import listing
from pytest_accuracy.checks.finetuning.reading.rows import Split
from pytest_accuracy.checks.finetuning.run import Run
from pytest_accuracy.checks.finetuning.symptoms.sign import Missing, Sign, Signs, need
from pytest_accuracy.checks.finetuning.word_model import separability
from pytest_accuracy.messages import say
from pytest_accuracy.numerics.thresholds import (
    FEW_PER_CLASS,
    FEW_ROWS,
    FEW_WITHOUT_GOAL,
    LEAKED,
    LOPSIDED,
    SEPARABLE,
    SEPARABLE_SIGMAS,
    SHIFT_P_VALUE,
    SHIFTED_SHARE,
    UNEVEN,
)


def class_imbalance(run: Run, found: Signs) -> Sign | None:
    rows = run.class_rows
    if len(rows) < 2:
        raise Missing("class_counts")
    largest = max(rows, key=rows.__getitem__)
    by_size = sorted(rows, key=rows.__getitem__)
    weak = found["weak_class"].classes if "weak_class" in found else []
    hurt = [label for label in by_size if label in weak and rows[label] * UNEVEN <= rows[largest]]
    rare = hurt or [label for label in by_size if rows[label] * LOPSIDED <= rows[largest]]
    if not rare or not rows[largest]:
        return None
    evidence = [
        say(
            "finetuning.data.imbalance",
            label=rare[0],
            count=rows[rare[0]],
            share=rows[rare[0]] / sum(rows.values()),
            largest=largest,
            most=rows[largest],
            ratio=rows[largest] / max(rows[rare[0]], 1),
        )
    ]
    scored = all(label in run.scores.class_f1 for label in rare)
    # Accuracy can meet its goal while a rare class is never predicted.
    is_fine = scored or (bool(run.meets_goal) and run.metric == "macro_f1")
    if is_fine and not hurt:
        return Sign([*evidence, say("finetuning.data.imbalance_harmless")], harmless=True)
    return Sign(evidence, classes=rare)


def too_little_data(run: Run, _found: Signs) -> Sign | None:
    rows = need(run.train_rows, "counts")
    classes = run.class_count
    # The mean, since a few small classes beside large ones are an imbalance.
    enough = FEW_PER_CLASS * classes if classes > 1 else FEW_ROWS
    if rows >= (max(enough, FEW_ROWS) if run.meets_goal is False else FEW_WITHOUT_GOAL * enough):
        return None
    if classes > 1:
        evidence = say(
            "finetuning.data.few_per_class", rows=rows, classes=classes, each=rows / classes
        )
    else:
        evidence = say("finetuning.data.few", rows=rows)
    return Sign([evidence], harmless=bool(run.meets_goal))


def leakage(run: Run, _found: Signs) -> Sign | None:
    train = need(run.train, "data")
    evidence, worst = [], 0.0
    for split in need([split for split in run.held_out if split.first_seen], "held_out"):
        shared = [key for key in split.first_seen if key in train.first_seen]
        if count := sum(1 + split.repeats[key] for key in shared):
            worst = max(worst, count / split.size if count > 1 else 0)
            evidence.append(
                say(
                    "finetuning.data.leaked",
                    count=count,
                    of=split.size,
                    share=count / split.size,
                    file=split.name,
                    train=train.name,
                    lines=listing(split.first_seen[key][0] for key in shared),
                )
            )
    return Sign(evidence, harmless=worst < LEAKED) if evidence else None


def distribution_shift(run: Run, found: Signs) -> Sign | None:
    train = need(run.train, "data")
    evidence = []
    for split in need(run.held_out, "held_out"):
        # A balanced test of unbalanced training rows is the imbalance again, not a second fault.
        if "class_imbalance" not in found or not _is_balanced(split):
            evidence += _label_shift(train, split)
        if told_apart := separability(train, split):
            auc, rows = told_apart
            # By chance alone, the AUC's standard deviation is at most about this root.
            if auc >= max(SEPARABLE, 0.5 + SEPARABLE_SIGMAS * math.sqrt(1 / (6 * rows))):
                evidence.append(
                    say("finetuning.data.text_shift", train=train.name, file=split.name, auc=auc)
                )
    return Sign(evidence, harmless=bool(run.meets_goal)) if evidence else None


def _is_balanced(split: Split) -> bool:
    sizes = list(split.labels.values()) or [0]
    return max(sizes) < UNEVEN * statistics.median_low(sizes) and max(sizes) < LOPSIDED * min(sizes)


def _label_shift(train: Split, split: Split) -> list[str]:
    from scipy.stats import chi2_contingency

    labels = list(train.labels | split.labels)
    if not train.labels or not split.labels or len(labels) < 2:
        return []
    before, after = (
        {label: side.labels[label] / side.labels.total() for label in labels}
        for side in (train, split)
    )
    moved = {label: abs(after[label] - before[label]) for label in labels}
    table = [[side.labels[label] for label in labels] for side in (train, split)]
    if sum(moved.values()) / 2 < SHIFTED_SHARE or chi2_contingency(table).pvalue > SHIFT_P_VALUE:
        return []
    label = max(moved, key=moved.__getitem__)
    shares = {"before": before[label], "after": after[label]}
    return [
        say("finetuning.data.label_shift", label=label, train=train.name, file=split.name, **shares)
    ]
