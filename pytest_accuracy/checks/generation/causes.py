"""Causes before and after the model: the prompt's ids, the settings, the choice of a token."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

from pytest_accuracy.checks.generation.loop_code import LoopCode
from pytest_accuracy.checks.generation.prompt_run import Baseline, PromptRun, first_difference
from pytest_accuracy.checks.generation.prompts import Vocabulary, describe_difference
from pytest_accuracy.checks.validation import with_code
from pytest_accuracy.engine.hypothesis import Fault, Finding, Hypothesis
from pytest_accuracy.engine.judging.gaps import Gap
from pytest_accuracy.engine.lab import Lab
from pytest_accuracy.engine.prove import is_proven, prove
from pytest_accuracy.messages import joined, say
from pytest_accuracy.numerics.difference import logit_error
from pytest_accuracy.results.causes import Values
from pytest_accuracy.results.text import figure
from pytest_accuracy.runtimes.decoding.decoder import SAMPLING, Decoder
from pytest_accuracy.runtimes.functions import differing_settings
from pytest_accuracy.traces.changes import Change

OFF = {"None", "False"}


@dataclass(eq=False, kw_only=True)
class _OtherIds(Fault):
    """Its error is that of the target's first logits."""

    error_with: Callable[[list[int]], float]
    ids: list[int]

    def measure(self, changes: Sequence[Change]) -> Gap | None:
        return replace(self.gap, error=self.error_with(self.ids))


def other_ids(
    lab: Lab,
    runs: Sequence[PromptRun],
    decoders: tuple[Baseline, Decoder],
    vocabularies: tuple[Vocabulary, Vocabulary],
    limit: float,
) -> list[Finding]:
    if not (other := [run for run in runs if run.prompt != run.target_prompt]):
        return []
    run, (baseline, target) = other[0], decoders
    first = run.tokens[:1]
    expected = baseline.forced(run.prompt, first)[0]

    def error_with(ids: list[int]) -> float:
        return logit_error(expected, target.forced(ids, first)[0])

    values = differing_settings(*(each.recorded or each.tokenizer for each in vocabularies))
    summary = describe_difference(run.prompt, run.target_prompt, vocabularies[0])
    if values:
        names = ", ".join(value.name for value in values[:3])
        summary += say("generation.tokenizers_differ", names=names)
    hypothesis = Hypothesis(
        kind="token_ids",
        domain="data",
        summary=summary,
        hint=say("generation.tokenize_alike"),
        changes=[Change(label=say("generation.baselines_ids"), is_fix=False)],
        is_certain=True,
        values=values,
        evidence=[say("generation.other_ids", differing=len(other), total=len(runs))],
    )
    fault = _OtherIds(
        lab=lab,
        stage="input",
        gap=Gap("", error_with(run.target_prompt), limit),
        subject=say("generation.first_logits"),
        seconds=run.seconds,
        error_with=error_with,
        ids=run.prompt,
    )
    return prove(fault, [hypothesis])


def setting_differences(baseline: Baseline, target: Decoder) -> dict[str, tuple[Any, Any]]:
    """A default in one side's generation config counts only if the other side has it too."""
    before, after = baseline.settings(), target.settings()
    # One version of a library leaves a switch unset where another says False.
    in_both = (n for n in before.keys() & after.keys() if {repr(before[n]), repr(after[n])} != OFF)
    names = {*in_both, *baseline.given, *target.given}
    pairs = {name: (before.get(name), after.get(name)) for name in sorted(names)}
    return {name: pair for name, pair in pairs.items() if pair[0] != pair[1]}


def as_values(differences: dict[str, tuple[Any, Any]]) -> list[Values]:
    return [
        Values(name=name, baseline=repr(before), target=repr(after))
        for name, (before, after) in differences.items()
    ]


@dataclass(frozen=True, eq=False)
class DecodeWith(Change):
    settings: dict[str, Any]


def _other_settings(differences: dict[str, tuple[Any, Any]], **fields: Any) -> Hypothesis:
    values = as_values(differences)
    parts = (
        say("generation.setting_differs", name=v.name, target=v.target, baseline=v.baseline)
        for v in values
    )
    said = joined("common.semicolon", parts)
    wanted = ", ".join(f"{value.name}={value.baseline}" for value in values)
    return Hypothesis(
        kind="decoding_setting",
        domain="config",
        summary=say("generation.other_settings", differences=said),
        hint=say("generation.set_settings", wanted=wanted),
        changes=[DecodeWith({name: pair[0] for name, pair in differences.items()}, label=wanted)],
        values=values,
        evidence=[say("common.full_stop", text=said)],
        **fields,
    )


def other_sampling(baseline: Baseline, target: Decoder) -> list[Hypothesis]:
    """Greedy text hides these settings, yet they change what a sampling model says."""
    differences = setting_differences(baseline, target)
    sampling = {name: pair for name, pair in differences.items() if name in SAMPLING}
    if not sampling or not any(side.settings().get("do_sample") for side in (baseline, target)):
        return []
    return [_other_settings(sampling, checks=[say("generation.nothing_sampled")])]


@dataclass(eq=False, kw_only=True)
class _OtherTokens(Fault):
    """Its error is the number of tokens from each prompt's first wrong one to its end."""

    runs: Sequence[PromptRun]
    decoder: Decoder

    def measure(self, changes: Sequence[Change]) -> Gap | None:
        given = (each.settings for each in changes if isinstance(each, DecodeWith))
        settings = {name: value for each in given for name, value in each.items()}
        decoded = (self.decoder.decode(run.prompt, settings).tokens for run in self.runs)
        return _wrong_tokens(self.runs, decoded)

    def tested(self, change: str, after: Gap) -> str:
        if after.is_fault:
            return say(
                "generation.diverges_later", change=change, now=after.error, before=self.gap.error
            )
        total = sum(len(run.tokens) for run in self.runs)
        return say("generation.all_tokens_agree", change=change, total=total)


def _wrong_tokens(runs: Sequence[PromptRun], decoded: Iterable[list[int]]) -> Gap:
    wrong = 0
    for run, tokens in zip(runs, decoded, strict=True):
        if (step := first_difference(run.tokens, tokens)) is not None:
            wrong += max(len(run.tokens) - step, 1)  # The target may only go on for longer.
    return Gap("", wrong, 0, "tokens")


def other_tokens(loop: LoopCode, models_agree: bool) -> list[Finding]:
    """Tries each of the baseline's settings, then all of them, on every prompt but the near-ties.

    A setting that only delays the divergence is suspected.
    """
    lab, decoders = loop.lab, loop.decoders
    runs = [each for each in loop.runs if each.fork is None or each.fork.kind == "fault"]
    differences = setting_differences(*decoders)
    guesses = [_other_settings({name: pair}) for name, pair in differences.items()]
    if len(differences) > 1:
        guesses.append(_other_settings(differences))
    fault = _OtherTokens(
        lab=lab,
        stage="decode",
        gap=_wrong_tokens(runs, (run.target_tokens for run in runs)),
        subject=say("generation.the_text"),
        seconds=sum(run.seconds for run in runs),
        runs=runs,
        decoder=decoders[1],
    )
    found = prove(fault, guesses=guesses, otherwise=partial(_other_choice, runs))
    if is_proven(found):
        return found
    for guess in guesses:
        if (after := fault.tried.get(tuple(guess.changes))) and after.error < fault.gap.error:
            return [Finding(guess, fault, after=after)]
    if not models_agree:
        return []
    with lab.contained():
        in_code = loop.in_choice()
        return [with_code(each, in_code) for each in found]
    return found


def _other_choice(runs: Sequence[PromptRun], obstacle: str | None) -> Hypothesis:
    """What is left when the logits agree and no known setting explains the divergence."""
    run, fork = next((each, each.fork) for each in runs if each.fork)
    lengths = len(run.target_tokens), len(run.tokens)
    if fork.step == min(lengths):
        summary = say("generation.stops_elsewhere", target=lengths[0], baseline=lengths[1])
        hint = say("generation.compare_stopping")
    elif not run.shown.target_cache_errors:
        summary = say("generation.unseen_loop", description=fork.describe())
        hint = say("generation.decode_greedily")
    else:
        summary = say("generation.other_choice", description=fork.describe())
        hint = say("generation.compare_loops")
    return Hypothesis(
        domain="config",
        kind="token_choice",
        summary=summary,
        evidence=[say("generation.teacher_forcing_error", error=figure(run.forced_error))],
        checks=[obstacle or say("generation.no_setting_explains")],
        hint=hint,
    )
