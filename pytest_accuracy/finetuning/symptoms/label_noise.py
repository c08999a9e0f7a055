"""Noisy labels, and the rows to look at.

A word model disputes many labels of any hard task, so that alone is no sign. Three things are:
the same input under two labels; more disputes in the training rows than in held-out rows; and
disputes that stay as frequent where the model is surest.
"""

from __future__ import annotations

import math
from collections import Counter

import numpy as np

from pytest_accuracy.finetuning.phrases import listing, say
from pytest_accuracy.finetuning.reading.rows import Row, Split
from pytest_accuracy.finetuning.run import Run
from pytest_accuracy.finetuning.symptoms.sign import Missing, Sign, Signs, need
from pytest_accuracy.finetuning.word_model import Opinion
from pytest_accuracy.results.finetuning import SuspectRow, Text

CONTRADICTED = 0.02
NOISY = 0.06
"""Below this share, wrong labels are not told apart from rows that are merely hard."""
SIGMAS = 3
LONGEST_QUOTE = 120
Estimate = tuple[float, Text]


def noisy_labels(run: Run, _found: Signs) -> Sign | None:
    train = need(run.train, "data")
    need(train.labels, "labels")
    sign = Sign([])
    if train.contradicted >= max(2, CONTRADICTED * train.size):
        sign.share = train.contradicted / train.size
        sign.evidence.append(
            say("data.contradicted", count=train.contradicted, of=train.size, file=train.name)
        )
        sign.rows = _contradictions(run, train)
    if model := run.word_model:
        estimate = _above_held_out(model.train, model.held_out) if model.held_out else None
        if estimate := estimate or (None if run.meets_goal else _floor(model.train)):
            sign.share, text = estimate
            sign.evidence.append(text)
            sign.rows += _disputed(model.train, train, sign.share)
    elif not sign.evidence:
        raise Missing("more_rows")
    if not sign.evidence:
        return None
    sign.rows = list({row.line: row for row in sign.rows}.values())
    lines = listing(row.line for row in sign.rows)
    sign.evidence.append(say("data.suspects", file=train.name, lines=lines))
    if train.size > len(train.sample):
        sign.evidence.append(say("data.sampled", count=len(train.sample), of=train.size))
    return sign


def _above_held_out(train: Opinion, held_out: Opinion) -> Estimate | None:
    """Compares the surer half of each, where the model's own mistakes are fewest."""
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
    pooled = np.average([disputed, usual], weights=sizes)
    error = math.sqrt(pooled * (1 - pooled) * (1 / sizes[0] + 1 / sizes[1]))
    if disputed - usual <= max(NOISY, SIGMAS * error):
        return None
    share = (disputed - usual) / (1 - usual)
    return share, say("data.disputed_more", disputed=disputed, usual=usual, share=share)


def _floor(opinion: Opinion) -> Estimate | None:
    """The model's own mistakes thin out as it grows surer. Wrong labels do not."""
    surest_first = opinion.disputed[np.argsort(-opinion.margin)]
    top, middle, _ = np.array_split(surest_first, 3)
    share, chance = float(top.mean()), 1 - 1 / len(set(opinion.given))
    error = math.sqrt(NOISY * (1 - NOISY) / len(top))
    learnable = opinion.disputed.mean() < 0.7 * chance
    if learnable and share > NOISY + 2 * error and share >= 0.7 * middle.mean():
        return share, say("data.disputed_floor", share=share, middle=middle.mean())
    return None


def _disputed(opinion: Opinion, train: Split, share: float) -> list[SuspectRow]:
    count = min(round(share * len(opinion.rows)), opinion.disputed.sum())
    return [
        _suspect(train, opinion.rows[index], str(opinion.likely[index]))
        for index in np.argsort(-opinion.doubt, kind="stable")[:count]
    ]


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
