"""Other names for one function or keyword."""

from __future__ import annotations

from functools import cache
from pathlib import Path
from typing import Any

import msgspec


@cache
def _table() -> dict[str, list[Any]]:
    return msgspec.yaml.decode(Path(__file__).with_suffix(".yaml").read_bytes())


def function_names(name: str) -> list[str]:
    """This one first."""
    return _alike(name, _table()["functions"])


def keyword_names(name: str) -> list[str]:
    return _alike(name, _table()["keywords"])


def usual_name(name: str) -> str:
    """The same for each name of one function."""
    return next((group[0] for group in _table()["functions"] if name in group), name)


def only_arranges(name: str) -> bool:
    return name in _table()["only_arrange"]


def _alike(name: str, groups: list[list[str]]) -> list[str]:
    return list(dict.fromkeys([name, *(each for g in groups if name in g for each in g)]))
