"""A mutation as a hypothesis: its words, and the edit that would make it in the file."""

from __future__ import annotations

import ast
import copy
import re

from pytest_accuracy.diagnosis import triage
from pytest_accuracy.diagnosis.code.mutations import Mutation
from pytest_accuracy.diagnosis.code.patching import Patchable
from pytest_accuracy.diagnosis.hypothesis import Hypothesis
from pytest_accuracy.diagnosis.sources import Sources, Written
from pytest_accuracy.diagnosis.syntax import callee_name, is_literal
from pytest_accuracy.results.causes import Values

MOVES_DATA = (
    "reshape", "view", "transpose", "swapaxes", "permute", "cat", "concat", "stack", "split",
    "chunk", "tile", "repeat_interleave", "flip", "roll", "arange", "flatten", "squeeze",
    "unsqueeze", "expand_dims", "narrow",
)  # fmt: skip
"""Their arguments are the model's wiring, not an operator's settings."""
NARROW = re.compile(r"float16|half")
IMPORTED = "__import__('mindspore')."
"""How a mutation reaches a module that the file may not import."""


def edit_hypothesis(sources: Sources, function: Patchable, mutation: Mutation) -> Hypothesis:
    file, old = function.file, mutation.old
    before = " ".join(file.quote(old).split())
    after, imports = _spelled(mutation.new)
    written, bare = Written(file, old), after
    if len(before) <= 2 and (parent := _parent(function, old)):  # A line may have many a `2`.
        before = ast.unparse(parent)
        after = ast.unparse(copy.deepcopy(parent, {id(old): mutation.new}))
    hypothesis = Hypothesis(
        kind=f"code_{mutation.kind}",
        mistake=(before, after),
        domain="dtype" if NARROW.search(before) and not NARROW.search(after) else "model",
        summary=f"{_context(function, old)}`{brief(before)}` should be `{brief(after)}`",
        hint=f"Write `{after}` for `{before}`.",
        change=f"`{brief(after)}`",
        mend=lambda: function.patched(old, mutation.new),
        places=[written.place],
        values=[Values(name="expression", baseline=after, target=before)],
    )
    is_atom = isinstance(mutation.new, ast.Call | ast.Name | ast.Attribute | ast.Subscript)
    is_whole = any(getattr(each, "value", None) is old for each in file.enclosing(old.lineno))
    new = bare if is_atom or is_whole or is_literal(mutation.new) else f"({bare})"
    hypothesis.edits = [sources.replacement(written, new, imports)]
    if (
        mutation.kind == "argument"
        and mutation.call
        and callee_name(mutation.call) not in MOVES_DATA
    ):
        _as_argument(sources, function, mutation, hypothesis)
    elif mutation.kind == "mint":
        hypothesis.domain = "api_parameters"
    elif slip := _slip(mutation):
        hypothesis.summary += f": {slip}"
    return hypothesis


def _spelled(node: ast.expr) -> tuple[str, list[str]]:
    """As people would write it, and the imports that this takes."""
    text = ast.unparse(node)
    if f"{IMPORTED}mint." in text:
        return text.replace(IMPORTED, ""), ["from mindspore import mint"]
    return text.replace(IMPORTED, "mindspore."), ["import mindspore"] * (IMPORTED in text)


def _slip(mutation: Mutation) -> str | None:
    callee = callee_name(mutation.call) if mutation.call else None
    is_product = isinstance(getattr(mutation.old, "op", None), ast.Mult | ast.Div)
    extra = callee or ("scale factor" if is_product else "term")
    return {
        "order": f"{callee} is applied in the wrong order",
        "removal": f"an extra {extra}",
        "term": "a term (a residual or skip) is not added",
        "swap": "they are swapped",
        "sign": "the sign is flipped",
        "variable": "the wrong operand",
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
    sources: Sources, function: Patchable, mutation: Mutation, hypothesis: Hypothesis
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
    hypothesis.edits = [sources.edit(function.file, call, action="set_arguments", **fields)]


def brief(code: str, most: int = 48) -> str:
    return code if len(code) <= most else f"{code[: most // 2 - 1]}…{code[-most // 2 :]}"
