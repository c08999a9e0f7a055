"""Tries small edits of the suspect lines, in memory. One that closes the gap is the fix."""

from __future__ import annotations

import ast
from collections.abc import Iterator, Sequence
from functools import cache
from itertools import islice
from math import prod
from types import CodeType
from typing import Any

from pytest_accuracy.diagnosis import repro
from pytest_accuracy.diagnosis.case import Case, mended
from pytest_accuracy.diagnosis.causes.attributes import baseline_numbers
from pytest_accuracy.diagnosis.code.edits import edit_hypothesis
from pytest_accuracy.diagnosis.code.mutations import Clues, Mutation, Mutator
from pytest_accuracy.diagnosis.code.patching import HOOK, Patchable, patchable
from pytest_accuracy.diagnosis.code.scope import Scope
from pytest_accuracy.diagnosis.code.twins import Twins
from pytest_accuracy.diagnosis.hypothesis import Hypothesis
from pytest_accuracy.diagnosis.syntax import callee_name
from pytest_accuracy.errors import ModelCrashed
from pytest_accuracy.measuring.stretch import Stretch
from pytest_accuracy.numerics.values import Store
from pytest_accuracy.runtimes.frames import Place

# Each edit reruns the stretch, so a large one gets fewer. Counted, not timed, to be repeatable.
ELEMENTS_TO_SPEND = 3e8
FEWEST_EDITS, MOST_EDITS = 24, 400
MOST_OTHERS = 2
SIMPLE = ast.Assign | ast.AugAssign | ast.AnnAssign | ast.Return | ast.Expr
Statement = tuple[Patchable, ast.stmt]


def repair(
    case: Case,
    twins: Twins,
    sites: Sequence[tuple[Place, CodeType]],
    relation: str,
    functions: Sequence[str],
) -> tuple[Hypothesis, float] | None:
    """`sites` are the suspect lines and `functions` the baseline's there, likeliest first."""
    statements = list(dict.fromkeys(_statements(case, sites)))
    clues = _clues(case, twins, relation, functions)
    elements = sum(prod(result.value.shape) for result in twins.ours.results)
    # With many faults in one model, each later one gets fewer.
    affordable = min(ELEMENTS_TO_SPEND / (elements + 1), MOST_EDITS) / len(case.lab.searched)
    budget = int(max(affordable, FEWEST_EDITS))

    @cache
    def mutator(function: Patchable, statement: ast.stmt) -> Mutator:
        scope = Scope(function, statement, case.target.runtime, case.stretch.run)
        return Mutator(statement, scope, clues)

    def mutations() -> Iterator[tuple[Patchable, Mutation]]:
        seen = set()
        for group in (statements[:1], statements[1:]):
            for tier in (Mutator.likely, Mutator.unlikely):
                for function, statement in group:
                    for each in tier(mutator(function, statement)):
                        text = ast.dump(each.new)
                        if (id(each.old), text) not in seen and text != ast.dump(each.old):
                            seen.add((id(each.old), text))
                            yield function, each

    # An edit could make the code write into a weight.
    own = [(w, w.value.read().copy()) for m in case.modules if not m.builtin for w in m.weights]
    with case.target.with_weights(own, Store(case.sides.settings.memory_mb)):
        for function, mutation in islice(mutations(), budget):
            hypothesis = _hypothesis(case, function, mutation)
            error = case.guess([hypothesis])
            if error is not None and case.closes(error) and _is_harmless(case, hypothesis):
                return hypothesis, error
    return None


def _is_harmless(case: Case, hypothesis: Hypothesis) -> bool:
    """A constant can be right for one turn of a loop, or one layer, and wrong for the others."""
    scope, isolation = case.stretch.scope, case.lab.measurement.isolation
    alike = [c for c in isolation.partners if c.module.type == scope.module.type and c is not scope]
    ends = [
        boundary for call in alike[:MOST_OTHERS] for boundary in isolation.at(call, "output")[:1]
    ]
    others = [Stretch.ending_at(case.lab.measurement, boundary) for boundary in ends]
    try:
        with mended([hypothesis]):
            return not any(stretch.spoils_others() for stretch in (case.stretch, *others))
    except ModelCrashed:  # As it did before the edit, if shapes part further on.
        return case.lab.measurement.free.crash is not None


def _statements(case: Case, sites: Sequence[tuple[Place, CodeType]]) -> Iterator[Statement]:
    """The statement at each site, and those that bind its variables."""
    for place, code in dict.fromkeys(sites):
        if function := patchable(case.sources, code):
            inner = function.file.enclosing(place.line)
            if function.definition in inner and isinstance(inner[-1], SIMPLE):
                yield function, inner[-1]
                yield from ((function, each) for each in _bindings(function, inner[-1]))


def _bindings(function: Patchable, statement: ast.stmt) -> Iterator[ast.stmt]:
    read = {node.id for node in ast.walk(statement) if isinstance(node, ast.Name)}
    earlier = [
        node
        for node in ast.walk(function.definition)
        if isinstance(node, ast.Assign) and node.lineno < statement.lineno
    ]
    for assignment in sorted(earlier, key=lambda node: -node.lineno):
        bound = {n.id for t in assignment.targets for n in ast.walk(t) if isinstance(n, ast.Name)}
        if bound & read:
            read -= bound
            yield assignment


def _clues(case: Case, twins: Twins, relation: str, functions: Sequence[str]) -> Clues:
    operations = twins.theirs.operations
    ours = {operation.word for operation in twins.ours.operations}
    scalars = [value for operation in operations for value in operation.scalars.values()]
    words = dict.fromkeys(operation.word for operation in operations)
    small = [each for each in scalars if type(each) is int and abs(each) < 5]
    return Clues(
        numbers=baseline_numbers(operations, case.stretch.partners[0].module),
        integers=sorted(set(small), key=lambda each: (each != -1, abs(each))),
        functions=list(dict.fromkeys([*functions, *sorted(words, key=ours.__contains__)]))[:12],
        relation=relation,
    )


def _hypothesis(case: Case, function: Patchable, mutation: Mutation) -> Hypothesis:
    hypothesis = edit_hypothesis(case.sources, function, mutation)
    hypothesis.is_unaffected = lambda other: other.type != case.stretch.scope.module.type
    if hypothesis.operator:
        hypothesis.repro = lambda: _repro(case, function, mutation)
    return hypothesis


def _repro(case: Case, function: Patchable, mutation: Mutation) -> str | None:
    """Catches the call's real arguments by routing it through a hook for one run."""
    call, runtime = mutation.call, case.target.runtime
    assert call is not None
    callee, seen = function.resolve(call.func), []
    homes = (
        f"{home}.{callee_name(call)}"
        for home in ("ops", "mint", "nn.functional", "mint.nn.functional")
    )
    name = next(
        (each for each in (*homes, callee_name(call)) if runtime.find(each) is callee), None
    )

    def hook(*args: Any, **kwargs: Any) -> Any:
        seen.append((args, kwargs))
        return callee(*args, **kwargs)

    if callee is None or name is None:
        return None
    with function.patched(call.func, ast.Name(HOOK, ast.Load()), hook):
        case.stretch.run()
    if not seen:
        return None
    args, kwargs = case.target.to_arrays(seen[0])
    named = dict(zip(mutation.parameters, args, strict=False))
    value = ast.literal_eval(mutation.values[1])
    mended = (args, kwargs | {mutation.parameter: value})
    if mutation.parameter in named:
        mended = (tuple((named | {mutation.parameter: value}).values()), kwargs)
    return repro.of_call(runtime, f"{runtime.framework}.{name}", [(args, kwargs), mended])
