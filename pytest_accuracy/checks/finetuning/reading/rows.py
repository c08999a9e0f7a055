"""One pass over a data file: its counts, a fingerprint of each input, and a bounded sample."""

from __future__ import annotations

import hashlib
import json
import random
import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

from pytest_accuracy.checks.finetuning.reading.fields import as_text
from pytest_accuracy.checks.finetuning.reading.scores import MOST_CLASSES
from pytest_accuracy.checks.finetuning.reading.spellings import plain, usual_spellings
from pytest_accuracy.checks.finetuning.reading.task import Task
from pytest_accuracy.errors import CannotCheck
from pytest_accuracy.files.documents import read_csv, read_json, read_jsonl
from pytest_accuracy.messages import say

SAMPLE_SIZE = 4000
LONGEST_TEXT = 1000
MOST_FINGERPRINTS = 2_000_000
MOST_EXAMPLES = 200
INPUT_KEYS = ("instruction", "prompt", "context", "question", "input", "text", "content", "entity",
              "sentence", "sentence1", "sentence2", "premise", "hypothesis")  # fmt: skip
ANSWER_KEYS = ("label", "output", "response", "completion", "answer", "chosen", "target",
               "sentiment", "intent", "category", "class")  # fmt: skip
TURN_KEYS = ("messages", "conversations")


class Row(NamedTuple):
    line: int
    text: str
    label: str | None
    fingerprint: int


@dataclass
class Split:
    name: str
    """The file's path in the run's folder."""
    size: int = 0
    labels: Counter[str] = field(default_factory=Counter)
    """Empty where the answers are free text."""
    sample: list[Row] = field(default_factory=list)
    first_seen: dict[int, tuple[int, str | None]] = field(default_factory=dict)
    """The line and the label with which each input first appears."""
    repeats: Counter[int] = field(default_factory=Counter)
    contradicted: int = 0
    contradictions: list[Row] = field(default_factory=list)
    """Rows whose input appeared before with another label."""
    formats: Counter[str] = field(default_factory=Counter)
    format_lines: dict[str, list[int]] = field(default_factory=lambda: defaultdict(list))

    def add(self, row: Row, form: str, rng: random.Random) -> None:
        self.size += 1
        self.formats[form] += 1
        if self.formats[form] <= MOST_EXAMPLES:
            self.format_lines[form].append(row.line)
        if row.label is not None and len(self.labels) <= MOST_CLASSES:
            self.labels[row.label] += 1
        if not row.text:
            return
        if row.fingerprint in self.first_seen:
            self.repeats[row.fingerprint] += 1
            if self.first_seen[row.fingerprint][1] != row.label:
                self.contradicted += 1
                if self.contradicted <= MOST_EXAMPLES:
                    self.contradictions.append(row)
        elif len(self.first_seen) < MOST_FINGERPRINTS:
            self.first_seen[row.fingerprint] = row.line, row.label
        if len(self.sample) < SAMPLE_SIZE:
            self.sample.append(row)
        elif (slot := rng.randrange(self.size)) < SAMPLE_SIZE:
            self.sample[slot] = row


def read_split(
    path: Path, name: str, task: Task, excluded: Collection[int] = (), known: Iterable[str] = ()
) -> Split:
    """`known` are the training split's labels, whose spellings the other splits take."""
    split = Split(name)
    usual = _spellings(path, task) | {plain(label): label for label in known}
    rng = random.Random(0)
    for line, record in _records(path):
        if not isinstance(record, dict):
            raise CannotCheck(say("finetuning.bad_row", path=path, line=line))
        if line not in excluded:
            layout, text, answer = _parts(record, task)
            shape, label = _read_answer(answer, task)
            if label is not None and not task.labels and usual.get(plain(label), label) != label:
                shape, label = "respelled", usual[plain(label)]
            row = Row(line, text[-LONGEST_TEXT:], label, _fingerprint(text))
            split.add(row, f"{layout}/{shape}", rng)
    if not split.size:
        raise CannotCheck(say("finetuning.no_rows", path=path))
    # Where nearly every row has an answer of its own, the task has no classes.
    most = MOST_CLASSES if task.kind == "classification" else min(MOST_CLASSES, split.size / 3)
    if len(split.labels) > most or task.kind in ("generation", "extraction"):
        split.labels.clear()
    return split


def _spellings(path: Path, task: Task) -> dict[str, str]:
    """Where the task lists its labels, any other spelling is not one of them."""
    counts: Counter[str] = Counter()
    for _, record in () if task.labels else islice(_records(path), SAMPLE_SIZE * 5):
        label = _read_answer(_parts(record, task)[2], task)[1] if isinstance(record, dict) else None
        counts.update([] if label is None else [label])
        if len(counts) > 2 * MOST_CLASSES:
            return {}
    return usual_spellings(counts)


def _records(path: Path) -> Iterator[tuple[int, Any]]:
    if path.suffix == ".json":
        rows = read_json(path)
        return enumerate(rows if isinstance(rows, list) else [None], 1)
    return read_jsonl(path) if path.suffix == ".jsonl" else read_csv(path)


def _parts(record: dict[str, Any], task: Task) -> tuple[str, str, Any]:
    """The row's layout, its input and its answer."""
    for key in TURN_KEYS:
        if isinstance(turns := record.get(key), list) and turns:
            said = [
                turn.get("content", turn.get("value"))
                for turn in turns
                if isinstance(turn, dict) and turn.get("role", turn.get("from")) != "system"
            ]
            return key, " ".join(map(as_text, said[:-1])), said[-1] if said else None
    answer_key = next((key for key in (*ANSWER_KEYS, task.label_field) if key in record), None)
    keys = [key for key in dict.fromkeys((*INPUT_KEYS, *task.inputs)) if key in record]
    keys = keys or [k for k, v in record.items() if isinstance(v, str) and "id" not in k.lower()]
    text = " ".join(as_text(record[key]) for key in keys if key != answer_key and record[key])
    return answer_key or "none", text, record.get(answer_key or "")


def _read_answer(answer: Any, task: Task) -> tuple[str, str | None]:
    """The answer's shape, and the label in it."""
    if isinstance(answer, str) and answer.lstrip().startswith(("{", "[")):
        try:
            answer = json.loads(answer)
        except (ValueError, RecursionError):
            return "broken_json", None
    if isinstance(answer, dict):
        only = next(iter(answer.values())) if len(answer) == 1 else None
        label = answer.get(task.label_field, answer.get("label", only))
        if task.label_field and task.label_field not in answer:
            return "other_json", None
        return "json", None if isinstance(label, list | dict | None) else as_text(label)
    if isinstance(answer, list):
        return "json", None
    if answer is None or not (label := as_text(answer)):
        return "empty", None
    # Whole numbers may stand for the labels in their order.
    if label not in task.labels and label.isdecimal() and len(label) < 5:
        return "plain", task.labels[int(label)] if int(label) < len(task.labels) else label
    if task.labels and label not in task.labels:
        return "unlisted", None
    return "plain", label[:200]


def _fingerprint(text: str) -> int:
    """Equal for inputs that differ only in case, width, spacing or sentence punctuation."""
    bare = re.sub(r"[\s。、\"'“”「」]+|[.,!?;:](?!\d)", "", unicodedata.normalize("NFKC", text))
    return int.from_bytes(hashlib.blake2b(bare.casefold().encode(), digest_size=8).digest(), "big")
