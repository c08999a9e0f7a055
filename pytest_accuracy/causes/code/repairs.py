"""Small edits of the suspect lines, to try in memory. One that closes the gap is the fix."""

from __future__ import annotations

import ast
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import islice
from math import prod

from pytest_accuracy.causes import repro
from pytest_accuracy.causes.attributes import baseline_numbers
from pytest_accuracy.causes.code.edits import Statement, edit_hypothesis, statement_in
from pytest_accuracy.causes.code.matching import Matching
from pytest_accuracy.engine.hypothesis import Hypothesis
from pytest_accuracy.engine.layer_fault import LayerFault
from pytest_accuracy.source.mutations import Clues, Mutation, Mutator
from pytest_accuracy.traces.changes import EditSource
from pytest_accuracy.traces.code import Definition, Place

# Each edit reruns the segment, so a large one gets fewer. Counted, not timed, to be repeatable.
ELEMENTS_TO_SPEND = 3e8
FEWEST_EDITS, MOST_EDITS = 24, 400
SIMPLE = ast.Assign | ast.AugAssign | ast.AnnAssign | ast.Return | ast.Expr


def repairs(
    matching: Matching,
    sites: Sequence[tuple[Place, Definition]],
    relation: str,
    functions: Sequence[str],
) -> Iterator[Hypothesis]:
    """`sites` are the suspect lines and `functions` the baseline's there, likeliest first."""
    fault = matching.fault
    statements = list({each.node: each for each in _statements(fault, sites)}.values())
    clues = _clues(fault, matching, relation, functions)
    elements = sum(prod(result.value.shape) for result in matching.target.results)
    # With many faults in one model, each later one gets fewer.
    searched = {f.hypothesis.key for f in fault.lab.findings if is_from_a_search(f.hypothesis)}
    affordable = min(ELEMENTS_TO_SPEND / (elements + 1), MOST_EDITS) / (len(searched) + 1)
    most = int(max(affordable, FEWEST_EDITS))
    for statement, mutation in islice(_mutations(statements, clues), most):
        hypothesis = edit_hypothesis(fault.sources, statement, mutation)
        yield replace(
            hypothesis,
            seen_as=fault,
            is_unaffected=lambda other: other.type != fault.segment.scope.module.type,
            repro=partial(_repro, fault, statement, mutation) if hypothesis.operator else None,
        )


def is_from_a_search(hypothesis: Hypothesis) -> bool:
    return hypothesis.kind == "code" or any(isinstance(c, EditSource) for c in hypothesis.changes)


def _mutations(statements: list[Statement], clues: Clues) -> Iterator[tuple[Statement, Mutation]]:
    seen = set()
    for group in (statements[:1], statements[1:]):
        for tier in (Mutator.likely, Mutator.unlikely):
            for statement in group:
                for each in tier(Mutator(statement.node, statement.scope, clues)):
                    text = ast.dump(each.new)
                    if (id(each.old), text) not in seen and text != ast.dump(each.old):
                        seen.add((id(each.old), text))
                        yield statement, each


def _statements(
    fault: LayerFault, sites: Sequence[tuple[Place, Definition]]
) -> Iterator[Statement]:
    """The statement at each site, and those that bind its variables."""
    for place, function in dict.fromkeys(sites):
        if (file := fault.sources.file(function.file)) is None:
            continue
        definition, inner = file.nesting(function)[-1:], file.enclosing(place.line)
        if definition and definition[0] in inner and isinstance(inner[-1], SIMPLE):
            for node in (inner[-1], *_bindings(definition[0], inner[-1])):
                if statement := statement_in(fault, function, node, fault.rerun):
                    yield statement


def _bindings(function: ast.stmt, statement: ast.stmt) -> Iterator[ast.stmt]:
    read = {node.id for node in ast.walk(statement) if isinstance(node, ast.Name)}
    assignments = (node for node in ast.walk(function) if isinstance(node, ast.Assign))
    earlier = [node for node in assignments if node.lineno < statement.lineno]
    for assignment in sorted(earlier, key=lambda node: -node.lineno):
        bound = {n.id for t in assignment.targets for n in ast.walk(t) if isinstance(n, ast.Name)}
        if bound & read:
            read -= bound
            yield assignment


def _clues(fault: LayerFault, matching: Matching, relation: str, functions: Sequence[str]) -> Clues:
    operations = matching.baseline.operations
    used = {operation.word for operation in matching.target.operations}
    scalars = [value for operation in operations for value in operation.scalars.values()]
    words = dict.fromkeys(operation.word for operation in operations)
    small = [each for each in scalars if type(each) is int and abs(each) < 5]
    return Clues(
        numbers=baseline_numbers(operations, fault.segment.baseline_call.module),
        integers=sorted(set(small), key=lambda each: (each != -1, abs(each))),
        functions=list(dict.fromkeys([*functions, *sorted(words, key=used.__contains__)]))[:12],
        relation=relation,
    )


def _repro(fault: LayerFault, statement: Statement, mutation: Mutation) -> str | None:
    if not (found := mutation.call and statement.scope.arguments(mutation.call)):
        return None
    callee, args, kwargs = found
    named = dict(zip(mutation.parameters, args, strict=False))
    new = {mutation.parameter: ast.literal_eval(mutation.values[1])}
    is_positional = mutation.parameter in named
    fixed = (tuple((named | new).values()), kwargs) if is_positional else (args, kwargs | new)
    return repro.of_call(fault.target, callee, [(args, kwargs), fixed])
