"""The catalogue of sentences. Code names a kind of message and its fields, and never words it.

`say("causes.set_value", name="eps", value=1e-5)` fills the template `set_value` of en/causes.yaml.
A field may be a message itself. Each language has a folder, and falls back on English.
"""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from functools import cache, partial, reduce
from pathlib import Path
from typing import Any

import msgspec

FOLDER = Path(__file__).parent
ENGLISH = "en"


@cache
def templates(lang: str, file: str) -> dict[str, str | list[str]]:
    """Where a name has two templates, the first is for a `number` of one."""
    path = FOLDER / lang / f"{file.replace('.', '/')}.yaml"
    return msgspec.yaml.decode(path.read_bytes()) if path.is_file() else {}


def _worded(kind: str, fields: Mapping[str, Any], lang: str) -> str:
    file, _, name = kind.rpartition(".")
    template = templates(lang, file).get(name) or templates(ENGLISH, file)[name]
    if isinstance(template, list):
        template = template[fields["number"] != 1]
    if lang != ENGLISH:
        fields = {n: v.to(lang) if isinstance(v, Message) else v for n, v in fields.items()}
    text = template.format_map(fields)
    return text[:1].upper() + text[1:] if kind == "common.capitalized" else text


class Message(str):
    """It reads as its English text, so it goes wherever a string does."""

    kind: str
    fields: Mapping[str, Any]

    def __new__(cls, kind: str, fields: Mapping[str, Any]) -> Message:
        message = super().__new__(cls, _worded(kind, fields, ENGLISH))
        message.kind, message.fields = kind, fields
        return message

    def to(self, lang: str) -> str:
        return _worded(self.kind, self.fields, lang)

    def __add__(self, other: str) -> str:
        return say("common.joined", first=self, second=other) if other else self

    def __radd__(self, other: str) -> str:
        return say("common.joined", first=other, second=self) if other else self

    def __reduce__(self) -> tuple[Any, ...]:
        return str, (str(self),)  # A field may hold anything, such as an exception.


def say(kind: str, /, **fields: Any) -> str:
    return Message(kind, fields)


def joined(kind: str, parts: Iterable[str | None]) -> str:
    """`kind` has the fields `first` and `second`. Empty parts are left out."""
    given = [part for part in parts if part]
    join = partial(say, kind)
    return reduce(lambda first, second: join(first=first, second=second), given) if given else ""


def sentences(*parts: str | None) -> str:
    return joined("common.sentences", parts)


def capitalized(text: str) -> str:
    return say("common.capitalized", text=text)


def as_plain_text(value: Any) -> Any:
    """Replaces each message in a result with its text, since some libraries refuse a subclass."""
    if isinstance(value, Message):
        return str(value)
    if isinstance(value, msgspec.Struct):
        for name in value.__struct_fields__:
            msgspec.structs.force_setattr(value, name, as_plain_text(getattr(value, name)))
    elif type(value) in (list, tuple):
        return type(value)(map(as_plain_text, value))
    elif type(value) is dict:
        return {as_plain_text(key): as_plain_text(each) for key, each in value.items()}
    return value
