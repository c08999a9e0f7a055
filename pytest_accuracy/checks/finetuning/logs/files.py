"""Finds the training log among a folder's files, and reads it by its format."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator, Sequence
from itertools import chain
from pathlib import Path

from pytest_accuracy.checks.finetuning.logs.console import read_console
from pytest_accuracy.checks.finetuning.logs.log import Log, Record, build_log
from pytest_accuracy.checks.finetuning.logs.tensorboard import read_events
from pytest_accuracy.errors import CannotCheck
from pytest_accuracy.files.documents import read_csv, read_json, read_jsonl, read_lines
from pytest_accuracy.files.names import natural_order
from pytest_accuracy.messages import say

DEEPEST_FOLDER = 6
MOST_FILES = 20_000
NOT_LOGS = {"data", "node_modules", "site-packages", "__pycache__"}
# The richest format first.
SURE_NAMES = [r"trainer_state\.json", r"trainer_log\.jsonl", r".*tfevents.*"]
LIKELY_NAMES = [r".*\.(log|out)", r".*(log|loss|history|metric|curve).*\.(jsonl?|[ct]sv|txt)"]


def read_log(path: Path) -> Log:
    """One log file, or the log in a folder."""
    log, unreadable = first_log(log_files(path)) if path.is_dir() else (None, [path])
    # With no other log to go by, reading that file again raises its error.
    if log is None and unreadable:
        log = _read(unreadable[:1])
    if log is None:
        raise CannotCheck(say("finetuning.no_loss", path=path))
    return log


def log_files(folder: Path) -> list[Path]:
    """The files that may be a log, the most promising first."""
    found = []
    seen = 0
    for parent, folders, names in os.walk(folder):
        deep = len(Path(parent).relative_to(folder).parts) >= DEEPEST_FOLDER
        folders[:] = [f for f in folders if not (deep or f in NOT_LOGS or f.startswith("."))]
        if (seen := seen + len(names) + 1) > MOST_FILES:
            raise CannotCheck(
                say("finetuning.too_many_files", folder=folder, most_files=MOST_FILES)
            )
        found += [Path(parent, name) for name in names if _rank(name) is not None]
    newest_first = sorted((path for path in found if path.is_file()), key=_recency, reverse=True)
    return sorted(newest_first, key=lambda path: _rank(path.name) or 0)


def _rank(name: str) -> int | None:
    patterns = enumerate(SURE_NAMES + LIKELY_NAMES)
    return next((rank for rank, pattern in patterns if re.fullmatch(pattern, name, re.I)), None)


def _recency(path: Path) -> tuple[str, bool, str]:
    """The state saved at the end of a run is newer than that of any of its checkpoints."""
    in_checkpoint = path.parent.name.startswith("checkpoint-")
    run = path.parent.parent if in_checkpoint else path.parent
    return natural_order(str(run)), not in_checkpoint, natural_order(str(path))


def first_log(paths: Sequence[Path]) -> tuple[Log | None, list[Path]]:
    """The log, and the files before it that could not be read and may be no logs at all."""
    unreadable: list[Path] = []
    for path in paths:
        try:
            if log := _read(_same_run(path, paths)):
                return log, unreadable
        except CannotCheck:
            if is_surely_log(path):
                raise
            unreadable.append(path)
    return None, unreadable


def is_surely_log(path: Path) -> bool:
    return any(re.fullmatch(pattern, path.name, re.I) for pattern in SURE_NAMES)


def _same_run(path: Path, paths: Sequence[Path]) -> list[Path]:
    """A resumed run starts a new event file, and each split may have a folder of them."""

    def run_folder(file: Path) -> Path:
        split = file.parent.name in ("train", "validation", "eval", "val")
        return file.parent.parent if split else file.parent

    if "tfevents" not in path.name:
        return [path]
    return sorted(p for p in paths if "tfevents" in p.name and run_folder(p) == run_folder(path))


def _read(paths: list[Path]) -> Log | None:
    log = build_log(paths[0], chain.from_iterable(map(_records, paths)))
    return log if log["loss"] or log["eval_loss"] or log["nan_steps"] else None


def _records(path: Path) -> Iterator[Record]:
    if "tfevents" in path.name and path.is_file():
        return read_events(path)
    readers = {".json": _json_records, ".jsonl": _jsonl_records}
    readers |= dict.fromkeys((".csv", ".tsv"), _csv_records)
    return readers.get(path.suffix.lower(), read_console)(path)


def _json_records(path: Path) -> Iterator[Record]:
    document = read_json(path)
    state = document if isinstance(document, dict) else {"log_history": document}
    history = state.get("log_history")
    if not isinstance(history, list):
        return
    for number, row in enumerate(history, 1):
        if isinstance(row, dict):
            place = say("finetuning.at_row", path=path, number=number)
            yield place, {"batch_size": state.get("train_batch_size")} | row


def _jsonl_records(path: Path) -> Iterator[Record]:
    finished_lines = sum(line.endswith("\n") for _, line in read_lines(path))
    number = 0
    try:
        for number, row in read_jsonl(path):
            if isinstance(row, dict):
                yield say("common.at_line", path=path, line=number), row
    except CannotCheck:
        # A run that is still going, or was killed, ends in half a line.
        if not 0 < finished_lines <= number:
            raise


def _csv_records(path: Path) -> Iterator[Record]:
    for number, row in read_csv(path):
        # TensorBoard exports one series to a file, and names it only in the file's name.
        if row.keys() == {"wall_time", "step", "value"}:
            row = {"step": row["step"], "loss": row["value"]}
        place = say("common.at_line", path=path, line=number)
        yield place, {name: cell for name, cell in row.items() if cell}
