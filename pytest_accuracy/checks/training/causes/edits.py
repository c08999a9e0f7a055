"""Tries small edits of the user's training code, in memory. One that closes the gap is the fix."""

from __future__ import annotations

import ast
import copy
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import chain, islice, pairwise
from typing import Any

from pytest_accuracy.causes.code.edits import Statement, brief, edit_hypothesis, statement_in
from pytest_accuracy.causes.code.repairs import SIMPLE
from pytest_accuracy.checks.training.fault import TrainingFault
from pytest_accuracy.engine.hypothesis import Hypothesis
from pytest_accuracy.messages import say, sentences
from pytest_accuracy.source.files import Written
from pytest_accuracy.source.mutations import Clues, Mutation, Mutator, literal
from pytest_accuracy.source.syntax import callee_name, parsed
from pytest_accuracy.traces.changes import EditSource
from pytest_accuracy.traces.code import Definition, Place
from pytest_accuracy.traces.steps import Values
from pytest_accuracy.traces.structure import Module

STEPS_TO_SPEND = 160
MOST_NUMBERS = 8
STOPS = ("stop_gradient", "detach")
STEEP_AT_ZERO = ("sqrt", "log", "rsqrt", "norm", "pow")
WORDS = {
    "stop": "training.extra_stop_gradient",
    "no_stop": "training.missing_stop_gradient",
    "guard": "training.root_at_zero",
}
"""The message for each kind of mutation that only training has."""
Source = Callable[[TrainingFault, Statement], Iterable[Mutation]]


def shifted_slices(_fault: TrainingFault, statement: Statement) -> Iterator[Mutation]:
    for node in (each for each in ast.walk(statement.node) if isinstance(each, ast.Subscript)):
        text = ast.unparse(node)
        for old, new in ((":-1]", "1:]"), ("1:]", ":-1]")):
            if re.search(rf"[\[ ]{re.escape(old)}$", text):
                yield Mutation(node, parsed(text.removesuffix(old) + new), "operands")


def mutations(fault: TrainingFault, statement: Statement) -> Iterator[Mutation]:
    """The mutations that the forward check tries, and shifting a slice by one."""
    yield from shifted_slices(fault, statement)
    for each in Mutator(statement.node, statement.scope, _clues(fault, statement)).likely():
        # The flags of `backward` only keep the graph alive, and change no gradient.
        if not (each.is_default and each.call and callee_name(each.call) == "backward"):
            yield each


def stops_removed(_fault: TrainingFault, statement: Statement) -> Iterator[Mutation]:
    for node in ast.walk(statement.node):
        if isinstance(node, ast.Call) and callee_name(node) in STOPS:
            yield Mutation(node, node.args[0] if node.args else node.func.value, "stop")  # type: ignore[attr-defined]
        elif isinstance(node, ast.Attribute) and node.attr == "data":
            yield Mutation(node, node.value, "stop")


def stops_added(fault: TrainingFault, statement: Statement) -> Iterator[Mutation]:
    root = getattr(statement.node, "value", None) or statement.node
    nodes = [node for node in ast.walk(root) if isinstance(node, ast.Call | ast.BinOp | ast.Name)]
    callees = {id(node.func) for node in nodes if isinstance(node, ast.Call)}
    for node in reversed(nodes):  # The smallest come first.
        is_value = id(node) not in callees and getattr(node, "id", "") != "self"
        if is_value and not statement.scope.is_global(node):
            yield Mutation(node, parsed(fault.target.stop_gradient(ast.unparse(node))), "no_stop")


def dropout_moved(_fault: TrainingFault, statement: Statement) -> Iterator[Mutation]:
    """Moves a dropout onto a part of its argument, or out of the expression around it."""

    def is_dropout(node: ast.AST) -> bool:
        name = callee_name(node) if isinstance(node, ast.Call) and node.args else ""
        return "drop" in name.lower()

    def around(call: Any, value: ast.expr) -> ast.expr:
        return ast.Call(call.func, [value, *call.args[1:]], call.keywords)

    def operands(node: ast.AST) -> list[Any]:
        if isinstance(node, ast.BinOp):
            return [node.left, node.right]
        return node.args[:1] if isinstance(node, ast.Call) else []

    for outer in (node for node in ast.walk(statement.node) if isinstance(node, ast.expr)):
        for inner in operands(outer):
            if is_dropout(outer):
                for part in operands(inner):
                    new = copy.deepcopy(inner, {id(part): around(outer, part)})
                    yield Mutation(outer, new, "moved")
            elif is_dropout(inner):
                new = around(inner, copy.deepcopy(outer, {id(inner): inner.args[0]}))
                yield Mutation(outer, new, "moved")


def guards(_fault: TrainingFault, statement: Statement) -> Iterator[Mutation]:
    """A root's slope at 0 is infinite, and 0 times that is NaN."""
    for node in ast.walk(statement.node):
        inner = None
        if isinstance(node, ast.Call) and callee_name(node) in STEEP_AT_ZERO:
            inner = next(iter(node.args), None)
            if isinstance(node.func, ast.Attribute) and not statement.scope.is_global(node.func):
                inner = node.func.value
        elif isinstance(node, ast.BinOp) and isinstance(node.op, ast.Pow):
            inner = node.left
        if inner:
            for size in (1e-30, 1e-12):
                guarded = ast.BinOp(copy.deepcopy(inner), ast.Add(), literal(size))
                yield Mutation(inner, guarded, "guard")


def edits(
    fault: TrainingFault,
    functions: Iterable[Definition],
    sources: Iterable[Source],
    context: str = "",
    at: Sequence[Place] | None = None,
    **fields: Any,
) -> Iterator[Hypothesis]:
    """`context` says what was measured, and `fields` go to each hypothesis.

    With `at`, only the statements on those lines are edited.
    """
    statements = [each for function in functions for each in _statements(fault, function)]
    statements = [s for s in statements if at is None or any(_is_at(s, place) for place in at)]
    candidates = (
        (statement, mutation)
        for source in sources
        for statement in statements
        for mutation in source(fault, statement)
    )
    for statement, mutation in islice(candidates, STEPS_TO_SPEND // fault.cost):
        edit = edit_hypothesis(fault.sources, statement, mutation)
        old = brief(" ".join(statement.file.quote(mutation.old).split()))
        words = say(WORDS[mutation.kind], code=old) if mutation.kind in WORDS else edit.summary
        found = replace(
            edit,
            **fields,
            summary=sentences(say("common.full_stop", text=words), context),
            mistake=(*edit.places, *edit.key[1:]),
        )
        yield replace(found, domain="dtype") if edit.domain == "dtype" else found


def derived(
    fault: TrainingFault, baseline: Values, target: Values, context: str, **fields: Any
) -> Iterator[Hypothesis]:
    """Edits from the difference of the two sides' code for the worst parameter's value."""
    path = fault.gap.name
    if path not in baseline or path not in target:
        return
    # The same line runs for each parameter, and a value is replaced for one at a time.
    gaps = [gap for gap in fault.gaps if gap.name == path]
    one = replace(fault, gaps=gaps, judge=lambda *a: [g for g in fault.judge(*a) if g.name == path])
    if search := one.search_in(target[path].read(), baseline[path].read()):
        for each in islice(search.edits(), STEPS_TO_SPEND // fault.cost):
            yield replace(each, **fields, summary=sentences(each.summary, context), seen_as=None)


def reordered(
    fault: TrainingFault, functions: Iterable[Definition], context: str = "", **fields: Any
) -> Iterator[Hypothesis]:
    """Two lines in each other's place, as with clipping before unscaling."""

    def shape(node: Any) -> list[str] | None:
        is_call = isinstance(node, ast.Expr) and isinstance(node.value, ast.Call)
        return [] if is_call else list(map(ast.dump, getattr(node, "targets", ()))) or None

    for function in functions:
        statements = sorted(_statements(fault, function), key=lambda each: each.node.lineno)
        for one, other in pairwise(statements):
            if shape(one.node) is None or shape(one.node) != shape(other.node):
                continue
            both = [Written(s.file, s.node.value) for s in (one, other)]  # type: ignore[attr-defined]
            texts = [each.file.quote(each.node) for each in both]
            first, second = (brief(" ".join(text.split())) for text in texts)
            swap = list(map(fault.sources.replacement, both, texts[::-1]))
            label = say("training.lines_swapped")
            yield Hypothesis(
                kind="code_order",
                mistake=(both[0].place,),
                summary=sentences(say("training.too_early", first=first, second=second), context),
                hint=say("training.swap_lines", first=first, second=second),
                changes=[EditSource(function, label=label, edits=swap)],
                places=[each.place for each in both],
                **fields,
            )


def _is_at(statement: Statement, place: Place) -> bool:
    node = statement.node
    return statement.file.path == place.file and node.lineno <= place.line <= (node.end_lineno or 0)


def _statements(fault: TrainingFault, function: Definition) -> Iterator[Statement]:
    def run() -> None:
        measure = partial(fault.measure, fault.held)
        fault.lab.experiment(fault.subject, measure, fault.seconds, fault.cost)

    file = fault.sources.file(function.file)
    if file and (nesting := file.nesting(function)):
        nodes = (node for node in ast.walk(nesting[-1]) if isinstance(node, SIMPLE))
        yield from filter(None, (statement_in(fault, function, node, run) for node in nodes))


def step_functions(fault: TrainingFault, likely: str) -> list[Definition]:
    """The user's functions that ran outside the model.

    First come those that the baseline does not run, and among them those whose name is `likely`.
    """
    latest_first, shared = list(fault.target_step.functions)[::-1], fault.baseline_step.functions
    return sorted(latest_first, key=lambda each: (each in shared, not re.search(likely, each.name)))


def module_functions(fault: TrainingFault, modules: Iterable[Module]) -> list[Definition]:
    """The methods that the user wrote for these modules, and the plain functions that they call."""
    codes = [fault.target.code_of(module) for module in modules]
    forwards = [each.forward for each in codes if each.forward]
    return list(dict.fromkeys([*forwards, *(method for each in codes for method in each.methods)]))


def _clues(fault: TrainingFault, statement: Statement) -> Clues:
    """The numbers that the baseline's calls were given, and those that only its source has."""

    def written(tree: ast.AST) -> Iterator[Any]:
        return (node.value for node in ast.walk(tree) if isinstance(node, ast.Constant))

    own = (path for path in sorted(fault.sides.baseline.files) if "-packages" not in path)
    files = filter(None, map(fault.sources.file, own))
    given = (value for use in fault.baseline_step.uses for value in use.settings.values())
    usual = set(written(statement.file.tree))
    values = chain((v for file in files for v in written(file.tree)), given)
    numbers = sorted(dict.fromkeys(v for v in values if type(v) is float), key=usual.__contains__)
    # A hand-written backward needs the numbers of its forward.
    classes = [s for s in statement.file.nesting(statement.function) if isinstance(s, ast.ClassDef)]
    near = [v for each in classes[-1:] for v in written(each) if type(v) is float]
    is_backward = statement.function.name in ("backward", "bprop")
    numbers = list(dict.fromkeys([*(near if is_backward else ()), *numbers]))
    names = [use.name.replace("_", "") for use in fault.baseline_step.uses]
    return Clues(numbers[:MOST_NUMBERS], [], names)
