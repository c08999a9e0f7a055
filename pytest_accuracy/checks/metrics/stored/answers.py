"""Finds a table's labels and predictions, and scores the one by the other."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from operator import eq

from pytest_accuracy.checks.metrics.stored import names
from pytest_accuracy.checks.metrics.stored.table import Column, Table, is_blank
from pytest_accuracy.numerics.thresholds import FEWEST_RIGHT, LIKE_LABELS


@dataclass(frozen=True)
class Answers:
    label: str
    prediction: str

    def are_numbers(self, table: Table) -> bool:
        both = table[self.label], table[self.prediction]
        return all(each.is_numeric for each in both) and any(each.has_fractions for each in both)

    def are_free_text(self, table: Table) -> bool:
        labels = table[self.label]
        return not labels.is_numeric and 2 * len(labels.distinct) > table.size

    def agreement(self, table: Table) -> float:
        return _agreement(table[self.label], table[self.prediction])

    def scores(self, table: Table, as_numbers: bool) -> list[float | None]:
        """Right or wrong, or the absolute error. None for a row that has no label."""
        labels, predictions = table[self.label], table[self.prediction]
        if as_numbers:
            return [
                None if label is None else math.nan if guess is None else abs(label - guess)
                for label, guess in zip(labels.numbers, predictions.numbers, strict=True)
            ]
        pairs = zip(labels.values, predictions.values, strict=True)
        return [None if label == "" else float(label == guess) for label, guess in pairs]


def _agreement(labels: Column, predictions: Column) -> float:
    given = sum(not is_blank(cell) for cell in labels.cells)
    right = sum(a == b != "" for a, b in zip(labels.values, predictions.values, strict=True))
    return right / max(given, right, 1)


def named_answers(
    table: Table, other: Table, roles: dict[str, str | None]
) -> tuple[list[Answers], list[Answers]]:
    """Names propose the pairs. First those whose values are of one kind, then the others."""
    stated = {role: [n for n in roles if roles[n] == role] for role in ("label", "prediction")}
    free = [name for name in roles if roles[name] is None]
    labels = stated["label"] or list(filter(names.may_be_labels, free))
    predictions = stated["prediction"] or list(filter(names.may_be_predictions, free))
    predictions = [name for name in predictions if not names.is_confidence(name)] or predictions
    found: list[Answers] = []
    unlike: list[Answers] = []

    def is_like_labels(name: str) -> tuple[bool, bool, bool]:
        is_same = name in other.columns and Counter(table[name].values) == Counter(
            other[name].values
        )
        return name in labels, is_same, "model" not in name.lower()

    # A column such as "answer" may be either, so the likeliest predictions go first.
    for prediction in sorted(predictions, key=is_like_labels):
        taken = {prediction, *(each.prediction for each in found)}
        pairs = [Answers(label, prediction) for label in labels if label not in taken]
        if not pairs or any(each.label == prediction for each in found):
            continue
        best = max(pairs, key=lambda pair: (pair.agreement(table), _closeness(pair, table)))
        are_alike = best.are_numbers(table) or best.agreement(table) >= FEWEST_RIGHT
        (found if are_alike else unlike).append(best)
    return found, unlike


def _closeness(pair: Answers, table: Table) -> float:
    if not pair.are_numbers(table):
        return -math.inf
    return -sum(error for error in pair.scores(table, True) if error is not None and error >= 0)


def likely_answers(table: Table, same: Iterable[str], differing: Sequence[str]) -> Answers | None:
    """Whatever their names: a column that changed, and mostly repeated one that did not."""

    def beyond_chance(pair: Answers) -> float:
        labels, predictions = table[pair.label], table[pair.prediction]
        counts = Counter(labels.values)
        chance = sum(counts[value] for value in predictions.values) / table.size**2
        agreement = sum(map(eq, labels.values, predictions.values)) / table.size
        return (agreement - chance) / (1 - chance) if chance < 1 else 0.0

    pairs = [Answers(label, prediction) for label in same for prediction in differing]
    best = max(pairs, key=beyond_chance, default=None)
    return best if best and beyond_chance(best) >= LIKE_LABELS else None
