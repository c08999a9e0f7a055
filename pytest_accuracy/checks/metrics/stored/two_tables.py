"""Reads the baseline's and the target's table together.

A column that is the same in both can show no regression. One that differs is judged, or is named.
"""

from __future__ import annotations

import math
from collections.abc import Sequence

import numpy as np

from pytest_accuracy.checks.metrics.direction import higher_is_better, is_known, is_vague
from pytest_accuracy.checks.metrics.measurement import losses
from pytest_accuracy.checks.metrics.stored import names
from pytest_accuracy.checks.metrics.stored.answers import Answers, likely_answers, named_answers
from pytest_accuracy.checks.metrics.stored.metric_file import Samples
from pytest_accuracy.checks.metrics.stored.reading import Options, Reading
from pytest_accuracy.checks.metrics.stored.rows import long_form, tell_rows, widened
from pytest_accuracy.checks.metrics.stored.table import Table, is_blank
from pytest_accuracy.errors import CannotCheck
from pytest_accuracy.messages import say
from pytest_accuracy.numerics.thresholds import NOTABLE_DROP
from pytest_accuracy.results.text import count, some_of

Scores = Sequence[float | None]


class TwoTables:
    def __init__(self, before: Table, after: Table, options: Options, reading: Reading) -> None:
        before, after = widened(before), widened(after)
        self.before, self.after, self.reading = before, after, reading
        self.roles = {
            name: options.role(name, before.full_name(name))
            or ("skip" if names.is_setting(name) else None)
            for name in before.columns
        }
        self.answers, self.unlike = named_answers(before, after, self.roles)
        taken = {name for each in self.answers for name in (each.label, each.prediction)}
        free = {name: role for name, role in self.roles.items() if name not in taken}
        free[names.POSITION] = free.get(names.POSITION) or options.roles.of(names.POSITION)
        self.rows = tell_rows(before, after, free, bool(self.answers))
        self.options = options
        self.left_out: list[str] = []
        if self.rows.key and self.rows.kind != "tasks":
            self._require(self.rows.key)
            self.before, self.after = self._without_summary(before), self._without_summary(after)
        self.metrics = [n for n in free if n in before.columns and self._is_metric(n)]

    def read(self, stands_alone: bool) -> None:
        """`stands_alone` is false where the file has scores beside this table."""
        if self.rows.kind == "history" and stands_alone and not self.before.name:
            column = self.rows.key[0]
            raise CannotCheck(
                say("metrics.rows_are_not_samples", path=self.before.path, column=column)
            )
        if self.rows.kind == "history" or not (self.metrics or self.answers or stands_alone):
            self._skip()
        elif self.rows.kind == "tasks":
            self._read_tasks()
        else:
            self._read_samples(stands_alone)

    def _require(self, columns: Sequence[str]) -> None:
        if missing := [name for name in columns if name not in self.after.columns]:
            raise CannotCheck(
                say(
                    "metrics.metric_missing",
                    target=self.after.path,
                    missing=some_of(missing),
                    baseline=self.before.path,
                    present=some_of(self.after.columns),
                )
            )

    def _without_summary(self, table: Table) -> Table:
        if (last := self.rows.names(table)[-1]).lower() not in names.SUMMARY_ROWS:
            return table
        self.left_out.append(say("metrics.the_row", name=last))
        return table.without_last_row()

    def _is_metric(self, name: str) -> bool:
        if self.roles[name] or name in self.rows.key:
            return self.roles[name] == "metric"
        if not self.before[name].is_numeric or names.is_bookkeeping(name):
            return False
        if higher_is_better(self.before.full_name(name)) is not None:
            return True
        is_answer = names.may_be_labels(name) or names.may_be_predictions(name)
        return not (self.answers or is_answer or names.is_id(name) or names.is_confidence(name))

    def _skip(self) -> None:
        ours, theirs = (
            {n: c.values for n, c in t.columns.items()} for t in (self.before, self.after)
        )
        whole = self.rows.kind == "history" and self.before.name
        skipped = [self.before.name] if whole else list(map(self.before.full_name, ours))
        self.reading.describe("", skipped=skipped)
        if ours != theirs and self.rows.kind == "history":
            self.reading.warnings.append(say("metrics.history_differs", names=some_of(skipped)))
        elif ours != theirs:
            differing = (name for name in ours | theirs if ours.get(name) != theirs.get(name))
            self.reading.unjudged += map(self.before.full_name, differing)

    def _differing(self, pairs: Sequence[tuple[int, int]]) -> list[str]:
        def differs(name: str) -> bool:
            if name not in self.before.columns or name not in self.after.columns:
                return True
            ours, theirs = self.before[name].values, self.after[name].values
            return any(ours[row] != theirs[other] for row, other in pairs)

        return list(filter(differs, self.before.columns | self.after.columns))

    def _positions(self, table: Table) -> dict[str, int]:
        positions: dict[str, int] = {}
        for row, name in enumerate(self.rows.names(table)):
            if positions.setdefault(name, row) != row:
                is_task = self.rows.kind == "tasks"
                kind = "metrics.metric_repeated" if is_task else "metrics.sample_repeated"
                raise CannotCheck(say(kind, place=table.place(row), name=name))
        return positions

    def _read_tasks(self) -> None:
        self._require(self.rows.key)
        long = long_form(self.before)
        columns = [long[1]] if long and long[0] in self.rows.key else self.metrics
        is_long = bool(long and columns == [long[1]])
        ours, theirs = self._positions(self.before), self._positions(self.after)
        judged, skipped = [], []
        for column in columns:
            for task, row in ours.items():
                name = self.before.full_name(task, "" if is_long else column)
                if not task:
                    raise CannotCheck(
                        say("metrics.metric_without_name", place=self.before.place(row))
                    )
                other = theirs.get(task) if column in self.after.columns else None
                is_number = self.before[column].numbers[row] is not None
                is_score = higher_is_better(name) is not None and not is_blank(
                    self.before[column].cells[row]
                )
                is_bookkeeping = (
                    is_long and names.is_bookkeeping(name) and not self.options.role(name)
                )
                if is_bookkeeping or not (is_number or is_score):
                    skipped.append(name)
                    if (
                        other is None
                        or self.before[column].values[row] != self.after[column].values[other]
                    ):
                        self.reading.unjudged.append(name)
                    continue
                judged.append(name)
                self.reading.baseline.values[name] = _or_nan(self.before.score(column, row))
                if other is not None:
                    self.reading.target.values[name] = _or_nan(self.after.score(column, other))
        if blank := [name for name in skipped if is_known(name) and not self.options.role(name)]:
            self.reading.warnings.append(say("metrics.no_value", names=some_of(blank)))
        self.reading.unjudged += (
            self.before.full_name(task) for task in theirs if task not in ours
        )
        used = {*columns, *self.rows.key}
        pairs = [(row, theirs[task]) for task, row in ours.items() if task in theirs]
        self.reading.unjudged += (name for name in self._differing(pairs) if name not in used)
        self.reading.describe(
            say("metrics.read_tasks", rows=self.before.size, key=self._key_text()),
            metrics=judged if is_long else columns,
            skipped=[*(name for name in self.before.columns if name not in used), *skipped],
        )

    def _key_text(self) -> str:
        return ", ".join(self.rows.key) or say("metrics.position")

    def _read_samples(self, stands_alone: bool) -> None:
        ours, theirs = self._positions(self.before), self._positions(self.after)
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
        differing = self._differing(list(enumerate(order)))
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
        self._require([*labels, *predictions])
        if moved := [name for name in labels if name in differing]:
            self.reading.doubts.append(
                say("metrics.labels_moved", name=moved[0], key=self._key_text())
            )

        used = {*self.rows.key, *self.metrics, *predictions}
        slices = [n for n in self.before.columns if n not in used and self._is_slice(n, differing)]
        scored = self._scores()
        for name, (before, after) in scored.items():
            self._add_samples(name, list(ours), before, after and [after[r] for r in order], slices)
        used |= {*labels, *slices}
        self._name_what_differs([name for name in differing if name not in used])
        self.reading.describe(
            say("metrics.read_samples", rows=self.before.size, key=self._key_text()),
            labels=labels,
            predictions=predictions,
            metrics=scored,
            slices=slices,
            skipped=[*(name for name in self.before.columns if name not in used), *self.left_out],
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

        return any(self.roles[name] == "metric" or says(name) for name in self.metrics)

    def _is_bookkeeping(self, name: str) -> bool:
        if (
            self.roles.get(name)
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
        for pair in self.unlike[:1]:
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
        same = [n for n in self.before.columns if n not in differing and not self.roles[n]]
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
        if self.roles[name] not in (None, "label"):
            return self.roles[name] == "slice"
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
        expected = Samples({ids[row]: _or_nan(before[row]) for row in kept}, by_slice)
        self.reading.baseline.values[name] = expected
        if after is not None:
            actual = Samples({ids[row]: _or_nan(after[row]) for row in kept})
            self.reading.target.values[name] = actual
            if self.rows.kind == "unsure":
                self._doubt_the_rows(name, expected, actual)

    def _doubt_the_rows(self, name: str, expected: Samples, actual: Samples) -> None:
        """Where no row fell by much, it does not matter what the rows are."""

        def flags(role: str) -> str:
            return " ".join(f"--column {key}={role}" for key in self.rows.key or [names.POSITION])

        before, after = (np.array(list(each.scores.values())) for each in (expected, actual))
        rises = self.options.gate.direction(name)
        drops = np.abs(after - before) if rises is None else losses(before, after, rises)
        if not names.is_cost(name) and (fell := drops > NOTABLE_DROP * np.abs(before)).any():
            self.reading.doubts.append(
                say(
                    "metrics.samples_or_tasks",
                    name=name,
                    row=list(expected.scores)[int(np.where(fell, drops, 0).argmax())],
                    as_samples=flags("id"),
                    as_tasks=flags("task"),
                    keys=self._key_text(),
                )
            )


def _or_nan(number: float | None) -> float:
    return math.nan if number is None else number
