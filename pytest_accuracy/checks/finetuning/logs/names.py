"""Our name for each column, key or tag of a log."""

from __future__ import annotations

import re
from collections.abc import Mapping
from functools import lru_cache

from pytest_accuracy.checks.finetuning.metric_names import ERROR_RATES, HELD_OUT, metric_name, words
from pytest_accuracy.checks.metrics.direction import higher_is_better
from pytest_accuracy.files.roles import StatedRoles

ROLES = ("step", "epoch", "loss", "eval_loss", "skip")
SPELLINGS = {
    "global_step": ("global_step", "global_steps", "current_steps", "num_updates"),
    "step": ("step", "steps"),
    "iteration": ("iteration", "iterations", "iter", "iters", "it", "itr", "update"),
    "position": ("position", "batch", "batch_idx", "batch_id"),
    "epoch": ("epoch", "epochs", "ep"),
    "learning_rate": ("learning_rate", "lr"),
    "grad_norm": ("grad_norm", "global_norm", "gradient_norm"),
    "batch_size": ("batch_size", "global_batch_size"),
    "overflow": ("overflow_cond", "number_of_skipped_iterations"),
    "nan_steps": ("nan_steps", "number_of_nan_iterations"),
}
NAMES = {spelling: name for name, spellings in SPELLINGS.items() for spelling in spellings}
STEPS = ("stated_step", "global_step", "step", "iteration", "position")
"""The best first. A position, such as a batch's number, serves where nothing is called a step."""
CLOCKS = (*STEPS, "epoch")
WHOLE_LOSSES = ("loss", "total_loss", "loss_total", "loss_step", "lm_loss")
"""Where a log has one of these, its other losses are parts or averages of it."""
TRACKER_RUN = "_-_"
"""Weights & Biases exports a chart's columns as "run - train/loss"."""
_ERRORS = {*ERROR_RATES, "err", "error", "mae", "mse", "rmse"}
_ABOUT_A_LOSS = re.compile(r"scal(e|er|ing)|weight|coef\w*|lowest|min|max|every|interval|prev\w*")
_CHINESE = {
    "[损損]失(?:值|函[数數])?": "loss", "[验驗][证證]集?": "val", "[训訓][练練]集?": "train",
    "[测測][试試]集?": "test", "步[数數骤驟]": "step", "迭代(?:次[数數])?": "iter",
    "[轮輪][次数數]": "epoch", "[准準][确確]率": "accuracy", "[学學][习習]率": "lr",
}  # fmt: skip


def in_english(text: str) -> str:
    if text.isascii():
        return text
    text = re.sub(
        r"第\s*(\d+)\s*([步轮輪])",
        lambda m: f" {'step' if m[2] == '步' else 'epoch'} {m[1]} ",
        text,
    )
    for pattern, word in _CHINESE.items():
        text = re.sub(pattern, f" {word} ", text)
    return text


@lru_cache(maxsize=4096)
def series_name(key: str) -> str | None:
    """None for a key that says nothing about learning."""
    plain = re.sub(r"(?<=[a-z])(?=[A-Z][a-z])", "_", in_english(key.rpartition(TRACKER_RUN)[2]))
    parts = words(re.sub(r"(?i)(train|val|valid|test)?(loss)(?:es)?\b", r"_\1_\2", plain))
    if {"runtime", "second", "time"}.intersection(parts):
        return None
    if "best" in parts or ("loss" in parts and any(map(_ABOUT_A_LOSS.fullmatch, parts))):
        return None
    if HELD_OUT.intersection(parts) or "test" in parts:
        name = metric_name("_".join(part for part in parts if part not in ("lm", "value")))
        return f"eval_{name}" if HELD_OUT.intersection(parts) else f"test_{name}"
    # Only once: the Trainer's tag "train/train_loss" is the mean of the whole run.
    if prefix := next((part for part in parts if part in ("train", "training", "trainer")), None):
        parts.remove(prefix)
    name = "_".join(parts)
    if "loss" in parts:
        return name
    # Not a perplexity, which only repeats the loss and would hold it to a tighter limit.
    is_score = higher_is_better(name) or not _ERRORS.isdisjoint(parts)
    return NAMES.get(name) or (f"train_{metric_name(name)}" if is_score else None)


def is_held_out(name: str) -> bool:
    return name.startswith(("eval_", "test_"))


@lru_cache(maxsize=4096)
def is_loss(name: str) -> bool:
    return "loss" in name.split("_") and not name.endswith("_ppl")


class Naming:
    """What the user has said comes before what the names suggest."""

    def __init__(self, columns: Mapping[str, str] | None = None) -> None:
        self.roles = StatedRoles(columns, ROLES)
        self._names: dict[str, str | None] = {}

    def __call__(self, key: str) -> str | None:
        if key not in self._names:
            role, name = self.roles.of(key), series_name(key)
            if role:
                name = {"skip": None, "step": "stated_step"}.get(role, role)
            elif name and name in self.roles and is_loss(name):
                name = name.replace("loss", "other_loss")
            self._names[key] = name
        return self._names[key]

    def require_matches(self) -> None:
        """Once the logs have been read."""
        self.roles.require_matches(self._names)
