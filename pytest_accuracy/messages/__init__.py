"""The catalogue of sentences. Code names a kind of message and its fields, and never words it.

`say("causes.set_value", name="eps", value=1e-5)` fills the template `set_value` of en/causes.yaml.
A field may be a message itself. Each language has a folder, and falls back on English.

An f-string, `str.join` or a slice makes plain text of a message, which then stays English in every
report. Put messages together with `+`, `joined`, `listed`, `clauses`, `sentences` or `edited`.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from functools import partial, reduce
from typing import Any

from pytest_accuracy.messages.wording import ENGLISH, worded

_language = ContextVar("language", default=ENGLISH)


class Message(str):
    """It reads as its English text, so it goes wherever a string does, and knows its others."""

    _word: Callable[[str], str]
    _texts: dict[str, str]
    kind: str
    """Its name in the catalogue. One that is put together from others has none."""

    def __new__(cls, word: Callable[[str], str]) -> Message:
        lang = _language.get()
        message = super().__new__(cls, text := word(lang))
        message._word, message._texts = word, {lang: text}
        return message

    def to(self, lang: str) -> str:
        if lang not in self._texts:
            self._texts[lang] = self._word(lang)
        return self._texts[lang]

    def __add__(self, other: str) -> str:
        return say("common.joined", first=self, second=other) if other else self

    def __radd__(self, other: str) -> str:
        return say("common.joined", first=other, second=self) if other else self

    def __deepcopy__(self, _memo: object) -> Message:
        return self

    def __reduce__(self) -> tuple[Any, ...]:
        return str, (str(self),)  # A field may hold anything, such as an exception.


@contextmanager
def speaking(lang: str) -> Iterator[None]:
    """Messages that are made in this block read as their text in `lang`, not in English."""
    token = _language.set(lang)
    try:
        yield
    finally:
        _language.reset(token)


def in_language(value: Any, lang: str) -> Any:
    """Anything but a message, or an error that holds one, is left as it is."""
    if lang != ENGLISH and isinstance(value, Exception):
        value = message_in(value) or value
    return value.to(lang) if isinstance(value, Message) else value


def message_in(error: BaseException) -> str | None:
    """`str(error)` would give a plain copy of it."""
    return error.args[0] if len(error.args) == 1 and isinstance(error.args[0], Message) else None


def _filled(kind: str, fields: Mapping[str, Any], lang: str) -> str:
    return worded(kind, {name: in_language(value, lang) for name, value in fields.items()}, lang)


def say(kind: str, /, **fields: Any) -> str:
    message = Message(partial(_filled, kind, fields))
    message.kind = kind
    return message


def joined(kind: str, parts: Iterable[str | None]) -> str:
    """`kind` has the fields `first` and `second`. Empty parts are left out."""
    given = [part for part in parts if part]

    def word(lang: str) -> str:
        texts: list[str] = [in_language(part, lang) for part in given]
        return reduce(lambda a, b: worded(kind, {"first": a, "second": b}, lang), texts)

    return Message(word) if given[1:] else next(iter(given), "")


def listed(names: Iterable[str | None]) -> str:
    """English has one comma for names and for clauses. Chinese has two."""
    return joined("common.listed", names)


def clauses(parts: Iterable[str | None]) -> str:
    return joined("common.clauses", parts)


def sentences(*parts: str | None) -> str:
    return joined("common.sentences", parts)


def remarked(text: str, remark: str) -> str:
    """The remark goes in brackets after the text."""
    return say("common.remarked", text=text, remark=remark) if remark else text


def edited(text: str, edit: Callable[[str], str]) -> str:
    """Applies `edit` to the text in each language."""
    return Message(lambda lang: edit(text.to(lang))) if isinstance(text, Message) else edit(text)


def capitalized(text: str) -> str:
    return edited(text, lambda each: each[:1].upper() + each[1:])


def without_full_stop(text: str) -> str:
    return edited(text, lambda each: each.removesuffix(".").removesuffix("。"))
