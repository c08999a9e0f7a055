"""Runs a function with one expression changed. The file is never touched."""

from __future__ import annotations
import __future__

import ast
import copy
import gc
import os
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from types import CodeType, FunctionType
from typing import Any
from weakref import WeakKeyDictionary

from pytest_accuracy.diagnosis.sources import File, Sources
from pytest_accuracy.diagnosis.syntax import Function

HOOK = "_accuracy_hook"
_known: WeakKeyDictionary[Sources, dict[CodeType, Patchable | None]] = WeakKeyDictionary()


def patchable(sources: Sources, code: CodeType) -> Patchable | None:
    """Remembered for one diagnosis, since finding a code's function scans the whole heap."""
    known = _known.setdefault(sources, {})
    if code not in known:
        file = sources.file(os.path.abspath(code.co_filename))
        known[code] = Patchable.of(file, code) if file else None
    return known[code]


@dataclass(eq=False)
class Patchable:
    """A live function, and its definition."""

    file: File
    function: FunctionType
    chain: list[ast.stmt]
    """The classes and functions around the definition, and last the definition itself."""

    @classmethod
    def of(cls, file: File, code: CodeType) -> Patchable | None:
        around = file.enclosing(code.co_firstlineno) or []
        chain = [each for each in around if isinstance(each, Function | ast.ClassDef)]
        if not chain or chain[-1].name != code.co_name:  # It starts at its first decorator.
            body = getattr(chain[-1], "body", []) if chain else file.tree.body
            chain += [
                each
                for each in body
                if isinstance(each, Function)
                and any(d.lineno == code.co_firstlineno for d in each.decorator_list[:1])
            ]
        if not chain or chain[-1].name != code.co_name:
            return None
        if any(isinstance(node, ast.While) for node in ast.walk(chain[-1])):
            return None  # A changed value might never end the loop.
        owners = [each for each in gc.get_referrers(code) if isinstance(each, FunctionType)]
        return cls(file, owners[0], list(chain)) if len(owners) == 1 else None

    @property
    def definition(self) -> Function:
        assert isinstance(self.chain[-1], Function)
        return self.chain[-1]

    def resolve(self, node: ast.expr) -> Any:
        """The object that a global name or its attributes stand for; else None."""
        if isinstance(node, ast.Attribute):
            return getattr(self.resolve(node.value), node.attr, None)
        is_global = isinstance(node, ast.Name) and node.id not in self.function.__code__.co_varnames
        return self.function.__globals__.get(getattr(node, "id", "")) if is_global else None

    @contextmanager
    def patched(self, old: ast.expr, new: ast.expr, hook: Any = None) -> Iterator[None]:
        """`new` may refer to `hook` by the name HOOK."""
        original, namespace = self.function.__code__, self.function.__globals__
        self.function.__code__ = self._compile(old, new)
        namespace[HOOK] = hook
        try:
            yield
        finally:
            self.function.__code__ = original
            namespace.pop(HOOK, None)

    def _compile(self, old: ast.expr, new: ast.expr) -> CodeType:
        # The memo makes the copy put `new` where `old` was.
        fresh = copy.deepcopy(new)
        for node in ast.walk(fresh):
            ast.copy_location(node, old)
        outermost = next(i for i, each in enumerate(self.chain) if isinstance(each, Function))
        tree: ast.stmt = copy.deepcopy(self.chain[outermost], {id(old): fresh})
        for owner in reversed(self.chain[:outermost]):  # For `super()` and private names.
            inner, tree = tree, copy.copy(owner)
            tree.body = [inner]  # type: ignore[attr-defined]
        flags = __future__.annotations.compiler_flag
        original = self.function.__code__
        pending = [compile(ast.Module([tree], []), original.co_filename, "exec", flags, True)]
        for code in pending:
            if (code.co_name, code.co_firstlineno) == (original.co_name, original.co_firstlineno):
                return code
            pending += [each for each in code.co_consts if isinstance(each, CodeType)]
        raise LookupError(f"{self.file.path} has changed since it was imported.")
