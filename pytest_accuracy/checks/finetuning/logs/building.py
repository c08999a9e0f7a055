"""Makes a log of a file's records, whatever format they came in."""

from __future__ import annotations

import math
from array import array
from collections import defaultdict
from collections.abc import Iterable, Mapping
from contextlib import suppress
from pathlib import Path

import numpy as np

from pytest_accuracy.checks.finetuning.logs.axis import Axis, in_order
from pytest_accuracy.checks.finetuning.logs.blanks import (
    EPOCH,
    STEP,
    VALUE,
    Points,
    with_lost_values,
)
from pytest_accuracy.checks.finetuning.logs.log import Log, Record, Series
from pytest_accuracy.checks.finetuning.logs.names import (
    CLOCKS,
    SPELLINGS,
    STEPS,
    WHOLE_LOSSES,
    Naming,
    is_held_out,
    is_loss,
)
from pytest_accuracy.checks.finetuning.metric_names import as_share
from pytest_accuracy.errors import CannotCheck
from pytest_accuracy.files.documents import parse_number
from pytest_accuracy.messages import say
from pytest_accuracy.numerics.thresholds import FEWEST_LOSSES

MOST_SERIES = 200
LARGEST_STEP = 2**53


def _floats() -> array[float]:
    return array("d")


def build_log(path: Path, records: Iterable[Record], naming: Naming) -> Log:
    gathered = _Gathered(path, naming)
    for index, (line, record) in enumerate(records):
        # The Trainer's closing row holds the mean loss of the whole run, not a point on the curve.
        if record.get("train_runtime") in (None, ""):
            gathered.add(index, line, record)
    tables, sources = gathered.tables(), gathered.sources
    # Scores on the test split serve where there is no validation split.
    if not any(name.startswith("eval_") for name in tables):
        for name in [name for name in tables if name.startswith("test_")]:
            _rename(name, name.replace("test_", "eval_", 1), tables, sources)
    training = _commonest(tables, [n for n in tables if is_loss(n) and not is_held_out(n)])
    whole = next((name for name in WHOLE_LOSSES if name in training), None)
    if training:
        _rename(whole or training[0], "loss", tables, sources)
    # With several evaluation sets, each loss carries its set's name.
    held_out = _commonest(tables, [n for n in tables if is_loss(n) and n.startswith("eval_")])
    if held_out and "eval_loss" not in held_out:
        _rename(held_out[0], "eval_loss", tables, sources)
    log = _on_one_axis(path, tables, gathered.step_name == "position")
    log.further_losses = [] if whole else [name for name in training[1:] if name in log.series]
    log.sources = sources
    log.skipped = {key: np.array(values) for key, values in gathered.skipped.items()}
    return log


def _commonest(tables: dict[str, Points], names: list[str]) -> list[str]:
    """A setting or a closing summary may be called a loss too, but is not logged as often."""
    most = max((len(tables[name]) for name in names), default=0)
    return [name for name in names if 2 * len(tables[name]) >= most]


def _rename(old: str, new: str, tables: dict[str, Points], sources: dict[str, str]) -> None:
    if old != new:
        if new in tables:
            _rename(new, f"{new}_summary", tables, sources)
        tables[new], sources[new] = tables.pop(old), sources.pop(old)


class _Gathered:
    def __init__(self, path: Path, naming: Naming) -> None:
        self._path, self._naming = path, naming
        self._points: dict[str, array[float]] = defaultdict(_floats)
        self._blanks: dict[tuple[str, frozenset[str]], array[float]] = defaultdict(_floats)
        self._beside: dict[str, set[str]] = defaultdict(set)
        """For each loss, all that its rows hold."""
        self.sources: dict[str, str] = {}
        self.skipped: dict[str, array[float]] = {}
        self.step_name: str | None = None

    def add(self, index: int, line: int, record: Mapping[str, object]) -> None:
        values: dict[str, float] = {}
        blanks, held = [], set()
        for key, value in record.items():
            name = self._naming(key)
            number = self._number(name, key, value, line)
            if name and number is not None:
                values.setdefault(name, number)
                self.sources.setdefault(name, key)
            elif name and is_loss(name):
                blanks.append(name)
            elif not name and (key in self.skipped or len(self.skipped) < MOST_SERIES):
                self.skipped.setdefault(key, _floats()).extend([] if number is None else [number])
            if number is not None and name not in CLOCKS:
                held.add(name or key)
        # A damaged line may hold any number where its step should be.
        values = {n: v for n, v in values.items() if n not in CLOCKS or abs(v) < LARGEST_STEP}
        step_name = next((name for name in STEPS if name in values), None)
        clock = (values[step_name] if step_name else math.nan, values.get("epoch", math.nan), index)
        for name, number in values.items():
            if name not in STEPS and (name in self._points or len(self._points) < MOST_SERIES):
                self._points[name].extend(
                    (
                        *clock,
                        as_share(name, number)
                        if is_held_out(name) or name.startswith("train_")
                        else number,
                    )
                )
                if is_loss(name):
                    self._beside[name] |= held
                    self.step_name = self.step_name or step_name
        for name in blanks:
            self._blanks[name, frozenset(held)].extend((*clock, math.nan))

    def _number(self, name: str | None, key: str, value: object, line: int) -> float | None:
        if isinstance(value, list) and len(value) == 1:
            value = value[0]
        if isinstance(value, str | int | float):
            with suppress(ValueError, OverflowError):
                return float(value)
        # Any key may start with "eval", such as one that names the data set.
        if not name or value in (None, "", "No log") or isinstance(value, list | dict):
            return None
        try:
            return parse_number(
                value, say("common.at_line", path=self._path, line=line) + f", {key}"
            )
        except CannotCheck:
            if name in SPELLINGS or name in (*WHOLE_LOSSES, "eval_loss") or name in self._points:
                raise
            return None

    def tables(self) -> dict[str, Points]:
        tables = {name: np.array(flat).reshape(-1, 4) for name, flat in self._points.items()}
        for name, beside in self._beside.items():
            alike = [
                flat for (of, held), flat in self._blanks.items() if of == name and held <= beside
            ]
            if alike:
                blank = np.concatenate(alike).reshape(-1, 4)
                tables[name] = with_lost_values(tables[name], blank, not is_held_out(name))
        if self.step_name:
            self.sources["step"] = self.sources[self.step_name]
        return tables


def _on_one_axis(path: Path, tables: dict[str, Points], is_position: bool) -> Log:
    leading = tables.get("loss", tables.get("eval_loss", np.empty((0, 4))))
    steps = leading[np.isfinite(leading[:, STEP])]
    if len(steps) >= FEWEST_LOSSES and len(np.unique(steps[:, STEP])) == 1:
        if is_position:  # Then it was no position, but a batch's size or a rank.
            for table in tables.values():
                table[:, STEP] = math.nan
        elif not (np.diff(steps[:, EPOCH]) == 1).any():
            raise CannotCheck(
                say("finetuning.one_step", path=path, losses=len(steps), step=steps[0, STEP])
            )
    axis = Axis(leading)
    log = Log(path, {}, axis.unit)
    for name, table in tables.items():
        if name == "loss" and axis.unit == "step":
            # A mean between steps belongs to none of them, but a NaN in it counts.
            is_placed = np.isfinite(table[:, STEP])
            counts = is_placed | (~np.isfinite(table[:, VALUE]) & (np.cumsum(is_placed) > 0))
            log.without_step, table = int((~counts).sum()), table[counts]
        places, values, replaced = in_order(axis.of(table), table[:, VALUE], name == "loss")
        log.series[name] = Series(places, values)
        if name == "loss":
            log.replaced = replaced
    return log
