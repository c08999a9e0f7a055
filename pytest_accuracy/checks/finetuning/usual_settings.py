"""The ranges in which fine-tuning settings usually lie."""

from __future__ import annotations

import re
from typing import NamedTuple

from pytest_accuracy.checks.finetuning.reading.config import Config
from pytest_accuracy.numerics.thresholds import FULL_RATES, LORA_RATES, PREFERENCE_SLOWER


class Range(NamedTuple):
    low: float
    usual: float
    high: float


EPOCHS = Range(2, 3, 5)
RANK = Range(8, 16, 32)
BATCH = Range(8, 16, 256)
DROPOUT = Range(0.05, 0.1, 0.2)
WEIGHT_DECAY = Range(0.01, 0.05, 0.1)
LORA_RATE = Range(*LORA_RATES)
FULL_RATE = Range(*FULL_RATES)
PREFERENCE_METHODS = ("dpo", "orpo", "kto", "simpo")
SMALL_MODEL = 3
"""In billions of parameters."""


def learning_rates(config: Config) -> Range:
    method = str(config.values.get("method", "")).lower()
    if config.number("lora_r") or "lora" in method:
        rates = LORA_RATE
    elif "full" in method:
        rates = FULL_RATE
    else:
        rates = Range(FULL_RATE.low, 5e-5, LORA_RATE.high)
    if method in PREFERENCE_METHODS:
        return Range(*(rate / PREFERENCE_SLOWER for rate in rates))
    return rates


def is_small(base_model: str) -> bool:
    """By the size in the name, as in "Qwen3-0.6B", or else by a word that says so."""
    if size := re.search(r"(?<![\d.])(\d{1,4}(?:\.\d+)?)([bm])(?![a-z])", base_model, re.I):
        return float(size[1]) / (1000 if size[2] in "mM" else 1) < SMALL_MODEL
    return bool(re.search("tiny|mini|small|distil", base_model, re.I))
