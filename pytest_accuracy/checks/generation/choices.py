"""Causes before and after the model: the prompt's ids, the settings, the choice of a token."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from itertools import islice
from typing import Any

from pytest_accuracy.checks.generation.prompts import Vocabulary, describe_difference
from pytest_accuracy.checks.generation.trial import Trial, first_difference
from pytest_accuracy.engine.hypothesis import Fault, Finding, Hypothesis
from pytest_accuracy.engine.judging.gaps import Gap
from pytest_accuracy.engine.lab import Lab
from pytest_accuracy.engine.prove import prove
from pytest_accuracy.messages import joined, say
from pytest_accuracy.numerics.difference import logit_error
from pytest_accuracy.results.causes import Values
from pytest_accuracy.results.generation import Fork
from pytest_accuracy.results.text import figure
from pytest_accuracy.runtimes.decoding.decoder import SAMPLING, Decoder
from pytest_accuracy.runtimes.functions import differing_settings
from pytest_accuracy.traces.changes import Change


@dataclass(eq=False, kw_only=True)
class _OtherIds(Fault):
    """Its error is that of the target's first logits."""

    error_with: Callable[[list[int]], float]
    ids: list[int]

    def measure(self, changes: Sequence[Change]) -> Gap | None:
        return replace(self.gap, error=self.error_with(self.ids))


def other_ids(
    lab: Lab,
    trials: Sequence[Trial],
    decoders: tuple[Decoder, Decoder],
    both: tuple[Vocabulary, Vocabulary],
    limit: float,
) -> list[Finding]:
    if not (other := [trial for trial in trials if trial.prompt != trial.target_prompt]):
        return []
    trial, (baseline, target) = other[0], decoders
    first = trial.tokens[:1]
    expected = baseline.forced(trial.prompt, first)[0]

    def error_with(ids: list[int]) -> float:
        return logit_error(expected, target.forced(ids, first)[0])

    values = differing_settings(both[0].tokenizer, both[1].tokenizer)
    summary = describe_difference(trial.prompt, trial.target_prompt, both[0])
    if values:
        summary += say(
            "generation.tokenizers_differ", values=", ".join(value.name for value in values[:3])
        )
    hypothesis = Hypothesis(
        kind="token_ids",
        domain="data",
        summary=summary,
        hint=say("generation.tokenize_alike"),
        changes=[Change(label=say("generation.baselines_ids"))],
        is_certain=True,
        values=values,
        evidence=[say("generation.other_ids", other_count=len(other), trial_count=len(trials))],
    )
    gap = Gap("", error_with(trial.target_prompt), limit)
    fault = _OtherIds(
        lab=lab,
        stage="input",
        gap=gap,
        subject=say("generation.first_logits"),
        seconds=trial.seconds,
        error_with=error_with,
        ids=trial.prompt,
    )
    return prove(fault, [hypothesis])


def setting_differences(baseline: Decoder, target: Decoder) -> dict[str, tuple[Any, Any]]:
    """A side with no generation config has no say on the other's defaults."""
    before, after = baseline.settings(), target.settings()
    names = (before.keys() & after.keys()) | baseline.given.keys() | target.given.keys()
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
    said = joined(
        "common.semicolon",
        (
            say("generation.setting_differs", name=v.name, target=v.target, baseline=v.baseline)
            for v in values
        ),
    )
    wanted = ", ".join(f"{value.name}={value.baseline}" for value in values)
    return Hypothesis(
        kind="decoding_setting",
        domain="config",
        summary=say("generation.other_settings", words=said),
        hint=say("generation.set_settings", wanted=wanted),
        changes=[DecodeWith({name: pair[0] for name, pair in differences.items()}, label=wanted)],
        values=values,
        evidence=[say("common.full_stop", text=said)],
        **fields,
    )


def other_sampling(baseline: Decoder, target: Decoder) -> list[Hypothesis]:
    """Greedy text hides these settings, yet they change what a sampling model says."""
    differences = setting_differences(baseline, target)
    sampling = {name: pair for name, pair in differences.items() if name in SAMPLING}
    if not sampling or not any(side.settings().get("do_sample") for side in (baseline, target)):
        return []
    return [_other_settings(sampling, checks=[say("generation.nothing_sampled")])]


@dataclass(eq=False, kw_only=True)
class _OtherTokens(Fault):
    """Its error is the number of tokens from the first one that differs to the end."""

    trial: Trial
    decoder: Decoder

    def measure(self, changes: Sequence[Change]) -> Gap | None:
        given = (each.settings for each in changes if isinstance(each, DecodeWith))
        settings = {name: value for each in given for name, value in each.items()}
        return _from_fork(self.trial, self.decoder.decode(self.trial.prompt, settings).tokens)

    def tested(self, change: str, after: Gap) -> str:
        total = len(self.trial.tokens)
        if not after.is_fault:
            return say("generation.all_tokens_agree", change=change, total=total)
        step, before = (total + 1 - int(each.error) for each in (after, self.gap))
        return say("generation.diverges_later", change=change, step=step, before=before)


def _from_fork(trial: Trial, tokens: list[int]) -> Gap:
    step = first_difference(trial.tokens, tokens)
    return Gap("", 0 if step is None else len(trial.tokens) + 1 - step, 0)


def other_settings(lab: Lab, trial: Trial, baseline: Decoder, target: Decoder) -> list[Finding]:
    """Each of the baseline's settings, then all. One that only delays the fork is suspected."""
    differences = setting_differences(baseline, target)
    candidates = [{name: pair} for name, pair in differences.items()]
    guesses = [
        _other_settings(each) for each in candidates + [differences] * (len(differences) > 1)
    ]
    gap = _from_fork(trial, trial.target_tokens)
    fault = _OtherTokens(
        lab=lab,
        stage="decode",
        gap=gap,
        subject=say("generation.the_text"),
        seconds=trial.seconds,
        trial=trial,
        decoder=target,
    )
    tried = ((each, fault.tried.get(tuple(each.changes))) for each in guesses)
    delaying = (
        Finding(h, fault, after=after) for h, after in tried if after and after.error < gap.error
    )
    return prove(fault, guesses=guesses) or list(islice(delaying, 1))


def other_choice(trial: Trial, fork: Fork) -> Hypothesis:
    """What is left when the logits agree and no known setting explains the fork."""
    lengths = len(trial.target_tokens), len(trial.tokens)
    if fork.step == min(lengths):
        summary = say("generation.stops_elsewhere", lengths=lengths[0], other_lengths=lengths[1])
        hint = say("generation.compare_stopping")
    elif not trial.shown.target_cache_errors:
        summary = say("generation.unseen_loop", description=fork.describe())
        hint = say("generation.decode_greedily")
    else:
        summary = say("generation.other_choice", description=fork.describe())
        hint = say("generation.compare_loops")
    return Hypothesis(
        domain="config",
        kind="token_choice",
        summary=summary,
        evidence=[say("generation.teacher_forcing_error", forced_error=figure(trial.forced_error))],
        checks=[say("generation.no_setting_explains")],
        hint=hint,
    )
