"""Finds the training log among a folder's files, and reads it by its format."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator, Mapping, Sequence
from itertools import chain, islice
from operator import gt
from pathlib import Path

from pytest_accuracy.checks.finetuning.logs.building import build_log
from pytest_accuracy.checks.finetuning.logs.console import read_console
from pytest_accuracy.checks.finetuning.logs.log import Log, Record
from pytest_accuracy.checks.finetuning.logs.names import CLOCKS, STEPS, Naming, is_loss
from pytest_accuracy.checks.finetuning.logs.tables import SUFFIXES as TABLE_SUFFIXES
from pytest_accuracy.checks.finetuning.logs.tables import read_table
from pytest_accuracy.checks.finetuning.logs.tensorboard import read_events
from pytest_accuracy.checks.metrics.direction import is_known
from pytest_accuracy.checks.metrics.stored.names import is_id, is_subject
from pytest_accuracy.checks.metrics.stored.table import number_in
from pytest_accuracy.errors import CannotCheck
from pytest_accuracy.files.decimal_commas import DecimalCommas
from pytest_accuracy.files.documents import is_json_lines, leaves, read_json
from pytest_accuracy.files.names import natural_order
from pytest_accuracy.messages import say

FIRST_RECORDS = 2000
DEEPEST_FOLDER = 6
MOST_FILES = 20_000
NOT_LOGS = {"data", "node_modules", "site-packages", "__pycache__"}
# The richest format first.
SURE_NAMES = [r"trainer_state\.json", r"trainer_log\.jsonl", r".*tfevents.*"]
LIKELY_NAMES = [r".*\.(log|out)", r".*(log|loss|history|metric|curve).*\.(jsonl?|[ct]sv|txt)"]


def read_log(path: Path, naming: Naming | None = None) -> Log:
    """One log file, or the log in a folder."""
    naming = naming or Naming()
    log, unreadable = first_log(log_files(path), naming) if path.is_dir() else (None, [path])
    # With no other log to go by, reading that file again raises its error.
    if log is None and unreadable:
        log = _read(unreadable[:1], naming)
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


def first_log(paths: Sequence[Path], naming: Naming) -> tuple[Log | None, list[Path]]:
    """The log, and the files before it that could not be read and may be no logs at all."""
    unreadable: list[Path] = []
    for path in paths:
        try:
            if log := _read(_same_run(path, paths), naming):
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


def _read(paths: list[Path], naming: Naming) -> Log | None:
    records = chain.from_iterable(_with_plain_numbers(path, naming) for path in paths)
    log = build_log(paths[0], records, naming)
    return log if log["loss"] or log["eval_loss"] or log["nan_steps"] else None


def _records(path: Path, naming: Naming) -> Iterator[Record]:
    if "tfevents" in path.name and path.is_file():
        return read_events(path)
    return (read_table if path.suffix.lower() in TABLE_SUFFIXES else read_console)(path, naming)


def _with_plain_numbers(path: Path, naming: Naming) -> Iterator[Record]:
    commas = DecimalCommas(
        lambda: (str(v) for _, row in _records(path, naming) for v in row.values())
    )

    def plain(key: str, value: object) -> object:
        if not isinstance(value, str):
            return value
        return commas.settle_count(value) if naming(key) in STEPS else commas.settle(value)

    for line, record in _records(path, naming):
        yield line, {key: plain(key, value) for key, value in record.items()}


def is_log(path: Path, naming: Naming) -> bool:
    """By its first records. Scores of single rows may have a loss too, but no clock that runs."""
    if path.is_dir():
        log, _ = first_log(log_files(path), naming)
        return log is not None
    if path.suffix.lower() in (".yaml", ".yml"):
        return False
    records = [record for _, record in islice(_records(path, naming), FIRST_RECORDS)]
    names = {naming(key) or "" for record in records for key in record}
    if path.suffix.lower() not in TABLE_SUFFIXES or is_surely_log(path):
        return is_surely_log(path) or "nan_steps" in names or any(map(is_loss, names))
    if len(records) < 2 or not any(map(is_loss, names)) or _has_final_scores(path):
        return False
    clocks = {str([v for key, v in record.items() if naming(key) in CLOCKS]) for record in records}
    unnamed = [key for key in records[0] if not naming(key)]
    has_row_names = any(
        is_id(key) or is_subject(key)
        for key in unnamed
        if len({str(r.get(key)) for r in records}) > 1
    )
    if has_row_names:
        return (
            len(clocks) > 1
            and not names.isdisjoint((*STEPS[:-1], "epoch"))
            and _runs_on(records, naming)
        )
    return not names.isdisjoint((*CLOCKS, "learning_rate")) or {"loss", "eval_loss"} <= names


def _runs_on(records: list[Mapping[str, object]], naming: Naming) -> bool:
    """A table of tasks may give the epoch at which each did best. That follows no order."""
    key = next(
        key for name in CLOCKS for record in records for key in record if naming(key) == name
    )
    times = [number_in(str(record.get(key))) for record in records]
    known = [time for time in times if time is not None]
    return sum(map(gt, known, known[1:])) <= len(known) // 10


def _has_final_scores(path: Path) -> bool:
    """Then a history in the same file is only how they came about."""
    is_document = path.suffix.lower() == ".json" and not is_json_lines(path)
    document = read_json(path) if is_document else None
    if not isinstance(document, dict) or "log_history" in document:
        return False
    return any(isinstance(value, float) and is_known(key) for key, value in leaves(document))
