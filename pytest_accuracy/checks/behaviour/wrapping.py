"""What a response holds once its wrapping is taken off."""

from __future__ import annotations

import re
import textwrap
from collections.abc import Iterator
from itertools import takewhile

from pytest_accuracy.checks.behaviour.cases import Case
from pytest_accuracy.messages import say

_FENCE = re.compile(r"```[\w+-]*[ \t]*\n(.*?)(?:\n?[ \t]*```|\Z)", re.DOTALL)
_ANSWER = re.compile(r"answer\s*(?:is\b:?|:)\s*(.+)", re.IGNORECASE)
_HEDGE = re.compile(r"\b(not|or|never|either)\b|n't", re.IGNORECASE)
_DECORATION = " \t\r\n\"'`*“”‘’「」"


def _after_echo(response: str, prompt: str) -> str | None:
    """The paragraph that follows, where a response starts by repeating lines of the prompt."""
    asked = {line.strip() for line in prompt.splitlines()} | {""}
    lines = response.splitlines()
    echoed = list(takewhile(lambda line: line.strip() in asked, lines))
    rest = "\n".join(takewhile(str.strip, lines[len(echoed) :]))
    return rest if rest and any(map(str.strip, echoed)) else None


def unwrap(response: str, prompt: str = "") -> str:
    """The bare answer, found without knowing what is expected, as a product could."""
    fence = _FENCE.search(response)
    if rest := _after_echo(fence[1] if fence else response, prompt):
        return rest
    if fence:
        return fence[1]
    if answers := _ANSWER.findall(response):
        response = answers[-1]
    return response.strip(_DECORATION).rstrip(".。!").strip(_DECORATION)


def readings(response: str, case: Case) -> Iterator[tuple[str, str]]:
    """Each more lenient reading of a response, with the habit that makes it necessary."""
    yield say("behaviour.whitespace"), response.strip()
    bare = unwrap(response)
    yield say("behaviour.code_fence") if "```" in response else say("behaviour.quotes"), bare
    yield say("behaviour.echo"), unwrap(response, case.prompt)
    starts = [index for index in map(response.find, "{[") if index >= 0]
    if starts:
        end = max(map(response.rfind, "}]")) + 1
        yield say("behaviour.text_around_json"), response[min(starts) : end]
    if len(names := set(re.findall(r"\b[A-Za-z]+_\w+", response))) == 1 and case.tools:
        yield say("behaviour.sentence_around"), names.pop()
    expected = case.expected
    if expected is None:
        return
    for text in (response, bare):
        if text.split() == expected.split():
            is_code = textwrap.dedent(expected) != expected or "\n" in expected.strip()
            habit = say("behaviour.other_indentation" if is_code else "behaviour.other_spacing")
            yield habit, expected
    if bare.casefold() == expected.casefold():
        yield say("behaviour.other_capitals"), expected
    sentence = re.split(r"(?<=[.!。])\s|\n", response.strip(), maxsplit=1)[0]
    words = unwrap(sentence).split()
    ending = " ".join(words[-max(len(expected.split()), 1) :]).strip(_DECORATION)
    # A sentence that repeats the question, or offers a choice, has not given the answer.
    if not _HEDGE.search(sentence) and (len(words) == 1 or sentence not in case.prompt):
        yield say("behaviour.sentence_around"), ending
