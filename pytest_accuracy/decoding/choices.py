"""Causes before and after the model: the prompt's ids, the settings, the choice of a token."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from pytest_accuracy.decoding.decoder import SAMPLING, Decoder
from pytest_accuracy.decoding.prompts import Vocabulary, describe_difference
from pytest_accuracy.decoding.trial import Trial, first_difference, logit_error
from pytest_accuracy.errors import ModelCrashed
from pytest_accuracy.metrics.tracing.findings import cause, differing_settings
from pytest_accuracy.results.causes import Experiment, RootCause, Values
from pytest_accuracy.results.generation import Fork
from pytest_accuracy.results.text import figure


def prompt_cause(
    trials: Sequence[Trial], decoders: tuple[Decoder, Decoder], both: tuple[Vocabulary, Vocabulary]
) -> RootCause | None:
    if not (other := [trial for trial in trials if trial.prompt != trial.target_prompt]):
        return None
    trial, (baseline, target) = other[0], decoders
    first = trial.tokens[:1]
    expected = baseline.forced(trial.prompt, first)[0]
    before, after = (
        logit_error(expected, target.forced(ids, first)[0])
        for ids in (trial.target_prompt, trial.prompt)
    )
    values = differing_settings(both[0].tokenizer, both[1].tokenizer)
    summary = describe_difference(trial.prompt, trial.target_prompt, both[0])
    if values:
        summary += f" The tokenizers differ in {', '.join(value.name for value in values[:3])}."
    return cause(
        "validated" if after < before / 2 else "suspected",
        domain="data",
        stage="input",
        kind="token_ids",
        summary=summary,
        values=values,
        evidence=[f"{len(other)} of {len(trials)} prompts reach the model as other token ids."],
        checks=[
            f"With the baseline's ids the first logits' error goes from {figure(before)} to "
            f"{figure(after)}."
        ],
        experiments=[
            Experiment(change="the baseline's ids", before=before, after=after, limit=None)
        ],
        hint="Tokenize as the baseline does: the same template and the same special tokens.",
    )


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


def _setting_cause(
    differences: dict[str, tuple[Any, Any]], is_proven: bool, check: str
) -> RootCause:
    values = as_values(differences)
    said = "; ".join(f"{v.name} is {v.target} for the baseline's {v.baseline}" for v in values)
    return cause(
        "validated" if is_proven else "suspected",
        domain="config",
        stage="decode",
        kind="decoding_setting",
        summary=f"The target decodes with other settings: {said}.",
        values=values,
        evidence=[f"{said}."],
        checks=[check],
        hint=f"Set {', '.join(f'{value.name}={value.baseline}' for value in values)}.",
    )


def sampling_cause(baseline: Decoder, target: Decoder) -> RootCause | None:
    """Greedy text hides these settings, yet they change what a sampling model says."""
    differences = setting_differences(baseline, target)
    sampling = {name: pair for name, pair in differences.items() if name in SAMPLING}
    if not sampling or not any(side.settings().get("do_sample") for side in (baseline, target)):
        return None
    return _setting_cause(sampling, False, "Sampled text cannot be compared, so none was drawn.")


def setting_cause(trial: Trial, fork: Fork, baseline: Decoder, target: Decoder) -> RootCause | None:
    """Tries each of the baseline's settings alone, then all, to see if the fork moves on."""
    differences = setting_differences(baseline, target)
    candidates = [{name: pair} for name, pair in differences.items()]
    partly = None
    for candidate in candidates + [differences] * (len(differences) > 1):
        changes = {name: before for name, (before, _) in candidate.items()}
        try:
            step = first_difference(trial.tokens, target.decode(trial.prompt, changes).tokens)
        except ModelCrashed:  # The target's loop may not know the setting.
            continue
        if step is None:
            check = f"With the baseline's value all {len(trial.tokens)} tokens agree."
            return _setting_cause(candidate, True, check)
        if step > fork.step and partly is None:
            check = f"With the baseline's value the texts part at token {step}, not {fork.step}."
            partly = _setting_cause(candidate, True, check)
    return partly


def choice_cause(trial: Trial, fork: Fork) -> RootCause:
    """What is left when the logits agree and no known setting explains the fork."""
    lengths = len(trial.target_tokens), len(trial.tokens)
    if fork.step == min(lengths):
        summary = (
            f"The target stops after {lengths[0]} tokens, and the baseline after {lengths[1]}."
        )
        hint = "Compare the end tokens, the stop conditions and the length limits."
    elif not trial.shown.target_cache_errors:
        summary = f"The target's loop, whose steps could not be seen, parts: {fork.describe()}."
        hint = "Decode it greedily, calling the model once for each token, to check its cache."
    else:
        summary = f"From equal logits the target's loop makes another choice: {fork.describe()}."
        hint = "Compare what each loop does to the logits: penalties, banned tokens, sampling."
    return cause(
        "suspected",
        domain="config",
        stage="decode",
        kind="token_choice",
        summary=summary,
        evidence=[f"The logits' error under teacher forcing is {figure(trial.forced_error)}."],
        checks=["The logits agree, and no setting that the test can see explains the difference."],
        hint=hint,
    )
