"""Logs that are JSON, JSON Lines or CSV."""

from __future__ import annotations

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from pytest_accuracy.checks.finetuning.logs.log import Record
from pytest_accuracy.checks.finetuning.logs.names import CLOCKS, TRACKER_RUN, Naming, is_loss
from pytest_accuracy.checks.finetuning.metric_names import HELD_OUT
from pytest_accuracy.errors import CannotCheck
from pytest_accuracy.files.documents import (
    is_json_lines,
    leaves,
    read_csv,
    read_json,
    read_jsonl,
    read_lines,
)
from pytest_accuracy.messages import say

SUFFIXES = (".json", ".jsonl", ".ndjson", ".csv", ".tsv")
_NAME_KEYS = ("key", "tag", "metric", "name", "metric_name")
_SPLIT_KEYS = ("split", "phase", "mode", "stage", "set", "subset", "type")
Row = dict[str, Any]


class SeveralRuns(CannotCheck):
    """The file is a log, and the user has to choose a run in it."""


def read_table(path: Path, naming: Naming) -> Iterator[Record]:
    if path.suffix.lower() in (".csv", ".tsv"):
        rows = _of_one_run(path, read_csv(path), naming)
    else:
        rows = _json_lines(path) if is_json_lines(path) else _json_rows(path, naming)
    for number, row in rows:
        yield number, _by_split(_wide(dict(leaves(row))), naming)


def _wide(row: Row) -> Row:
    """Some trackers export one row for each value, with the series' name in a column."""
    if "value" not in row:
        return row
    named = next((key for key in _NAME_KEYS if isinstance(row.get(key), str)), None)
    # TensorBoard exports one series to a file, and names it only in the file's name.
    if named is None and row.keys() != {"wall_time", "step", "value"}:
        return row
    rest = {key: value for key, value in row.items() if key not in (named, "value")}
    return rest | {row[named] if named else "loss": row["value"]}


def _by_split(row: Row, naming: Naming) -> Row:
    splits = (str(row[key]).lower() for key in _SPLIT_KEYS if key in row)
    if split := next((each for each in splits if each in (*HELD_OUT, "test", "evaluation")), None):
        prefix = "test_" if split == "test" else "eval_"
        is_score = {
            key for key in row if is_loss(name := naming(key) or "") or name.startswith("train_")
        }
        return {prefix * (key in is_score) + key: value for key, value in row.items()}
    return row


def _of_one_run(
    path: Path, rows: Iterator[tuple[int, Row]], naming: Naming
) -> Iterator[tuple[int, Row]]:
    """A chart's export has columns for each run in it, and for the band around each curve."""
    kept = None
    for number, row in rows:
        if kept is None:
            keys = [key for key in row if not key.endswith(("__min", "__max"))]
            losses = [key for key in keys if TRACKER_RUN in key and is_loss(naming(key) or "")]
            chosen = [key for key in losses if naming.roles.of(key)] or losses
            runs = {key.rpartition(TRACKER_RUN)[0] for key in chosen}
            if len(runs) > 1:
                raise SeveralRuns(
                    say(
                        "finetuning.several_runs",
                        path=path,
                        runs=", ".join(sorted(runs)),
                        column=chosen[0],
                    )
                )
            kept = [key for key in keys if key.rpartition(TRACKER_RUN)[0] in ("", *runs)]
        yield number, {key: row[key] for key in kept}


def _json_rows(path: Path, naming: Naming) -> Iterator[tuple[int, Row]]:
    document = read_json(path)
    state = document if isinstance(document, dict) else {"log_history": document}
    lists = {key: value for key, value in leaves(state) if isinstance(value, list) and value}
    histories = (rows for rows in lists.values() if _is_history(rows, naming))
    if history := lists.get("log_history") or next(histories, None):
        size = {"batch_size": state["train_batch_size"]} if "train_batch_size" in state else {}
        for number, row in enumerate(history, 1):
            if isinstance(row, dict):
                yield number, size | row
    else:
        yield from enumerate(_side_by_side(lists), 1)


def _is_history(rows: list[Any], naming: Naming) -> bool:
    names = [naming(key) or "" for row in rows[:20] if isinstance(row, dict) for key in row]
    return any(map(is_loss, names)) and any(name in CLOCKS for name in names)


def _side_by_side(lists: dict[str, list[Any]]) -> list[Row]:
    """A list for each series, as Keras keeps them. A shorter one is spread over the run."""
    flat = {
        key.removeprefix("history/"): v
        for key, v in lists.items()
        if not isinstance(v[0], dict | list)
    }
    rows: list[Row] = [{} for _ in range(max(map(len, flat.values()), default=0))]
    for key, values in flat.items():
        for number, value in enumerate(values, 1):
            rows[number * len(rows) // len(values) - 1][key] = value
    return rows


def _json_lines(path: Path) -> Iterator[tuple[int, Row]]:
    number = 0
    try:
        for number, row in read_jsonl(path):
            if isinstance(row, dict):
                yield number, row
    except CannotCheck:
        # A run that is still going, or was killed, ends in half a line.
        if not 0 < sum(line.endswith("\n") for _, line in read_lines(path)) <= number:
            raise
