"""Generated text side by side, and the logits' error at each step."""

from __future__ import annotations

from pytest_accuracy.report import blocks as b
from pytest_accuracy.report.labels import Labels
from pytest_accuracy.report.panels import compare
from pytest_accuracy.results.causes import Figure
from pytest_accuracy.results.generation import Continuation, Fork, Generation, Tokens
from pytest_accuracy.results.text import figure

MOST_PROMPTS = 20


def sections(check: Generation, t: Labels) -> list[b.Section]:
    if not check.continuations:
        return []
    blocks: list[b.Block] = []
    if check.settings:
        rows = [
            [b.Name(each.name), b.Name(each.baseline), b.Name(each.target)]
            for each in check.settings
        ]
        headers = [t("Setting"), t("Baseline"), t("Target")]
        blocks.append(b.Table(headers, rows, t("Decoding settings that differ")))
    diverged_first = sorted(enumerate(check.continuations), key=lambda entry: not entry[1].fork)
    for position, (number, each) in enumerate(diverged_first[:MOST_PROMPTS]):
        body = _continuation(each, check.cache_limit, t)
        blocks.append(b.Section(t("Prompt {n}", n=number), body, folded=position > 0))
    layers = compare.sections(check.comparison, t) if check.comparison else []
    return [b.Section(t("Generated text"), blocks), *layers]


def _continuation(each: Continuation, limit: Figure, t: Labels) -> list[b.Block]:
    before, after = each.baseline_prompt, each.target_prompt
    blocks: list[b.Block] = [b.Code(before.text)]
    if before.ids != after.ids:
        blocks = [
            b.TextPair(before.text, after.text, title=t("Prompt as the model sees it")),
            _ids(before, after, "bad", t),
        ]
    blocks += _generated(each, t)
    if each.fork:
        blocks.append(_fork(each.fork, t))
    series = [
        b.Series(name, errors)
        for name, errors in (
            (t("Teacher forcing"), each.forced_errors),
            (t("Target, cached against uncached"), each.target_cache_errors),
            (t("Baseline, cached against uncached"), each.baseline_cache_errors),
        )
        if any(error != 0 for error in errors)
    ]
    if series:
        if each.target_cache_errors:
            ceiling = [limit] * len(each.target_cache_errors)
            series.append(b.Series(t("Limit for cached steps"), ceiling, style="limit"))
        marks = [b.Mark(each.fork.step, t("First differing token"))] if each.fork else []
        title, x_label = t("Error of the logits"), t("New token")
        blocks.append(b.LineChart(series, title=title, x_label=x_label, log=True, marks=marks))
    return blocks


def _generated(each: Continuation, t: Labels) -> list[b.Block]:
    """The tokens decide what is marked. Equal ones may read differently, and others alike."""
    baseline, target = each.baseline, each.target
    tone: b.Tone | None = None
    if baseline.ids != target.ids:
        tone = "warn" if each.fork and each.fork.kind == "near_tie" else "bad"
    texts = b.TextPair(baseline.text, target.text, title=t("Continuation"), tone=tone)
    if tone and baseline.text == target.text:
        return [texts, _ids(baseline, target, tone, t)]
    if not tone and baseline.text != target.text:
        return [texts, b.Text(t("The tokens are equal. The tokenizers decode them differently."))]
    return [texts]


def _ids(baseline: Tokens, target: Tokens, tone: b.Tone, t: Labels) -> b.TextPair:
    return b.TextPair(str(baseline.ids), str(target.ids), title=t("Token ids"), tone=tone)


def _fork(fork: Fork, t: Labels) -> b.Facts:
    is_tie = fork.kind == "near_tie"
    return b.Facts(
        {
            t("First differing token"): fork.step,
            t("Baseline"): b.Name(fork.baseline),
            t("Target"): b.Name(fork.target),
            t("Baseline's lead"): None if fork.lead is None else figure(fork.lead),
            t("Gap in logits"): None if fork.noise is None else figure(fork.noise),
            t("Outcome"): b.Badge(t("near-tie"), "warn")
            if is_tie
            else b.Badge(t("real fault"), "bad"),
        }
    )
