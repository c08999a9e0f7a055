"""A file's content with a cause's edits made."""

from __future__ import annotations

import ast
from collections.abc import Iterable
from contextlib import suppress

from pytest_accuracy.fix import eval_mode
from pytest_accuracy.fix.refusal import NoSafeEdit
from pytest_accuracy.fix.source import Source, Splice
from pytest_accuracy.results.causes import Edit


def rewrite(name: str, content: bytes, edits: Iterable[Edit]) -> bytes:
    try:
        source = Source(name, content)
        splices = [splice for edit in edits for splice in _splices(source, edit)]
        changed = source.spliced(splices)
        compile(changed, name, "exec", dont_inherit=True)
    except (SyntaxError, ValueError) as error:
        raise NoSafeEdit(f"With the edit, {name} would not be valid Python: {error}.") from None
    return changed


def _splices(source: Source, edit: Edit) -> list[Splice]:
    node = source.find(edit.span)
    imports = [splice for statement in edit.imports for splice in _import(source, statement, node)]
    if edit.action == "set_arguments":
        from pytest_accuracy.fix.calls import with_arguments  # libcst is slow to import.

        text = with_arguments(source.quote(node), edit.arguments, edit.parameters)
        return [*imports, *source.rewriting(node, text)]
    if edit.action == "set_eval_mode":
        return [*imports, *eval_mode.switch(source, node, edit.new)]
    return [*imports, _replacement(source, node, edit.new)]


def _replacement(source: Source, node: ast.expr, text: str) -> Splice:
    old, new = _differing_part(node, ast.parse(text, mode="eval").body)
    text = ast.get_source_segment(text, new) or text
    if "\n" in source.quote(old) and "#" in source.quote(old):
        raise NoSafeEdit(f"Replacing the expression at {source.place(old)} would lose a comment.")
    bare, bracketed = source.replacing(old, text), source.replacing(old, f"({text})")
    with suppress(SyntaxError):
        meanings = {ast.dump(ast.parse(source.spliced([each]))) for each in (bare, bracketed)}
        if len(meanings) == 1:
            return bare
    return bracketed


def _differing_part(old: ast.expr, new: ast.expr) -> tuple[ast.expr, ast.expr]:
    """The innermost pair outside of which the two are equal. The rest keeps the user's layout."""
    ours, theirs = _operands(old), _operands(new)
    if _outline(old) == _outline(new) and len(ours) == len(theirs):
        pairs = [(a, b) for a, b in zip(ours, theirs, strict=True) if ast.dump(a) != ast.dump(b)]
        # A slice or a starred value cannot stand alone.
        if len(pairs) == 1 and not any(map(_needs_context, pairs[0])):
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


def _needs_context(node: ast.expr) -> bool:
    return isinstance(node, ast.Starred | ast.Slice)


def _import(source: Source, statement: str, user: ast.expr) -> list[Splice]:
    """Beside the file's first import of the same package, which may follow some setting up."""
    ((name, origin),) = _imported(ast.parse(statement).body[0]).items()
    earlier = [each for each in source.tree.body if (each.end_lineno or 0) < user.lineno]
    imports = [each for each in earlier if _imported(each)]
    if any(_binds(node, name, origin) for node in ast.walk(source.tree)):
        raise NoSafeEdit(
            f"{source.name} has a `{name}` of its own, which `{statement}` would hide."
        )
    if any(_imported(each).get(name) == origin for each in imports):
        return []
    package = origin.partition(".")[0]
    kin = [e for e in imports if any(o.split(".")[0] == package for o in _imported(e).values())]
    docstring = earlier[: ast.get_docstring(source.tree) is not None]
    neighbours = kin[:1] or imports[-1:] or docstring
    return [source.line_after(max((e.end_lineno or 0 for e in neighbours), default=0), statement)]


def _imported(node: ast.AST) -> dict[str, str]:
    """The names that an import binds, each with the dotted name of what it stands for."""
    if not isinstance(node, ast.Import | ast.ImportFrom):
        return {}
    prefix = f"{'.' * node.level}{node.module or ''}." if isinstance(node, ast.ImportFrom) else ""
    return {each.asname or each.name: prefix + each.name for each in node.names}


def _binds(node: ast.AST, name: str, origin: str) -> bool:
    """Whether it gives `name` another meaning than `origin`."""
    if isinstance(node, ast.Name):
        return node.id == name and isinstance(node.ctx, ast.Store)
    if isinstance(node, ast.FunctionDef | ast.ClassDef):
        return node.name == name
    if isinstance(node, ast.arg):
        return node.arg == name
    return _imported(node).get(name, origin) != origin
