"""The result of `accuracy.generate`."""

from __future__ import annotations

from typing import Literal

from msgspec import Struct

from pytest_accuracy.messages import say
from pytest_accuracy.results.causes import Figure, Values
from pytest_accuracy.results.check import Check
from pytest_accuracy.results.comparison import Comparison
from pytest_accuracy.results.text import figure


class Tokens(Struct, kw_only=True):
    ids: list[int]
    text: str
    """The ids themselves, where there is no tokenizer."""


class Fork(Struct, kw_only=True):
    """The first token at which the two sides diverge."""

    step: int
    baseline: str
    target: str
    kind: Literal["near_tie", "fault"] = "fault"
    lead: Figure = None
    """By how much the baseline's logits prefer its token to the target's."""
    noise: Figure = None
    """The largest gap between the two sides' logits at that step."""

    def describe(self) -> str:
        words = say(
            "results.token_differs", step=self.step, target=self.target, baseline=self.baseline
        )
        if self.lead is None:
            return words
        kind = "results.near_tie" if self.kind == "near_tie" else "results.not_rounding"
        return say(kind, token=words, lead=figure(self.lead), noise=figure(self.noise))


class Continuation(Struct, kw_only=True):
    """One prompt. Errors are relative L2 distances of centred logits, one for each new token."""

    baseline_prompt: Tokens
    target_prompt: Tokens
    baseline: Tokens
    target: Tokens
    fork: Fork | None = None
    forced_errors: list[Figure] = []
    """The target against the baseline, both fed the baseline's tokens."""
    baseline_cache_errors: list[Figure] = []
    target_cache_errors: list[Figure] = []
    """Each side's logits while it decoded, against its own from one uncached pass."""


class Generation(Check, kw_only=True, tag="generate"):
    continuations: list[Continuation] = []
    settings: list[Values] = []
    """The decoding settings that differ."""
    cache_limit: Figure = None
    comparison: Comparison | None = None
    """The layer-wise diagnosis under teacher forcing, or of the first wrong cached step."""

    def details(self) -> list[str]:
        diverged = [(n, each, each.fork) for n, each in enumerate(self.continuations) if each.fork]
        diverged.sort(key=lambda entry: entry[2].kind == "near_tie")
        lines = []
        for number, each, fork in diverged[:2]:
            lines.append(say("results.prompt_number", number=number, fork=fork.describe()))
            lines.append(f"  baseline: {each.baseline.text[:160]!r}")
            lines.append(f"  target:   {each.target.text[:160]!r}")
        return lines
