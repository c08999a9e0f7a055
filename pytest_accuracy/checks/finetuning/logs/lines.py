"""Reads one printed line as names with numbers, however it is punctuated."""

from __future__ import annotations

import math
import re
import unicodedata
from functools import lru_cache

from pytest_accuracy.checks.finetuning.logs.names import CLOCKS, in_english, is_loss, series_name
from pytest_accuracy.checks.metrics.direction import is_known

Values = dict[str, object]

# No record is this long, and the bound keeps the patterns below quick.
LONGEST_RECORD = 4000
NUMBER = r"[-+]?(?:(?:\d+(?:,\d+)*(?:\.\d+)*|\.\d+)(?:\.?e[-+]?\d+)?|nan\b|inf(?:inity)?\b)"
_CONTROL = re.compile(r"(?:\x1b|\\x1b|\\033|#033)\[[\d;?]*[A-Za-z]|[\x08\x00]")
# tensor(0.5, grad_fn=<...>), np.float32(0.5), Tensor(shape=[], dtype=Float32, value= 0.5).
_WRAPPED = re.compile(
    rf"<?(?:\w+\.)*(?:tensor|array|float\d*)\w*\((?:shape=[^()]*?value=)?\s*\[*\s*({NUMBER})"
    r"(?:[^()]|\([^()]*\))*\)",
    re.I,
)
_UNNAMED_TENSOR = re.compile(r"^\W*(\d+)\W+(?=tensor\([^,]*,.*grad_fn=)")
_QUOTED_KEY = re.compile(r"""["']([\w/ .@-]{1,60})["']\s*:\s*["']?""")
_LOSS_AT_STEP = re.compile(
    r"(loss)\s[^\d:=,|]{0,30}\b(step|iter(?:ation)?|epoch|batch)\s+(\d+)\s*(?:[:=]|is)", re.I
)
_WORD = r"_?[^\W\d_][\w/@-]{0,60}"
_PAIR = re.compile(
    rf"(?<![\w.])(?<!\w[/@-])(?P<name>(?:{_WORD} {{1,2}}){{0,2}}?{_WORD}?)"
    r"(?: ?\((?P<aside>[\w ]+)\))?"
    r"(?:\s*(?::=?|=>?|->|#)\s*|\s+is\s+|\s+|(?<=step)|(?<=epoch)|(?<=iter)|(?=\[))\[?\s*"
    rf"(?:(?P<number>{NUMBER})(?:\s*/\s*(?P<total>\d+))?(?P<percent> ?%)?|(?P<blank>none|null)\b)",
    re.I,
)
_BLANK_LOSS = re.compile(r"(loss\s*[:=])\s*(?=[,|;}]|$|[^\W\d][\w ]*[:=])", re.I)
_SPLIT = re.compile(
    r"(?<![\w/.\\-])(?:(train)(?:ing)?|(test)(?:ing)?|val|valid(?:ation|ating)?|eval(?:uat\w+)?|dev)"
    r"(?![\w/\\-]|\.\w)",
    re.I,
)
_NOT_PART_OF_A_NAME = {"info", "debug", "warning", "root", "at", "is", "the", "and", "with", "of"}
_NOT_A_CLOCK = {"total", "max", "per", "warmup", "num", "every", "best", "save", "log"}
_BRACKETED_EPOCH = re.compile(r"\[\s*(\d+)(?:\s*/\s*\d+)?(?:\]\s*\[|,)\s*(\d+)(?:\s*/\s*\d+)?\]")
# The surest first: a line may also start with a date or a rank.
_POSITIONS = [
    re.compile(r"[\[|(]\s*(\d+)\s*/\s*\d+(?![/\d])"),
    re.compile(r"(?<![\w/])(\d+)(?:/\s*\d+ batches|it \[)"),
    re.compile(r"^\W*(\d+)(?:\s*/\s*\d+(?![/\d]|\s\d\d:)|[:,]?\s|\])"),
]
_MEGATRON_STEP = re.compile(r"\biteration\s+(\d+)")
_MEGATRON_FIELD = re.compile(rf"\s*([^:]+):\s*({NUMBER})\s*", re.I)


def cleaned(line: str) -> str:
    """Without colours, and with full-width punctuation as ASCII."""
    line = _CONTROL.sub("", line[-LONGEST_RECORD:]).strip()
    return line if line.isascii() else in_english(unicodedata.normalize("NFKC", line))


def read_line(line: str) -> Values:
    """Numbers stay text, and a loss without a value is None."""
    if "loss is NAN or INF" in line:
        # MindSpore raises in place of printing the loss. Its traceback quotes the source as well.
        clocks = {key: value for key, value in _pairs(line).items() if series_name(key) in CLOCKS}
        return {} if "raise " in line else clocks | {"nan_steps": 1.0}
    is_megatron = "consumed samples" in line or "lm loss" in line or "number of nan" in line
    if is_megatron and "|" in line and (step := _MEGATRON_STEP.search(line)):
        return _megatron(line) | {"step": step[1]}
    if "(" in line:
        # Of what a loop prints, only the loss is a single number with a gradient.
        line = _WRAPPED.sub(r"\1", _UNNAMED_TENSOR.sub(r"step \1 loss ", line))
    line = _QUOTED_KEY.sub(lambda key: f", {key[1].replace(' ', '_').replace('.', '/')}: ", line)
    values = _pairs(_BLANK_LOSS.sub(r"\1 none ", _LOSS_AT_STEP.sub(r"\1@ \2 \3 \1:", line)))
    if "overflow cond" in line:
        values["overflow_cond"] = "overflow cond: True" in line
    return values


def _pairs(line: str) -> Values:
    values: Values = {}
    splits = [
        (word.start(), "" if word[1] else "test_" if word[2] else "eval_")
        for word in _SPLIT.finditer(line)
    ]
    rest, end = "", 0
    for pair in _PAIR.finditer(line):
        key = _key(pair["name"], pair["aside"])
        name = series_name(key) or ""
        number = pair["number"]
        if name.startswith("train_") and number and pair["total"] and number.isdecimal():
            number = repr(int(number) / (int(pair["total"]) or math.nan))  # "Accuracy: 98/100".
        # "Test set: loss 0.3, accuracy 0.9" is about the split that was last named.
        split = next((prefix for at, prefix in reversed(splits) if at < pair.start("name")), "")
        if (is_loss(name) or name.startswith("train_")) and not _SPLIT.search(
            key.replace("_", " ").replace("/", " ")
        ):
            key = split + key
        if number or is_loss(name):
            values.setdefault(
                key, number and number + "%" * bool(pair["percent"] and is_known(name))
            )
        if name:
            rest, end = rest + line[end : pair.start()] + " ", pair.end()
    return _position(rest + line[end:]) | values


@lru_cache(maxsize=4096)
def _key(name: str, aside: str | None) -> str:
    """The name runs back into whatever text came before it, so only some of its words count."""
    *before, last = name.lower().split()
    before = [word for word in before if word not in _NOT_PART_OF_A_NAME]
    if series_name(last) in CLOCKS or last == "lr":
        is_qualified = before[-1:] and before[-1] in (*_NOT_A_CLOCK, "global")
        return f"{before[-1]}_{last}" if is_qualified else last
    for word in before:
        if series_name(word) in CLOCKS and word != "batch":  # The unit in "2 s/it loss 0.5".
            before = before[before.index(word) + 1 :]
    return "_".join([*before, last, *(aside or "").lower().split()])


def _position(text: str) -> Values:
    """A count that has no name, as in "[640/60000]", "[1, 2000]" or a progress bar."""
    if both := _BRACKETED_EPOCH.search(text):
        return {"epoch": both[1], "position": both[2]}
    found = next(filter(None, (pattern.search(text) for pattern in _POSITIONS)), None)
    return {"position": found[1]} if found else {}


def _megatron(line: str) -> Values:
    if " on test set" in line:
        return {}
    prefix = "eval " if "validation loss" in line else ""
    fields = (_MEGATRON_FIELD.fullmatch(part) for part in line.split("|"))
    values: Values = {prefix + field[1]: field[2] for field in fields if field}
    # The loss is left out when every iteration since the last line was skipped.
    if str(values.get("number of nan iterations", 0)) != "0":
        values.setdefault("lm loss", math.nan)
    return values
