"""Reads the files under blocks/. Each has a block's source in torch, and the edits it can take.

An edit is written `kind name: old => new`, with further replacements on indented lines. In `new`,
`$` stands for the old text and `; ` starts a line. A feature goes to both sides, a rewrite keeps
the meaning, and a fault is meant to change it. A percentage after the name is its chance.

Edits are made in the file's order, and one whose old text is not there is skipped. So no table has
to say which of them need or exclude each other.
"""

from __future__ import annotations

import re
from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path

HEADING = re.compile(r"^(feature|rewrite|fault) (\w+)(?: (\d+)%)?: ", re.MULTILINE)
CHANCES = {"feature": 0.5, "rewrite": 0.3, "fault": 0.0}
# MindSpore has no CPU kernel for these, or one that does not write in place.
TORCH_ONLY = re.compile(r"einsum|scaled_dot|inplace|\.add_\(|\.copy_\(|index_add|Generator")


@dataclass(frozen=True)
class Edit:
    kind: str
    name: str
    chance: float
    replacements: list[tuple[str, str]]

    @property
    def is_torch_only(self) -> bool:
        return any(TORCH_ONLY.search(new) for _, new in self.replacements)

    def made_in(self, source: str) -> str | None:
        for old, new in self.replacements:
            # Whole words only, so that `self.q` is not found in `self.qkv`.
            start, end = (r"\b" * bool(re.match(r"\w", edge)) for edge in (old[0], old[-1]))
            pattern = re.compile(start + re.escape(old) + end)
            if not pattern.search(source):
                return None
            text = new.replace("$", old)
            lines = (_replaced(line, pattern, text) for line in source.splitlines())
            source = "\n".join(line for line in lines if not line.isspace())
        return source


def _replaced(line: str, pattern: re.Pattern[str], text: str) -> str:
    indent = line[: len(line) - len(line.lstrip())]
    return pattern.sub(lambda _: text.replace("; ", "\n" + indent), line)


@dataclass(frozen=True)
class Template:
    source: str
    edits: list[Edit]

    def edited(self, names: Collection[str], arguments: str) -> tuple[str, list[str]]:
        """The source with these edits, and the names of those that could be made."""
        source, made = self.source, []
        for call in ("(self, x", "layer(x"):
            source = source.replace(f"{call})", f"{call}{arguments})")
        for edit in self.edits:
            if edit.name in names and (changed := edit.made_in(source)):
                source = changed
                made.append(edit.name)
        return source, made


def _read(path: Path) -> Template:
    source, *fields = HEADING.split(path.read_text())
    edits = []
    for start in range(0, len(fields), 4):
        kind, name, percent, body = fields[start : start + 4]
        halves = (line.split("=>") for line in body.strip().splitlines())
        replacements = [(old.strip(), new.strip()) for old, new in halves]
        chance = int(percent) / 100 if percent else CHANCES[kind]
        edits.append(Edit(kind, name, chance, replacements))
    return Template(source.strip(), edits)


TEMPLATES = {path.stem: _read(path) for path in sorted(Path(__file__).parent.glob("blocks/*.txt"))}
