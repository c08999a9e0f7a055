"""Lists and findings, as a diagnosis of fine-tuning words them."""

from __future__ import annotations

from collections.abc import Iterable

from pytest_accuracy.messages import listed, say
from pytest_accuracy.results.finetuning import Finding, Text

MOST_LISTED = 12


def listing(items: Iterable[object]) -> str:
    texts = [item if isinstance(item, str) else str(item) for item in items]
    shown, rest = listed(texts[:MOST_LISTED]), len(texts[MOST_LISTED:])
    return say("finetuning.common.and_more", items=shown, rest=rest) if rest else shown


def as_texts(messages: Iterable[str]) -> list[Text]:
    return [Text.of(message) for message in messages]


def messages_of(texts: Iterable[Text]) -> list[str]:
    return [text.en for text in texts]


def finding(sort: str, kind: str, evidence: list[str]) -> Finding:
    """`sort` is "symptom" or "cause"."""
    title = say(f"finetuning.titles.{sort}_{kind}")
    return Finding(kind=kind, title=Text.of(title), evidence=as_texts(evidence))
