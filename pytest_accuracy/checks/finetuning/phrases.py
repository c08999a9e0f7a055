"""Every sentence of a diagnosis, in English and Traditional Chinese, from wording/*.yaml."""

from __future__ import annotations

import functools
from collections.abc import Iterable, Sequence
from pathlib import Path

from pytest_accuracy.files.documents import read_yaml
from pytest_accuracy.results.finetuning import Finding, Text

MOST_LISTED = 12


@functools.cache
def phrasebook() -> dict[str, list[str]]:
    """Keys are "file.name"; each value is the English template, then the Chinese one."""
    return {
        f"{path.stem}.{name}": templates
        for path in Path(__file__).with_name("wording").glob("*.yaml")
        for name, templates in read_yaml(path).items()
    }


def say(key: str, /, **values: object) -> Text:
    def fill(template: str, lang: str) -> str:
        return template.format_map(
            {name: v.to(lang) if isinstance(v, Text) else v for name, v in values.items()}
        )

    english, chinese = phrasebook()[key]
    return Text(fill(english, "en"), fill(chinese, "zh-TW"))


def listing(items: Iterable[object]) -> Text:
    texts = [item if isinstance(item, Text) else Text(str(item), str(item)) for item in items]
    shown = texts[:MOST_LISTED]
    joined = Text(", ".join(text.en for text in shown), "、".join(text.zh_tw for text in shown))
    rest = len(texts) - len(shown)
    return say("common.and_more", items=joined, rest=rest) if rest else joined


def sentences(texts: Sequence[Text]) -> Text:
    return Text(" ".join(english(texts)), "".join(text.zh_tw for text in texts))


def english(texts: Sequence[Text]) -> list[str]:
    return [text.en for text in texts]


def finding(sort: str, kind: str, evidence: list[Text]) -> Finding:
    """`sort` is "symptom" or "cause"."""
    return Finding(kind=kind, title=say(f"titles.{sort}_{kind}"), evidence=evidence)
