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
    """The first token at which the two sides part."""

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
        verdict = "a near-tie" if self.kind == "near_tie" else say("results.not_rounding")
        return say(
            "results.fork",
            words=words,
            verdict=verdict,
            lead=figure(self.lead),
            noise=figure(self.noise),
        )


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
        parted = [(n, each, each.fork) for n, each in enumerate(self.continuations) if each.fork]
        parted.sort(key=lambda entry: entry[2].kind == "near_tie")
        return [
            line
            for number, each, fork in parted[:2]
            for line in (
                say("results.prompt_number", number=number, description=fork.describe()),
                f"  baseline: {each.baseline.text[:160]!r}",
                f"  target:   {each.target.text[:160]!r}",
            )
        ]
