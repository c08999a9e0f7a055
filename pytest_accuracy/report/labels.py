"""Headings and labels in the reader's language. The English text is the key."""

from __future__ import annotations

from pytest_accuracy.messages.wording import labels


class Labels:
    """`t("{n} layers", n=3)`. Users' text goes in a keyword, never in the label itself."""

    def __init__(self, lang: str = "en") -> None:
        self.lang = lang
        self._translations = labels(lang)

    def __call__(self, label: str, /, **values: object) -> str:
        text = self._translations.get(label, label)
        return text.format(**values) if values else text
