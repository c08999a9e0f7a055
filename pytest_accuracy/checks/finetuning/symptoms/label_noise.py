"""Noisy labels, and the rows to look at.

A word model disputes many labels of any hard task, so that alone is no sign. Three things are:
the same input under two labels; more disputes in the training rows than in held-out rows, in all or
between two classes; and disputes that stay frequent where the model is surest.
"""

from __future__ import annotations

import math
from collections import Counter
from itertools import permutations
from statistics import NormalDist
from typing import NamedTuple

import numpy as np

from pytest_accuracy.checks.finetuning.phrases import listing
from pytest_accuracy.checks.finetuning.reading.rows import Row, Split
from pytest_accuracy.checks.finetuning.run import Run
from pytest_accuracy.checks.finetuning.symptoms.sign import Missing, Sign, Signs, need
from pytest_accuracy.checks.finetuning.word_model import Opinion, WordModel
from pytest_accuracy.messages import say
from pytest_accuracy.numerics.thresholds import (
    CLASS_PAIR_ALPHA,
    CLEAR_SIGMAS,
    CONTRADICTED,
    DISPUTE_SIGMAS,
    DISPUTES_KEPT,
    FEWEST_CLASS_ROWS,
    LEARNABLE,
    NOISY_LABELS,
)
from pytest_accuracy.results.finetuning import SuspectRow

LONGEST_QUOTE = 120


class Disputes(NamedTuple):
    evidence: list[str]
    likelier: list[tuple[int, str]]
    """Each suspect's index among the model's training rows, and the label that fits it better."""


def noisy_labels(run: Run, _found: Signs) -> Sign | None:
    train = need(run.train, "data")
    need(train.labels, "labels")
    sign = Sign([])
    if train.contradicted >= max(2, CONTRADICTED * train.size):
        sign.evidence.append(
            say(
                "finetuning.data.contradicted",
                count=train.contradicted,
                of=train.size,
                file=train.name,
            )
        )
        sign.rows = _contradictions(run, train)
    if model := run.word_model:
        disputes = _above_held_out(model)
        # The other signs are weaker, and not enough to fail a run that meets its goal.
        if not disputes and not run.meets_goal:
            disputes = _one_for_another(model) or _disputed_when_sure(model)
        if disputes:
            sign.evidence += disputes.evidence
            sign.rows += [_suspect(train, model.train.rows[i], to) for i, to in disputes.likelier]
    elif not sign.evidence:
        raise Missing("more_rows")
    if not sign.evidence:
        return None
    sign.rows = list({row.line: row for row in sign.rows}.values())
    lines = listing(row.line for row in sign.rows)
    sign.evidence.append(say("finetuning.data.suspects", file=train.name, lines=lines))
    if train.size > len(train.sample):
        sign.evidence.append(say("finetuning.data.sampled", count=len(train.sample), of=train.size))
    return sign


def _above_held_out(model: WordModel) -> Disputes | None:
    """Compares the surer half of each, where the model's own mistakes are fewest."""
    train, held_out = model.train, model.held_out
    if held_out is None:
        return None
    cut = np.median(train.margin)
    sure, sure_held = train.margin >= cut, held_out.margin >= cut
    # Some classes are harder, so the held-out rows are weighed to the training rows' mix.
    wanted, given = Counter(train.likely[sure]), Counter(held_out.likely[sure_held])
    weights = np.array([wanted[label] / given[label] for label in held_out.likely[sure_held]])
    if not weights.sum():
        return None
    disputed = float(train.disputed[sure].mean())
    usual = float(np.average(held_out.disputed[sure_held], weights=weights))
    sizes = sure.sum(), weights.sum() ** 2 / (weights**2).sum()
    error = _error_between((disputed, usual), sizes)
    if disputed - usual <= max(NOISY_LABELS, DISPUTE_SIGMAS * error):
        return None
    share = (disputed - usual) / (1 - usual)
    text = say("finetuning.data.disputed_more", disputed=disputed, usual=usual, share=share)
    return Disputes([text], _most_doubted(train, share))


def _one_for_another(model: WordModel) -> Disputes | None:
    """Rows of one class that are often filed under one other.

    The word model learns such a mistake in part, so it disputes no more training labels in all.
    But under that one label it finds more of the other class than it does in held-out rows.
    """
    train, held_out = model.train, model.held_out
    if held_out is None:
        return None
    sizes = Counter(held_out.given)
    classes = [label for label in train.classes if sizes[label] >= FEWEST_CLASS_ROWS]
    pairs = list(permutations(classes, 2))
    sigmas = NormalDist().inv_cdf(1 - CLASS_PAIR_ALPHA / max(len(pairs), 1))
    found = Disputes([], [])
    for label, other in pairs:
        rows = np.flatnonzero(train.given == label)
        in_train, leads = train.lead(other, label)[rows], held_out.lead(other, label)
        in_held_out, of_other = leads[held_out.given == label], leads[held_out.given == other]
        # Halfway between the two classes, since the mistake has moved the model's own border.
        border = (np.median(in_held_out) + np.median(of_other)) / 2
        groups = (in_train, in_held_out, of_other)
        taken, usual, recall = (float((each > border).mean()) for each in groups)
        error = _error_between((taken, usual), (len(in_train), len(in_held_out)))
        if taken - usual > max(NOISY_LABELS, sigmas * error) and taken < recall:
            count = round(len(rows) * (taken - usual) / (recall - usual))
            found.likelier.extend((i, str(other)) for i in rows[np.argsort(-in_train)[:count]])
            figures = {"taken": taken, "usual": usual, "count": count}
            found.evidence.append(
                say("finetuning.data.mistaken", label=label, other=other, **figures)
            )
    return found if found.evidence else None


def _error_between(shares: tuple[float, float], sizes: tuple[float, float]) -> float:
    pooled = np.average(shares, weights=sizes)
    return math.sqrt(pooled * (1 - pooled) * (1 / sizes[0] + 1 / sizes[1]))


def _disputed_when_sure(model: WordModel) -> Disputes | None:
    """The model makes fewer mistakes where it is surer, but wrong labels are as frequent there."""
    opinions = [model.train, *([model.held_out] if model.held_out else [])]
    margins = np.concatenate([opinion.margin for opinion in opinions])
    surest_first = np.concatenate([opinion.disputed for opinion in opinions])[np.argsort(-margins)]
    top, middle = np.array_split(surest_first, 6)[0], np.array_split(surest_first, 3)[1]
    share, chance = float(top.mean()), 1 - 1 / len(set(model.train.given))
    error = math.sqrt(NOISY_LABELS * (1 - NOISY_LABELS) / len(top))
    learnable = surest_first.mean() < LEARNABLE * chance
    is_frequent = share > NOISY_LABELS + CLEAR_SIGMAS * error
    if learnable and is_frequent and share >= DISPUTES_KEPT * middle.mean():
        text = say("finetuning.data.disputed_floor", share=share, middle=middle.mean())
        return Disputes([text], _most_doubted(model.train, share))
    return None


def _most_doubted(opinion: Opinion, share: float) -> list[tuple[int, str]]:
    count = min(round(share * len(opinion.rows)), opinion.disputed.sum())
    return [(i, str(opinion.likely[i])) for i in np.argsort(-opinion.doubt, kind="stable")[:count]]


def _contradictions(run: Run, train: Split) -> list[SuspectRow]:
    """Of two rows that disagree, the one that the word model sides against."""
    opinion = run.word_model.train if run.word_model else None
    pairs = zip(opinion.rows, opinion.likely, strict=True) if opinion else ()
    likely = {row.fingerprint: str(label) for row, label in pairs}
    suspects = []
    for row in train.contradictions:
        line, label = train.first_seen[row.fingerprint]
        if likely.get(row.fingerprint) == row.label:
            suspects.append(_suspect(train, row._replace(line=line, label=label), row.label))
        else:
            suspects.append(_suspect(train, row, label))
    return suspects


def _suspect(train: Split, row: Row, likely: str | None) -> SuspectRow:
    text = row.text[-LONGEST_QUOTE:]
    return SuspectRow(
        file=train.name, line=row.line, text=text, label=row.label or "", likely=likely or ""
    )
