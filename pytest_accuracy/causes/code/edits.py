"""A mutation as a hypothesis: its words, and the edit that would make it in the file."""

from __future__ import annotations

import ast
import re
from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import takewhile
from typing import NamedTuple, cast

from pytest_accuracy.causes import repro
from pytest_accuracy.engine.hypothesis import Fault, Hypothesis
from pytest_accuracy.messages import joined, say, sentences
from pytest_accuracy.results.causes import Domain, Values
from pytest_accuracy.source.files import File, Sources, Written
from pytest_accuracy.source.mutations import Mutation
from pytest_accuracy.source.syntax import callee_name, replaced
from pytest_accuracy.traces.changes import EditSource
from pytest_accuracy.traces.code import Definition, Place
from pytest_accuracy.traces.expressions import Site
from pytest_accuracy.traces.runner import Scope

MOVES_DATA = (
    "reshape", "view", "transpose", "swapaxes", "permute", "cat", "concat", "stack", "split",
    "chunk", "tile", "repeat_interleave", "flip", "roll", "arange", "flatten", "squeeze",
    "unsqueeze", "expand_dims", "narrow",
)  # fmt: skip
"""Their arguments are the model's wiring, not an operator's settings."""
IN_16_BITS = re.compile(r"float16|\.half\b")
IMPORTED = "__import__('mindspore')."
"""How a mutation reaches a module that the file may not import."""


class Statement(NamedTuple):
    """One that can be edited in memory."""

    function: Definition
    file: File
    node: ast.stmt
    scope: Scope


def statement_in(
    fault: Fault, function: Definition, node: ast.stmt, run: Callable[[], object]
) -> Statement | None:
    """`run` runs the target as far as the statement, to see what its variables hold."""
    file = fault.sources.file(function.file)
    scope = fault.target.scope(function, node, run) if file else None
    return Statement(function, file, node, scope) if file and scope else None


def edit_hypothesis(
    sources: Sources, statement: Statement | Site, mutation: Mutation
) -> Hypothesis:
    """Its summary has no full stop, since the caller goes on with what was measured."""
    file, old, call = sources.file(statement.function.file), mutation.old, mutation.call
    assert file is not None
    if mutation.kind == "argument" and call and callee_name(call) not in MOVES_DATA:
        return _other_argument(sources, statement.function, file, mutation, call)
    before = ast.unparse(old) if "\n" in file.quote(old) else file.quote(old)
    after, imports = _spelled(mutation.new)
    edit = sources.replacement(Written(file, old), after, imports)
    # A line may have `2` in several places, so a short expression is shown in its context.
    is_ambiguous = file.lines(old.lineno, old.lineno)[0].count(before) > 1 and len(before) < 24
    if (len(before) <= 2 or is_ambiguous) and isinstance(parent := file.parents.get(old), ast.expr):
        if getattr(outer := file.parents[parent], "func", None) is parent:
            parent = cast(ast.Call, outer)
        before = ast.unparse(parent)
        after = ast.unparse(replaced(parent, {old: mutation.new}))
    else:
        after = edit.new
    removes_downcast = IN_16_BITS.search(before) and not IN_16_BITS.search(after)
    domain: Domain = "dtype" if removes_downcast else "model"
    context = _context(file, old)
    summary = say("causes.should_be", context=context, before=brief(before), after=brief(after))
    return Hypothesis(
        kind=f"code_{mutation.kind}",
        mistake=(before, after),
        domain="api_parameters" if mutation.kind == "mint" else domain,
        summary=joined("common.colon", [summary, _mistake_in_words(mutation)]),
        hint=say("causes.write_for", after=after, before=before),
        changes=[EditSource(statement.function, label=f"`{brief(after)}`", edits=[edit])],
        places=[Place(file.path, old.lineno)],
        values=[Values(name=say("causes.expression_name"), baseline=after, target=before)],
    )


def together(parts: Sequence[Hypothesis]) -> Hypothesis:
    """Edits that mend one mistake on several lines."""
    if len(parts) == 1:
        return parts[0]
    hints = [each.hint for each in parts]
    if len({each.places[0] for each in parts}) > 1:
        hints = [say("causes.on_line", line=each.places[0].line, hint=each.hint) for each in parts]
    return replace(
        parts[0],
        mistake=tuple(each.key for each in parts),
        hint=sentences(*hints),
        changes=[change for each in parts for change in each.changes],
        places=[place for each in parts for place in each.places],
        values=[value for each in parts for value in each.values],
    )


def _spelled(node: ast.expr) -> tuple[str, list[str]]:
    """As people would write it, and the imports that this takes."""
    text = ast.unparse(node)
    if isinstance(getattr(node, "ctx", None), ast.Store):
        text = text.removeprefix("(").removesuffix(")") if isinstance(node, ast.Tuple) else text
    if isinstance(node, ast.NamedExpr):  # In the place of a whole statement, it is an assignment.
        text = f"{ast.unparse(node.target)} = {ast.unparse(node.value)}"
    if f"{IMPORTED}mint." in text:
        return text.replace(IMPORTED, ""), ["from mindspore import mint"]
    return text.replace(IMPORTED, "mindspore."), ["import mindspore"] * (IMPORTED in text)


def _mistake_in_words(mutation: Mutation) -> str | None:
    callee = callee_name(mutation.call) if mutation.call else None
    is_product = isinstance(getattr(mutation.old, "op", None), ast.Mult | ast.Div)
    extra = callee or say("causes.a_scale_factor" if is_product else "causes.a_term")
    return {
        "order": say("causes.wrong_order", callee=callee),
        "removal": say("causes.extra_step", extra=extra),
        "term": say("causes.term_not_added"),
        "factor": say("causes.factor_missing"),
        "swap": say("causes.swapped"),
        "sign": say("causes.sign_flipped"),
        "variable": say("causes.wrong_operand"),
        "sibling": say("causes.wrong_sibling"),
        "shared": say("causes.changed_in_place"),
        "omitted": say("causes.tensor_not_passed"),
        "scrambled": say("causes.reshape_for_transpose"),
        "loop": say("causes.wrong_loop"),
        "reduction": say("causes.reduces_whole_batch"),
        "dropped": say("causes.result_dropped"),
    }.get(mutation.kind)


def _context(file: File, node: ast.expr) -> str:
    if getattr(file.parents[node], "func", None) is node:  # It names a call itself.
        return ""
    around = takewhile(lambda each: not isinstance(each, ast.Lambda), file.lineage(node)[1:])
    calls = (each for each in around if isinstance(each, ast.Call) and each.func is not node)
    callee = next(map(callee_name, calls), "")
    return say("causes.in_call_of", callee=callee) if callee else ""


def _other_argument(
    sources: Sources, function: Definition, file: File, mutation: Mutation, call: ast.Call
) -> Hypothesis:
    callee, name, (old, new) = callee_name(call), mutation.parameter, mutation.values
    kind = "causes.function_default" if mutation.is_default else "causes.function_argument"
    fields = {"arguments": {name: new}, "parameters": list(mutation.parameters)}
    edit = sources.edit(file, call, action="set_arguments", **fields)
    return Hypothesis(
        kind="function_argument",
        mistake=(callee, name, old, new),
        domain="api_parameters",
        summary=say(kind, callee=callee, name=name, old=old, new=new),
        hint=say("causes.pass_value", name=name, new=new, callee=callee),
        changes=[EditSource(function, label=f"{name}={new}", edits=[edit])],
        places=[Place(file.path, mutation.old.lineno)],
        operator=callee,
        values=[Values(name=name, baseline=new, target=old, is_default=mutation.is_default)],
        triage=repro.closed_by_arguments(f"{name}={new}"),
    )


def brief(code: str, most: int = 48) -> str:
    return code if len(code) <= most else f"{code[: most // 2 - 1]}…{code[-most // 2 :]}"
