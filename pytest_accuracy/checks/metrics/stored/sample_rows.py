"""A table with a row for each sample. A column that differs is judged, or is named."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from pytest_accuracy.checks.metrics.direction import higher_is_better, is_known, is_vague
from pytest_accuracy.checks.metrics.measurement import losses
from pytest_accuracy.checks.metrics.stored import names
from pytest_accuracy.checks.metrics.stored.answers import Answers, likely_answers
from pytest_accuracy.checks.metrics.stored.metric_file import Samples
from pytest_accuracy.checks.metrics.stored.table import Table
from pytest_accuracy.checks.metrics.stored.two_tables import TwoTables, or_nan
from pytest_accuracy.errors import CannotCheck
from pytest_accuracy.messages import say
from pytest_accuracy.numerics.thresholds import NOTABLE_DROP
from pytest_accuracy.results.text import count, some_of

Scores = Sequence[float | None]


class SampleRows:
    def __init__(self, tables: TwoTables) -> None:
        self.tables, self.reading = tables, tables.reading
        self.before, self.after = tables.before, tables.after
        self.answers, self.metrics = tables.answers, tables.metrics

    def read(self, stands_alone: bool) -> None:
        ours, theirs = self.tables.positions(self.before), self.tables.positions(self.after)
        if unpaired := sorted(ours.keys() ^ theirs.keys()):
            raise CannotCheck(
                say(
                    "metrics.sample_ids_differ",
                    name=self.before.name or self.after.path,
                    baseline=len(ours),
                    target=len(theirs),
                    ids=count(len(unpaired), "id"),
                    example=unpaired[0],
                )
            )
        order = [theirs[sample] for sample in ours]
        differing = self.tables.differing(list(enumerate(order)))
        if self._has_quality():
            # Free text is seldom equal to its reference, and the file has a score for it.
            self.answers = [a for a in self.answers if not a.are_free_text(self.before)]
        elif not self.answers and stands_alone:
            self._doubt_what_differs(differing)
        # A loss may hold while the answers go wrong.
        if not (self.answers or any(map(higher_is_better, self.metrics))):
            self._guess_answers(differing, only_classes=True)
        labels = [each.label for each in self.answers]
        predictions = [each.prediction for each in self.answers]
        self.tables.require([*labels, *predictions])
        if moved := [name for name in labels if name in differing]:
            self.reading.doubts.append(
                say("metrics.labels_moved", name=moved[0], key=self.tables.key_text())
            )

        used = {*self.tables.rows.key, *self.metrics, *predictions}
        slices = [n for n in self.before.columns if n not in used and self._is_slice(n, differing)]
        scored = self._scores()
        for name, (before, after) in scored.items():
            self._add_samples(name, list(ours), before, after and [after[r] for r in order], slices)
        used |= {*labels, *slices}
        self._name_what_differs([name for name in differing if name not in used])
        self.reading.describe(
            say("metrics.read_samples", rows=self.before.size, key=self.tables.key_text()),
            labels=labels,
            predictions=predictions,
            metrics=scored,
            slices=slices,
            skipped=[
                *(name for name in self.before.columns if name not in used),
                *self.tables.left_out,
            ],
        )

    def _has_quality(self) -> bool:
        """Whether some column says how good each answer is."""
        has_labels = any(
            names.may_be_labels(name) and 2 * len(column.distinct) <= self.before.size
            for name, column in self.before.columns.items()
        )

        def says(name: str) -> bool:
            full_name = self.before.full_name(name)
            # Beside classes, a "score" may be the probability that the model gave.
            is_unclear = is_vague(full_name) and (has_labels or names.is_confidence(name))
            return higher_is_better(full_name) is not None and not (
                is_unclear or names.is_cost(name)
            )

        return any(self.tables.roles[name] == "metric" or says(name) for name in self.metrics)

    def _is_bookkeeping(self, name: str) -> bool:
        if (
            self.tables.roles.get(name)
            or name not in self.before.columns
            or name not in self.after.columns
        ):
            return True
        if names.may_be_labels(name) or names.may_be_predictions(name):
            return False
        is_constant = len(self.before[name].distinct) == 1 == len(self.after[name].distinct)
        is_title = is_constant and not self.before[name].is_numeric
        return is_title or names.is_bookkeeping(name) or names.is_cost(name) or names.is_id(name)

    def _doubt_what_differs(self, differing: Sequence[str]) -> None:
        for pair in self.tables.unlike[:1]:
            self.reading.doubts.append(
                say("metrics.unlike_labels", label=pair.label, prediction=pair.prediction)
            )
        unclear = [name for name in differing if not self._is_bookkeeping(name)]
        if unclear and not self._guess_answers(differing):
            columns = some_of(self.before.columns, 20)
            self.reading.doubts.append(
                say("metrics.unclear_column", name=unclear[0], columns=columns)
            )

    def _guess_answers(self, differing: Sequence[str], only_classes: bool = False) -> bool:
        same = [n for n in self.before.columns if n not in differing and not self.tables.roles[n]]
        unclear = [n for n in differing if not self._is_bookkeeping(n) and not is_known(n)]
        likely = likely_answers(self.before, same, unclear)
        if not likely or (only_classes and likely.are_free_text(self.before)):
            return False
        self.answers = [likely]
        self.metrics = [n for n in self.metrics if n not in (likely.label, likely.prediction)]
        self.reading.doubts.append(
            say("metrics.likely_answers", label=likely.label, prediction=likely.prediction)
        )
        return True

    def _is_slice(self, name: str, differing: Sequence[str]) -> bool:
        if self.tables.roles[name] not in (None, "label"):
            return self.tables.roles[name] == "slice"
        return name not in differing and 1 < len(self.before[name].distinct) <= self.before.size / 2

    def _name_what_differs(self, columns: Sequence[str]) -> None:
        unknown = [
            name
            for name in columns
            if not self._is_bookkeeping(name)
            and self.before[name].is_numeric
            and not names.is_confidence(name)
        ]
        if unknown:
            self.reading.warnings.append(
                say("metrics.unknown_column_differs", names=some_of(unknown))
            )
        self.reading.unjudged += (self.before.full_name(n) for n in columns if n not in unknown)

    def _scores(self) -> dict[str, tuple[Scores, Scores | None]]:
        def column(table: Table, name: str) -> Scores:
            numbers = table[name].numbers
            return (
                numbers
                if None not in numbers
                else [table.score(name, row) for row in range(table.size)]
            )

        given = {
            self.before.full_name(name): (
                column(self.before, name),
                column(self.after, name) if name in self.after.columns else None,
            )
            for name in self.metrics
        }
        derived: dict[str, tuple[Scores, Scores | None]] = {}
        for answers in self.answers:
            name, both = self._scored_answers(answers)
            if self.answers[1:] or any(
                name in taken for taken in (given, derived, self.reading.baseline.values)
            ):
                name = self.before.full_name(answers.prediction, name.rpartition("/")[2])
            if both not in given.values():
                derived[name] = both
        return derived | given

    def _scored_answers(self, answers: Answers) -> tuple[str, tuple[Scores, Scores]]:
        as_numbers = answers.are_numbers(self.before) or answers.are_numbers(self.after)
        both = answers.scores(self.before, as_numbers), answers.scores(self.after, as_numbers)
        return self.before.full_name("mae" if as_numbers else "accuracy"), both

    def _add_samples(
        self, name: str, ids: list[str], before: Scores, after: Scores | None, slices: list[str]
    ) -> None:
        """A row that neither side scored is left out. A score that the target lost is a NaN."""
        kept = [row for row, score in enumerate(before) if score is not None]
        if len(kept) < len(ids):
            blank = [row for row, score in enumerate(before) if score is None]
            if lacking := [row for row in blank if after and after[row] is not None]:
                place = self.before.place(lacking[0])
                raise CannotCheck(say("metrics.sample_without_score", place=place, name=name))
            self.reading.warnings.append(say("metrics.rows_unscored", name=name, rows=len(blank)))
        if not kept:
            return
        by_slice = {by: [self.before[by].ids[row] for row in kept] for by in slices}
        expected = Samples({ids[row]: or_nan(before[row]) for row in kept}, by_slice)
        self.reading.baseline.values[name] = expected
        if after is not None:
            actual = Samples({ids[row]: or_nan(after[row]) for row in kept})
            self.reading.target.values[name] = actual
            if self.tables.rows.kind == "unsure":
                self._doubt_the_rows(name, expected, actual)

    def _doubt_the_rows(self, name: str, expected: Samples, actual: Samples) -> None:
        """Where no row fell by much, it does not matter what the rows are."""

        def flags(role: str) -> str:
            return " ".join(
                f"--column {key}={role}" for key in self.tables.rows.key or [names.POSITION]
            )

        before, after = (np.array(list(each.scores.values())) for each in (expected, actual))
        rises = self.tables.options.gate.direction(name)
        drops = losses(before, after, rises is not False)
        drops = np.abs(drops) if rises is None else drops
        if not names.is_cost(name) and (fell := drops > NOTABLE_DROP * np.abs(before)).any():
            self.reading.doubts.append(
                say(
                    "metrics.samples_or_tasks",
                    name=name,
                    row=list(expected.scores)[int(np.where(fell, drops, 0).argmax())],
                    as_samples=flags("id"),
                    as_tasks=flags("task"),
                    keys=self.tables.key_text(),
                )
            )
