"""Typed access to documents that have no schema: every key is optional, and has other names."""

from __future__ import annotations

import math
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from pytest_accuracy.errors import CannotCheck
from pytest_accuracy.files.documents import parse_number, read_json, read_yaml
from pytest_accuracy.messages import say


@dataclass(frozen=True)
class Fields:
    """A mapping from a file. Each getter takes dotted keys, and uses the first that is there."""

    content: dict[Any, Any]
    place: str

    def key(self, *keys: str) -> str | None:
        return next((key for key in keys if self._lookup(key) is not None), None)

    def get(self, *keys: str) -> Any:
        key = self.key(*keys)
        return None if key is None else self._lookup(key)

    def _lookup(self, key: str) -> Any:
        value: Any = self.content
        for part in key.split("."):
            value = value.get(part) if isinstance(value, dict) else None
        return value

    def section(self, *keys: str) -> Fields:
        key = next((key for key in keys if isinstance(self._lookup(key), dict)), None)
        return Fields(self._lookup(key) if key else {}, f"{self.place}, {key}")

    def items(self, *keys: str) -> list[Any]:
        return next((value for key in keys if isinstance(value := self._lookup(key), list)), [])

    def text(self, *keys: str) -> str | None:
        value = self.get(*keys)
        return None if value is None or isinstance(value, list | dict) else as_text(value)

    def number(self, *keys: str) -> float | None:
        return finite_number(self.get(*keys), f"{self.place}, {self.key(*keys)}")

    def count(self, *keys: str) -> int | None:
        number = self.number(*keys)
        if number is not None and not 0 <= number < 1e15:
            place = f"{self.place}, {self.key(*keys)}"
            raise CannotCheck(say("finetuning.not_a_count", place=place, number=number))
        return None if number is None else round(number)


def finite_number(value: object, place: str) -> float | None:
    number = parse_number(value, place)
    return number if number is not None and math.isfinite(number) else None


def as_text(value: object) -> str:
    """The label 1, 1.0 or "1" is the same label. Half a surrogate pair can't be written out."""
    if isinstance(value, bool) or (isinstance(value, float) and value.is_integer()):
        value = str(value).lower().removesuffix(".0")
    return str(value).strip().encode(errors="replace").decode()


def read_fields(path: Path) -> Fields:
    """Empty where the file is missing."""
    content = None
    if path.exists():
        content = read_json(path) if path.suffix.lower() == ".json" else read_yaml(path)
    if not isinstance(content, dict | None):
        raise CannotCheck(say("finetuning.not_a_mapping", path=path))
    return Fields(content or {}, str(path))
