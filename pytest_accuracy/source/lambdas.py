"""A lambda has no name, so it is known by its line and by its place among those on that line."""

from __future__ import annotations

import ast
from collections.abc import Iterator
from types import CodeType

from pytest_accuracy.source.files import File

NAME = "<lambda>"


def written_at(file: File, line: int) -> list[ast.Lambda]:
    found = (each for each in ast.walk(file.tree) if isinstance(each, ast.Lambda))
    return sorted((each for each in found if each.lineno == line), key=lambda each: each.col_offset)


def compiled_at(path: str, content: bytes, line: int) -> list[CodeType]:
    def inside(code: CodeType) -> Iterator[CodeType]:
        for each in (each for each in code.co_consts if isinstance(each, CodeType)):
            yield from (each, *inside(each))

    found = inside(compile(content, path, "exec", dont_inherit=True))
    return [each for each in found if (each.co_name, each.co_firstlineno) == (NAME, line)]


def index_of(file: File, code: CodeType) -> int:
    if len(written_at(file, code.co_firstlineno)) < 2:
        return 0
    found = compiled_at(file.path, file.spliced(()), code.co_firstlineno)
    return found.index(code) if code in found else 0
