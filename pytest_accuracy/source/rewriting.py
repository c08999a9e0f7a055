"""Makes edits: in a file's content for fix mode, or in one function's code for an experiment."""

from __future__ import annotations

import ast
import copy
from collections.abc import Callable, Iterable, Sequence
from types import CodeType
from typing import Any

from pytest_accuracy.errors import NoSafeEdit
from pytest_accuracy.messages import say
from pytest_accuracy.results.causes import Edit
from pytest_accuracy.source import eval_mode, expressions
from pytest_accuracy.source.arguments import with_arguments
from pytest_accuracy.source.files import File, Splice
from pytest_accuracy.source.syntax import Function, replaced, start_of
from pytest_accuracy.traces.code import Definition


def rewrite(name: str, content: bytes, edits: Iterable[Edit]) -> bytes:
    try:
        file = File(name, content)
        splices = [
            s
            for edit in edits
            for s in (*_imports(file, edit), *_splices(file, edit, keeps_comments=True))
        ]
        changed = file.spliced(splices)
        compile(changed, name, "exec", dont_inherit=True)
    except (SyntaxError, ValueError) as error:
        raise NoSafeEdit(say("source.invalid_python", name=name, error=error)) from None
    return changed


def recompile(file: File, function: Definition, edits: Sequence[Edit]) -> CodeType:
    """The code that this function would have after `rewrite`. Raises NoSafeEdit or SyntaxError."""
    for edit in edits:
        _imports(file, edit)  # The caller binds the names, but only if the file could have them.
    splices = [splice for each in edits for splice in _splices(file, each)]
    return _compiled(file, function, lambda holder: file.parse_spliced(holder, splices))


def transformed(file: File, function: Definition, transform: Callable[[Any], ast.AST]) -> CodeType:
    """The function's code, after `transform` has made a new syntax tree from its own."""
    node = file.node_of(function)
    return _compiled(file, function, lambda holder: replaced(holder, {node: transform(node)}))


def _compiled(file: File, function: Definition, change: Callable[[ast.stmt], ast.stmt]) -> CodeType:
    """Compiles what is around the function too, for its closure, `super()` and private names."""
    node = file.node_of(function)
    if node is None:
        raise NoSafeEdit(say("source.changed_since_import", path=file.path))
    around = [each for each in file.lineage(node)[::-1] if isinstance(each, ast.stmt)]
    holder = next((each for each in around if isinstance(each, Function)), around[-1])
    tree = change(holder)
    for owner in (
        each for each in around[: around.index(holder)][::-1] if type(each) is ast.ClassDef
    ):
        inner, tree = tree, copy.copy(owner)
        tree.body = [inner]
    flags = annotations.compiler_flag  # type: ignore[attr-defined,unused-ignore]
    module = ast.fix_missing_locations(ast.Module([tree], []))
    codes = [compile(module, file.path, "exec", flags, True)]
    for code in codes:
        codes += [each for each in code.co_consts if isinstance(each, CodeType)]
    alike = [c for c in codes if (c.co_name, c.co_firstlineno) == (function.name, function.line)]
    lambdas = file.lambdas_at(function.line, holder)
    index = lambdas.index(node) if isinstance(node, ast.Lambda) else 0
    if index >= len(alike):
        raise NoSafeEdit(say("source.changed_since_import", path=file.path))
    return sorted(alike, key=lambda code: start_of(code) or (0, 0))[index]


def _splices(file: File, edit: Edit, keeps_comments: bool = False) -> list[Splice]:
    node = file.find(edit.span)
    if edit.action == "set_arguments":
        return with_arguments(file, node, edit.arguments, edit.parameters)
    if edit.action == "set_eval_mode":
        return eval_mode.switch(file, node, edit.new)
    return expressions.replace(file, node, edit.new, keeps_comments)


def _imports(file: File, edit: Edit) -> list[Splice]:
    return [s for statement in edit.imports for s in _import(file, statement, file.find(edit.span))]


def _import(file: File, statement: str, user: ast.expr) -> list[Splice]:
    """Beside the file's first import of the same package, which may follow some setting up."""
    ((name, origin),) = _imported(ast.parse(statement).body[0]).items()
    earlier = [each for each in file.tree.body if (each.end_lineno or 0) < user.lineno]
    imports = [each for each in earlier if _imported(each)]
    if any(_binds(node, name, origin) for node in ast.walk(file.tree)):
        raise NoSafeEdit(say("source.name_hidden", path=file.path, name=name, statement=statement))
    if any(_imported(each).get(name) == origin for each in imports):
        return []
    package = origin.partition(".")[0]
    kin = [e for e in imports if any(o.split(".")[0] == package for o in _imported(e).values())]
    docstring = earlier[: ast.get_docstring(file.tree) is not None]
    neighbours = kin[:1] or imports[-1:] or docstring
    return [file.line_after(max((e.end_lineno or 0 for e in neighbours), default=0), statement)]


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
