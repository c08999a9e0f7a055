"""One name for each metric, however a file spells it."""

from __future__ import annotations

import re

from pytest_accuracy.checks.metrics.direction import higher_is_better

HELD_OUT = {"eval", "val", "valid", "validation", "dev"}
SYNONYMS = {"acc": "accuracy", "f1_macro": "macro_f1", "f1_micro": "micro_f1",
            "f1_weighted": "weighted_f1", "ppl": "perplexity"}  # fmt: skip
# Shares of 1, which files also write as percentages.
SHARES = {"accuracy", "f1", "precision", "recall", "match", "em", "auc", "consistency"}
# These come as shares or as percentages too, but are shown as they were written.
OVERLAPS = {"rouge", "rouge1", "rouge2", "rougel", "rougelsum", "bleu", "sacrebleu", "meteor"}
ERROR_RATES = {"wer", "cer"}
# Only a relative change of these means anything.
UNBOUNDED = {"loss", "perplexity", "mse", "mae", "rmse"}
# Logged beside the scores, and no measure of the model.
COUNTERS = {"num", "tokens", "samples", "step", "steps", "len", "length", "epoch", "mem", "memory"}
# What a run is judged by when it names no metric, best first.
USUAL = ("macro_f1", "f1", "weighted_f1", "micro_f1", "accuracy", "exact_match", "rougel",
         "rouge_l", "bleu", "wer", "cer", "matthews_correlation", "pearson", "mse")  # fmt: skip


def words(name: object) -> list[str]:
    return re.findall(r"[^\W_]+", str(name).lower())


def metric_name(name: object) -> str:
    """Turns "eval/F1-macro" into "macro_f1"."""
    kept = [word for word in words(name) if word not in {*HELD_OUT, "test", "score", "avg"}]
    joined = "_".join(kept or words(name))
    return SYNONYMS.get(joined, joined)


def direction(metric: str) -> int:
    """-1 if the name says that lower is better, and otherwise 1."""
    return -1 if higher_is_better(metric) is False else 1


def as_share(metric: str, value: float) -> float:
    return value / 100 if 1 < value <= 100 and SHARES.intersection(words(metric)) else value
