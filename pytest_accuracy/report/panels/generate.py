"""Generated text side by side, and the logits' error at each step."""

from __future__ import annotations

from pytest_accuracy.report.blocks import (
    Badge,
    Block,
    Facts,
    LineChart,
    Mark,
    Name,
    Section,
    Series,
    Table,
    Text,
    TextPair,
)
from pytest_accuracy.report.labels import Labels
from pytest_accuracy.report.panels import compare
from pytest_accuracy.results.causes import Figure
from pytest_accuracy.results.generation import Continuation, Fork, Generation
from pytest_accuracy.results.text import figure

MOST_PROMPTS = 20


def sections(check: Generation, t: Labels) -> list[Section]:
    if not check.continuations:
        return []
    blocks: list[Block] = []
    if check.settings:
        rows = [
            [Name(each.name), Name(each.baseline), Name(each.target)] for each in check.settings
        ]
        headers = [t("Setting"), t("Baseline"), t("Target")]
        blocks.append(Table(headers, rows, t("Decoding settings that differ")))
    parted_first = sorted(enumerate(check.continuations), key=lambda entry: not entry[1].fork)
    for position, (number, each) in enumerate(parted_first[:MOST_PROMPTS]):
        body = _continuation(each, check.cache_limit, t)
        blocks.append(Section(t("Prompt {n}", n=number), body, folded=position > 0))
    layers = compare.sections(check.comparison, t) if check.comparison else []
    return [Section(t("Generated text"), blocks), *layers]


def _continuation(each: Continuation, limit: Figure, t: Labels) -> list[Block]:
    before, after = each.baseline_prompt, each.target_prompt
    blocks: list[Block] = [Text(before.text)]
    if before.ids != after.ids:
        blocks = [
            TextPair(before.text, after.text, title=t("Prompt as the model sees it")),
            TextPair(str(before.ids), str(after.ids), title=t("Token ids")),
        ]
    blocks.append(TextPair(each.baseline.text, each.target.text, title=t("Continuation")))
    if each.fork:
        blocks.append(_fork(each.fork, t))
    series = [
        Series(name, errors)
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
            series.append(Series(t("Limit for cached steps"), ceiling, style="limit"))
        marks = [Mark(each.fork.step, t("First differing token"))] if each.fork else []
        title, x_label = t("Error of the logits"), t("New token")
        blocks.append(LineChart(series, title=title, x_label=x_label, log=True, marks=marks))
    return blocks


def _fork(fork: Fork, t: Labels) -> Facts:
    is_tie = fork.kind == "near_tie"
    return Facts(
        {
            t("First differing token"): fork.step,
            t("Baseline"): Name(fork.baseline),
            t("Target"): Name(fork.target),
            t("Baseline's lead"): None if fork.lead is None else figure(fork.lead),
            t("Gap in logits"): None if fork.noise is None else figure(fork.noise),
            t("Outcome"): Badge(t("near-tie"), "warn") if is_tie else Badge(t("real fault"), "bad"),
        }
    )
