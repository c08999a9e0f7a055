"""The baseline's and the target's table, with what their rows and columns are taken to be."""

from __future__ import annotations

import math
from collections.abc import Sequence

from pytest_accuracy.checks.metrics.direction import higher_is_better
from pytest_accuracy.checks.metrics.stored import names
from pytest_accuracy.checks.metrics.stored.answers import named_answers
from pytest_accuracy.checks.metrics.stored.reading import Options, Reading
from pytest_accuracy.checks.metrics.stored.rows import tell_rows, widened
from pytest_accuracy.checks.metrics.stored.table import Table
from pytest_accuracy.errors import CannotCheck
from pytest_accuracy.messages import say
from pytest_accuracy.results.text import some_of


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
            self.require(self.rows.key)
            self.before, self.after = self._without_summary(before), self._without_summary(after)
        self.metrics = [n for n in free if n in before.columns and self._is_metric(n)]

    def require(self, columns: Sequence[str]) -> None:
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

    def skip(self) -> None:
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

    def differing(self, pairs: Sequence[tuple[int, int]]) -> list[str]:
        def differs(name: str) -> bool:
            if name not in self.before.columns or name not in self.after.columns:
                return True
            ours, theirs = self.before[name].values, self.after[name].values
            return any(ours[row] != theirs[other] for row, other in pairs)

        return list(filter(differs, self.before.columns | self.after.columns))

    def positions(self, table: Table) -> dict[str, int]:
        positions: dict[str, int] = {}
        for row, name in enumerate(self.rows.names(table)):
            if positions.setdefault(name, row) != row:
                is_task = self.rows.kind == "tasks"
                kind = "metrics.metric_repeated" if is_task else "metrics.sample_repeated"
                raise CannotCheck(say(kind, place=table.place(row), name=name))
        return positions

    def key_text(self) -> str:
        return ", ".join(self.rows.key) or say("metrics.position")


def or_nan(number: float | None) -> float:
    return math.nan if number is None else number
