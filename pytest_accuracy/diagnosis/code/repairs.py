"""Tries small edits of the suspect lines, in memory. One that closes the gap is the fix."""

from __future__ import annotations

import ast
import copy
from collections.abc import Iterator, Sequence
from functools import cache
from itertools import islice
from math import prod
from types import CodeType
from typing import Any

from pytest_accuracy.diagnosis import repro, triage
from pytest_accuracy.diagnosis.case import Case, mended
from pytest_accuracy.diagnosis.causes.attributes import baseline_numbers
from pytest_accuracy.diagnosis.code.mutations import Clues, Mutation, Mutator
from pytest_accuracy.diagnosis.code.patching import HOOK, Patchable
from pytest_accuracy.diagnosis.code.scope import Scope
from pytest_accuracy.diagnosis.code.twins import Twins
from pytest_accuracy.diagnosis.hypothesis import Hypothesis
from pytest_accuracy.diagnosis.sources import Written, callee_name, is_literal
from pytest_accuracy.errors import ModelCrashed
from pytest_accuracy.measuring.stretch import Stretch
from pytest_accuracy.numerics.values import Store
from pytest_accuracy.results.causes import Values
from pytest_accuracy.runtimes.frames import Place

# Each edit reruns the stretch, so a large one gets fewer. Counted, not timed, to be repeatable.
ELEMENTS_TO_SPEND = 3e8
FEWEST_EDITS, MOST_EDITS = 24, 400
MOST_OTHERS = 2
SIMPLE = ast.Assign | ast.AugAssign | ast.AnnAssign | ast.Return | ast.Expr
MOVES_DATA = (
    "reshape", "view", "transpose", "swapaxes", "permute", "cat", "concat", "stack", "split",
    "chunk", "tile", "repeat_interleave", "flip", "roll", "arange", "flatten", "squeeze",
    "unsqueeze", "expand_dims", "narrow",
)  # fmt: skip
"""Their arguments are the model's wiring, not an operator's settings."""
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
            error = case.attempt([hypothesis])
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
        if function := _patchable(case, code, place.file):
            inner = function.file.enclosing(place.line)
            if function.definition in inner and isinstance(inner[-1], SIMPLE):
                yield function, inner[-1]
                yield from ((function, each) for each in _bindings(function, inner[-1]))


def _patchable(case: Case, code: CodeType, path: str) -> Patchable | None:
    if code not in case.lab.functions:
        file = case.sources.file(path)
        case.lab.functions[code] = file and Patchable.of(file, code)
    return case.lab.functions[code]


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
    file, old = function.file, mutation.old
    before = " ".join(file.quote(old).split())
    after = mutation.values[1] if mutation.kind == "mint" else ast.unparse(mutation.new)
    written, bare = Written(file, old), after
    if len(before) <= 2 and (parent := _parent(function, old)):  # A line may have many a `2`.
        before = ast.unparse(parent)
        after = ast.unparse(copy.deepcopy(parent, {id(old): mutation.new}))
    hypothesis = Hypothesis(
        kind=f"code_{mutation.kind}",
        mistake=(before, after),
        domain="model",
        summary=f"{_context(function, old)}`{brief(before)}` should be `{brief(after)}`",
        hint=f"Write `{after}` for `{before}`.",
        change=f"`{brief(after)}`",
        mend=lambda: function.patched(old, mutation.new),
        places=[written.place],
        values=[Values(name="expression", baseline=after, target=before)],
        is_unaffected=lambda other: other.type != case.stretch.scope.module.type,
    )
    is_atom = isinstance(mutation.new, ast.Call | ast.Name | ast.Attribute | ast.Subscript)
    is_whole = any(getattr(each, "value", None) is old for each in file.enclosing(old.lineno))
    new = bare if is_atom or is_whole or is_literal(mutation.new) else f"({bare})"
    imports = ["from mindspore import mint"] * (mutation.kind == "mint")
    hypothesis.edits = [case.sources.replacement(written, new, imports)]
    if (
        mutation.kind == "argument"
        and mutation.call
        and callee_name(mutation.call) not in MOVES_DATA
    ):
        _as_argument(case, function, mutation, hypothesis)
    elif mutation.kind == "mint":
        hypothesis.domain = "api_parameters"
    elif slip := _slip(mutation):
        hypothesis.summary += f": {slip}"
    return hypothesis


def _slip(mutation: Mutation) -> str | None:
    callee = callee_name(mutation.call) if mutation.call else None
    is_product = isinstance(getattr(mutation.old, "op", None), ast.Mult | ast.Div)
    extra = callee or ("scale factor" if is_product else "term")
    return {
        "order": f"{callee} is applied in the wrong order",
        "removal": f"an extra {extra}",
        "swap": "they are swapped",
        "sign": "the sign is flipped",
        "variable": "the wrong variable",
        "sibling": "the wrong layer or weight",
    }.get(mutation.kind)


def _parent(function: Patchable, node: ast.expr) -> ast.expr | None:
    nodes = ast.walk(function.file.enclosing(node.lineno)[-1])
    found = (each for each in nodes if node in ast.iter_child_nodes(each))
    return next((each for each in found if isinstance(each, ast.expr)), None)


def _context(function: Patchable, node: ast.expr) -> str:
    statement = function.file.enclosing(node.lineno)[-1]
    calls = [each for each in ast.walk(statement) if isinstance(each, ast.Call)]
    around = [call for call in calls if node is not call.func and node in list(ast.walk(call))[1:]]
    return f"In the call of {callee_name(around[-1])}, " if around else ""


def _as_argument(
    case: Case, function: Patchable, mutation: Mutation, hypothesis: Hypothesis
) -> None:
    call, name, (old, new) = mutation.call, mutation.parameter, mutation.values
    assert call is not None
    callee = callee_name(call)
    default = " by default" if mutation.is_default else ""
    hypothesis.kind, hypothesis.domain = "function_argument", "api_parameters"
    hypothesis.mistake = (callee, name, old, new)
    hypothesis.summary = (
        f"{callee} is called with {name}={old}{default}; the baseline computes {name}={new}"
    )
    hypothesis.hint, hypothesis.change = f"Pass {name}={new} to {callee}.", f"{name}={new}"
    hypothesis.operator, hypothesis.triage = callee, triage.closed_by_arguments(f"{name}={new}")
    hypothesis.values = [
        Values(name=name, baseline=new, target=old, is_default=mutation.is_default)
    ]
    fields = {"arguments": {name: new}, "parameters": list(mutation.parameters)}
    hypothesis.edits = [case.sources.edit(function.file, call, action="set_arguments", **fields)]
    hypothesis.repro = lambda: _repro(case, function, mutation)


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


def brief(code: str, most: int = 48) -> str:
    return code if len(code) <= most else f"{code[: most // 2 - 1]}…{code[-most // 2 :]}"
