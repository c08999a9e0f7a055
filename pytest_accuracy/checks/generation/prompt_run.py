"""One prompt on both sides: their text, their logits, and the first token that differs."""

from __future__ import annotations

import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from pytest_accuracy.checks.generation.prompts import Vocabulary, side_by_side
from pytest_accuracy.errors import CannotCheck
from pytest_accuracy.messages import say
from pytest_accuracy.numerics.difference import centred, logit_error, relative_error
from pytest_accuracy.numerics.dtypes import Array
from pytest_accuracy.numerics.thresholds import MASKED
from pytest_accuracy.recordings.decoding import RecordedDecoder
from pytest_accuracy.results.generation import Continuation, Fork
from pytest_accuracy.runtimes.decoding.decoder import Decoded, Decoder

Baseline = Decoder | RecordedDecoder


def first_difference(baseline: Sequence[int], target: Sequence[int]) -> int | None:
    if list(baseline) == list(target):
        return None
    pairs = enumerate(zip(baseline, target, strict=False))
    return next((step for step, (a, b) in pairs if a != b), min(len(baseline), len(target)))


@dataclass
class PromptRun:
    """One prompt, decoded by both sides. The logits are not kept: a token's take megabytes."""

    prompt: list[int]
    """The baseline's ids. Both sides get these, so that a tokenizer's fault hides no other."""
    target_prompt: list[int]
    tokens: list[int]
    target_tokens: list[int]
    """What the target generates from the baseline's ids."""
    fork: Fork | None
    """Where `tokens` and `target_tokens` first differ."""
    fork_error: float
    """The error of the logits from which the target chose that token."""
    is_bit_exact: bool
    seconds: float
    shown: Continuation
    """What each side generates from its own ids, as a user would see it."""

    @property
    def forced_error(self) -> float:
        return worst(self.shown.forced_errors)


def worst(errors: Sequence[float | None]) -> float:
    return max((np.inf if error is None else error for error in errors), default=0.0)


def run_prompts(
    decoders: tuple[Baseline, Decoder],
    vocabularies: tuple[Vocabulary, Vocabulary],
    encoded: tuple[list[list[int]], list[list[int]]],
    progress: Callable[[str], None],
) -> list[PromptRun]:
    if len(encoded[0]) != len(encoded[1]):
        raise CannotCheck(say("generation.prompt_counts_differ"))
    runs = []
    for number, both in enumerate(zip(*encoded, strict=True)):
        progress(say("generation.decoding_prompt", number=number))
        runs.append(run_prompt(decoders, vocabularies, both))
    return runs


def baseline_run(baseline: Baseline, prompt: list[int]) -> tuple[Decoded, Array]:
    """What it decodes, and its logits for those tokens in one uncached pass."""
    if not (decoded := baseline.decode(prompt)).tokens:
        raise CannotCheck(say("generation.no_token"))
    if np.isnan(forced := baseline.forced(prompt, decoded.tokens)).any():
        raise CannotCheck(say("generation.baseline_nan"))
    return decoded, forced


def run_prompt(
    decoders: tuple[Baseline, Decoder],
    vocabularies: tuple[Vocabulary, Vocabulary],
    prompts: tuple[list[int], list[int]],
) -> PromptRun:
    (baseline, target), (prompt, target_prompt) = decoders, prompts
    began = time.monotonic()
    (expected, reference), actual = baseline_run(baseline, prompt), target.decode(prompt)
    seconds = time.monotonic() - began
    own = actual if target_prompt == prompt else target.decode(target_prompt)
    uncached = forced = target.forced(prompt, expected.tokens)
    if actual.logits and actual.tokens != expected.tokens:
        uncached = target.forced(prompt, actual.tokens)
    fork = _fork(expected.tokens, actual.tokens, vocabularies[0])
    fork_error = np.inf
    if fork and fork.step < min(len(expected.tokens), len(actual.tokens)):
        fork_error = _measure_fork(fork, (expected, actual), (reference, forced))
    given = side_by_side(vocabularies, prompt, target_prompt)
    generated = side_by_side(vocabularies, expected.tokens, own.tokens)
    shown = Continuation(
        baseline_prompt=given[0],
        target_prompt=given[1],
        baseline=generated[0],
        target=generated[1],
        fork=fork if own is actual else _fork(expected.tokens, own.tokens, vocabularies[0]),
        forced_errors=list(map(logit_error, reference, forced)),
        baseline_cache_errors=list(map(logit_error, reference, expected.logits)),
        target_cache_errors=list(map(logit_error, uncached, actual.logits)),
    )
    return PromptRun(
        prompt=prompt,
        target_prompt=target_prompt,
        tokens=expected.tokens,
        target_tokens=actual.tokens,
        fork=fork,
        fork_error=fork_error,
        is_bit_exact=np.array_equal(reference, forced),
        seconds=seconds,
        shown=shown,
    )


def _fork(baseline: list[int], target: list[int], vocabulary: Vocabulary) -> Fork | None:
    if (step := first_difference(baseline, target)) is None:
        return None
    names = (vocabulary.name(tokens[step : step + 1]) for tokens in (baseline, target))
    return Fork(step=step, baseline=next(names), target=next(names))


def _measure_fork(
    fork: Fork, decoded: tuple[Decoded, Decoded], forced: tuple[Array, Array]
) -> float:
    """Sets the fork's lead and noise, and returns the error of the logits there."""
    before, after = (
        centred((side.logits or logits)[fork.step][: forced[0].shape[1]])
        for side, logits in zip(decoded, forced, strict=True)
    )
    chosen, other = (side.tokens[fork.step] for side in decoded)
    if before.shape == after.shape and 0 <= other < len(before):
        with np.errstate(invalid="ignore"):
            fork.lead = float(before[chosen] - before[other])
            # Two masks of different depths are no noise, and would make any lead a near-tie.
            is_settled = (before == after) | (np.maximum(before, after) <= MASKED)
            fork.noise = float(np.where(is_settled, 0, np.abs(before - after)).max())
    return relative_error(before, after)
