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

from pytest_accuracy.checks.finetuning.phrases import bilingual, listing
from pytest_accuracy.checks.finetuning.reading.rows import Row, Split
from pytest_accuracy.checks.finetuning.run import Run
from pytest_accuracy.checks.finetuning.symptoms.sign import Missing, Sign, Signs, need
from pytest_accuracy.checks.finetuning.word_model import Opinion, WordModel
from pytest_accuracy.results.finetuning import SuspectRow, Text

CONTRADICTED = 0.02
NOISY = 0.06
"""Below this share, wrong labels are not told apart from rows that are merely hard."""
SIGMAS = 3
FEWEST_ROWS = 10
FALSE_ALARMS = 0.005
"""Shared out among all pairs of classes."""
LONGEST_QUOTE = 120


class Disputes(NamedTuple):
    evidence: list[Text]
    likelier: list[tuple[int, str]]
    """Each suspect's index among the model's training rows, and the label that fits it better."""


def noisy_labels(run: Run, _found: Signs) -> Sign | None:
    train = need(run.train, "data")
    need(train.labels, "labels")
    sign = Sign([])
    if train.contradicted >= max(2, CONTRADICTED * train.size):
        sign.evidence.append(
            bilingual("data.contradicted", count=train.contradicted, of=train.size, file=train.name)
        )
        sign.rows = _contradictions(run, train)
    if model := run.word_model:
        disputes = _above_held_out(model)
        # The other signs are weaker, and not enough to fail a run that meets its goal.
        if not disputes and not run.meets_goal:
            disputes = _one_for_another(model) or _floor(model)
        if disputes:
            sign.evidence += disputes.evidence
            sign.rows += [_suspect(train, model.train.rows[i], to) for i, to in disputes.likelier]
    elif not sign.evidence:
        raise Missing("more_rows")
    if not sign.evidence:
        return None
    sign.rows = list({row.line: row for row in sign.rows}.values())
    lines = listing(row.line for row in sign.rows)
    sign.evidence.append(bilingual("data.suspects", file=train.name, lines=lines))
    if train.size > len(train.sample):
        sign.evidence.append(bilingual("data.sampled", count=len(train.sample), of=train.size))
    return sign


def _above_held_out(model: WordModel) -> Disputes | None:
    """Compares the surer half of each, where the model's own mistakes are fewest."""
    train, held_out = model.train, model.held_out
    if held_out is None:
        return None
    cut = np.median(train.margin)
    ours, theirs = train.margin >= cut, held_out.margin >= cut
    # Some classes are harder, so the held-out rows are weighed to the training rows' mix.
    wanted, given = Counter(train.likely[ours]), Counter(held_out.likely[theirs])
    weights = np.array([wanted[label] / given[label] for label in held_out.likely[theirs]])
    if not weights.sum():
        return None
    disputed = float(train.disputed[ours].mean())
    usual = float(np.average(held_out.disputed[theirs], weights=weights))
    sizes = ours.sum(), weights.sum() ** 2 / (weights**2).sum()
    if disputed - usual <= max(NOISY, SIGMAS * _error_between((disputed, usual), sizes)):
        return None
    share = (disputed - usual) / (1 - usual)
    text = bilingual("data.disputed_more", disputed=disputed, usual=usual, share=share)
    return Disputes([text], _most_doubted(train, share))


def _one_for_another(model: WordModel) -> Disputes | None:
    """Rows of one class that are often filed under one other.

    The word model learns such a mistake in part, so it disputes no more training labels in all.
    But under that one label it finds more of the other class than it does in held-out rows.
    """
    train, held_out = model.train, model.held_out
    if held_out is None:
        return None
    classes = [label for label in train.classes if (held_out.given == label).sum() >= FEWEST_ROWS]
    pairs = list(permutations(classes, 2))
    sigmas = NormalDist().inv_cdf(1 - FALSE_ALARMS / max(len(pairs), 1))
    found = Disputes([], [])
    for label, other in pairs:
        rows = np.flatnonzero(train.given == label)
        ours, leads = train.lead(other, label)[rows], held_out.lead(other, label)
        theirs, rivals = leads[held_out.given == label], leads[held_out.given == other]
        # Halfway between the two classes, since the mistake has moved the model's own border.
        border = (np.median(theirs) + np.median(rivals)) / 2
        taken, usual, recall = (float((side > border).mean()) for side in (ours, theirs, rivals))
        error = _error_between((taken, usual), (len(ours), len(theirs)))
        if taken - usual > max(NOISY, sigmas * error) and taken < recall:
            count = round(len(rows) * (taken - usual) / (recall - usual))
            found.likelier.extend((i, str(other)) for i in rows[np.argsort(-ours)[:count]])
            figures = {"taken": taken, "usual": usual, "count": count}
            found.evidence.append(bilingual("data.mistaken", label=label, other=other, **figures))
    return found if found.evidence else None


def _error_between(shares: tuple[float, float], sizes: tuple[float, float]) -> float:
    pooled = np.average(shares, weights=sizes)
    return math.sqrt(pooled * (1 - pooled) * (1 / sizes[0] + 1 / sizes[1]))


def _floor(model: WordModel) -> Disputes | None:
    """The model's own mistakes thin out as it grows surer. Wrong labels do not."""
    opinions = [model.train, *([model.held_out] if model.held_out else [])]
    margins = np.concatenate([opinion.margin for opinion in opinions])
    surest_first = np.concatenate([opinion.disputed for opinion in opinions])[np.argsort(-margins)]
    top, middle = np.array_split(surest_first, 6)[0], np.array_split(surest_first, 3)[1]
    share, chance = float(top.mean()), 1 - 1 / len(set(model.train.given))
    error = math.sqrt(NOISY * (1 - NOISY) / len(top))
    learnable = surest_first.mean() < 0.7 * chance
    if learnable and share > NOISY + 2 * error and share >= 0.5 * middle.mean():
        text = bilingual("data.disputed_floor", share=share, middle=middle.mean())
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
