"""A diagnosis of fine-tuning stores each sentence in English and in Traditional Chinese."""

from __future__ import annotations

from collections.abc import Iterable, Sequence

from pytest_accuracy.messages import Message
from pytest_accuracy.results.finetuning import Finding, Text

MOST_LISTED = 12


def bilingual(kind: str, /, **fields: object) -> Text:
    """`kind` is one under messages/en/finetuning/."""

    def worded(lang: str) -> str:
        given = {n: v.to(lang) if isinstance(v, Text) else v for n, v in fields.items()}
        return Message(f"finetuning.{kind}", given).to(lang)

    return Text(worded("en"), worded("zh-TW"))


def listing(items: Iterable[object]) -> Text:
    texts = [item if isinstance(item, Text) else Text(str(item), str(item)) for item in items]
    shown = texts[:MOST_LISTED]
    joined = Text(", ".join(text.en for text in shown), "、".join(text.zh_tw for text in shown))
    rest = len(texts) - len(shown)
    return bilingual("common.and_more", items=joined, rest=rest) if rest else joined


def sentences(texts: Sequence[Text]) -> Text:
    return Text(" ".join(english(texts)), "".join(text.zh_tw for text in texts))


def english(texts: Sequence[Text]) -> list[str]:
    return [text.en for text in texts]


def finding(sort: str, kind: str, evidence: list[Text]) -> Finding:
    """`sort` is "symptom" or "cause"."""
    return Finding(kind=kind, title=bilingual(f"titles.{sort}_{kind}"), evidence=evidence)
