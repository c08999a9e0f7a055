"""A linear model of word counts, fitted to the run's own rows in a second or two.

It is the second opinion on the data: which labels it confidently disputes, whether it can tell
one split from another, and what score needs no fine-tuning at all.
"""

from __future__ import annotations

import re
import warnings
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pytest_accuracy.checks.finetuning.logs.log import Floats
from pytest_accuracy.checks.finetuning.reading.rows import Row, Split
from pytest_accuracy.numerics.thresholds import FEWEST_WORD_MODEL_ROWS

FOLDS = 5
MOST_CLASSES = 100
MOST_FEATURES = 20_000
# Chinese and Japanese have no spaces, so each of their characters is a token.
TOKEN = re.compile(r"[\u3040-\u30ff\u3400-\u9fff]|[^\W\u3040-\u30ff\u3400-\u9fff]+")


@dataclass
class Opinion:
    """The model's view of rows that it was not fitted to."""

    rows: list[Row]
    classes: NDArray[np.str_]
    """Sorted."""
    scores: Floats
    """A row for each row, and a column for each class."""

    @cached_property
    def likely(self) -> NDArray[np.str_]:
        return np.asarray(self.classes[self.scores.argmax(axis=1)])

    @cached_property
    def margin(self) -> Floats:
        """The lead of the likeliest label over the next."""
        ordered = np.sort(self.scores, axis=1)
        return ordered[:, -1] - ordered[:, -2]

    @property
    def doubt(self) -> Floats:
        """The lead of the likeliest label over the given one."""
        return self.lead(self.likely, self.given)

    def lead(self, label: str | NDArray[np.str_], over: str | NDArray[np.str_]) -> Floats:
        rows = np.arange(len(self.rows))
        first, second = (self.scores[rows, np.searchsorted(self.classes, x)] for x in (label, over))
        return np.asarray(first - second)

    @cached_property
    def given(self) -> NDArray[np.str_]:
        return np.array([row.label for row in self.rows], dtype=str)

    @property
    def disputed(self) -> NDArray[np.bool_]:
        return self.likely != self.given


@dataclass
class WordModel:
    train: Opinion
    held_out: Opinion | None

    def score(self, metric: str | None) -> float | None:
        """On the held-out rows."""
        from sklearn.metrics import f1_score

        averages = {"macro_f1": "macro", "weighted_f1": "weighted", "accuracy": "micro"}
        if self.held_out is None or metric not in averages:
            return None
        return float(f1_score(self.held_out.given, self.held_out.likely, average=averages[metric]))


def _features(text: str) -> list[str]:
    tokens = [token for token in TOKEN.findall(text.casefold()) if not token.isdigit()]
    stems = [token[:4] + "-" for token in tokens if len(token) > 4]
    return tokens + stems + [" ".join(pair) for pair in pairwise(tokens)]


def _vectorise(rows: Sequence[Row]) -> Any:
    from sklearn.feature_extraction.text import TfidfVectorizer

    # The constant feature keeps the vocabulary from being empty.
    vectoriser = TfidfVectorizer(
        analyzer=lambda text: [*_features(text), ""],
        sublinear_tf=True,
        min_df=2,
        max_features=MOST_FEATURES,
    )
    return vectoriser.fit_transform([row.text for row in rows])


def _cross_scores(matrix: Any, labels: NDArray[Any], fitted: int, weights: Floats) -> Floats:
    """Scores by class. The first `fitted` rows are fitted, and no row is scored by its own fit."""
    from sklearn.linear_model import Ridge

    targets = (labels[:fitted, None] == np.unique(labels[:fitted])).astype(float)
    folds = np.random.default_rng(0).permutation(matrix.shape[0]) % FOLDS
    scores = np.zeros((matrix.shape[0], targets.shape[1]))
    for fold in range(FOLDS):
        fit, scored = np.flatnonzero(folds[:fitted] != fold), np.flatnonzero(folds == fold)
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            model = Ridge(alpha=2.0, tol=1e-3).fit(matrix[fit], targets[fit], weights[fit])
        scores[scored] = model.predict(matrix[scored])
    return scores


def _distinct(rows: Sequence[Row]) -> list[Row]:
    """Copies of a row in the other folds would give its label away."""
    return sorted({row.fingerprint: row for row in reversed(rows)}.values())


def _unseen(train: Split, splits: Sequence[Split]) -> list[Row]:
    return [
        row
        for split in splits
        for row in _distinct(split.sample)
        if row.fingerprint not in train.first_seen
    ]


def fit_word_model(train: Split, held_out: Sequence[Split]) -> WordModel | None:
    """None where the rows have no classes, or are too few."""
    rows = [row for row in _distinct(train.sample) if row.label in train.labels]
    sizes = Counter(row.label for row in rows)
    if len(rows) < FEWEST_WORD_MODEL_ROWS or not 1 < len(sizes) <= MOST_CLASSES:
        return None
    others = [row for row in _unseen(train, held_out) if row.label in sizes]
    labels = np.array([row.label for row in rows + others], dtype=str)
    balance = np.array([len(rows) / len(sizes) / sizes[row.label] for row in rows])
    scores = _cross_scores(_vectorise(rows + others), labels, len(rows), balance)

    classes, cut = np.unique(labels), len(rows)
    has_enough = len(others) >= FEWEST_WORD_MODEL_ROWS // 2
    unseen = Opinion(others, classes, scores[cut:]) if has_enough else None
    return WordModel(Opinion(rows, classes, scores[:cut]), unseen)


def separability(train: Split, other: Split) -> tuple[float, int] | None:
    """How well words alone tell the two splits apart, as an AUC, and the smaller one's rows."""
    from sklearn.metrics import roc_auc_score

    sides = _distinct(train.sample), _unseen(train, [other])
    if (fewest := min(map(len, sides))) < FEWEST_WORD_MODEL_ROWS // 2:
        return None
    # Each label weighs the same on both sides, or a change of label shares would count here too.
    classed = bool(train.labels and other.labels)
    sizes = [Counter(classed and row.label for row in side) for side in sides]
    common = sizes[0] & sizes[1] or Counter(dict.fromkeys(sizes[0] + sizes[1], 1))
    weights = np.array([
        (common[classed and row.label] + 1e-9) / size[classed and row.label]
        for side, size in zip(sides, sizes, strict=True)
        for row in side
    ])  # fmt: skip
    is_other = np.repeat([0, 1], [len(side) for side in sides])
    scores = _cross_scores(_vectorise(sides[0] + sides[1]), is_other, len(weights), weights)
    return float(roc_auc_score(is_other, scores[:, 1], sample_weight=weights)), fewest
