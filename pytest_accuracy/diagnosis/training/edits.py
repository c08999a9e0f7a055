"""Tries small edits of the user's training code, in memory. One that closes the gap is the fix."""

from __future__ import annotations

import ast
import copy
import inspect
import re
from collections.abc import Callable, Iterable, Iterator
from itertools import chain, islice
from types import CodeType
from typing import Any

from pytest_accuracy.diagnosis.code.edits import brief, edit_hypothesis
from pytest_accuracy.diagnosis.code.mutations import Clues, Mutation, Mutator, literal
from pytest_accuracy.diagnosis.code.patching import Patchable, patchable
from pytest_accuracy.diagnosis.code.repairs import SIMPLE
from pytest_accuracy.diagnosis.code.scope import Scope
from pytest_accuracy.diagnosis.syntax import callee_name
from pytest_accuracy.diagnosis.training.inquiry import Fault, Suspect
from pytest_accuracy.runtimes.frames import is_users_class
from pytest_accuracy.runtimes.learning import learning
from pytest_accuracy.runtimes.structure import Module

STEPS_TO_SPEND = 160
MOST_NUMBERS = 8
STOPS = ("stop_gradient", "detach")
STEEP_AT_ZERO = ("sqrt", "log", "rsqrt", "norm", "pow")
WORDS = {
    "stop": "`{}` stops a gradient that flows in the baseline",
    "no_stop": "The baseline stops (detaches) the gradient at `{}`",
    "guard": "`{}` reaches 0, where the slope of a root is infinite",
}
"""For the kinds of mutation that only training has."""
Source = Callable[[Fault, Patchable, ast.stmt], Iterable[Mutation]]


def slips(fault: Fault, function: Patchable, statement: ast.stmt) -> Iterator[Mutation]:
    """Those that the forward check tries, and a shift of a slice."""
    for node in (each for each in ast.walk(statement) if isinstance(each, ast.Subscript)):
        text = ast.unparse(node)
        for old, new in ((":-1]", "1:]"), ("1:]", ":-1]")):
            if re.search(rf"[\[ ]{re.escape(old)}$", text):
                yield Mutation(node, _parsed(text.removesuffix(old) + new), "operands")
    scope = Scope(function, statement, fault.bench.target.runtime, lambda: fault.attempt([]))
    for each in Mutator(statement, scope, _clues(fault, function)).likely():
        # Its switches keep the graph alive, and change no gradient.
        if not (each.is_default and each.call and callee_name(each.call) == "backward"):
            yield each


def stops_removed(_fault: Fault, _function: Patchable, statement: ast.stmt) -> Iterator[Mutation]:
    for node in ast.walk(statement):
        if isinstance(node, ast.Call) and callee_name(node) in STOPS:
            yield Mutation(node, node.args[0] if node.args else node.func.value, "stop")  # type: ignore[attr-defined]
        elif isinstance(node, ast.Attribute) and node.attr == "data":
            yield Mutation(node, node.value, "stop")


def stops_added(fault: Fault, function: Patchable, statement: ast.stmt) -> Iterator[Mutation]:
    template = learning(fault.bench.target.runtime.framework).STOP_GRADIENT
    nodes = list(ast.walk(getattr(statement, "value", None) or statement))[::-1]  # Smallest first.
    callees = {id(node.func) for node in nodes if isinstance(node, ast.Call)}
    for node in nodes:
        is_value = isinstance(node, ast.Call | ast.BinOp | ast.Name) and id(node) not in callees
        if is_value and function.resolve(node) is None and getattr(node, "id", "") != "self":  # type: ignore[arg-type]
            yield Mutation(node, _parsed(template.format(ast.unparse(node))), "no_stop")  # type: ignore[arg-type]


def dropout_moved(_fault: Fault, _function: Patchable, statement: ast.stmt) -> Iterator[Mutation]:
    """To a part of its argument, or out of the expression around it."""

    def is_dropout(node: ast.AST) -> bool:
        return (
            isinstance(node, ast.Call) and bool(node.args) and "drop" in callee_name(node).lower()
        )

    def around(call: Any, value: ast.expr) -> ast.expr:
        return ast.Call(call.func, [value, *call.args[1:]], call.keywords)

    def operands(node: ast.AST) -> list[Any]:
        if isinstance(node, ast.BinOp):
            return [node.left, node.right]
        return node.args[:1] if isinstance(node, ast.Call) else []

    for outer in (node for node in ast.walk(statement) if isinstance(node, ast.expr)):
        for inner in operands(outer):
            if is_dropout(outer):
                for part in operands(inner):
                    new = copy.deepcopy(inner, {id(part): around(outer, part)})
                    yield Mutation(outer, new, "moved")
            elif is_dropout(inner):
                new = around(inner, copy.deepcopy(outer, {id(inner): inner.args[0]}))
                yield Mutation(outer, new, "moved")


def guards(_fault: Fault, function: Patchable, statement: ast.stmt) -> Iterator[Mutation]:
    """A root's slope at 0 is infinite, and 0 times that is NaN."""
    for node in ast.walk(statement):
        inner: Any = None
        if isinstance(node, ast.Call) and callee_name(node) in STEEP_AT_ZERO:
            is_method = isinstance(node.func, ast.Attribute) and not function.resolve(node.func)
            inner = node.func.value if is_method else next(iter(node.args), None)  # type: ignore[attr-defined]
        elif isinstance(node, ast.BinOp) and isinstance(node.op, ast.Pow):
            inner = node.left
        for size in (1e-30, 1e-12) if inner else ():
            yield Mutation(
                inner, ast.BinOp(copy.deepcopy(inner), ast.Add(), literal(size)), "guard"
            )


def edits(
    fault: Fault, codes: Iterable[CodeType], sources: Iterable[Source], context: str, **fields: Any
) -> Iterator[Suspect]:
    """`context` says what was measured, and `fields` go to each suspect."""
    statements = [
        (function, node)
        for function in filter(None, (patchable(fault.sources, code) for code in codes))
        for node in ast.walk(function.definition)
        if isinstance(node, SIMPLE)
    ]
    mutations = (
        (function, mutation)
        for source in sources
        for function, statement in statements
        for mutation in source(fault, function, statement)
    )
    for function, mutation in islice(mutations, STEPS_TO_SPEND // fault.cost):
        yield _suspect(fault, function, mutation, context, fields)


def step_codes(fault: Fault, likely: str) -> list[CodeType]:
    """The user's functions that ran outside the model; first those with such a name."""
    codes = reversed(fault.stride.trainer.uses.codes)
    return sorted(codes, key=lambda code: not re.search(likely, code.co_name))


def module_codes(fault: Fault, modules: Iterable[Module]) -> list[CodeType]:
    """The methods that the user wrote for these modules, and the plain functions that they name."""
    forward = fault.bench.target.runtime.forward_method
    kinds = dict.fromkeys(base for each in modules for base in type(each.native).__mro__[:-1])
    members = (item for kind in filter(is_users_class, kinds) for item in vars(kind).items())
    methods = [f for name, f in members if inspect.isfunction(f) and not name.startswith("__")]
    methods.sort(key=lambda method: method.__name__ != forward)
    named = (
        method.__globals__.get(name) for method in methods for name in method.__code__.co_names
    )
    helpers: list[Any] = [each for each in named if inspect.isfunction(each)]
    helpers = list(filter(is_users_class, helpers))
    return list(dict.fromkeys(each.__code__ for each in (*methods, *helpers)))


def _parsed(text: str) -> ast.expr:
    return ast.parse(text, mode="eval").body


def _clues(fault: Fault, function: Patchable) -> Clues:
    """The numbers that the baseline's calls were given, and those that only its source has."""

    def written(tree: ast.AST) -> Iterator[Any]:
        return (node.value for node in ast.walk(tree) if isinstance(node, ast.Constant))

    own = (path for path in sorted(fault.bench.course.files) if "-packages" not in path)
    files = filter(None, map(fault.sources.file, own))
    given = (value for use in fault.theirs.uses for value in use.settings.values())
    usual = set(written(function.file.tree))
    values = chain((v for file in files for v in written(file.tree)), given)
    numbers = sorted(dict.fromkeys(v for v in values if type(v) is float), key=usual.__contains__)
    return Clues(
        numbers[:MOST_NUMBERS], [], [use.name.replace("_", "") for use in fault.theirs.uses]
    )


def _suspect(
    fault: Fault, function: Patchable, mutation: Mutation, context: str, fields: dict[str, Any]
) -> Suspect:
    edit = edit_hypothesis(fault.sources, function, mutation)
    old = brief(" ".join(function.file.quote(mutation.old).split()))
    words = WORDS[mutation.kind].format(old) if mutation.kind in WORDS else edit.summary
    suspect = Suspect(**vars(edit) | fields)
    suspect.summary, suspect.mistake = f"{words}. {context}", (*edit.places, *edit.mistake)
    if edit.domain == "dtype":
        suspect.domain = "dtype"
    return suspect
