"""Replaces an expression, and as little of the user's text as that takes."""

from __future__ import annotations

import ast
from typing import cast

from pytest_accuracy.errors import NoSafeEdit
from pytest_accuracy.messages import say
from pytest_accuracy.source.files import File, Splice


def replace(file: File, node: ast.expr, text: str, keeps_comments: bool = False) -> list[Splice]:
    """The splices go around the largest part that stays, since another edit may lie in that."""
    whole = _replace(file, node, text, keeps_comments)
    parts = [each for each in ast.walk(node) if isinstance(each, ast.expr)]
    for part in sorted(parts, key=lambda each: -len(file.quote(each))):
        (start, end), (before, kept, after) = (
            file.extent(part),
            whole.text.partition(file.quote(part)),
        )
        if kept and whole.start <= start and end <= whole.end:
            pieces = Splice(whole.start, start, before), Splice(end, whole.end, after)
            return [each for each in pieces if each.text or each.start < each.end]
    return [whole]


def _replace(file: File, node: ast.expr, text: str, keeps_comments: bool) -> Splice:
    wanted = File(file.path, text.encode())
    if isinstance(wanted.tree.body[0], ast.Assign):  # It keeps the result of a bare call.
        return file.replacing(node, text)
    old, new = _differing_part(node, cast(ast.Expr, wanted.tree.body[0]).value)
    text = _as_written(file, old, wanted, new)
    if keeps_comments and "\n" in file.quote(old) and file.quote(old).count("#") > text.count("#"):
        raise NoSafeEdit(say("source.would_lose_comment", path=file.path, line=old.lineno))
    return file.replacing(old, file.bracketed_if_needed(old, text))


def _as_written(file: File, old: ast.expr, wanted: File, new: ast.expr) -> str:
    """The text of `new`, with each operand that it takes over from `old` in the user's spelling."""
    spelled = {ast.dump(operand): file.quote(operand) for operand in _operands(old)}
    kept = [operand for operand in _operands(new) if ast.dump(operand) in spelled]
    splices = [wanted.replacing(operand, spelled[ast.dump(operand)]) for operand in kept]
    return spelled.get(ast.dump(new)) or wanted.quote(new, splices)


def _differing_part(old: ast.expr, new: ast.expr) -> tuple[ast.expr, ast.expr]:
    """The innermost pair outside of which the two are equal."""
    before, after = _operands(old), _operands(new)
    if _outline(old) == _outline(new) and len(before) == len(after):
        pairs = [(a, b) for a, b in zip(before, after, strict=True) if ast.dump(a) != ast.dump(b)]
        # A slice or a starred value cannot stand alone.
        if len(pairs) == 1 and not any(isinstance(n, ast.Starred | ast.Slice) for n in pairs[0]):
            return _differing_part(*pairs[0])
    return old, new


def _operands(node: ast.expr) -> list[ast.expr]:
    if isinstance(node, ast.Call):
        return [node.func, *node.args, *(keyword.value for keyword in node.keywords)]
    if isinstance(node, ast.BinOp | ast.UnaryOp | ast.Attribute | ast.Tuple | ast.List):
        return [child for child in ast.iter_child_nodes(node) if isinstance(child, ast.expr)]
    return []


def _outline(node: ast.expr) -> tuple[object, ...]:
    """All that tells two nodes apart, besides their operands."""
    keywords = [keyword.arg for keyword in getattr(node, "keywords", ())]
    return type(node), type(getattr(node, "op", None)), getattr(node, "attr", None), keywords
