"""A file's content with a cause's edits made."""

from __future__ import annotations

import ast
from collections.abc import Iterable

from pytest_accuracy.fix import eval_mode, expressions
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
    return [*imports, expressions.replace(source, node, edit.new)]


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
