"""The messages inside a result: taken out to store or send it, put back, and translated.

A stored result holds plain English, and beside it a table with the other languages' texts. So it
can be drawn in any language later, whatever has become of the templates by then.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any, TypeVar

from msgspec import Struct, structs

from pytest_accuracy.messages import Message, in_language, speaking
from pytest_accuracy.messages.wording import ENGLISH, LANGUAGES

T = TypeVar("T")
Translations = dict[str, dict[str, dict[str, str]]]
"""By the name of the field, the English text and the language. The field is part of the key so
that a user's text, such as a class called "Overfitting", is not taken for a sentence of ours."""
_MAY_HOLD_TEXT = (str, Struct, list, tuple, dict)


def split_translations(value: T) -> tuple[T, Translations]:
    """A copy with plain English in the place of each message, and what that leaves out."""
    found: Translations = defaultdict(dict)

    def take(field: str, text: str) -> str:
        if not isinstance(text, Message):
            return text
        english = text.to(ENGLISH)
        if others := {lang: text.to(lang) for lang in LANGUAGES if text.to(lang) != english}:
            found[field][english] = others
        return english

    return _with_texts(value, take), dict(found)


def with_translations(value: T, translations: Translations) -> T:
    """Undoes `split_translations`."""

    def restore(field: str, text: str) -> str:
        others = translations.get(field, {}).get(text)
        return Message(lambda lang: others.get(lang, text)) if others else text

    return _with_texts(value, restore) if translations else value


def as_plain_text(value: T, lang: str = ENGLISH) -> T:
    """A copy with text in the place of each message, since some libraries refuse a subclass."""
    return _with_texts(value, lambda _, text: in_language(text, lang))


@contextmanager
def translated(value: T, lang: str) -> Iterator[T]:
    """For drawing a result: its messages, and those made in the block, read as `lang`."""
    with speaking(lang):
        yield value if lang == ENGLISH else as_plain_text(value, lang)


def _with_texts(value: T, change: Callable[[str, str], str]) -> T:
    """`change` gets each text, after the name of the field that it is in."""

    def visit(each: Any, field: str) -> Any:
        if isinstance(each, str):
            return change(field, each)
        if isinstance(each, Struct):
            pairs = zip(each.__struct_fields__, structs.astuple(each), strict=True)
            return structs.replace(
                each, **{n: visit(v, n) for n, v in pairs if isinstance(v, _MAY_HOLD_TEXT)}
            )
        if type(each) in (list, tuple):
            return type(each)(
                [visit(v, field) if isinstance(v, _MAY_HOLD_TEXT) else v for v in each]
            )
        if type(each) is dict:
            return {visit(key, field): visit(v, field) for key, v in each.items()}
        return each

    copied: T = visit(value, "")
    return copied
