"""Reads each language's templates and labels, and fills a template with its fields."""

from __future__ import annotations

import re
import string
from collections.abc import Mapping
from functools import cache
from pathlib import Path
from typing import Any

import msgspec

FOLDER = Path(__file__).parent
ENGLISH = "en"
LANGUAGES = (ENGLISH, "zh-TW", "zh-CN")
LABEL = "label"
"""`{side:label}` in a translation: the field is one of our own words, and is translated too."""
CHINESE_MEETS_LATIN = re.compile(r"[\u4e00-\u9fff](?![,:;)])[!-~]|[!-~][\u4e00-\u9fff]")


@cache
def templates(lang: str, file: str) -> dict[str, str | list[str]]:
    """Where a name has two templates, the first is for a `number` of one."""
    path = FOLDER / lang / f"{file.replace('.', '/')}.yaml"
    return msgspec.yaml.decode(path.read_bytes()) if path.is_file() else {}


@cache
def labels(lang: str) -> dict[str, str]:
    """By their English text. A label has one meaning in all of the files."""
    files = (FOLDER / lang / "labels").glob("*.yaml")
    return {k: v for file in files for k, v in msgspec.yaml.decode(file.read_bytes()).items()}


def worded(kind: str, fields: Mapping[str, Any], lang: str) -> str:
    file, _, name = kind.rpartition(".")
    template = templates(lang, file).get(name) or templates(ENGLISH, file)[name]
    if isinstance(template, list):
        template = template[fields["number"] != 1]
    return template.format_map(fields) if lang == ENGLISH else _in_chinese(template, fields, lang)


def _in_chinese(template: str, fields: Mapping[str, Any], lang: str) -> str:
    """A field may start or end in either script, so the space between the two is put in here."""
    formatter, text = string.Formatter(), ""
    for literal, name, spec, conversion in formatter.parse(template):
        value = "" if name is None else formatter.convert_field(fields[name], conversion)
        shown = labels(lang).get(value, value) if spec == LABEL else format(value, spec or "")
        for piece in (literal, shown):
            text += " " + piece if CHINESE_MEETS_LATIN.fullmatch(text[-1:] + piece[:1]) else piece
    return text
