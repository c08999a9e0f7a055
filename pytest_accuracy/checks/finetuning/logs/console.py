"""Logs of one record a line: the Trainer's console, MindSpore, MindFormers and Megatron.

Lines of any other kind are passed over, since these files hold whatever else the job printed.
"""

from __future__ import annotations

import math
import re
from collections.abc import Iterator
from pathlib import Path

from pytest_accuracy.checks.finetuning.logs.log import Record
from pytest_accuracy.files.documents import read_lines
from pytest_accuracy.messages import say

# No record is this long, and the bound keeps the patterns below quick.
LONGEST_RECORD = 4000
NUMBER = r"[-+]?(?:\d+(?:\.\d*)?|\.\d+)(?:e[-+]?\d+)?|nan\b|[-+]?inf(?:inity)?\b"
QUOTED_PAIR = re.compile(
    rf"""["']([\w/ .@-]{{1,60}})["']\s*:\s*(?:np\.float\d+\(|["'])?({NUMBER})["')]?\s*[,}}]""", re.I
)
# "loss: 1.2", "loss is 1.2", "loss=1.2", "step:[  40/ 500]", "Step 40".
BARE_PAIR = re.compile(
    r"\b((?:(?:train|training|eval|val|valid|validation|test|grad|global|learning) )?"
    rf"[a-z][\w/]{{0,40}})(?:\s*[:=]| is|(?<=step)|(?<=epoch)|(?<=iter))\s*\[?\s*({NUMBER})",
    re.I,
)
MEGATRON_STEP = re.compile(r"\biteration\s+(\d+)")
MEGATRON_FIELD = re.compile(rf"\s*([^:]+):\s*({NUMBER})\s*", re.I)
PROGRESS_BAR = re.compile(r"\| *(\d+)/(\d+) \[")
# "Loading checkpoint shards: 50%|". The Trainer's own bar has no title.
TITLED_BAR = re.compile(r"[^\W\d]\S{0,40}: +\d+%\|")

Values = dict[str, object]


def read_console(path: Path) -> Iterator[Record]:
    position: Values = {}
    bar_total = None
    for number, whole_line in read_lines(path):
        line = whole_line[-LONGEST_RECORD:]
        # The Trainer prints no step, but its progress bar does. Evaluation has bars of its own.
        if (bar := PROGRESS_BAR.search(line)) and not TITLED_BAR.search(line):
            bar_total = bar_total or bar[2]
            if bar[2] == bar_total:
                position = {"step": float(bar[1])}
            line = line[bar.end() :].partition("]")[2]
        values = _values(line)
        # Evaluation belongs to the last training step. A mean loss between steps belongs to none.
        if "loss" in values and not bar_total:
            own: Values = {key: values[key] for key in ("step", "epoch") if key in values}
            if position and not own and "nan_steps" not in values:
                continue
            position = own or position
        if values:
            yield say("common.at_line", path=path, line=number), position | values


def _values(line: str) -> Values:
    if "loss is NAN or INF" in line:
        # MindSpore raises in place of printing the loss. Its traceback quotes the source as well.
        return {} if "raise " in line else _bare_pairs(line) | {"nan_steps": 1.0}
    if "|" in line and (step := MEGATRON_STEP.search(line)):
        return _megatron(line) | {"step": float(step[1])}
    if "{" in line and (pairs := QUOTED_PAIR.findall(line)):
        prefix = "eval_" if "Eval result" in line else ""
        return {prefix + key: float(value) for key, value in pairs}
    if "loss" not in line.lower():
        return {}
    values = _bare_pairs(line)
    if "overflow cond" in line:
        values["overflow_cond"] = "overflow cond: True" in line
    return values


def _bare_pairs(line: str) -> Values:
    return {key.lower(): float(value) for key, value in BARE_PAIR.findall(line)}


def _megatron(line: str) -> Values:
    if " on test set" in line:
        return {}
    prefix = "eval " if "validation loss" in line else ""
    fields = (MEGATRON_FIELD.fullmatch(part) for part in line.split("|"))
    values: Values = {prefix + field[1]: float(field[2]) for field in fields if field}
    # The loss is left out when every iteration since the last line was skipped.
    if values.get("number of nan iterations"):
        values.setdefault("lm loss", math.nan)
    return values
