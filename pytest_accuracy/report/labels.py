"""Headings and labels in the reader's language. The English text is the key."""

from __future__ import annotations

from functools import cache

import yaml

from pytest_accuracy.messages import FOLDER


@cache
def translations(lang: str) -> dict[str, str]:
    """The frame's file and each panel's, as one. A label has one meaning in all of them."""
    tables = [
        yaml.safe_load(file.read_bytes()) for file in (FOLDER / lang / "labels").glob("*.yaml")
    ]
    return {english: text for table in tables for english, text in table.items()}


class Labels:
    """`t("{n} layers", n=3)`. Users' text goes in a keyword, never in the label itself."""

    def __init__(self, lang: str = "en") -> None:
        self.lang = lang
        self._translations = translations(lang)

    def __call__(self, label: str, /, **values: object) -> str:
        text = self._translations.get(label, label)
        return text.format(**values) if values else text
