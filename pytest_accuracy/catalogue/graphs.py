"""The operators and the settings of an exported graph that are easily mistaken for each other."""

from __future__ import annotations

from functools import cache
from importlib.resources import files

import msgspec


@cache
def _groups() -> dict[str, list[list[str]]]:
    return msgspec.yaml.decode(files(__package__).joinpath("graphs.yaml").read_bytes())


def other_operators(name: str) -> list[str]:
    return _others("families", name.removesuffix("_"))


def other_choices(value: str) -> list[str]:
    return _others("choices", value)


def _others(kind: str, word: str) -> list[str]:
    return [each for group in _groups()[kind] if word in group for each in group if each != word]
