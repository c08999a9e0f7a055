"""What a name suggests about the values under it. The values themselves have the last word."""

from __future__ import annotations

import re

from pytest_accuracy.checks.metrics.direction import higher_is_better, is_vague, name_words

SETTINGS = ("config", "configs", "args", "hyperparameters", "params")
CLOCKS = {"epoch", "epochs", "step", "steps", "global_step", "iter", "iteration"}
METRIC_COLUMNS = ("metric", "metrics", "metric_name", "name", "key")
VALUE_COLUMNS = ("value", "score", "result")
SUMMARY_ROWS = ("total", "sum", "average", "mean", "overall")
POSITION = "row"
"""Stands for a row's place in its table, where no column names the rows."""

_IDS = {"id", "ids", "idx", "index", "uid", "uuid", "guid", "qid", "sample", "example"}
_REPLICATES = {"seed", "seeds", "fold", "run"}
_SUBJECTS = re.compile(
    r"(task|dataset|benchmark|split|class(es)?|lang|language|locale|model|subset|subject|domain|"
    r"category|categories|group)s?"
)
_LABELS = re.compile(r"labels?|true|truth|gold|gt|expected|references?|ref|targets?|y")
_PREDICTIONS = re.compile(r"y?pred\w*|guess(es)?|hyp|hypothes[ie]s|y?hat|generated|decoded")
_EITHER = re.compile(r"answers?|outputs?|responses?|actual")
_CONFIDENCE = re.compile(r"prob\w*|conf|confidences?|logits?")
# These describe a metric, and are no metric even beside its name.
_ABOUT_A_METRIC = re.compile(r"stderr|std|stdev|stddev|sem|support|threshold")
_BOOKKEEPING = re.compile(
    r"epochs?|steps?|seeds?|version|time|timestamp|date|runtime|seconds?|duration|size|flos|lr|"
    r"label|prediction|pred|length|len|samples|count|tokens"
)
_UNITS = {"s", "ms", "sec", "secs", "min", "mins", "minutes", "h"}
_PREPOSITIONS = {"per", "by", "at", "on", "for"}


def _words(name: str) -> list[str]:
    return name_words(name.rpartition("/")[2]) or [""]


def _has(kind: re.Pattern[str], name: str) -> bool:
    return any(map(kind.fullmatch, _words(name)))


def is_setting(name: str) -> bool:
    return any(part in SETTINGS for part in name.split("/"))


def is_bookkeeping(name: str) -> bool:
    """A number about the run or the data. One that names a metric is not, as "f1/DATE" shows."""
    words = _words(name)
    words = words[:-1] if words[1:] and words[-1] in _UNITS else words
    if _ABOUT_A_METRIC.fullmatch(words[-1]) and not _PREPOSITIONS.intersection(words):
        return True
    if higher_is_better(name) is not None:
        # "loss/count" and "f1/n" say over how many the metric was taken.
        return words in (["count"], ["n"], ["samples"])
    return (
        is_count(name)
        or bool(_BOOKKEEPING.fullmatch(words[-1]))
        or words[-2:] == ["learning", "rate"]
    )


def is_count(name: str) -> bool:
    """Of the samples, or of those that went right: either way, a change in it matters."""
    words = _words(name)
    return words[0] in ("n", "num") or words[-1] in ("count", "samples")


def is_replicate(name: str) -> bool:
    return name.lower() in _REPLICATES


def is_of_many(name: str) -> bool:
    """A row with a count of samples or a standard error sums up many samples, and is none."""
    words = _words(name)
    return words[-1] in ("support", "stderr", "samples", "examples") or words == ["n"]


def is_cost(name: str) -> bool:
    """It may be gated on, but does not show whether the answers are right."""
    return "latency" in _words(name)


def is_confidence(name: str) -> bool:
    return _has(_CONFIDENCE, name)


def is_id(name: str) -> bool:
    return _words(name)[-1] in _IDS or is_replicate(name)


def is_subject(name: str) -> bool:
    """A task, a language or a class: each has a score of its own, which no other makes up for."""
    words = [word for word in _words(name) if word not in ("id", "name", "code", "pair")]
    return bool(words and _SUBJECTS.fullmatch(words[-1])) and is_vague(name)


def is_by_subject(name: str) -> bool:
    """As in "per_class_f1"."""
    return _has(_SUBJECTS, name) or {"per", "label"} <= set(_words(name))


def _may_hold_answers(name: str) -> bool:
    last = _words(name)[-1]
    is_measure = is_bookkeeping(name) and last not in ("label", "prediction", "pred")
    return higher_is_better(name) is None and not is_measure


def may_be_predictions(name: str) -> bool:
    name = name.replace("/", "_")
    is_truth = _has(_LABELS, re.sub("(?i)labels?", "", name))
    is_named = _has(_PREDICTIONS, name) or (_has(_EITHER, name) and not is_truth)
    return is_named and _may_hold_answers(name)


def may_be_labels(name: str) -> bool:
    name = name.replace("/", "_")
    if "correct" in _words(name) and (_has(_EITHER, name) or _has(_LABELS, name)):
        return _words(name)[0] == "correct"  # "correct_answer", and not "answer_correct".
    is_named = _has(_LABELS, name) or _has(_EITHER, name)
    return (
        is_named
        and _may_hold_answers(name)
        and not _has(_PREDICTIONS, name)
        and not is_confidence(name)
    )
