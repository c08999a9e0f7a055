"""A version's evaluation results, in the shapes that evaluation scripts write them."""

from __future__ import annotations

import json
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

from pytest_accuracy.checks.finetuning.metric_names import as_share, metric_name
from pytest_accuracy.checks.finetuning.reading.fields import Fields, as_text, finite_number
from pytest_accuracy.checks.finetuning.reading.spellings import plain, usual_spellings
from pytest_accuracy.errors import CannotCheck
from pytest_accuracy.messages import say
from pytest_accuracy.results.finetuning import Confusion

MOST_CLASSES = 1000
SECTIONS = ("metrics", "overall", "overall_metrics", "results", "summary", "classification_report")
PER_CLASS = ("per_class", "per_class_metrics", "per_class_f1", "class_metrics", "per_label")
AVERAGES = {"macro avg": "macro_f1", "weighted avg": "weighted_f1", "micro avg": "micro_f1"}
F1 = ("f1", "f1-score", "f1_score", "F1")


@dataclass
class Prediction:
    input: str | None
    expected: str | None
    answers: list[str]
    """More than one where the model was asked again."""
    raw: str | None


@dataclass
class Scores:
    metrics: dict[str, float] = field(default_factory=dict)
    class_f1: dict[str, float] = field(default_factory=dict)
    support: dict[str, int] = field(default_factory=dict)
    confusion: Confusion | None = None
    samples: int | None = None
    predictions: list[Prediction] = field(default_factory=list)
    only_errors: bool = False
    """The predictions are a list of mistakes, so their shares say nothing of the whole."""
    repeats: dict[str, list[float]] = field(default_factory=dict)
    """Each metric over runs that differ in their seed alone."""


def read_scores(sources: Sequence[Fields], labels: Sequence[str]) -> Scores:
    """For each figure, the first source that has it wins."""
    scores = Scores()
    parts = [part for source in sources for part in (*map(source.section, SECTIONS), source)]
    for part in parts:
        scores.metrics = _metrics(part) | scores.metrics
        scores.samples = scores.samples or part.count("test_samples", "num_samples", "n_samples")
        scores.repeats = scores.repeats or _repeats(part)
        if not scores.class_f1:
            _read_classes(part, scores)
        if not scores.predictions:
            _read_predictions(part, scores)
    for part in parts:
        scores.confusion = scores.confusion or _confusion(part, scores, labels)
    _derive(scores)
    return scores


def _metrics(part: Fields) -> dict[str, float]:
    named = {metric_name(key): value for key, value in part.content.items()}
    named |= {name: part.section(key).get(*F1) for key, name in AVERAGES.items() if part.get(key)}
    metrics = {}
    for name, value in named.items():
        # Results hold names and dates too, so text that is no number is no fault.
        with suppress(CannotCheck):
            figure = value.get("mean", value.get("value")) if isinstance(value, dict) else value
            if not isinstance(figure, list) and (number := finite_number(figure, "")) is not None:
                metrics[name] = as_share(name, number)
    return metrics


def _repeats(part: Fields) -> dict[str, list[float]]:
    runs = part.get("runs", "seeds", "per_seed", "seed_results", "repeats")
    if not isinstance(runs, dict | list):
        return {}
    repeats = defaultdict(list)
    for run in runs.values() if isinstance(runs, dict) else runs:
        if isinstance(run, dict):
            fields = Fields(run, part.place)
            for name, value in (_metrics(fields) | _metrics(fields.section(*SECTIONS))).items():
                repeats[name].append(value)
    return dict(repeats)


def _read_classes(part: Fields, scores: Scores) -> None:
    table = part.content if "macro avg" in part.content else part.section(*PER_CLASS).content
    rows = [Fields(row, part.place) for row in part.items(*PER_CLASS) if isinstance(row, dict)]
    table = table or {row.text("label", "class", "name"): row.content for row in rows}
    for key, entry in table.items():
        if key is None or key in (*AVERAGES, "accuracy"):
            continue
        label = as_text(key)
        row = Fields(entry if isinstance(entry, dict) else {"f1": entry}, f"{part.place}, {label}")
        f1, precision, recall = row.number(*F1), row.number("precision"), row.number("recall")
        if f1 is None and precision is not None and recall is not None:
            f1 = 2 * precision * recall / (precision + recall or 1)
        support = row.count("support", "count")
        # A class without test rows has no score, whatever was written for it.
        if f1 is not None and support != 0:
            scores.class_f1[label] = as_share("f1", f1)
        if support:
            scores.support[label] = support


def _read_predictions(part: Fields, scores: Scores) -> None:
    everything = part.items("predictions", "samples")
    mistakes = part.items("error_samples", "errors", "wrong_examples", "error_examples")
    scores.only_errors = not everything
    for row in everything or mistakes:
        if isinstance(row, dict):
            fields = Fields(row, part.place)
            keys = ("prediction", "predicted", "pred", "predictions")
            answers = fields.items(*keys) or [row[key] for key in keys if key in row][:1]
            prediction = Prediction(
                input=fields.text("input", "text", "prompt"),
                expected=fields.text("expected", "label", "true", "gold", "true_label"),
                answers=[_answer(answer) for answer in answers],
                raw=fields.text("raw_output", "raw"),
            )
            scores.predictions.append(prediction)


def _answer(value: object) -> str:
    if isinstance(value, dict):
        value = json.dumps(value, ensure_ascii=False, sort_keys=True)
    return "" if value is None else as_text(value)


def _confusion(part: Fields, scores: Scores, task_labels: Sequence[str]) -> Confusion | None:
    place = f"{part.place}, confusion_matrix"
    rows: Any = part.get("confusion_matrix.matrix", "confusion_matrix")
    labels = [as_text(label) for label in part.items("confusion_matrix.labels", "labels")]
    if not rows:
        return None
    if isinstance(rows, dict) and all(isinstance(row, dict) for row in rows.values()):
        labels = [as_text(label) for label in rows]
        rows = [[row.get(label, 0) for label in rows] for row in rows.values()]
    if not isinstance(rows, list) or any(
        not isinstance(row, list) or len(row) != len(rows) for row in rows
    ):
        raise CannotCheck(say("finetuning.matrix_not_square", place=place))
    counts = [[finite_number(cell, place) or 0.0 for cell in row] for row in rows]
    if len(labels) != len(counts):
        labels = _label_order(counts, scores.class_f1, task_labels)
    # A matrix of shares holds no counts.
    whole = all(cell.is_integer() and 0 <= cell < 1e15 for row in counts for cell in row)
    matrix = Confusion(labels=labels, counts=[[int(cell) for cell in row] for row in counts])
    return matrix if whole else None


def _label_order(
    counts: list[list[float]], class_f1: dict[str, float], task_labels: Sequence[str]
) -> list[str]:
    """A bare matrix does not store its labels. Take the order that gives the reported scores."""
    f1 = _f1_of(counts)
    orders = [list(task_labels), list(class_f1), sorted(class_f1)]
    return min(
        (order for order in orders if len(order) == len(counts)),
        key=lambda order: sum(abs(class_f1.get(k, v) - v) for k, v in zip(order, f1, strict=True)),
        default=[f"#{index}" for index in range(len(counts))],
    )


def _f1_of(counts: Sequence[Sequence[float]]) -> list[float]:
    predicted = [sum(column) for column in zip(*counts, strict=True)]
    return [2 * row[i] / (sum(row) + predicted[i] or 1) for i, row in enumerate(counts)]


def _tally(predictions: Iterable[Prediction]) -> Confusion | None:
    pairs = Counter((p.expected, p.answers[0]) for p in predictions if p.expected and p.answers)
    spellings: Counter[str] = Counter()
    for (expected, _), rows in pairs.items():
        spellings[expected] += rows
    usual, as_given, pairs = usual_spellings(spellings), pairs, Counter()
    for (expected, answer), rows in as_given.items():
        # An answer in a spelling that no label has stays outside the matrix, as a format error.
        pairs[usual[plain(expected)], usual[plain(answer)] if answer in spellings else answer] += (
            rows
        )
    labels = sorted({expected for expected, _ in pairs})
    # Where nearly every row has an answer of its own, the task has no classes.
    if not 1 < len(labels) <= min(MOST_CLASSES, pairs.total() / 3):
        return None
    return Confusion(labels=labels, counts=[[pairs[a, b] for b in labels] for a in labels])


def _derive(scores: Scores) -> None:
    """Fills in what follows from the figures that were given."""
    if not scores.only_errors:
        scores.samples = scores.samples or len(scores.predictions)
        scores.confusion = scores.confusion or _tally(scores.predictions)
    if matrix := scores.confusion:
        rows = dict(zip(matrix.labels, map(sum, matrix.counts), strict=True))
        f1 = zip(matrix.labels, _f1_of(matrix.counts), strict=True)
        scores.class_f1 = scores.class_f1 or {label: score for label, score in f1 if rows[label]}
        scores.support = rows | scores.support
        if total := max(sum(rows.values()), scores.samples or 0):
            right = sum(row[index] for index, row in enumerate(matrix.counts))
            scores.metrics.setdefault("accuracy", right / total)
    if scores.class_f1:
        scores.metrics.setdefault("macro_f1", sum(scores.class_f1.values()) / len(scores.class_f1))
